"""What a CronJob decides: which run is due, the Job for it, and which old Jobs go.

Upstream: pkg/controller/cronjob/utils.go.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Obj, annotations_of, labels_of, name_of, namespace_of, owner_reference
from fakeapi.resources.batch import schedule

SCHEDULED = "batch.kubernetes.io/cronjob-scheduled-timestamp"
_HISTORY = {"Complete": "successfulJobsHistoryLimit", "Failed": "failedJobsHistoryLimit"}


class Timing(NamedTuple):
    due: float | None
    """The latest time that has come, has not been served, and is within `startingDeadlineSeconds`."""
    missed: int
    """How many such times there are, supposing that they are evenly spaced."""
    upcoming: float | None
    """None for a schedule that never comes, such as 30 February."""


def timing(cron_job: Obj, now: float) -> Timing:
    spec = cron_job["spec"]
    after = partial(schedule.next_after, spec["schedule"], spec.get("timeZone"))
    since = times.parse(cron_job["status"].get("lastScheduleTime") or cron_job["metadata"]["creationTimestamp"])
    if "startingDeadlineSeconds" in spec and (earliest := now - spec["startingDeadlineSeconds"]) > since:
        since = earliest
    if (first := after(since)) is None or first > now:
        return Timing(None, 0, first)
    if (second := after(first)) is None or second > now:
        return Timing(first, 1, second)
    # Like the real controller, it looks back two intervals at most, so an uneven schedule can lose its last time.
    interval = second - first
    missed = int((now - first) // interval) + 1
    due, upcoming = None, after(first + (missed - 2) * interval)
    while upcoming is not None and upcoming <= now:
        due, upcoming = upcoming, after(upcoming)
    return Timing(due, missed, upcoming)


def job_for(cron_job: Obj, due: float) -> Obj:
    """Named for the minute, so that no run is started twice."""
    template, zone = cron_job["spec"]["jobTemplate"], schedule.zone_named(cron_job["spec"].get("timeZone", ""))
    local = datetime.fromtimestamp(due, zone).isoformat().replace("+00:00", "Z")
    metadata = {
        "name": f"{name_of(cron_job)}-{int(due // 60)}",
        "namespace": namespace_of(cron_job),
        "labels": dict(labels_of(template)),
        "annotations": {**annotations_of(template), SCHEDULED: local},
        "ownerReferences": [owner_reference(cron_job)],
    }
    return {"metadata": metadata, "spec": template["spec"]}


def outcome_of(job: Obj) -> str | None:
    return next((kind for kind in _HISTORY if conditions.is_true(job, kind)), None)


def beyond_history(cron_job: Obj, jobs: Sequence[Obj]) -> list[Obj]:
    """Returns the finished Jobs that exceed the history limits. Those that started first go first."""
    expired = []
    for outcome, limit in _HISTORY.items():
        ended = sorted((job for job in jobs if outcome_of(job) == outcome), key=_start_order)
        expired += ended[: max(0, len(ended) - cron_job["spec"][limit])]
    return expired


def _start_order(job: Obj) -> tuple[bool, str, str]:
    started = job["status"].get("startTime", "")
    return not started, started, name_of(job)


def last_success(cron_job: Obj, jobs: Sequence[Obj]) -> str | None:
    ends = [job["status"].get("completionTime") for job in jobs if outcome_of(job) == "Complete"]
    return max(filter(None, [cron_job["status"].get("lastSuccessfulTime"), *ends]), default=None)


def reference_to(job: Obj) -> Obj:
    identity = {part: job["metadata"][part] for part in ("namespace", "name", "uid", "resourceVersion")}
    return {"kind": job["kind"], "apiVersion": job["apiVersion"]} | identity
