"""Deleting: preconditions, collections, finalizers and grace periods."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, PODS, SECRETS
from conformance.harness.manifests import config_map, parked_pod, pod, with_metadata
from conformance.harness.rollouts import is_ready


@scenario()
def preconditions(api: Recorder) -> None:
    first = api.create(CONFIG_MAPS, config_map("settings")).body["metadata"]
    api.quiet.delete(CONFIG_MAPS, "settings")
    second = api.create(CONFIG_MAPS, config_map("settings")).body["metadata"]
    api.delete(CONFIG_MAPS, "settings", {"preconditions": {"uid": first["uid"]}})
    api.delete(CONFIG_MAPS, "settings", {"preconditions": {"resourceVersion": first["resourceVersion"]}})
    api.delete(CONFIG_MAPS, "settings", {"propagationPolicy": "Sideways"})
    api.delete(CONFIG_MAPS, "settings", {"preconditions": {key: second[key] for key in ("uid", "resourceVersion")}})
    api.delete(CONFIG_MAPS, "settings")


@scenario()
def collection(api: Recorder) -> None:
    for name, tier in (("ash", "a"), ("elm", "a"), ("fir", "b"), ("oak", "b")):
        api.quiet.create(SECRETS, SECRETS(name, metadata={"labels": {"tier": tier}}))
    api.delete_collection(SECRETS, labels="tier=a")
    api.delete_collection(SECRETS, fields="metadata.name=fir")
    api.delete_collection(SECRETS, labels="tier=none")
    api.delete_collection(SECRETS, query={"dryRun": "All"})
    api.list(SECRETS)


@scenario()
def finalizers_hold_an_object(api: Recorder) -> None:
    api.create(CONFIG_MAPS, with_metadata(config_map("held"), finalizers=["example.com/a", "example.com/b"]))
    with api.watch(CONFIG_MAPS) as watch:
        api.delete(CONFIG_MAPS, "held")
        api.delete(CONFIG_MAPS, "held")
        api.create(CONFIG_MAPS, config_map("held"))
        api.patch(CONFIG_MAPS, "held", {"metadata": {"finalizers": ["example.com/a", "example.com/c"]}})
        api.patch(CONFIG_MAPS, "held", {"metadata": {"finalizers": ["example.com/a"]}, "data": {"a": "1"}})
        api.patch(CONFIG_MAPS, "held", {"metadata": {"finalizers": None}})
        api.get(CONFIG_MAPS, "held")
        watch.until_event("DELETED", "held")


@scenario()
def unscheduled_pod_goes_at_once(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("birch"))
    api.delete(PODS, "birch")
    api.get(PODS, "birch")


@scenario()
def running_pod_gets_its_grace_period(api: Recorder) -> None:
    held = with_metadata(
        pod("birch", nodeName="node-1", terminationGracePeriodSeconds=45), finalizers=["example.com/a"]
    )
    api.quiet.create(PODS, held)
    api.wait(PODS, "birch", is_ready)
    api.delete(PODS, "birch")
    stopped = api.wait(PODS, "birch", lambda pod: pod["metadata"]["deletionGracePeriodSeconds"] == 0)
    api.note("finalizers once stopped", stopped["metadata"]["finalizers"])
    api.quiet.patch(PODS, "birch", {"metadata": {"finalizers": None}})
    api.get(PODS, "birch")
