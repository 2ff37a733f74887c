"""What a StatefulSet does next, and its status. Upstream: pkg/controller/statefulset/stateful_set_control.go."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from fakeapi.helpers import pod_state
from fakeapi.meta.objects import Obj, dig, is_terminating, labels_of

from ..history import REVISION_HASH
from ..slot_index import SlotIndex, SlotState, available_at
from . import identity

BURST = 500
"""The most pods that one pass makes, so that a huge workload keeps no other waiting."""


class Step(NamedTuple):
    verb: Literal["create", "delete", "provide", "repair", "own"]
    """`provide` makes the missing claims of a pod, `own` sets their owners, and `repair` also restores its identity."""
    ordinal: int


def slot_state(owner: Obj, latest: str, ordinal: int, pod: Obj, claims: Sequence[Obj | None], now: float) -> SlotState:
    """`claims` has an entry for each claim template."""
    phase, revision, leaving = pod["status"].get("phase"), labels_of(pod).get(REVISION_HASH), is_terminating(pod)
    ready = phase == "Running" and pod_state.is_ready(pod)
    available = ready and pod_state.is_available(pod, owner["spec"].get("minReadySeconds", 0), now)
    misowned = any(claim and identity.claim_owners(owner, ordinal, pod, claim) is not None for claim in claims)
    traits: dict[Hashable, bool] = {
        "present": True,
        "staying": not leaving,
        "ready": ready,
        "available": available,
        "unhealthy": leaving or not available,
        "finished": not leaving and pod_state.is_finished(pod),
        "outdated": not leaving and revision != latest,
        "claimless": phase == "Pending" and None in claims,
        "misowned": misowned,
        "amiss": not pod_state.is_finished(pod) and (misowned or not identity.has_identity(owner, ordinal, pod)),
        ("uses", revision): True,
        ("stays at", revision): not leaving,
    }
    return SlotState(frozenset(filter(traits.get, traits)), available_at([pod], owner, now))


def _span(ordinals: Sequence[int], wanted: range) -> range:
    """The positions of the ordinals that are in `wanted`."""
    return range(bisect_left(ordinals, wanted.start), bisect_left(ordinals, wanted.stop))


def _within(ordinals: Sequence[int], wanted: range) -> Iterator[int]:
    return map(ordinals.__getitem__, _span(ordinals, wanted))


def _outside(ordinals: Sequence[int], wanted: range) -> Iterator[int]:
    """From the highest down."""
    span = _span(ordinals, wanted)
    for positions in (range(span.stop, len(ordinals)), range(span.start)):
        yield from map(ordinals.__getitem__, reversed(positions))


def _gaps(present: Sequence[int], wanted: range) -> Iterator[int]:
    """The wanted ordinals that have no pod, from the lowest up."""
    while wanted:
        span, start = _span(present, wanted), wanted.start
        gap = start + bisect_left(span, True, key=lambda at: present[at] - start > at - span.start)
        if gap in wanted:
            yield gap
        wanted = range(gap + 1, wanted.stop)


def steps(owner: Obj, pods: SlotIndex[int]) -> list[Step]:
    if is_terminating(owner):
        return []
    return list(dict.fromkeys(_in_parallel(owner, pods) if is_parallel(owner) else _in_order(owner, pods)))


def is_parallel(owner: Obj) -> bool:
    return bool(owner["spec"]["podManagementPolicy"] == "Parallel")


def _in_parallel(owner: Obj, pods: SlotIndex[int]) -> Iterator[Step]:
    wanted = identity.ordinals(owner)
    yield from (Step("delete", each) for each in _within(pods["finished"], wanted))
    yield from (Step("create", each) for each in islice(_gaps(pods["present"], wanted), BURST))
    yield from (Step("provide", each) for each in _within(pods["claimless"], wanted))
    yield from (Step("repair", each) for each in _within(pods["amiss"], wanted))
    yield from (Step("own", each) for each in _outside(pods["misowned"], wanted))
    yield from (Step("delete", each) for each in _outside(pods["staying"], wanted))
    yield from _update(owner, pods)


def _in_order(owner: Obj, pods: SlotIndex[int]) -> Iterator[Step]:
    """Nothing happens beyond the first ordinal that has no healthy pod. Scaling down comes before updating."""
    wanted = identity.ordinals(owner)
    gap = next(_gaps(pods["present"], wanted), wanted.stop)
    first = min(gap, next(_within(pods["unhealthy"], wanted), wanted.stop))
    yield from (Step("repair", each) for each in _within(pods["amiss"], range(wanted.start, first)))
    if first in wanted:
        if first == gap:
            yield Step("create", first)
        elif pods.has(first, "finished"):
            yield Step("delete", first)
        elif pods.has(first, "claimless"):
            yield Step("provide", first)
        return
    yield from (Step("own", each) for each in _outside(pods["misowned"], wanted))
    if (last := next(_outside(pods["present"], wanted), None)) is None:
        yield from _update(owner, pods)
    elif pods.has(last, "staying") and (not pods.has(last, "unhealthy") or last == pods["unhealthy"][0]):
        yield Step("delete", last)


def _update(owner: Obj, pods: SlotIndex[int]) -> Iterator[Step]:
    """Replaces the highest outdated pod from the partition up, once all above it are healthy."""
    strategy, wanted = owner["spec"]["updateStrategy"], identity.ordinals(owner)
    span = _span(pods["outdated"], wanted[dig(strategy, "rollingUpdate", "partition", default=0) :])
    if strategy["type"] == "RollingUpdate" and span:
        target = pods["outdated"][span[-1]]
        above = range(target + 1, wanted.stop)
        if len(_span(pods["present"], above)) == len(above) and not _span(pods["unhealthy"], above):
            yield Step("delete", target)


def is_held_back(owner: Obj, ordinal: int) -> bool:
    """Whether a new pod takes the current revision, not the latest."""
    strategy = owner["spec"]["updateStrategy"]
    held = dig(strategy, "rollingUpdate", "partition", default=owner["status"].get("currentReplicas", 0))
    return bool(strategy["type"] == "RollingUpdate" and ordinal < identity.ordinals(owner).start + held)


def status_of(owner: Obj, pods: SlotIndex[int], current: str, latest: str, collisions: int) -> Obj:
    """A rolling update is over, and its revision the current one, when enough pods are updated and enough ready."""
    spec, ready, updated = owner["spec"], len(pods["ready"]), len(pods["stays at", latest])
    if spec["updateStrategy"]["type"] == "RollingUpdate" and min(ready, updated) >= spec["replicas"]:
        current = latest
    parts = {"readyReplicas": ready, "currentReplicas": len(pods["stays at", current]), "updatedReplicas": updated}
    return {name: count for name, count in parts.items() if count} | {
        "observedGeneration": owner["metadata"]["generation"],
        "replicas": len(pods["present"]),
        "availableReplicas": len(pods["available"]),
        "currentRevision": current,
        "updateRevision": latest,
        "collisionCount": collisions,
    }
