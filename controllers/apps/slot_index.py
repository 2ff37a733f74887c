"""What is known of the slots of one workload: a StatefulSet's ordinals, or a DaemonSet's nodes.

A rollout makes a few passes for each pod. A pass judges anew only the slots that changed, and asks the index for the
rest, so the whole does not cost the square of the number of pods.
"""

import heapq
import math
from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from fakeapi.helpers import pod_state
from fakeapi.meta.objects import Obj

Slot = TypeVar("Slot", int, str)


class SlotState(NamedTuple):
    traits: frozenset[Hashable] = frozenset()
    until: float = math.inf
    """When time alone changes the traits."""


def available_at(pods: Iterable[Obj], owner: Obj, now: float) -> float:
    """When the next of these pods will have been ready for `minReadySeconds`, which may be never."""
    wait = owner["spec"].get("minReadySeconds", 0)
    moments = (since + wait for since in map(pod_state.ready_since, pods if wait else ()) if since is not None)
    return min((moment for moment in moments if moment > now), default=math.inf)


class SlotIndex(Generic[Slot]):
    def __init__(self, stale: Iterable[Slot] = ()) -> None:
        self._stale: set[Slot] = set(stale)
        self._verdicts: dict[Slot, SlotState] = {}
        self._slots: dict[Hashable, list[Slot]] = {}
        self._expiries: list[tuple[float, Slot]] = []

    def __getitem__(self, trait: Hashable) -> Sequence[Slot]:
        """The slots with that trait, in ascending order. A live view."""
        return self._slots.get(trait, ())

    def has(self, slot: Slot, trait: Hashable) -> bool:
        return slot in self._verdicts and trait in self._verdicts[slot].traits

    def file(self, slot: Slot, verdict: SlotState) -> None:
        before = self._verdicts.pop(slot, SlotState())
        for trait in before.traits - verdict.traits:
            del self._slots[trait][bisect_left(self._slots[trait], slot)]
        for trait in verdict.traits - before.traits:
            insort(self._slots.setdefault(trait, []), slot)
        if verdict != SlotState():
            self._verdicts[slot] = verdict
        if verdict.until not in (math.inf, before.until):
            heapq.heappush(self._expiries, (verdict.until, slot))

    def touch(self, slot: Slot) -> None:
        self._stale.add(slot)

    def take_stale(self, now: float) -> list[Slot]:
        """The slots that were touched or whose verdict has expired. Each must be filed again."""
        while self.next_expiry() <= now:
            self._stale.add(heapq.heappop(self._expiries)[1])
        stale, self._stale = self._stale, set()
        return sorted(stale)

    def next_expiry(self) -> float:
        while self._expiries:
            until, slot = self._expiries[0]
            if self._verdicts.get(slot, SlotState()).until == until:
                return until
            heapq.heappop(self._expiries)
        return math.inf
