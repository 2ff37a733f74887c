"""Workloads of the batch group."""

from .cronjob import CronJobController
from .job import JobController
from .ttl import TtlAfterFinishedController

CONTROLLERS = (JobController, TtlAfterFinishedController, CronJobController)
