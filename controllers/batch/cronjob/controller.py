"""Starts a CronJob's Jobs when they are due, and deletes the old ones. Upstream: pkg/controller/cronjob."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from contextlib import suppress

from fakeapi.meta import times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, name_of, namespace_of, put, uid_of
from fakeapi.resources.batch.cronjob import CRON_JOBS
from fakeapi.resources.batch.job import JOBS
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.pod_control import is_namespace_terminating

from . import schedule

_MANY_MISSED = 100
_TIMING = ("schedule", "timeZone")


def _by_cron_job(job: Obj) -> Collection[Hashable]:
    """An index: under the key of its CronJob."""
    owner = controller_of(job)
    return ((namespace_of(job), owner["name"]),) if owner is not None and owner["kind"] == "CronJob" else ()


class CronJobController(Controller):
    """The methods of a pass edit one draft of the status, which is written even if a later step is refused."""

    name = "cronjob"
    resource = CRON_JOBS
    owns = (JOBS,)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """A new schedule is first looked at when it next comes, though it may have a run to catch up on."""
        retimed = old and new and any(old["spec"].get(part) != new["spec"].get(part) for part in _TIMING)
        if new and retimed and (upcoming := schedule.timing(new, self.clock.now()).upcoming) is not None:
            self.enqueue_at(key_of(new), upcoming)
            return ()
        return super().own_key(old, new)

    def owner_keys(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """The progress of a running Job is no news."""
        if old and new and controller_of(old) == controller_of(new) and schedule.outcome_of(new) is None:
            return ()
        return super().owner_keys(old, new)

    async def reconcile(self, key: Key) -> None:
        if (cron_job := self.api.find(CRON_JOBS, key)) is None:
            return
        jobs, status = self.api.lookup(JOBS, _by_cron_job, key), dict(cron_job["status"])
        put(status, "lastSuccessfulTime", schedule.last_success(cron_job, jobs))
        try:
            for job in schedule.beyond_history(cron_job, jobs):
                if not is_terminating(job):
                    with suppress(ApiError):  # it must not hold up the next run
                        await self._delete(cron_job, job, status)
            self._review_active(cron_job, jobs, status)
            if not is_terminating(cron_job) and not cron_job["spec"]["suspend"]:
                await self._keep_time(cron_job, status)
        finally:
            if status != cron_job["status"]:
                await self.api.modify(CRON_JOBS, key, lambda current: _with_status(current, cron_job, status), "status")

    def _review_active(self, cron_job: Obj, jobs: Sequence[Obj], status: Obj) -> None:
        active = {reference.get("uid"): reference for reference in status.get("active", ())}
        for job in jobs:
            outcome = schedule.outcome_of(job)
            if outcome is None and uid_of(job) not in active:
                message = f"Saw a job that the controller did not create or forgot: {name_of(job)}"
                self.events.warning(cron_job, "UnexpectedJob", message)
            elif outcome is not None and active.pop(uid_of(job), None):
                message = f"Saw completed job: {name_of(job)}, condition: {outcome}"
                self.events.normal(cron_job, "SawCompletedJob", message)
        for uid, reference in list(active.items()):
            if self._find(reference) is None:
                self.events.normal(cron_job, "MissingJob", f"Active job went missing: {reference.get('name', '')}")
                del active[uid]
        put(status, "active", list(active.values()))

    def _find(self, reference: Obj) -> Obj | None:
        return self.api.find(JOBS, (reference.get("namespace", ""), reference.get("name", "")))

    async def _keep_time(self, cron_job: Obj, status: Obj) -> None:
        spec = cron_job["spec"]
        due, missed, upcoming = schedule.timing(cron_job, self.clock.now())
        if upcoming is None:
            why = "time difference between two schedules is less than 1 second"
            self.events.warning(cron_job, "InvalidSchedule", f"invalid schedule: {spec['schedule']} : {why}")
        else:
            self.enqueue_at(key_of(cron_job), upcoming)
        if due is None:
            return
        if missed > _MANY_MISSED:
            message = "too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew"
            self.events.warning(cron_job, "TooManyMissedTimes", message)
        wanted, active = schedule.job_for(cron_job, due), status.get("active", ())
        if any(reference.get("name") == name_of(wanted) for reference in active):
            return
        if active and spec["concurrencyPolicy"] == "Forbid":
            message = "Not starting job because prior execution is running and concurrency policy is Forbid"
            self.events.normal(cron_job, "JobAlreadyActive", message)
            return
        if spec["concurrencyPolicy"] == "Replace":
            for job in filter(None, map(self._find, active)):
                await self._delete(cron_job, job, status)
        job = self.api.find(JOBS, key_of(wanted)) or await self._create(cron_job, wanted)
        if (owner := controller_of(job)) is not None and owner["uid"] == uid_of(cron_job):
            status["active"] = [*status.get("active", ()), schedule.reference_to(job)]
            status["lastScheduleTime"] = times.stamp(due)

    async def _create(self, cron_job: Obj, job: Obj) -> Obj:
        try:
            created = await self.api.create(JOBS, job)
        except ApiError as error:
            if not is_namespace_terminating(error):
                self.events.warning(cron_job, "FailedCreate", f"Error creating job: {error}")
            raise
        self.events.normal(cron_job, "SuccessfulCreate", f"Created job {name_of(job)}")
        return created

    async def _delete(self, cron_job: Obj, job: Obj, status: Obj) -> None:
        try:
            await self.api.delete(JOBS, job)
        except ApiError as error:
            self.events.warning(cron_job, "FailedDelete", f"Deleted job: {error}")
            raise
        put(status, "active", [each for each in status.get("active", ()) if each.get("uid") != uid_of(job)])
        self.events.normal(cron_job, "SuccessfulDelete", f"Deleted job {name_of(job)}")


def _with_status(current: Obj, cron_job: Obj, status: Obj) -> Obj:
    """An edit of the spec during the pass must not lose the record of a Job that it started."""
    return current | {"status": status} if uid_of(current) == uid_of(cron_job) else current
