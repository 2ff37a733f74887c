"""A Kubernetes and OpenShift cluster in one Python process, for tests."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .cluster.asynchronous import AsyncCluster, AsyncClusterClock, AsyncRegistration
    from .cluster.blocking import Cluster, ClusterClock
    from .cluster.controller_api import ControllerApi
    from .cluster.handles import AsyncController, AsyncFault, AsyncPodBehavior, Controller, Fault, Pending, PodBehavior
    from .cluster.kubectl import CommandFailed
    from .cluster.not_simulated import NotSimulatedWarning
    from .cluster.request_log import Requests
    from .cluster.state.snapshot import Snapshot
    from .meta.errors import ApiError
    from .rest.exec_handlers import ExecRequest, ExecResult, Registration
    from .runtime.manager import NeverSettles
    from .server.request_log import Request
    from .testing.simulator_only import NeedsSimulator

__all__ = [
    "ApiError",
    "AsyncCluster",
    "AsyncClusterClock",
    "AsyncController",
    "AsyncFault",
    "AsyncPodBehavior",
    "AsyncRegistration",
    "Cluster",
    "ClusterClock",
    "CommandFailed",
    "Controller",
    "ControllerApi",
    "ExecRequest",
    "ExecResult",
    "Fault",
    "NeedsSimulator",
    "NeverSettles",
    "NotSimulatedWarning",
    "Pending",
    "PodBehavior",
    "Registration",
    "Request",
    "Requests",
    "Snapshot",
]

# pytest imports this package in every run, through the plugin, so nothing is loaded until it is asked for.
_HOMES = {
    "ApiError": ".meta.errors",
    "AsyncCluster": ".cluster.asynchronous",
    "AsyncClusterClock": ".cluster.asynchronous",
    "AsyncController": ".cluster.handles",
    "AsyncFault": ".cluster.handles",
    "AsyncPodBehavior": ".cluster.handles",
    "AsyncRegistration": ".cluster.asynchronous",
    "Cluster": ".cluster.blocking",
    "ClusterClock": ".cluster.blocking",
    "CommandFailed": ".cluster.kubectl",
    "Controller": ".cluster.handles",
    "ControllerApi": ".cluster.controller_api",
    "ExecRequest": ".rest.exec_handlers",
    "ExecResult": ".rest.exec_handlers",
    "Fault": ".cluster.handles",
    "NeedsSimulator": ".testing.simulator_only",
    "NeverSettles": ".runtime.manager",
    "NotSimulatedWarning": ".cluster.not_simulated",
    "Pending": ".cluster.handles",
    "PodBehavior": ".cluster.handles",
    "Registration": ".rest.exec_handlers",
    "Request": ".server.request_log",
    "Requests": ".cluster.request_log",
    "Snapshot": ".cluster.state.snapshot",
}

if not TYPE_CHECKING:  # a type checker that saw this function would take any misspelt name for an export

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
