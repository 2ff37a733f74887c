"""Runs a Job's pods until enough have succeeded, or too many have failed. Upstream: pkg/controller/job."""

import math
from collections.abc import Awaitable, Callable, Hashable, Iterable
from typing import NamedTuple

from fakeapi.meta import conditions
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, key_of, labels_of, namespace_of, uid_of
from fakeapi.resources.batch.job import JOBS
from fakeapi.resources.batch.job_status import is_finished
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.controller_ref import ControllerRefManager, selector_of
from fakeapi.runtime.pod_control import create_pod, delete_pod, is_namespace_terminating

from .. import TRACKING
from . import manage, pods
from .backoff import Backoff
from .progress import COMPLETIONS_REACHED, Progress, Verdict, deadline_of, early_verdict
from .status import concluded, counted, observed, to_release

_OURS = "kubernetes.io/job-controller"
_MAX_RETRY_SECONDS = 60


class Stray(NamedTuple):
    """The key of a pod that may have the finalizer and no Job to remove it."""

    pod: Key


def _is_ours(job: Obj) -> bool:
    return bool(job["spec"].get("managedBy", _OURS) == _OURS)


class JobController(Controller):
    name = "job"
    resource = JOBS

    def start(self) -> None:
        self._backoffs: dict[str, Backoff] = {}
        self._claimed: set[str] = set()
        """The UIDs of the Jobs that are known to select all their pods."""
        super().start()
        self.watch(PODS, self._pod_changed)  # not only its own: any pod may be a stray
        self._claims = ControllerRefManager(self, PODS, finalizers=(TRACKING,))

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None and not is_finished(new):
            return (key_of(new),)
        if old is not None:
            self._backoffs.pop(uid_of(old), None)
            self._claimed.discard(uid_of(old))
            for pod in filter(pods.is_tracked, self._open_pods(old)):
                self.enqueue(Stray(key_of(pod)))
        return ()

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None:
            if pods.is_tracked(new) and self._is_stray(new):
                self.enqueue(Stray(key_of(new)))
            if self._claimed and (owner := controller_of(new)) and owner["uid"] in self._claimed:
                self._check_claim(owner["uid"], old, new)
        return self.owner_keys(old, new)

    def _check_claim(self, uid: str, old: Obj | None, new: Obj) -> None:
        if old is not None and labels_of(old) == labels_of(new) and controller_of(old) == controller_of(new):
            return
        if (job := self.api.find_uid(uid)) is None or not selector_of(job).matches(labels_of(new)):
            self._claimed.discard(uid)

    def _is_stray(self, pod: Obj) -> bool:
        if (owner := controller_of(pod)) is None:
            return True
        if (owner["apiVersion"], owner["kind"]) != ("batch/v1", "Job"):
            return False
        job = self.api.find(JOBS, (namespace_of(pod), owner["name"]))
        return job is None or uid_of(job) != owner["uid"] or (_is_ours(job) and is_finished(job))

    def _open_pods(self, job: Obj) -> list[Obj]:
        found = self.api.lookup(PODS, pods.open_by_job, uid_of(job))
        return [pod for pod in found if namespace_of(pod) == namespace_of(job)]

    async def work(self, key: Hashable) -> None:
        if not isinstance(key, Stray):
            await super().work(key)
        elif (pod := self.api.find(PODS, key.pod)) is not None and self._is_stray(pod):
            await self._untrack(pod)

    async def reconcile(self, key: Key) -> None:
        if (job := self.api.find(JOBS, key)) is None or not _is_ours(job) or is_finished(job):
            return
        await self._claim(job)
        now, refusals = self.clock.now(), list[ApiError]()
        progress = Progress(job, self._open_pods(job))
        if (verdict := early_verdict(progress, now)) is not None:
            acted = bool(progress.active)
            refusals += await _each(progress.active, lambda pod: delete_pod(self, job, pod))
        else:
            plan = manage.plan(progress, self._backoff(progress), now)
            if (due := min(plan.retry_at, deadline_of(job, now))) < math.inf:
                self.enqueue_at(key, due)
            acted = bool(plan.delete or plan.create)
            refusals += await self._carry_out(job, plan)
        if acted:
            progress = Progress(job, self._open_pods(job))
        if verdict is None and not progress.active and progress.has_enough():
            verdict = early_verdict(progress, now) or COMPLETIONS_REACHED
        refusals += await self._account(progress, None if progress.active else verdict)
        if refusals:
            self.enqueue_at(key, now + _MAX_RETRY_SECONDS)
            raise refusals[0]

    async def _claim(self, job: Obj) -> None:
        """Goes through all the pods only at first, and when one must be released."""
        if (uid := uid_of(job)) in self._claimed:
            await self._claims.adopt(job)
        else:
            await self._claims.claim(job)
            self._claimed.add(uid)

    def _backoff(self, progress: Progress) -> Backoff:
        """As of the pods that are not counted yet. For a Job that is new to it, the counted ones tell the history."""
        if (known := self._backoffs.get(uid_of(progress.job))) is None:
            past = [pod for pod in self.api.owned_by(PODS, progress.job) if not pods.is_tracked(pod)]
            failed = [pod for pod in past if pod["status"].get("phase") == "Failed"]
            known = Backoff().after(list(filter(pods.has_succeeded, past)), failed)
            self._backoffs[uid_of(progress.job)] = known
        return known.after(progress.newly_succeeded, progress.newly_failed)

    async def _carry_out(self, job: Obj, plan: manage.Plan) -> list[ApiError]:
        async def dismiss(pod: Obj) -> None:
            await self._untrack(pod)  # first, so that it is not counted as a failure
            await delete_pod(self, job, pod)

        try:
            for pod in plan.create:
                await create_pod(self, job, pod)
        except ApiError as error:
            return [] if is_namespace_terminating(error) else [error]
        return await _each(plan.delete, dismiss)

    async def _account(self, progress: Progress, verdict: Verdict | None) -> list[ApiError]:
        before, now = progress.job, self.clock.stamp()
        released, backoff = to_release(progress, verdict), self._backoff(progress)
        job = await self.api.set_status(JOBS, before, observed(progress, verdict, released, now))
        self._backoffs[uid_of(job)] = backoff
        if conditions.is_true(job, "Suspended") != conditions.is_true(before, "Suspended"):
            change = "Suspended" if job["spec"]["suspend"] else "Resumed"
            self.events.normal(job, change, f"Job {change.lower()}")
        refusals = await _each(released, self._untrack)
        tracked = {uid_of(pod) for pod in self._open_pods(job) if pods.is_tracked(pod)} if refusals else ()
        status = concluded(counted(job["status"], tracked), verdict, now)
        job = await self.api.set_status(JOBS, job, status)
        if verdict is not None and is_finished(job):
            self._announce(job, verdict)
        return refusals

    def _announce(self, job: Obj, verdict: Verdict) -> None:
        if not conditions.is_true(job, "Complete"):
            self.events.warning(job, verdict.reason, verdict.message)
            return
        if job["status"].get("succeeded", 0) > job["spec"].get("completions", math.inf):
            message = "Too many succeeded pods running after completion count reached"
            self.events.warning(job, "TooManySucceededPods", message)
        self.events.normal(job, "Completed", "Job completed")

    async def _untrack(self, pod: Obj) -> None:
        if pods.is_tracked(pod) and self.api.find_uid(uid_of(pod)) is not None:
            await self.api.modify(PODS, key_of(pod), pods.untracked)


async def _each(targets: Iterable[Obj], write: Callable[[Obj], Awaitable[None]]) -> list[ApiError]:
    """One refusal does not shield the other pods."""
    refusals = []
    for pod in targets:
        try:
            await write(pod)
        except ApiError as error:
            refusals.append(error)
    return refusals
