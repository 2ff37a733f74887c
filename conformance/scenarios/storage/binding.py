"""The binder and the controllers around it, without a provisioner."""

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import EVENTS, PODS
from conformance.harness.manifests import parked_pod, pod, with_metadata
from conformance.harness.rollouts import note_events

from ._manifests import CLAIMS, CLASSES, VOLUMES, bound, claim, in_phase, offer, volume

MOUNT = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]


@scenario()
def volume_is_bound_released_and_freed_by_hand(api: Recorder) -> None:
    name = offer(api, volume(api, size="2Gi", accessModes=["ReadOnlyMany", "ReadWriteOnce"]))
    bound(api, claim(api))
    for kind, each in ((CLAIMS, "data"), (VOLUMES, name)):
        api.get(kind, each)
        api.table(kind, each, query={"includeObject": "None"})
    api.delete(CLAIMS, "data")
    api.note("released", in_phase(api, VOLUMES, name, "Released"))
    api.quiet.patch(VOLUMES, name, {"spec": {"claimRef": None}})
    api.note("free again", in_phase(api, VOLUMES, name, "Available"))


@scenario()
def claim_takes_the_closest_fit(api: Recorder) -> None:
    offer(api, volume(api, "small", "1Mi"))
    offer(api, volume(api, "shared", accessModes=["ReadWriteOnce", "ReadWriteMany"]))
    offer(api, volume(api, "block", volumeMode="Block"))
    offer(api, with_metadata(volume(api, "labelled", "9Gi"), labels={"tier": "gold"}))
    offer(api, volume(api, "large", "5Gi"))
    offer(api, volume(api, "medium", "2Gi"))
    gold = claim(api, "gold", selector={"matchLabels": {"tier": "gold"}})
    for each in (gold, claim(api, "a"), claim(api, "b"), claim(api, "c"), claim(api, "raw", volumeMode="Block")):
        api.note(each["metadata"]["name"], bound(api, each)["spec"]["volumeName"])


@scenario()
def either_side_can_name_the_other(api: Recorder) -> None:
    reserved = offer(api, volume(api, "reserved", claimRef={"namespace": api.namespace, "name": "a"}))
    named = offer(api, volume(api, "named"))
    api.note("a", bound(api, claim(api, "a", storageClassName="another")))
    api.note("b", bound(api, claim(api, "b", volumeName=named)))
    api.get(VOLUMES, reserved)
    api.get(VOLUMES, named)
    free = offer(api, volume(api, "free"))
    api.quiet.create(CLAIMS, claim(api, "late", volumeName=named))
    api.quiet.create(CLAIMS, claim(api, "greedy", "5Gi", volumeName=free))
    note_events(api, CLAIMS, "late", ["FailedBinding"], messages=True)
    note_events(api, CLAIMS, "greedy", ["VolumeMismatch"], messages=True)


@scenario()
def pending_claim_says_what_it_waits_for(api: Recorder) -> None:
    classes: Obj = {
        "external": {"provisioner": "example.com/disk"},
        "manual": {"provisioner": "kubernetes.io/no-provisioner"},
        "late": {"provisioner": "example.com/disk", "volumeBindingMode": "WaitForFirstConsumer"},
    }
    for name, fields in classes.items():
        api.quiet.create(CLASSES, CLASSES(api.unique(name), **fields))
    api.quiet.create(CLAIMS, claim(api, "classless", "900Ti", storageClassName=""))
    note_events(api, CLAIMS, "classless", ["FailedBinding"], messages=True)
    reasons = ("ProvisioningFailed", "ExternalProvisioning", "ProvisioningFailed", "WaitForFirstConsumer")
    for name, reason in zip(("unknown", *classes), reasons, strict=True):
        api.quiet.create(CLAIMS, claim(api, name, storageClassName=api.unique(name)))
        note_events(api, CLAIMS, name, [reason], messages=True)
        api.get(CLAIMS, name)


@scenario()
def claim_is_lost_when_its_volume_is_forced_away(api: Recorder) -> None:
    name = offer(api, volume(api))
    bound(api, claim(api))
    api.delete(VOLUMES, name)
    api.table(VOLUMES, name, query={"includeObject": "None"})
    api.quiet.patch(VOLUMES, name, {"metadata": {"finalizers": None}})
    api.note("lost", in_phase(api, CLAIMS, "data", "Lost"))
    api.table(CLAIMS, query={"includeObject": "None"})
    note_events(api, CLAIMS, "data", ["ClaimLost"], messages=True)


@scenario()
def volume_that_nothing_can_delete_fails(api: Recorder) -> None:
    sources: Obj = {"nfs": {"server": "nfs.invalid", "path": "/"}, "hostPath": {"path": "/nonexistent"}}
    for kind, source in sources.items():
        name = offer(api, volume(api, kind.lower(), csi=None, persistentVolumeReclaimPolicy="Delete", **{kind: source}))
        bound(api, claim(api, kind.lower()))
        api.quiet.delete(CLAIMS, kind.lower())
        api.note(kind, in_phase(api, VOLUMES, name, "Failed"))
        events = api.wait_items(EVENTS, bool, namespace="default", fields=f"involvedObject.name={name}")
        api.note("events", {f"{each['source']['component']} {each['reason']} {each['message']}" for each in events})


@scenario()
def pod_keeps_its_claim_and_that_its_volume(api: Recorder) -> None:
    name = offer(api, volume(api))
    bound(api, claim(api))
    api.quiet.create(PODS, pod("user", nodeName="node-1", volumes=MOUNT))
    api.quiet.create(PODS, parked_pod("unscheduled", volumes=MOUNT))
    api.wait(PODS, "user", lambda each: each["status"]["phase"] == "Running")
    api.delete(CLAIMS, "data")
    api.delete(VOLUMES, name)
    api.get(CLAIMS, "data")
    api.quiet.delete(PODS, "user")
    api.wait_gone(CLAIMS, "data")
    api.wait_gone(VOLUMES, name)


@scenario()
def ephemeral_volume_gets_a_claim_that_goes_with_the_pod(api: Recorder) -> None:
    template = {"metadata": {"labels": {"a": "b"}}, "spec": claim(api)["spec"]}
    volumes = [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": template}}]
    api.quiet.create(PODS, parked_pod("web", volumes=volumes))
    api.note("claim", api.wait(CLAIMS, "web-tmp"))
    api.quiet.create(CLAIMS, claim(api, "other-tmp"))
    api.quiet.create(PODS, parked_pod("other", volumes=volumes))
    note_events(api, PODS, "other", ["FailedBinding"], messages=True)
    api.quiet.delete(PODS, "web")
    api.wait_gone(CLAIMS, "web-tmp")
