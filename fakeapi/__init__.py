"""A Kubernetes and OpenShift cluster in one Python process, for tests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .cluster.asynchronous import AsyncCluster
    from .cluster.blocking import Cluster
    from .cluster.controller_api import ControllerApi
    from .cluster.state.snapshot import Snapshot
    from .meta.errors import ApiError
    from .rest.exec_handlers import ExecRequest, ExecResult
    from .server.request_log import Request

__all__ = ["ApiError", "AsyncCluster", "Cluster", "ControllerApi", "ExecRequest", "ExecResult", "Request", "Snapshot"]

# pytest imports this package in every run, through the plugin, so nothing is loaded until it is asked for.
_HOMES = {
    "ApiError": ".meta.errors",
    "AsyncCluster": ".cluster.asynchronous",
    "Cluster": ".cluster.blocking",
    "ControllerApi": ".cluster.controller_api",
    "ExecRequest": ".rest.exec_handlers",
    "ExecResult": ".rest.exec_handlers",
    "Request": ".server.request_log",
    "Snapshot": ".cluster.state.snapshot",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
