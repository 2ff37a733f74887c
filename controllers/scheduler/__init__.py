"""The scheduler. Upstream: pkg/scheduler."""

from fakeapi.runtime.dormant import Dormant

CONTROLLERS = (Dormant("scheduler", f"{__name__}.scheduler:Scheduler", ("pods",), manager="kube-scheduler"),)
