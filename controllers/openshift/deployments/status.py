"""The status of a DeploymentConfig."""

from collections.abc import Sequence

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, name_of, put
from fakeapi.resources.openshift.apps.rollouts import is_cancelled, phase_of

from .history import latest_of
from .steps import bounds_of


def progressing(status: str, reason: str, message: str) -> Obj:
    condition = {"type": "Progressing", "status": status, "message": message}
    return condition | {"reason": reason} if reason else condition


def status_of(config: Obj, history: Sequence[Obj], now: str, *, observed: bool, news: Obj | None = None) -> Obj:
    """`news` is a Progressing condition that only the caller knows of."""

    def total(part: str, name: str) -> int:
        return sum(rollout[part].get(name, 0) for rollout in history)

    before, latest = config["status"], latest_of(config, history)
    available = total("status", "availableReplicas")
    status: Obj = before | {
        "replicas": total("status", "replicas"),
        "updatedReplicas": 0 if latest is None else latest["status"].get("replicas", 0),
        "availableReplicas": available,
        "unavailableReplicas": max(0, total("spec", "replicas") - available),
    }
    put(status, "readyReplicas", total("status", "readyReplicas"))
    if observed:
        status["observedGeneration"] = max(config["metadata"]["generation"], before["observedGeneration"])

    updated = {"lastUpdateTime": now}
    result = conditions.appended(before.get("conditions"), _availability(config, available) | updated, now)
    if (progress := news or _progress(latest, _has_advanced(before, status))) is not None:
        if progress.get("reason") == "ReplicationControllerUpdated":
            result = conditions.without(result, "Progressing")
        result = conditions.appended(result, progress | updated, now)
    return status | {"conditions": result}


def _availability(config: Obj, available: int) -> Obj:
    strategy, needed = config["spec"]["strategy"], config["spec"]["replicas"]
    if strategy["type"] == "Rolling":
        needed = bounds_of(strategy["rollingParams"], needed).floor
    status, verb = ("True", "has") if available >= max(1, needed) else ("False", "does not have")
    return {"type": "Available", "status": status, "message": f"Deployment config {verb} minimum availability."}


def _has_advanced(before: Obj, after: Obj) -> bool:
    """More new pods, or fewer old ones."""
    old_before, old_after = (status["replicas"] - status["updatedReplicas"] for status in (before, after))
    return bool(after["updatedReplicas"] > before["updatedReplicas"] or old_after < old_before)


def _progress(latest: Obj | None, has_advanced: bool) -> Obj | None:
    if latest is None:
        return None
    subject = f'replication controller "{name_of(latest)}"'
    match phase_of(latest):
        case "Pending":
            return progressing("Unknown", "", f'{subject} is waiting for pod "{name_of(latest)}-deploy" to run')
        case "Running" if has_advanced:
            return progressing("True", "ReplicationControllerUpdated", f"{subject} is progressing")
        case "Complete":
            return progressing("True", "NewReplicationControllerAvailable", f"{subject} successfully rolled out")
        case "Failed" if is_cancelled(latest):
            return progressing("False", "RolloutCancelled", f"rollout of {subject} was cancelled")
        case "Failed":
            return progressing("False", "ProgressDeadlineExceeded", f"{subject} has failed progressing")
    return None
