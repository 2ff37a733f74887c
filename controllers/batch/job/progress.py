"""How far a Job has come, and whether that decides its outcome."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fakeapi.helpers import pod_state
from fakeapi.helpers.job_indexes import Intervals
from fakeapi.meta import conditions, times
from fakeapi.meta.objects import NOTHING, Obj, is_terminating, uid_of
from fakeapi.resources.batch.job_spec import is_indexed

from . import pods, policies

SUCCESS, FAILURE = "SuccessCriteriaMet", "FailureTarget"


class Verdict(NamedTuple):
    """The condition that announces a Job's outcome. Complete or Failed repeats it once the last pod has stopped."""

    type: str
    reason: str
    message: str


COMPLETIONS_REACHED = Verdict(SUCCESS, "CompletionsReached", "Reached expected number of succeeded pods")


class Progress:
    """The Job's status, and on top of it the pods that the status does not count yet."""

    def __init__(self, job: Obj, open_pods: Sequence[Obj]) -> None:
        spec, status = job["spec"], job["status"]
        self.job, self.spec, self.pods = job, spec, open_pods
        self.indexed, self.per_index = is_indexed(spec), "backoffLimitPerIndex" in spec
        self.active = [pod for pod in open_pods if pod_state.is_active(pod)]
        self.terminating = [pod for pod in open_pods if is_terminating(pod) and not pod_state.is_finished(pod)]

        uncounted = status.get("uncountedTerminatedPods", NOTHING)
        self.listed: set[str] = {*uncounted.get("succeeded", ()), *uncounted.get("failed", ())}
        tracked = [pod for pod in open_pods if pods.is_tracked(pod) and self.in_range(pod)]
        failed = [pod for pod in tracked if pods.has_failed(pod, spec)]
        self.newly_failed = [pod for pod in failed if uid_of(pod) not in self.listed]
        self.newly_succeeded = [pod for pod in tracked if pods.has_succeeded(pod) and uid_of(pod) not in self.listed]
        self.succeeded: int = status.get("succeeded", 0) + len(uncounted.get("succeeded", ()))
        self.succeeded += len(self.newly_succeeded)
        self.failed: int = status.get("failed", 0) + len(uncounted.get("failed", ()))
        self.failed += sum(policies.counts(spec, pod) for pod in self.newly_failed)

        self.completed_indexes = self.failed_indexes = Intervals()
        self.awaiting_retry: dict[int, Obj] = {}
        """The last failed pod of each index that will run again. It stays tracked, to hand on the index's record."""
        if self.indexed:
            self.completed_indexes = self._indexes("completedIndexes", self.newly_succeeded)
            self.succeeded = len(self.completed_indexes)
        if self.per_index:
            failed = [pod for pod in failed if pods.index_of(pod) not in self.completed_indexes]
            fatal = [pod for pod in failed if policies.fails_its_index(spec, pod)]
            self.failed_indexes = self._indexes("failedIndexes", fatal)
            closed = self.failed_indexes.plus(map(pods.index_of, self.active))
            for pod in sorted(failed, key=lambda pod: (pods.earlier_failures(pod), pods.ended_at(pod))):
                if (index := pods.index_of(pod)) not in closed:
                    self.awaiting_retry[index] = pod

    def _indexes(self, field: str, more: Sequence[Obj]) -> Intervals:
        recorded = Intervals.parse(self.job["status"].get(field, ""), self.spec["completions"])
        return recorded.plus(map(pods.index_of, more))

    def in_range(self, pod: Obj) -> bool:
        return not self.indexed or 0 <= pods.index_of(pod) < self.spec["completions"]

    def has_enough(self) -> bool:
        """Without `completions` the pods share a work queue, and one success says that it is empty."""
        return self.succeeded >= int(self.spec.get("completions", 1))


def deadline_of(job: Obj, now: float) -> float:
    """Infinite if there is none. A resumption moves `startTime`, but as in 1.34 too late for a deadline now past."""
    spec, started = job["spec"], job["status"].get("startTime")
    if spec["suspend"] or "activeDeadlineSeconds" not in spec:
        return math.inf
    return (times.parse(started) if started else now) + int(spec["activeDeadlineSeconds"])


def early_verdict(progress: Progress, now: float) -> Verdict | None:
    """What ends the Job whether or not pods are still running."""
    job, spec = progress.job, progress.spec
    for kind in (SUCCESS, FAILURE):
        if (given := conditions.of(job, kind)) is not None and given["status"] == "True":
            return Verdict(kind, given.get("reason", ""), given.get("message", ""))
    for pod in progress.newly_failed:
        if (ruling := policies.ruling(spec, pod)).action == "FailJob":
            return Verdict(FAILURE, "PodFailurePolicy", ruling.message)
    if progress.failed > spec["backoffLimit"] or _restarted_too_often(progress):
        return Verdict(FAILURE, "BackoffLimitExceeded", "Job has reached the specified backoff limit")
    if now >= deadline_of(job, now):
        return Verdict(FAILURE, "DeadlineExceeded", "Job was active longer than specified deadline")
    if (lost := len(progress.failed_indexes)) > spec.get("maxFailedIndexes", math.inf):
        message = "Job has exceeded the specified maximal number of failed indexes"
        return Verdict(FAILURE, "MaxFailedIndexesExceeded", message)
    if lost and lost + progress.succeeded >= spec["completions"]:
        return Verdict(FAILURE, "FailedIndexes", "Job has failed indexes")
    if (position := policies.met_success_rule(spec, progress.completed_indexes)) is not None:
        return Verdict(SUCCESS, "SuccessPolicy", f"Matched rules at index {position}")
    return None


def _restarted_too_often(progress: Progress) -> bool:
    if progress.spec["template"]["spec"]["restartPolicy"] != "OnFailure":
        return False
    restarts = sum(pods.restarts(pod) for pod in progress.pods if not pod_state.is_finished(pod))
    return restarts >= max(int(progress.spec["backoffLimit"]), 1)
