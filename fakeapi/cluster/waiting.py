"""Waits, in real time, for what an actor outside the cluster does to an object."""

import asyncio
import inspect
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeAlias

from fakeapi.meta import conditions
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, copy, dig, uid_of
from fakeapi.resources.core.event import EVENTS
from fakeapi.rest.interfaces import Registry
from fakeapi.schema import yaml

from . import restmapper
from .running_cluster import RunningCluster

Condition: TypeAlias = str | Callable[[Obj], object] | None
Obstacle = Callable[[Obj | None], str]
"""Why the wait goes on, given the object. Empty once it is over."""

_EVENTS_SHOWN, _LINES_SHOWN = 5, 60
_MISSING = "it does not exist"


async def until(instance: RunningCluster, reference: str, condition: Condition, namespace: str, timeout: float) -> Obj:
    found = await _wait(instance, reference, namespace, timeout, obstacle_to(condition))
    assert found is not None
    return found


async def until_deleted(instance: RunningCluster, reference: str, namespace: str, timeout: float) -> None:
    """A successor of the same name does not count."""
    seen: set[str | None] = set()

    def obstacle(obj: Obj | None) -> str:
        seen.add(dig(obj, "metadata", "uid"))
        return "" if obj is None or len(seen) > 1 else "it still exists"

    await _wait(instance, reference, namespace, timeout, obstacle)


async def _wait(
    instance: RunningCluster, reference: str, namespace: str, timeout: float, obstacle: Obstacle
) -> Obj | None:
    """Any write wakes it, since some kinds are made from the objects of others."""
    loop, registry = asyncio.get_running_loop(), instance.plane.registry
    deadline = loop.time() + timeout
    await instance.plane.settle()
    resource = restmapper.resolve(registry.resources, restmapper.split(reference)[0])
    with instance.changes() as changed:
        while True:
            await instance.plane.settle()
            changed.clear()
            obj = await _find(instance, reference, namespace)
            if not (why := obstacle(obj)):
                return obj
            if loop.time() >= deadline:
                place = f' in the namespace "{namespace}"' if resource.namespaced else ""
                headline = f"gave up on {reference}{place} after {timeout:g} s: {why}"
                raise TimeoutError(headline if obj is None else f"{headline}\n{_describe(registry, obj)}")
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await changed.wait()


async def _find(instance: RunningCluster, reference: str, namespace: str) -> Obj | None:
    try:
        return await instance.get(reference, namespace)
    except ApiError as error:
        if error.code != 404:
            raise
        return None


def obstacle_to(condition: Condition) -> Obstacle:
    if condition is None:
        return lambda obj: _MISSING if obj is None else ""
    if isinstance(condition, str):
        kind, equals, status = condition.partition("=")
        if not kind or (status := status.title() if equals else "True") not in ("True", "False", "Unknown"):
            raise ValueError(f"expected a condition such as 'Available' or 'Available=False', not {condition!r}")
        return lambda obj: _MISSING if obj is None else _unmet(obj, kind, status)
    if not callable(condition) or inspect.iscoroutinefunction(condition):
        raise TypeError(f"condition must be a condition's type or a plain function of the object, not {condition!r}")
    return lambda obj: _MISSING if obj is None else _unsatisfied(obj, condition)


def _unmet(obj: Obj, kind: str, status: str) -> str:
    if (found := conditions.of(obj, kind)) is None:
        return f"it has no condition {kind}"
    observed = found.get("observedGeneration", dig(obj, "status", "observedGeneration"))
    if isinstance(observed, int) and observed < (generation := obj["metadata"].get("generation", 0)):
        return f"its condition {kind} is about generation {observed}, not {generation}"
    return "" if found.get("status") == status else f"its condition {kind} is {found.get('status')}, not {status}"


def _unsatisfied(obj: Obj, predicate: Callable[[Obj], object]) -> str:
    try:
        return "" if (answer := predicate(copy(obj))) else f"the function returned {answer!r}"
    except LookupError as error:  # a field that no one has written yet
        return f"the function raised {error!r}"


def _by_subject(event: Obj) -> tuple[Hashable]:
    return (event["involvedObject"].get("uid"),)


def _describe(registry: Registry, obj: Obj) -> str:
    """The values of a Secret stay out of it."""
    meta = {name: value for name, value in obj["metadata"].items() if name in ("deletionTimestamp", "finalizers")}
    state = {"status": obj["status"]} if obj.get("status") else {k: obj[k] for k in ("spec", "data") if k in obj}
    if obj.get("kind") == "Secret" and "data" in state:
        state["data"] = dict.fromkeys(state["data"], "<hidden>")
    state = ({"metadata": meta} if meta else {}) | state
    lines = yaml.dump(state).splitlines() if state else []
    lines[_LINES_SHOWN:] = ["..."] * (len(lines) > _LINES_SHOWN)
    events = registry.table(EVENTS).lookup(_by_subject, uid_of(obj)) if "uid" in obj["metadata"] else []
    events.sort(key=lambda event: int(event["metadata"]["resourceVersion"]))
    lines.append("last events:" if events else "no events")
    lines += [f"  {e.get('type', '')} {e.get('reason', '')}: {e.get('message', '')}" for e in events[-_EVENTS_SHOWN:]]
    return "\n".join(lines)
