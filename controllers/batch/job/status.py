"""A Job's status.

A pod that has ended is counted exactly once, in three steps: its UID is listed in `uncountedTerminatedPods`, its
finalizer is removed, and the UID makes way for a higher counter. The success of an index needs no list.
"""

from collections.abc import Collection, Sequence

from fakeapi.helpers import pod_state
from fakeapi.meta import conditions
from fakeapi.meta.objects import NOTHING, Obj, is_terminating, put, uid_of

from . import pods, policies
from .progress import FAILURE, SUCCESS, Progress, Verdict

_UNCOUNTED = "uncountedTerminatedPods"


def to_release(progress: Progress, verdict: Verdict | None) -> list[Obj]:
    """The pods whose finalizer can go."""
    tracked = list(filter(pods.is_tracked, progress.pods))
    if verdict is not None or is_terminating(progress.job):
        return tracked
    held = set(map(uid_of, progress.awaiting_retry.values()))
    ended = (pod for pod in tracked if pods.has_succeeded(pod) or pods.has_failed(pod, progress.spec))
    return [pod for pod in ended if uid_of(pod) not in held]


def observed(progress: Progress, verdict: Verdict | None, released: Sequence[Obj], now: str) -> Obj:
    """The status after the first step. In a Job that fails, every pod that has not succeeded has failed."""
    job, spec = progress.job, progress.spec
    status: Obj = job["status"] | {
        "ready": sum(map(pod_state.is_ready, progress.active)),
        "terminating": len(progress.terminating),
    }
    put(status, "active", len(progress.active))
    if not spec["suspend"]:
        status.setdefault("startTime", now)
    lists = {name: list(status.get(_UNCOUNTED, NOTHING).get(name, ())) for name in ("succeeded", "failed")}
    failing = verdict is not None and verdict.type == FAILURE
    for pod in released:
        if uid_of(pod) in progress.listed or not progress.in_range(pod):
            continue
        if pods.has_succeeded(pod):
            lists["succeeded"] += [] if progress.indexed else [uid_of(pod)]
        elif (failing or pods.has_failed(pod, spec)) and policies.counts(spec, pod):
            lists["failed"].append(uid_of(pod))
    status[_UNCOUNTED] = {name: uids for name, uids in lists.items() if uids}
    if progress.indexed:
        put(status, "succeeded", progress.succeeded)
        put(status, "completedIndexes", str(progress.completed_indexes))
    if progress.per_index:
        status["failedIndexes"] = str(progress.failed_indexes)
    if verdict is not None:
        return _with_condition(status, verdict, "True", now)
    return status if is_terminating(job) else _with_suspension(status, spec["suspend"], now)


def counted(status: Obj, still_tracked: Collection[str]) -> Obj:
    """The status after the last step."""
    status, left = dict(status), {}
    for name, uids in status[_UNCOUNTED].items():
        if waiting := [uid for uid in uids if uid in still_tracked]:
            left[name] = waiting
        put(status, name, status.get(name, 0) + len(uids) - len(waiting))
    return status | {_UNCOUNTED: left}


def concluded(status: Obj, verdict: Verdict | None, now: str) -> Obj:
    """Complete or Failed, once every pod has stopped and is counted."""
    if verdict is None or status[_UNCOUNTED] or status["terminating"] or status.get("active"):
        return status
    if verdict.type == SUCCESS:
        return _with_condition(status, verdict._replace(type="Complete"), "True", now) | {"completionTime": now}
    return _with_condition(status, verdict._replace(type="Failed"), "True", now)


def _with_suspension(status: Obj, suspend: bool, now: str) -> Obj:
    if suspend:
        return _with_condition(status, Verdict("Suspended", "JobSuspended", "Job suspended"), "True", now)
    if not conditions.is_true({"status": status}, "Suspended"):
        return status
    return _with_condition(status, Verdict("Suspended", "JobResumed", "Job resumed"), "False", now) | {"startTime": now}


def _with_condition(status: Obj, verdict: Verdict, holds: str, now: str) -> Obj:
    current = conditions.find(status.get("conditions"), verdict.type)
    if current is not None and current["status"] == holds:
        return status
    condition = verdict._asdict() | {"status": holds, "lastProbeTime": now}
    return status | {"conditions": conditions.replaced(status.get("conditions"), condition, now)}
