"""The status of a ReplicaSet or ReplicationController. Upstream: pkg/controller/replicaset/replica_set_utils.go."""

import math

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, labels_of

from .pod_cache import Groups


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
