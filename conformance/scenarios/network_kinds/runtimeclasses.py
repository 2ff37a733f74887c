"""RuntimeClasses, and what they do to pods."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import PODS
from conformance.harness.manifests import parked_pod

from ..workload_kinds.trials import DRY
from .networking import try_changes

CLASSES = Kind("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", namespaced=False)
SANDBOX = {"key": "sandbox", "operator": "Equal", "value": "yes", "effect": "NoExecute", "tolerationSeconds": 10}


@scenario()
def runtime_classes_are_validated(api: Recorder) -> None:
    base = CLASSES(api.unique("sandbox"), handler="runsc")
    changes: list[Obj] = [
        *({"handler": handler} for handler in ("", "a.b", "other")),
        *({"overhead": {"podFixed": each}} for each in ({}, {"cpu": "0.0001"}, {"cpu": "-1"}, {"gold": "1"})),
        {"overhead": {"podFixed": {"hugepages-2Mi": "2Mi"}}},
        {"scheduling": {}},
        {"scheduling": {"nodeSelector": {"-": "-"}, "tolerations": [{"operator": "Equal"}]}},
        {"scheduling": {"tolerations": [SANDBOX, SANDBOX | {"tolerationSeconds": 5}]}},
    ]
    for change in (*changes, {"metadata": {"name": "A", "finalizers": ["bare"]}}):
        api.create(CLASSES, base | change, query=DRY)
    api.create(CLASSES, base)
    try_changes(api, CLASSES, base["metadata"]["name"], *changes)


@scenario()
def pods_take_after_their_runtime_class(api: Recorder) -> None:
    plain, full = api.unique("plain"), api.unique("full")
    scheduling = {"nodeSelector": {"sandbox": "yes"}, "tolerations": [SANDBOX]}
    api.create(CLASSES, CLASSES(plain, handler="runc"))
    api.create(CLASSES, CLASSES(full, handler="runsc", overhead={"podFixed": {"memory": "1Ki"}}, scheduling=scheduling))
    tolerations = (
        SANDBOX,
        {"operator": "Exists"},
        {"key": "sandbox", "operator": "Exists"},
        {"key": "sandbox", "value": "yes"},
        *(SANDBOX | other for other in ({"tolerationSeconds": 5}, {"tolerationSeconds": 20}, {"value": "no"})),
    )
    overheads: list[Obj] = [{}, {"overhead": {"memory": "1024"}}, {"overhead": {"cpu": "1"}}]
    specs: list[Obj] = [
        *({"runtimeClassName": name} | each for name in (None, plain, full, "missing", "") for each in overheads),
        *({"nodeSelector": selector} for selector in ({"a": "b"}, {"sandbox": "yes"}, {"sandbox": "no"})),
        *({"tolerations": [toleration]} for toleration in tolerations),
    ]
    for spec in specs:
        api.create(PODS, parked_pod("web", **{"runtimeClassName": full} | spec), query=DRY)
