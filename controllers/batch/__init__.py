"""Workloads of the batch group."""

from .cronjob.controller import CronJobController
from .job.controller import JobController
from .ttl import TtlAfterFinishedController

CONTROLLERS = (JobController, TtlAfterFinishedController, CronJobController)
