"""Deletes a Job `ttlSecondsAfterFinished` after its end. Upstream: pkg/controller/ttlafterfinished."""

from collections.abc import Iterable

from fakeapi.meta import times
from fakeapi.meta.objects import Key, Obj, annotations_of, is_terminating, key_of
from fakeapi.resources.batch.job import JOBS
from fakeapi.runtime.controller import Controller

_SHORTEST_HOOK = 5
"""Helm begins to watch a hook only after it has made it, and no real Job is gone within this many seconds."""


def expiry_of(job: Obj) -> float | None:
    if (ttl := job["spec"].get("ttlSecondsAfterFinished")) is None or is_terminating(job):
        return None
    for each in job["status"].get("conditions", ()):
        if each["type"] in ("Complete", "Failed") and each["status"] == "True" and each.get("lastTransitionTime"):
            expiry = times.parse(each["lastTransitionTime"]) + int(ttl)
            if "helm.sh/hook" in annotations_of(job):
                return max(expiry, times.parse(job["metadata"]["creationTimestamp"]) + _SHORTEST_HOOK)
            return expiry
    return None


class TtlAfterFinishedController(Controller):
    name = "ttl-after-finished"
    resource = JOBS

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(job) for job in (old, new) if job is not None and expiry_of(job) is not None]

    async def reconcile(self, key: Key) -> None:
        if (job := self.api.find(JOBS, key)) is None or (expiry := expiry_of(job)) is None:
            return
        if expiry > self.clock.now():
            self.enqueue_at(key, expiry)
        else:
            await self.api.delete(JOBS, job, propagation="Foreground")
