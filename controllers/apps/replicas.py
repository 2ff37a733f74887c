"""What a ReplicaSet or ReplicationController makes of its pods: which go first, and its status."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Obj, annotations_of, labels_of, put
from fakeapi.resources.core import pod_state

DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_PHASES = {"Unknown": 1, "Running": 2}


def deletion_order(pods: Sequence[Obj], related: Iterable[Obj], now: float, birth: Callable[[Obj], int]) -> list[Obj]:
    """The least useful pod first. `related` are the active pods of the whole Deployment, to thin out crowded nodes."""
    crowding = Counter(pod["spec"].get("nodeName") for pod in related)

    def usefulness(pod: Obj) -> tuple[float, ...]:
        node, status, since = pod["spec"].get("nodeName"), pod["status"], pod_state.ready_since(pod)
        sidecars = {each["name"] for each in pod["spec"].get("initContainers", ()) if pod_state.is_sidecar(each)}
        return (
            node is not None,
            _PHASES.get(status.get("phase"), 0),
            pod_state.is_ready(pod),
            _deletion_cost(pod),
            -crowding[node],
            -1 if since is None else _magnitude(now - since),
            -_restarts(status.get("containerStatuses", ())),
            -_restarts(each for each in status.get("initContainerStatuses", ()) if each["name"] in sidecars),
            _magnitude(now - times.parse(pod["metadata"]["creationTimestamp"])),
            -birth(pod),
        )

    return sorted(pods, key=usefulness)


def _deletion_cost(pod: Obj) -> int:
    cost = annotations_of(pod).get(DELETION_COST, "")
    return int(cost) if re.fullmatch(r"-?[0-9]{1,10}", cost) else 0


def _magnitude(age: float) -> int:
    """Ages count as equal within one power of two of nanoseconds."""
    return int(math.log2(age * 1e9)) if age >= 1e-9 else -1


def _restarts(statuses: Iterable[Obj]) -> int:
    return max((each.get("restartCount", 0) for each in statuses), default=0)


def counted(owner: Obj, pods: Sequence[Obj], now: float) -> tuple[Obj, float | None]:
    """The counts of the status, and when the next ready pod becomes available."""
    wait = owner["spec"].get("minReadySeconds", 0)
    labels = labels_of(owner["spec"]["template"]).items()
    ready = list(filter(pod_state.is_ready, pods))
    waiting = [pod for pod in ready if not pod_state.is_available(pod, wait, now)] if wait else []
    status = {"replicas": len(pods), "observedGeneration": owner["metadata"]["generation"]}
    put(status, "fullyLabeledReplicas", sum(labels <= labels_of(pod).items() for pod in pods))
    put(status, "readyReplicas", len(ready))
    put(status, "availableReplicas", len(ready) - len(waiting))
    due = (since + wait for pod in waiting if (since := pod_state.ready_since(pod)) is not None)
    return status, min(due, default=None)


def failure_conditions(owner: Obj, reason: str, error: Exception | None, now: str) -> list[Obj]:
    """ReplicaFailure tells of the first refusal, and stays until a pass meets none."""
    current: list[Obj] = owner["status"].get("conditions", [])
    if error is None:
        return conditions.without(current, "ReplicaFailure")
    if conditions.find(current, "ReplicaFailure") is not None:
        return current
    failure = {"type": "ReplicaFailure", "status": "True", "reason": reason, "message": str(error)}
    return conditions.appended(current, failure, now)
