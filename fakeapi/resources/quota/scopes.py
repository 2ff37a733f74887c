"""Which objects a quota with scopes is about."""

from collections.abc import Collection

from fakeapi.helpers.pod_state import qos_class
from fakeapi.meta.objects import Obj, dig

from ..core.podspec.placement import pod_terms


def terms_of(spec: Obj) -> list[Obj]:
    """The `scopes` and the `scopeSelector` of a quota, in the form of the latter. All must hold."""
    plain = [{"scopeName": scope, "operator": "Exists"} for scope in spec.get("scopes", ())]
    return [*plain, *dig(spec, "scopeSelector", "matchExpressions", default=())]


def covers_pod(term: Obj, pod: Obj) -> bool:
    spec = pod["spec"]
    scope: str = term["scopeName"]
    if scope in ("Terminating", "NotTerminating"):
        return ("activeDeadlineSeconds" in spec) == (scope == "Terminating")
    if scope in ("BestEffort", "NotBestEffort"):
        return (qos_class(spec) == "BestEffort") == (scope == "BestEffort")
    if scope == "PriorityClass":
        return _selects(term, [spec["priorityClassName"]] if "priorityClassName" in spec else [])
    if scope == "CrossNamespacePodAffinity" and "affinity" in spec:
        return any("namespaces" in each or "namespaceSelector" in each for _, each in pod_terms(spec))
    return False


def covers_claim(term: Obj, claim: Obj) -> bool:
    classes = (
        claim["spec"].get("volumeAttributesClassName"),
        dig(claim, "status", "currentVolumeAttributesClassName"),
        dig(claim, "status", "modifyVolumeStatus", "targetVolumeAttributesClassName"),
    )
    return term["scopeName"] == "VolumeAttributesClass" and _selects(term, [name for name in classes if name])


def _selects(term: Obj, classes: Collection[str]) -> bool:
    if term["operator"] == "In":
        return any(name in term["values"] for name in classes)
    if term["operator"] == "NotIn":
        return not classes or any(name not in term["values"] for name in classes)
    return bool(classes) if term["operator"] == "Exists" else not classes
