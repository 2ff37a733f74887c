"""`Cluster`: a cluster for callers that do not use asyncio."""

import builtins
import math
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj
from fakeapi.registry.commands import ExecHandler, Registration

from . import clients, manifests, options, programs
from .instance import Instance
from .plane import SETTLE_TIMEOUT
from .thread import LoopThread

T = TypeVar("T")

_NOT_RUNNING = "the cluster is not running; use it inside `with Cluster() as cluster:`"


class Cluster:
    """A cluster that runs, on a thread of its own, for the length of a `with` block.

    Every read settles first, and returns a copy. A refusal of the API is an `ApiError`.
    """

    def __init__(self, **keywords: Unpack[options.Keywords]) -> None:
        self._options = options.checked(keywords)
        self._running: tuple[Instance, LoopThread] | None = None
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        if self._running is not None:
            raise RuntimeError("the cluster is already running")
        instance = Instance(self._options)
        with ExitStack() as undo:
            thread = LoopThread()
            undo.callback(thread.close)
            undo.callback(lambda: thread.wait(instance.stop()))
            thread.wait(instance.start())
            self._running, self._undo = (instance, thread), undo.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._running = None
        self._undo.close()

    def __repr__(self) -> str:
        return f"<Cluster {'not running' if self._running is None else self.url}>"

    @property
    def url(self) -> str:
        return self._access.url

    @property
    def kubeconfig(self) -> Path:
        return Path(self._access.kubeconfig)

    @property
    def clock(self) -> "ClusterClock":
        return ClusterClock(self)

    def apply(self, source: manifests.Source, *, namespace: str | None = None) -> None:
        """Does what `kubectl apply` does with a file, a folder, text, a dict or a list of these. Then settles."""
        if not (wanted := manifests.read(source)):
            raise ValueError("no objects passed to apply")
        self._call(lambda instance: instance.apply(wanted, namespace))

    def get(self, reference: str, *, namespace: str = "default") -> Obj:
        """The object that a reference such as `deployment/web` names."""
        return self._call(lambda instance: instance.get(reference, namespace))

    def list(
        self, kind: str, *, namespace: str | None = "default", labels: str | Mapping[str, str] = "", fields: str = ""
    ) -> builtins.list[Obj]:
        """The objects of a type such as `pods`, in order of name. With `namespace=None`, those of all namespaces."""
        selector = ",".join(f"{k}={v}" for k, v in labels.items()) if isinstance(labels, Mapping) else labels
        return self._call(lambda instance: instance.list(kind, namespace or "", selector, fields))

    def condition(self, reference: str, type: str, *, namespace: str = "default") -> Obj | None:
        """An entry of the object's `status.conditions`, or None."""
        return conditions.of(self.get(reference, namespace=namespace), type)

    def settle(self, timeout: float = SETTLE_TIMEOUT) -> None:
        """Waits until the controllers have nothing to do before the clock moves. Raises what one of them raised."""
        seconds = _seconds(timeout)
        self._call(lambda instance: instance.plane.settle(seconds))

    def kubectl(self, *arguments: programs.Argument, input: str = "", timeout: float | None = None) -> str:
        """Runs the real kubectl and returns its output. A failure is a `subprocess.CalledProcessError`."""
        return self._run("kubectl", arguments, input, timeout)

    def oc(self, *arguments: programs.Argument, input: str = "", timeout: float | None = None) -> str:
        """As `kubectl`, for the real oc."""
        return self._run("oc", arguments, input, timeout)

    def on_exec(self, handler: ExecHandler) -> Registration:
        """Has `handler` answer the commands that clients exec in containers; as a context manager, only in its block.

        It runs on a thread of its own, and may call the cluster. It returns stdout, an `ExecResult`, or None to leave
        the command to older handlers and then to PodBehaviors. What it raises, the next call to the cluster raises.
        """
        if self._running is None:
            raise RuntimeError(_NOT_RUNNING)
        return self._running[0].plane.registry.exec_handlers.add(handler)

    def kubeconfig_for(
        self,
        *,
        service_account: str | None = None,
        user: str | None = None,
        groups: Sequence[str] = (),
        namespace: str = "default",
    ) -> Path:
        """A kubeconfig for a service account that exists, or for any user. It has only the rights that RBAC gives."""
        return self._call(lambda instance: instance.kubeconfig_for(service_account, user, groups, namespace))

    def api_client(self) -> Any:
        """A new `kubernetes.client.ApiClient`, which is closed with the cluster."""
        return self._undo.enter_context(clients.api_client(self._access))

    def _run(self, program: str, arguments: Sequence[programs.Argument], stdin: str, timeout: float | None) -> str:
        self.settle()
        try:
            return programs.run(program, arguments, clients.environment(self._access), stdin, timeout)
        finally:
            self.settle()

    @property
    def _access(self) -> clients.Access:
        if self._running is None:
            raise RuntimeError(_NOT_RUNNING)
        return self._running[0].access

    def _call(self, work: Callable[[Instance], Coroutine[Any, Any, T]]) -> T:
        if self._running is None:
            raise RuntimeError(_NOT_RUNNING)
        instance, thread = self._running
        result = thread.wait(work(instance))
        instance.plane.registry.exec_handlers.raise_failure()
        return result


class ClusterClock:
    def __init__(self, cluster: Cluster) -> None:
        self._call = cluster._call

    def now(self) -> float:
        """Cluster time, in seconds since 1970."""
        return self._call(Instance.now)

    def advance(self, seconds: float | timedelta) -> None:
        """Moves cluster time on from timer to timer, and settles at each."""
        step = _seconds(seconds)
        self._call(lambda instance: instance.plane.advance(step))


def access_to(cluster: Cluster) -> clients.Access:
    """For the command line and the pytest plugin, which point other clients at the cluster."""
    return cluster._access


def _seconds(span: float | timedelta) -> float:
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TypeError(f"expected a number of seconds or a timedelta, not {span!r}")
    if not 0 <= seconds < math.inf:
        raise ValueError(f"a span of time must be finite and not negative, not {span!r}")
    return seconds
