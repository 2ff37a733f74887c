"""The active pods of each owner, in groups that are alike in all that the owner cares about.

A rollout that replaces one pod at a time makes as many passes as there are pods. Each pass looks only at the groups,
of which there are few, so the whole does not cost the square of the number of pods.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fakeapi.helpers import pod_state
from fakeapi.meta import times
from fakeapi.meta.objects import Obj, annotations_of, labels_of

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_COST = re.compile(r"-?[0-9]{1,10}")


class PodRank(NamedTuple):
    labels: frozenset[tuple[str, str]]
    node: str
    phase: str
    ready: bool
    ready_since: float | None
    deletion_cost: int
    restarts: int
    sidecar_restarts: int
    created: float


Groups = Mapping[PodRank, Mapping[str, int]]
"""The pods that have each standing: their UIDs, and their order of birth."""


def standing_of(pod: Obj) -> PodRank:
    spec, status, cost = pod["spec"], pod["status"], annotations_of(pod).get(DELETION_COST, "")
    ready_since = pod_state.ready_since(pod) if (is_ready := pod_state.is_ready(pod)) else None
    return PodRank(
        frozenset(labels_of(pod).items()),
        spec.get("nodeName", ""),
        status.get("phase", ""),
        is_ready,
        ready_since,
        int(cost) if cost and _COST.fullmatch(cost) else 0,
        _restarts(status.get("containerStatuses", ())),
        _sidecar_restarts(spec, status) if "initContainers" in spec else 0,
        times.parse(pod["metadata"]["creationTimestamp"]),
    )


def _restarts(statuses: Iterable[Obj]) -> int:
    most = 0
    for each in statuses:
        most = max(most, each.get("restartCount", 0))
    return most


def _sidecar_restarts(spec: Obj, status: Obj) -> int:
    sidecars = {each["name"] for each in spec["initContainers"] if pod_state.is_sidecar(each)}
    return _restarts(each for each in status.get("initContainerStatuses", ()) if each["name"] in sidecars)


class Entry(NamedTuple):
    owner: str
    standing: PodRank
    birth: int

    @property
    def counted(self) -> tuple[object, ...]:
        """The part that shows in the owner's status. The rest matters only when a pod has to go."""
        return self.owner, self.standing.labels, self.standing.ready, self.standing.ready_since


class PodCache:
    """Pods and owners are known by their UIDs."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._groups: dict[str, dict[PodRank, dict[str, int]]] = {}

    def of(self, owner: str) -> Groups:
        """A live view: read it before the next write."""
        return self._groups.get(owner, {})

    def file(self, pod: str, entry: Entry | None) -> bool:
        """None strikes the pod off. Returns whether an owner's counts may have changed."""
        if (before := self._entries.get(pod)) == entry:
            return False
        if before is not None:
            del self._entries[pod]
            groups = self._groups[before.owner]
            del (group := groups[before.standing])[pod]
            if not group:
                del groups[before.standing]
            if not groups:
                del self._groups[before.owner]
        if entry is not None:
            self._entries[pod] = entry
            self._groups.setdefault(entry.owner, {}).setdefault(entry.standing, {})[pod] = entry.birth
        return (before and before.counted) != (entry and entry.counted)
