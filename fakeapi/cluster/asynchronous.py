"""`AsyncCluster`: a cluster for asyncio callers. `Cluster` documents the methods."""

import asyncio
import builtins
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack, cast

from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj
from fakeapi.rest.exec_handlers import ExecHandler, ExecRequest, ExecResult, Registration

from . import handles, kubectl, not_simulated, options, shorthands, waiting
from .access import environment
from .base import ClusterBase
from .control_plane import SETTLE_TIMEOUT
from .handles import Pending
from .kubectl import Argument
from .load import manifests
from .reconciler import Reconcile, Reconciler
from .running_cluster import RunningCluster, to_apply
from .simulation_objects import SimulationObject
from .state.snapshot import Snapshot

H = TypeVar("H")
AsyncExecHandler = Callable[[ExecRequest], Awaitable[ExecResult | str | None]]


class AsyncCluster(ClusterBase):
    """As `Cluster`, for the length of an `async with` block. It has a thread of its own, and never blocks your loop."""

    async def __aenter__(self) -> Self:
        starting = asyncio.ensure_future(asyncio.to_thread(self._start))
        try:
            await asyncio.shield(starting)
        except asyncio.CancelledError:  # a thread cannot be cancelled, so what it starts must be stopped
            await asyncio.wait([starting])
            if starting.exception() is None:
                await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.shield(asyncio.to_thread(self._stop))

    @property
    def clock(self) -> "AsyncClusterClock":
        return AsyncClusterClock(self)

    async def apply(self, source: manifests.Source, *, namespace: str | None = None) -> None:
        """Does what `kubectl apply` does with a file, a folder, text, a dict or a list of these. Then settles."""
        wanted = await asyncio.to_thread(to_apply, source)
        not_simulated.warn(await self._acall(lambda instance: instance.apply(wanted, namespace)), stacklevel=2)

    async def get(self, reference: str, *, namespace: str = "default") -> Obj:
        """The object that a reference such as `deployment/web` names."""
        return await self._acall(lambda instance: instance.get(reference, namespace))

    async def list(
        self, kind: str, *, namespace: str | None = "default", labels: str | Mapping[str, str] = "", fields: str = ""
    ) -> builtins.list[Obj]:
        """The objects of a type such as `pods`, in order of name. With `namespace=None`, those of all namespaces."""
        return await self._acall(lambda instance: instance.list(kind, namespace or "", labels, fields))

    async def condition(self, reference: str, type: str, *, namespace: str = "default") -> Obj | Any:
        """Returns an entry of the object's `status.conditions`, or None.

        The type lets a test index the result, or compare it with None, without a complaint from a type checker.
        """
        return conditions.of(await self.get(reference, namespace=namespace), type)

    async def delete(self, reference: str, *, namespace: str = "default") -> None:
        """Does what `kubectl delete --wait=false` does. Then settles."""
        await self._acall(lambda instance: instance.delete(reference, namespace))

    async def settle(self, timeout: float = SETTLE_TIMEOUT) -> None:
        """Waits until the controllers have nothing to do before the clock moves. Raises what one of them raised."""
        await self._acall(lambda instance: instance.plane.settle(options.seconds(timeout)))

    async def wait_for(
        self, reference: str, condition: waiting.Condition = None, *, namespace: str = "default", timeout: float = 5
    ) -> Obj:
        """Waits, in real seconds, until the object exists and meets the condition. Returns it."""
        limit = options.seconds(timeout)
        return await self._acall(lambda instance: waiting.until(instance, reference, condition, namespace, limit))

    async def wait_for_deletion(self, reference: str, *, namespace: str = "default", timeout: float = 5) -> None:
        """As `wait_for`, until the object is gone."""
        limit = options.seconds(timeout)
        await self._acall(lambda instance: waiting.until_deleted(instance, reference, namespace, limit))

    async def snapshot(self) -> Snapshot:
        """Settles, and returns the cluster's state for `restore`."""
        return await self._acall(RunningCluster.snapshot)

    async def restore(self, snapshot: Snapshot) -> None:
        """Goes back to a snapshot. Open watches end with 410. Controllers, exec handlers and `requests` stay."""
        await self._acall(lambda instance: instance.restore(snapshot))

    async def reset(self) -> None:
        """Goes back to how it started, with what `load` named. Controllers, exec handlers and `requests` go."""
        await self._acall(RunningCluster.reset)

    def pod_behavior(self, **keywords: Unpack[shorthands.PodBehaviorKeywords]) -> Pending[handles.AsyncPodBehavior]:
        """Creates a PodBehavior, and settles. Use it with `await` or `async with`."""
        return Pending("pod_behavior", self._rule(handles.AsyncPodBehavior, shorthands.POD_BEHAVIOR, keywords))

    def fault(self, **keywords: Unpack[shorthands.FaultKeywords]) -> Pending[handles.AsyncFault]:
        """Creates a Fault. Use it with `await` or `async with`."""
        return Pending("fault", self._rule(handles.AsyncFault, shorthands.FAULT, keywords))

    def controller(
        self, kind: str, reconcile: Reconcile, *, owns: str | Iterable[str] = ()
    ) -> Pending[handles.AsyncController]:
        """Registers a plain reconcile function, which runs off your loop. Use it with `await` or `async with`."""
        return Pending("controller", self._controller(Reconciler(kind, reconcile, owns)))

    async def kubectl(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        """Runs the real kubectl and returns its output. If the caller is cancelled, the program is killed."""
        return await self._run("kubectl", arguments, input, timeout)

    async def oc(self, *arguments: Argument, input: str = "", timeout: float | None = None) -> str:
        """As `kubectl`, for the real oc."""
        return await self._run("oc", arguments, input, timeout)

    def on_exec(self, handler: ExecHandler | AsyncExecHandler) -> "AsyncRegistration":
        """Has `handler` answer execs, at once. An `async def` runs on your loop, a plain function on a thread."""
        plain = _on_this_loop(handler) if inspect.iscoroutinefunction(handler) else cast(ExecHandler, handler)
        return AsyncRegistration(self._live.instance.plane.registry.exec_handlers.add(plain))

    async def kubeconfig_for(
        self,
        *,
        service_account: str | None = None,
        user: str | None = None,
        groups: Sequence[str] = (),
        namespace: str = "default",
        certificate: bool = False,
    ) -> Path:
        """A kubeconfig for a service account that exists, or for any user. It has only the rights that RBAC gives.

        With `certificate`, the user logs in with a client certificate in place of a token.
        """
        return await self._acall(
            lambda instance: instance.kubeconfig_for(service_account, user, groups, namespace, certificate)
        )

    async def rbac(self, *, user: str) -> str:
        """Returns, as YAML, the smallest roles that a user's requests needed, and the rights that none used."""
        return await self._acall(lambda instance: instance.rbac(user))

    async def _rule(
        self,
        handle: Callable[[Self, SimulationObject], H],
        shorthand: shorthands.Shorthand,
        keywords: Mapping[str, Any],
    ) -> H:
        rule = SimulationObject(shorthand)
        await self._acall(lambda instance: rule.create(instance, keywords))
        rule.warn()
        return handle(self, rule)

    async def _controller(self, reconciler: Reconciler) -> handles.AsyncController:
        await self._acall(reconciler.add)
        return handles.AsyncController(self, reconciler)

    async def _run(self, program: str, arguments: Sequence[Argument], stdin: str, limit: float | None) -> str:
        await self.settle()
        try:
            return await kubectl.run_async(program, arguments, environment(self._access), stdin, limit)
        finally:
            await self.settle()


class AsyncClusterClock:
    def __init__(self, cluster: AsyncCluster) -> None:
        self._acall = cluster._acall

    async def now(self) -> float:
        """Cluster time, in seconds since 1970."""
        return await self._acall(RunningCluster.now)

    async def advance(self, seconds: float | timedelta) -> None:
        """Moves cluster time on from timer to timer, and settles at each."""
        await self._acall(lambda instance: instance.plane.advance(options.seconds(seconds)))


class AsyncRegistration:
    """An exec handler in force. A `with` or `async with` block removes it at its end."""

    def __init__(self, registration: Registration) -> None:
        self._registration = registration

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._registration.__exit__()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._registration.__exit__()


def _on_this_loop(handler: AsyncExecHandler) -> ExecHandler:
    loop = asyncio.get_running_loop()

    async def answer(request: ExecRequest) -> ExecResult | str | None:
        return await handler(request)

    return lambda request: asyncio.run_coroutine_threadsafe(answer(request), loop).result()
