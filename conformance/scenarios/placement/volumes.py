"""How claims hold a pod back, and decide its node."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import PODS
from conformance.harness.manifests import pod, with_metadata
from conformance.scenarios.scheduling import label_term, note_node
from conformance.scenarios.storage._manifests import CLAIMS, CLASSES, VOLUMES, bound, claim, in_phase, offer, volume

from ._common import HOST, on, remove, running, verdict


def mounting(name: str) -> Obj:
    return {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]}


def local(api: Recorder, number: int, size: str = "1Gi") -> Obj:
    terms = {"nodeSelectorTerms": [label_term(HOST, "In", f"node-{number}")]}
    return volume(api, f"disk-{number}-{size.lower()}", size, nodeAffinity={"required": terms})


def late_class(api: Recorder, provisioner: str, **fields: Any) -> None:
    late = CLASSES(api.unique("class"), provisioner=provisioner, volumeBindingMode="WaitForFirstConsumer", **fields)
    api.quiet.create(CLASSES, late)


@scenario()
def claims_that_are_not_ready(api: Recorder) -> None:
    api.quiet.create(CLAIMS, claim(api, "unbound"))
    api.quiet.create(CLAIMS, with_metadata(claim(api, "leaving", "9Gi"), finalizers=["example.com/hold"]))
    api.quiet.delete(CLAIMS, "leaving")
    for name in ("missing", "unbound", "leaving"):
        verdict(api, name, **mounting(name))
    api.quiet.patch(CLAIMS, "leaving", {"metadata": {"finalizers": None}})


@scenario()
def a_volume_decides_the_node(api: Recorder) -> None:
    offer(api, local(api, 3))
    bound(api, claim(api))
    verdict(api, "follows", **mounting("data"))
    verdict(api, "elsewhere", **mounting("data"), **on(1))


@scenario()
def a_claim_for_one_pod(api: Recorder) -> None:
    offer(api, volume(api, accessModes=["ReadWriteOncePod"]))
    bound(api, claim(api, accessModes=["ReadWriteOncePod"]))
    running(api, "first", {}, **mounting("data"), **on(1))
    verdict(api, "second", **mounting("data"), **on(2))
    remove(api, "first")
    note_node(api, "second")


@scenario()
def the_first_consumer_gets_a_local_volume(api: Recorder) -> None:
    late_class(api, "kubernetes.io/no-provisioner")
    names = [offer(api, local(api, 2, size)) for size in ("5Gi", "2Gi")]
    api.quiet.create(CLAIMS, claim(api))
    verdict(api, "elsewhere", **mounting("data"), **on(1))
    api.quiet.create(PODS, pod("first", **mounting("data")))
    note_node(api, "first")
    in_phase(api, CLAIMS, "data", "Bound")
    api.get(CLAIMS, "data")
    api.get(VOLUMES, names[1])


@scenario()
def the_first_consumer_selects_a_node(api: Recorder) -> None:
    allowed = [{"matchLabelExpressions": [{"key": HOST, "values": ["node-3"]}]}]
    late_class(api, "example.com/disk", allowedTopologies=allowed)
    api.quiet.create(CLAIMS, claim(api))
    api.quiet.create(PODS, pod("first", **mounting("data")))
    asked = api.wait(CLAIMS, "data", lambda found: len(found["metadata"]["annotations"]) == 3, extra=15)
    api.get(CLAIMS, "data")
    api.note("meanwhile", api.wait(PODS, "first", bool)["status"])
    reference = {name: asked["metadata"][name] for name in ("namespace", "name", "uid")}
    api.quiet.create(VOLUMES, volume(api, claimRef=reference))
    note_node(api, "first")
