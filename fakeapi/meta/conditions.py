"""The `status.conditions` of an object."""

from collections.abc import Iterable

from .objects import NOTHING, Obj


def find(conditions: Iterable[Obj] | None, kind: str) -> Obj | None:
    for condition in conditions or ():
        if condition.get("type") == kind:
            return condition
    return None


def of(obj: Obj, kind: str) -> Obj | None:
    return find((obj.get("status") or NOTHING).get("conditions"), kind)


def is_true(obj: Obj, kind: str) -> bool:
    condition = of(obj, kind)
    return condition is not None and condition.get("status") == "True"


def without(conditions: Iterable[Obj] | None, kind: str) -> list[Obj]:
    return [condition for condition in conditions or () if condition.get("type") != kind]


def replaced(conditions: Iterable[Obj] | None, condition: Obj, now: str) -> list[Obj]:
    """With `condition` in the place of the one of its type. The transition time moves only when the status does."""
    result = list(conditions or ())
    if (current := find(result, condition["type"])) is None:
        return [*result, condition | {"lastTransitionTime": now}]
    since = current.get("lastTransitionTime") if current.get("status") == condition["status"] else now
    result[result.index(current)] = condition | {"lastTransitionTime": since}
    return result


def appended(conditions: Iterable[Obj] | None, condition: Obj, now: str) -> list[Obj]:
    """As workload controllers write theirs: a new status or reason moves the condition to the end, else it stays."""
    current = find(conditions, condition["type"])
    if current is not None and all(current.get(name) == condition.get(name) for name in ("status", "reason")):
        return list(conditions or ())
    return without(conditions, condition["type"]) + replaced([current] if current else (), condition, now)
