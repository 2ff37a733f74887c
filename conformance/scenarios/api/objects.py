"""Creating, reading and replacing single objects."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, PODS, SECRETS
from conformance.harness.manifests import config_map, deployment, merged, parked_pod, with_metadata
from conformance.harness.rollouts import rolled_out


@scenario()
def life_of_an_object(api: Recorder) -> None:
    manifest = with_metadata(config_map("settings", mode="a"), labels={"tier": "web"}, annotations={"note": "é"})
    created = api.create(CONFIG_MAPS, manifest).body
    api.get(CONFIG_MAPS, "settings")
    api.replace(CONFIG_MAPS, created | {"data": {"colour": "red"}})
    api.delete(CONFIG_MAPS, "settings")
    api.get(CONFIG_MAPS, "settings")
    api.create(CONFIG_MAPS, manifest)


@scenario()
def create_fills_in_defaults(api: Recorder) -> None:
    api.create(SECRETS, SECRETS("keys", data={"a": "YQ=="}, stringData={"b": "b"}))
    api.create(PODS, parked_pod("birch"))
    api.create(DEPLOYMENTS, deployment("web"))


@scenario()
def server_owns_its_metadata(api: Recorder) -> None:
    past = "2020-01-01T00:00:00Z"
    forged = {"uid": "mine", "creationTimestamp": past, "deletionTimestamp": past, "selfLink": "/here"}
    api.create(CONFIG_MAPS, CONFIG_MAPS("forged", metadata=forged))
    api.create(CONFIG_MAPS, {"metadata": {"name": "untyped"}})
    api.create(CONFIG_MAPS, CONFIG_MAPS("versioned", metadata={"resourceVersion": "1"}))
    api.replace(CONFIG_MAPS, with_metadata(config_map("forged", a="1"), creationTimestamp=past))
    api.replace(CONFIG_MAPS, with_metadata(config_map("forged", a="2"), deletionTimestamp=past))


@scenario()
def names_are_generated(api: Recorder) -> None:
    for prefix in ("seed-", "seed-", "bare", "a" * 70):
        api.create(CONFIG_MAPS, CONFIG_MAPS(None, metadata={"generateName": prefix}))
    api.create(CONFIG_MAPS, CONFIG_MAPS("given", metadata={"generateName": "seed-"}))
    api.create(CONFIG_MAPS, CONFIG_MAPS(None))
    api.list(CONFIG_MAPS, fields="metadata.name!=kube-root-ca.crt")


@scenario()
def stale_write_is_refused(api: Recorder) -> None:
    first = api.create(CONFIG_MAPS, config_map("settings", mode="a")).body
    api.replace(CONFIG_MAPS, first | {"data": {"mode": "b"}})
    api.replace(CONFIG_MAPS, first | {"data": {"mode": "c"}})
    stale = {"resourceVersion": first["metadata"]["resourceVersion"]}
    api.patch(CONFIG_MAPS, "settings", {"metadata": stale, "data": {"mode": "d"}})
    api.get(CONFIG_MAPS, "settings")
    api.replace(CONFIG_MAPS, config_map("settings", mode="unconditional"))


@scenario()
def unchanged_write_takes_no_version(api: Recorder) -> None:
    created = api.create(CONFIG_MAPS, config_map("settings", mode="a")).body
    with api.watch(CONFIG_MAPS) as watch:
        api.replace(CONFIG_MAPS, created)
        api.replace(CONFIG_MAPS, config_map("settings", mode="a"))
        api.patch(CONFIG_MAPS, "settings", {"data": {"mode": "a", "absent": None}})
        api.patch(CONFIG_MAPS, "settings", {}, "strategic")
        api.patch(CONFIG_MAPS, "settings", [], "json")
        api.delete(CONFIG_MAPS, "settings")
        watch.until_event("DELETED", "settings")


@scenario()
def dry_run_stores_nothing(api: Recorder) -> None:
    dry = {"dryRun": "All"}
    api.create(CONFIG_MAPS, config_map("settings", mode="a"), query=dry)
    api.get(CONFIG_MAPS, "settings")
    api.create(CONFIG_MAPS, config_map("settings", mode="a"))
    api.create(CONFIG_MAPS, config_map("settings"), query=dry)
    api.replace(CONFIG_MAPS, config_map("settings", mode="b"), query=dry)
    api.patch(CONFIG_MAPS, "settings", {"data": {"mode": "c"}}, query=dry)
    api.delete(CONFIG_MAPS, "settings", query=dry)
    api.delete(CONFIG_MAPS, "settings", {"dryRun": ["All"]})
    api.create(CONFIG_MAPS, config_map("other"), query={"dryRun": "Some"})
    api.get(CONFIG_MAPS, "settings")


@scenario()
def generation_counts_changes_of_intent(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=0))
    changes = {
        "label": {"metadata": {"labels": {"tier": "web"}}},
        "annotation": {"metadata": {"annotations": {"note": "x"}}},
        "spec": {"spec": {"minReadySeconds": 1}},
        "status": {"status": {"replicas": 7}},
    }
    for what, change in changes.items():
        rolled_out(api, "web")
        api.note(f"generation after {what}", api.quiet.patch(DEPLOYMENTS, "web", change).body["metadata"]["generation"])
    api.create(PODS, parked_pod("birch"))
    api.patch(PODS, "birch", {"spec": {"activeDeadlineSeconds": 600}})


@scenario()
def status_is_written_apart(api: Recorder) -> None:
    created = api.create(PODS, parked_pod("birch") | {"status": {"phase": "Running", "message": "early"}}).body
    both = {"spec": {"activeDeadlineSeconds": 600}, "status": {"message": "by status"}}
    updated = api.replace(PODS, merged(created, both), sub="status").body
    api.replace(PODS, merged(updated, both | {"status": {"message": "by object"}}))
    api.replace(PODS, created, sub="status")
    api.patch(PODS, "birch", {"status": {"conditions": [{"type": "Fed", "status": "True"}]}}, "strategic", sub="status")
    api.get(PODS, "birch", sub="status")


@scenario()
def scale_is_a_view_of_replicas(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web"))
    rolled_out(api, "web")
    scale = api.get(DEPLOYMENTS, "web", sub="scale").body
    api.replace(DEPLOYMENTS, scale | {"spec": {"replicas": 2}}, sub="scale")
    rolled_out(api, "web")
    api.replace(DEPLOYMENTS, scale | {"spec": {"replicas": 3}}, sub="scale")
    api.patch(DEPLOYMENTS, "web", {"spec": {"replicas": -1}}, sub="scale")
    api.patch(DEPLOYMENTS, "web", {"spec": {"replicas": 0}}, sub="scale")
    rolled_out(api, "web")
    api.get(DEPLOYMENTS, "web", sub="scale")
    api.get(DEPLOYMENTS, "absent", sub="scale")
