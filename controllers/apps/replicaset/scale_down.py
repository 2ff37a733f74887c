"""Which pods a ReplicaSet deletes first. Upstream: ActivePodsWithRanks in pkg/controller/controller_utils.go."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from .pod_cache import Groups, PodRank

_PHASES = {"Unknown": 1, "Running": 2}


def deletion_order(pods: Groups, related: Iterable[Groups], now: float) -> Iterator[str]:
    """UIDs, the least useful first. `related` are the pods of the whole Deployment, to thin out crowded nodes."""
    crowding: Counter[str] = Counter()
    for groups in related:
        for standing, members in groups.items():
            crowding[standing.node] += len(members)
    tiers: dict[tuple[int, ...], dict[str, int]] = defaultdict(dict)
    for standing, members in pods.items():
        tiers[_usefulness(standing, crowding[standing.node], now)].update(members)
    return (uid for _, tier in sorted(tiers.items()) for uid in sorted(tier, key=tier.__getitem__, reverse=True))


def _usefulness(pod: PodRank, neighbours: int, now: float) -> tuple[int, ...]:
    return (
        bool(pod.node),
        _PHASES.get(pod.phase, 0),
        pod.ready,
        pod.deletion_cost,
        -neighbours,
        -1 if pod.ready_since is None else _magnitude(now - pod.ready_since),
        -pod.restarts,
        -pod.sidecar_restarts,
        _magnitude(now - pod.created),
    )


def _magnitude(age: float) -> int:
    """Ages count as equal within one power of two of nanoseconds."""
    return int(math.log2(age * 1e9)) if age >= 1e-9 else -1
