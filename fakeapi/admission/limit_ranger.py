"""LimitRanger: containers get a namespace's default sizes, and pods and claims stay within its bounds.

Upstream: plugin/pkg/admission/limitranger.
"""

from collections.abc import Iterator
from fractions import Fraction

from fakeapi.meta import field
from fakeapi.meta.objects import NOTHING, Obj, is_terminating, name_of
from fakeapi.resources.core.limitrange import LIMIT_RANGES, RATIO
from fakeapi.resources.quota.resource_list import Amount, ResourceList, amounts, of_container, of_pod
from fakeapi.rest.interfaces import Admission, Call
from fakeapi.store import indexes

from .errors import forbidden

ANNOTATION = "kubernetes.io/limit-ranger"
_CLAIM = "PersistentVolumeClaim"


class LimitRanger(Admission):
    resources = ("pods", "pods/resize", "persistentvolumeclaims")

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        for items in _ranges(call, old) if call.resource.kind == "Pod" else ():
            if done := [line for item in items if item["type"] == "Container" for line in _fill(draft["spec"], item)]:
                note = f"LimitRanger plugin set: {'; '.join(done)}"
                draft["metadata"].setdefault("annotations", {})[ANNOTATION] = note

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        for items in _ranges(call, old):
            if faults := [fault for item in items for fault in _faults(item, call.resource.kind, new["spec"])]:
                raise forbidden(call, new, field.summary(faults))


def _ranges(call: Call, old: Obj | None) -> list[list[Obj]]:
    """The items of each LimitRange that applies to this write."""
    found = call.registry.table(LIMIT_RANGES).lookup(indexes.by_namespace, call.namespace)
    if not found or (
        old is not None and (is_terminating(old) or (call.resource.kind == "Pod" and not call.subresource))
    ):
        return []
    return [each["spec"]["limits"] or [] for each in sorted(found, key=name_of)]


def _fill(spec: Obj, item: Obj) -> Iterator[str]:
    """Sets what the containers leave open, and says what that was."""
    for section, title in (("containers", "container"), ("initContainers", "init container")):
        for container in spec.get(section) or ():
            resources = container["resources"]
            for word, source in (("request", "defaultRequest"), ("limit", "default")):
                given = resources.get(f"{word}s", {})
                if missing := sorted(item.get(source, NOTHING).keys() - given.keys()):
                    resources[f"{word}s"] = dict(sorted((item[source] | given).items()))
                    yield f"{', '.join(missing)} {word} for {title} {container['name']}"


def _faults(item: Obj, kind: str, spec: Obj) -> Iterator[str]:
    if kind == "Pod" and item["type"] == "Container":
        for container in (*spec["containers"], *spec.get("initContainers", ())):
            yield from _out_of_bounds(item, of_container(container, "requests"), of_container(container, "limits"))
    elif kind == item["type"] == "Pod":
        yield from _out_of_bounds(item, of_pod(spec, "requests"), of_pod(spec, "limits"))
    elif kind == item["type"] == _CLAIM:
        yield from _out_of_bounds(item, of_container(spec, "requests"), {})


def _out_of_bounds(item: Obj, requests: ResourceList, limits: ResourceList) -> Iterator[str]:
    kind, sizes = item["type"], {"request": requests, "limit": limits}
    # The first of the two figures must be given. A claim has only a request.
    upper = ("request",) if kind == _CLAIM else ("limit", "request")
    for section, sign, words in (("min", -1, ("request", "limit")), ("max", 1, upper)):
        for name, bound in amounts(item.get(section, NOTHING)).items():
            rule = f"{section}imum {name} usage per {kind} is {bound}"
            given = {word: sizes[word][name] for word in words if name in sizes[word]}
            if words[0] not in given:
                yield f"{rule}.  No {words[0]} is specified"
            elif beyond := [word for word, size in given.items() if sign * (size.millis - bound.millis) > 0]:
                yield f"{rule}, but {beyond[0]} is {given[beyond[0]]}"
    for name, bound in amounts(item.get(RATIO, NOTHING)).items() if kind != _CLAIM else ():
        if fault := _ratio_fault(bound, requests.get(name), limits.get(name)):
            yield f"{name} max limit to request ratio per {kind} is {bound}, but {fault}"


def _ratio_fault(bound: Amount, request: Amount | None, limit: Amount | None) -> str:
    if request is None or not request.millis:
        return "no request is specified or request is 0"
    if limit is None or not limit.millis:
        return "no limit is specified or limit is 0"
    ratio = Fraction(limit.millis, request.millis)
    return f"provided ratio is {_decimal(ratio)}" if ratio * 1000 > bound.millis else ""


def _decimal(ratio: Fraction) -> str:
    """Formats a number with six decimal places, however large it is."""
    whole, places = divmod(round(abs(ratio) * 10**6), 10**6)
    return f"{'-' * (ratio < 0)}{whole}.{places:06d}"
