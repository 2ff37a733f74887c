"""Workloads of the batch group."""

from fakeapi.runtime.dormant import Dormant
from fakeapi.store.indexes import by_finalizer

TRACKING = "batch.kubernetes.io/job-tracking"
"""The finalizer of a Job's pods. The Job controller also takes it from a pod whose Job is gone."""

CONTROLLERS = (
    Dormant("job", f"{__name__}.job.controller:JobController", ("jobs.batch",), (("pods", by_finalizer, TRACKING),)),
    Dormant("ttl-after-finished", f"{__name__}.ttl:TtlAfterFinishedController", ("jobs.batch",)),
    Dormant("cronjob", f"{__name__}.cronjob.controller:CronJobController", ("cronjobs.batch",)),
)
