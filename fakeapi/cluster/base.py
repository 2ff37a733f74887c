"""What `Cluster` and `AsyncCluster` share: a cluster on a thread of its own, and the ways to carry a call there."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar, Unpack

from . import not_simulated, options
from .access import Access, api_client
from .reconciler import reconciling
from .request_log import Requests
from .running_cluster import RunningCluster
from .thread import LoopThread

T = TypeVar("T")
Work = Callable[[RunningCluster], Coroutine[Any, Any, T]]


class ThreadedCluster(NamedTuple):
    instance: RunningCluster
    thread: LoopThread

    @classmethod
    def start(cls, chosen: options.Options) -> Self:
        running = cls(RunningCluster(chosen), LoopThread())
        with ExitStack() as undo:
            undo.callback(running.stop)
            running.thread.wait(running.instance.start())
            undo.pop_all()
        return running

    def stop(self) -> None:
        if self.thread.is_inherited:
            return
        try:
            self.thread.wait(self.instance.stop())
        finally:
            self.thread.close()


class ClusterBase:
    def __init__(self, **keywords: Unpack[options.Keywords]) -> None:
        self._options = options.checked(keywords)
        self._running: ThreadedCluster | None = None
        self._undo = ExitStack()

    __init__.__signature__ = options.signature()  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {'not running' if self._running is None else self.url}>"

    @property
    def url(self) -> str:
        return self._access.url

    @property
    def kubeconfig(self) -> Path:
        return Path(self._access.kubeconfig)

    @property
    def requests(self) -> Requests:
        """What outside clients asked. The cluster's own methods and its controllers leave no trace here."""
        request_log = self._live.instance.server.request_log
        return Requests(request_log.entries(), request_log)

    def api_client(self) -> Any:
        """A new `kubernetes.client.ApiClient`, which is closed with the cluster."""
        return self._undo.enter_context(api_client(self._access))

    def _start(self) -> None:
        if self._running is not None:
            raise RuntimeError("the cluster is already running")
        running = ThreadedCluster.start(self._options)
        with ExitStack() as undo:  # a warning may be set to raise
            undo.callback(running.stop)
            not_simulated.warn(running.instance.load_warnings, stacklevel=3)
            self._running, self._undo = running, undo.pop_all()

    def _stop(self) -> None:
        running, self._running = self._running, None
        if running is None or not running.thread.is_inherited:
            self._undo.close()

    @property
    def _live(self) -> ThreadedCluster:
        if self._running is None:
            block = f"{'async ' * hasattr(self, '__aenter__')}with {type(self).__name__}() as cluster:"
            raise RuntimeError(f"the cluster is not running; use it inside `{block}`")
        return self._running

    @property
    def _access(self) -> Access:
        return self._live.instance.access

    def _call(self, work: Work[T]) -> T:
        return self._live.thread.wait(self._prepared(work))

    async def _acall(self, work: Work[T]) -> T:
        """If the caller is cancelled, so is the work."""
        return await asyncio.wrap_future(self._live.thread.submit(self._prepared(work)))

    def _prepared(self, work: Work[T]) -> Coroutine[Any, Any, T]:
        if reconciling.get() is (instance := self._live.instance):
            raise RuntimeError("a reconcile function must use its ControllerApi: the cluster is waiting for it")
        return _checked(instance, work)


async def _checked(instance: RunningCluster, work: Work[T]) -> T:
    result = await work(instance)
    instance.plane.registry.exec_handlers.raise_failure()
    return result


def access_to(cluster: ClusterBase) -> Access:
    """For the command line and the pytest plugin, which point other clients at the cluster."""
    return cluster._access
