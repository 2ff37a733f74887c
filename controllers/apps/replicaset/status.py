"""What a ReplicaSet or ReplicationController makes of its pods: which go first, and its status."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, labels_of

from .pod_cache import Groups, Standing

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


def _usefulness(pod: Standing, neighbours: int, now: float) -> tuple[int, ...]:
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


def counted(owner: Obj, pods: Groups, now: float) -> tuple[Obj, float]:
    """The counts of the status, and when the next ready pod becomes available, which may be never."""
    wait, labels = owner["spec"].get("minReadySeconds", 0), set(labels_of(owner["spec"]["template"]).items())
    total = labelled = ready = available = 0
    next_available = math.inf
    for standing, members in pods.items():
        total += len(members)
        labelled += len(members) * (labels <= standing.labels)
        if standing.ready:
            ready += len(members)
            due = math.inf if standing.ready_since is None else standing.ready_since + wait
            if not wait or due <= now:
                available += len(members)
            else:
                next_available = min(next_available, due)
    parts = {"fullyLabeledReplicas": labelled, "readyReplicas": ready, "availableReplicas": available}
    status = {"replicas": total} | {name: count for name, count in parts.items() if count}
    return status | {"observedGeneration": owner["metadata"]["generation"]}, next_available


def failure_conditions(owner: Obj, reason: str, error: Exception | None, now: str) -> list[Obj]:
    """ReplicaFailure tells of the first refusal, and stays until a pass meets none."""
    current: list[Obj] = owner["status"].get("conditions", [])
    if error is None:
        return conditions.without(current, "ReplicaFailure")
    if conditions.find(current, "ReplicaFailure") is not None:
        return current
    failure = {"type": "ReplicaFailure", "status": "True", "reason": reason, "message": str(error)}
    return conditions.appended(current, failure, now)
