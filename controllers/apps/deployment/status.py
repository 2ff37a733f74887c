"""A Deployment's status: its counts, and the conditions Available, Progressing and ReplicaFailure.

Upstream: pkg/controller/deployment/progress.go.
"""

from collections.abc import Sequence

from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Obj, name_of, put

from .rolling import MAX_INT32, bounds_of

COMPLETE, TIMED_OUT, PAUSED = "NewReplicaSetAvailable", "ProgressDeadlineExceeded", "DeploymentPaused"
_AVAILABILITY = {
    True: ("True", "MinimumReplicasAvailable", "Deployment has minimum availability."),
    False: ("False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability."),
}


def has_deadline(deployment: Obj) -> bool:
    """The largest value means none, and such a Deployment has no Progressing condition."""
    return bool(deployment["spec"]["progressDeadlineSeconds"] != MAX_INT32)


def progress_reason(status: Obj) -> str | None:
    progressing = conditions.find(status.get("conditions"), "Progressing")
    return None if progressing is None else str(progressing.get("reason", ""))


def _with_condition(status: Obj, kind: str, state: str, reason: str, message: str, now: str) -> Obj:
    condition = {"type": kind, "status": state, "lastUpdateTime": now, "reason": reason, "message": message}
    return status | {"conditions": conditions.appended(status.get("conditions"), condition, now)}


def _without_condition(status: Obj, kind: str) -> Obj:
    return status | {"conditions": conditions.without(status["conditions"], kind)}


def with_progress(deployment: Obj, state: str, reason: str, message: str, now: str) -> Obj:
    status: Obj = deployment["status"]
    return _with_condition(status, "Progressing", state, reason, message, now) if has_deadline(deployment) else status


def with_pause_noted(deployment: Obj, now: str) -> Obj:
    """Resuming starts the deadline afresh. A deadline that has passed already stays on show."""
    paused, reason = deployment["spec"].get("paused"), progress_reason(deployment["status"])
    if paused and reason not in (PAUSED, TIMED_OUT):
        return with_progress(deployment, "Unknown", PAUSED, "Deployment is paused", now)
    if not paused and reason == PAUSED:
        return with_progress(deployment, "Unknown", "DeploymentResumed", "Deployment is resumed", now)
    status: Obj = deployment["status"]
    return status


def counted(deployment: Obj, new: Obj | None, sets: Sequence[Obj], now: str) -> Obj:
    """The counts and Available. The other conditions stay as they are."""
    status = {name: part for name, part in deployment["status"].items() if name in ("conditions", "collisionCount")}
    status["observedGeneration"] = deployment["metadata"]["generation"]
    for name in ("replicas", "readyReplicas", "availableReplicas"):
        put(status, name, sum(each["status"].get(name, 0) for each in sets))
    available = status.get("availableReplicas", 0)
    put(status, "updatedReplicas", new and new["status"]["replicas"])
    put(status, "unavailableReplicas", max(0, sum(each["spec"]["replicas"] for each in sets) - available))
    return _with_condition(status, "Available", *_AVAILABILITY[available >= bounds_of(deployment["spec"]).floor], now)


def of_rollout(deployment: Obj, new: Obj | None, sets: Sequence[Obj], now: float) -> Obj:
    stamp = times.stamp(now)
    status = _judged(deployment, counted(deployment, new, sets, stamp), new, now)
    for replica_set in (new, *sets) if new else sets:
        if (failure := conditions.of(replica_set, "ReplicaFailure")) is not None:
            since = failure["lastTransitionTime"]
            listed = conditions.appended(status["conditions"], failure | {"lastUpdateTime": since}, since)
            return status | {"conditions": listed}
    return _without_condition(status, "ReplicaFailure")


def _judged(deployment: Obj, status: Obj, new: Obj | None, now: float) -> Obj:
    """Brings Progressing up to date. Once a rollout is complete, only another rollout changes it."""
    if not has_deadline(deployment):
        return _without_condition(status, "Progressing")
    if progress_reason(status) == COMPLETE and not _outdated(status):
        return status
    subject = f'ReplicaSet "{name_of(new)}"' if new else f'Deployment "{name_of(deployment)}"'
    stamp = times.stamp(now)
    if is_complete(deployment, status):
        return _with_condition(
            status, "Progressing", "True", COMPLETE, f"{subject} has successfully progressed.", stamp
        )
    if _has_advanced(deployment["status"], status):
        # Written even under the same reason, because the deadline counts from the last update.
        step = {"type": "Progressing", "status": "True", "lastUpdateTime": stamp, "reason": "ReplicaSetUpdated"}
        listed = conditions.replaced(status["conditions"], step | {"message": f"{subject} is progressing."}, stamp)
        return status | {"conditions": sorted(listed, key=lambda each: each["type"] == "Progressing")}
    if (due := deadline(deployment, status)) is not None and due < now:
        message = f"{subject} has timed out progressing."
        return _with_condition(status, "Progressing", "False", TIMED_OUT, message, stamp)
    return status


def is_complete(deployment: Obj, status: Obj) -> bool:
    counts = {status.get(name, 0) for name in ("replicas", "updatedReplicas", "availableReplicas")}
    observed: bool = status.get("observedGeneration", 0) >= deployment["metadata"]["generation"]
    return observed and counts == {deployment["spec"]["replicas"]}


def _outdated(status: Obj) -> int:
    count: int = status.get("replicas", 0) - status.get("updatedReplicas", 0)
    return count


def _has_advanced(before: Obj, status: Obj) -> bool:
    rising = ("updatedReplicas", "readyReplicas", "availableReplicas")
    return _outdated(status) < _outdated(before) or any(status.get(name, 0) > before.get(name, 0) for name in rising)


def deadline(deployment: Obj, status: Obj) -> float | None:
    """When a rollout that makes no more progress has failed. None if there is no such time ahead."""
    progressing = conditions.find(status.get("conditions"), "Progressing")
    if progressing is None or progressing.get("reason") in (COMPLETE, TIMED_OUT):
        return None
    since = times.parse(progressing["lastUpdateTime"]) if progressing.get("lastUpdateTime") else 0.0
    return since + int(deployment["spec"]["progressDeadlineSeconds"])
