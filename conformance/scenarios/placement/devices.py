"""Pods with resource claims: what holds them back, and the devices that they get."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import EVENTS, PODS
from conformance.harness.manifests import pod
from conformance.scenarios.scheduling import note_node

from ._common import on, remove, verdict

VERSION = "resource.k8s.io/v1"
CLAIMS = Kind(VERSION, "ResourceClaim", "resourceclaims")
TEMPLATES = Kind(VERSION, "ResourceClaimTemplate", "resourceclaimtemplates")
CLASSES = Kind(VERSION, "DeviceClass", "deviceclasses", namespaced=False)
SLICES = Kind(VERSION, "ResourceSlice", "resourceslices", namespaced=False)


def driver(api: Recorder) -> str:
    return f"{api.unique('gpu')}.test"


def selecting(expression: str) -> Obj:
    return {"selectors": [{"cel": {"expression": expression}}]}


def device_class(api: Recorder, **spec: Any) -> None:
    api.quiet.create(CLASSES, CLASSES(api.unique("gpu"), spec=selecting(f"device.driver == '{driver(api)}'") | spec))


def wish(api: Recorder, **fields: Any) -> Obj:
    return {"deviceClassName": api.unique("gpu"), **fields}


def wanting(api: Recorder, **fields: Any) -> Obj:
    return {"devices": {"requests": [{"name": "gpu", "exactly": wish(api, **fields)}]}}


def publish(api: Recorder, pool: str, devices: list[Obj], **where: Any) -> None:
    spec = {"driver": driver(api), "pool": {"name": pool, "generation": 1, "resourceSliceCount": 1}, "devices": devices}
    api.quiet.create(SLICES, SLICES(api.unique(pool), spec=spec | where))


def gpu(name: str, model: str = "small", memory: str = "8Gi") -> Obj:
    return {"name": name, "attributes": {"model": {"string": model}}, "capacity": {"memory": {"value": memory}}}


def using(claim: str) -> Obj:
    return {"resourceClaims": [{"name": "gpu", "resourceClaimName": claim}]}


def allocated(api: Recorder, name: str, spec: Obj) -> None:
    api.quiet.create(CLAIMS, CLAIMS(name, spec=spec))
    api.quiet.create(PODS, pod(name, **using(name), **on(2)))
    note_node(api, name)
    api.get(CLAIMS, name)


@scenario()
def a_pod_waits_for_its_claim_and_a_device(api: Recorder) -> None:
    api.quiet.create(PODS, pod("early", **using("gpu")))
    verdict(api, "later", **on(1))
    api.note("without a claim", api.wait(PODS, "early")["status"])
    api.quiet.create(CLAIMS, CLAIMS("gpu", spec=wanting(api)))
    api.note("without a class", api.wait(PODS, "early", lambda found: found["status"]["conditions"])["status"])
    device_class(api)
    refused = api.wait(PODS, "early", lambda found: "not exist" not in found["status"]["conditions"][0]["message"])
    api.note("without a device", refused["status"])
    publish(api, "pool", [gpu("gpu-0")], nodeName="node-2")
    note_node(api, "early")
    api.get(CLAIMS, "gpu")
    verdict(api, "sharing", **using("gpu"))
    api.note("consumers", [each["name"] for each in api.wait(CLAIMS, "gpu")["status"]["reservedFor"]])
    remove(api, "early", "sharing")
    api.wait(CLAIMS, "gpu", lambda found: not found["status"] and "finalizers" not in found["metadata"])
    api.get(CLAIMS, "gpu")


@scenario()
def a_template_gives_each_pod_a_claim(api: Recorder) -> None:
    device_class(api)
    publish(api, "pool", [gpu("gpu-0")], nodeName="node-2")
    spec = {"metadata": {"labels": {"team": "a"}}, "spec": wanting(api)}
    api.quiet.create(TEMPLATES, TEMPLATES("gpu", spec=spec))
    templated = {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]}
    api.quiet.create(PODS, pod("first", **templated))
    note_node(api, "first")
    api.list(CLAIMS)
    api.note("statuses", api.wait(PODS, "first")["status"]["resourceClaimStatuses"])
    verdict(api, "second", **templated)
    remove(api, "first")
    note_node(api, "second")
    api.note("claims", len(api.wait_items(CLAIMS, lambda claims: len(claims) == 1)))


@scenario()
def devices_are_selected(api: Recorder) -> None:
    settings = {"opaque": {"driver": driver(api), "parameters": {"sharing": "none"}}}
    device_class(api, config=[settings])
    models = "small", "large", "medium", "medium", "large", "tiny", "tiny"
    devices = [gpu(f"gpu-{n}", model, "80Gi" if model == "large" else "8Gi") for n, model in enumerate(models)]
    publish(api, "pool", devices, allNodes=True)
    model, memory = f"device.attributes['{driver(api)}'].model", f"device.capacity['{driver(api)}'].memory"
    allocated(api, "roomy", wanting(api, **selecting(f"{memory}.isGreaterThan(quantity('40Gi'))")))
    alike = {"constraints": [{"matchAttribute": f"{driver(api)}/model"}], "config": [settings]}
    allocated(api, "alike", {"devices": wanting(api, count=2)["devices"] | alike})
    allocated(api, "all", wanting(api, allocationMode="All", **selecting(f"{model} == 'tiny'")))
    choices = [wish(api, name=name, **selecting(f"{model} == '{name}'")) for name in ("medium", "small")]
    allocated(api, "fallback", {"devices": {"requests": [{"name": "gpu", "firstAvailable": choices}]}})
    api.quiet.create(CLAIMS, CLAIMS("greedy", spec=wanting(api, count=2)))
    verdict(api, "greedy", **using("greedy"))
    api.quiet.create(CLAIMS, CLAIMS("broken", spec=wanting(api, **selecting(f"{model}x == 'a'"))))
    verdict(api, "broken", **using("broken"), **on(2))


@scenario()
def selectors_are_compiled(api: Recorder) -> None:
    for expression in ("device.colour == 'red'", "device.driver", "device.attributes['a'].b", "1 + 'a'", "a" * 10241):
        api.create(CLASSES, CLASSES(api.unique("gpu"), spec=selecting(expression)), query={"dryRun": "All"})
        api.create(CLAIMS, CLAIMS("gpu", spec=wanting(api, **selecting(expression))), query={"dryRun": "All"})


@scenario()
def a_missing_template_is_reported(api: Recorder) -> None:
    api.quiet.create(PODS, pod("first", resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "gpu"}]))
    event = api.wait_items(EVENTS, bool)[0]
    api.note("event", {key: event[key] for key in ("type", "reason", "message", "source")})
