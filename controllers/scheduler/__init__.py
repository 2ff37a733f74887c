"""The scheduler. Upstream: pkg/scheduler."""

from .scheduler import Scheduler

CONTROLLERS = (Scheduler,)
