"""What `pod_behavior()`, `fault()` and `controller()` return, for blocking and for asyncio callers."""

from collections.abc import Coroutine, Generator
from contextlib import AbstractAsyncContextManager
from typing import Any, Generic, Protocol, Self, TypeVar, Unpack, cast

from .base import ClusterBase
from .running_cluster import RunningCluster
from .shorthands import FaultKeywords, PodBehaviorKeywords
from .simulation_objects import SimulationObject


class Removable(Protocol):
    name: str

    async def remove(self, instance: RunningCluster) -> None: ...


R = TypeVar("R", bound=Removable)
H = TypeVar("H", bound=AbstractAsyncContextManager[Any])


class _Named(Generic[R]):
    def __init__(self, cluster: ClusterBase, subject: R) -> None:
        self._cluster, self._subject = cluster, subject

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def name(self) -> str:
        return self._subject.name


class _Blocking(_Named[R]):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if KeyboardInterrupt not in exception:  # removing waits for the cluster, which may be what was interrupted
            self.remove()

    def remove(self) -> None:
        """Ends its effect, and settles. That it is gone already is no error."""
        self._cluster._call(self._subject.remove)


class _Async(_Named[R]):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.remove()

    async def remove(self) -> None:
        """Ends its effect, and settles. That it is gone already is no error."""
        await self._cluster._acall(self._subject.remove)


class PodBehavior(_Blocking[SimulationObject]):
    """A PodBehavior in force. A `with` block removes it at its end."""

    def update(self, **keywords: Unpack[PodBehaviorKeywords]) -> None:
        """Replaces the given fields, or with None removes them. Then settles."""
        self._cluster._call(lambda instance: self._subject.update(instance, keywords))
        self._subject.warn()


class Fault(_Blocking[SimulationObject]):
    """A Fault in force. A `with` block removes it at its end."""

    @property
    def hits(self) -> int:
        """How many requests it has hit. It can still be read after `remove()`."""
        return self._subject.hits

    def update(self, **keywords: Unpack[FaultKeywords]) -> None:
        """Replaces the given fields, or with None removes them. `hits` starts again from 0."""
        self._cluster._call(lambda instance: self._subject.update(instance, keywords))
        self._subject.warn()


class Controller(_Blocking[Removable]):
    """A reconcile function in force. A `with` block removes it at its end."""


class AsyncPodBehavior(_Async[SimulationObject]):
    """A PodBehavior in force. An `async with` block removes it at its end."""

    async def update(self, **keywords: Unpack[PodBehaviorKeywords]) -> None:
        """Replaces the given fields, or with None removes them. Then settles."""
        await self._cluster._acall(lambda instance: self._subject.update(instance, keywords))
        self._subject.warn()


class AsyncFault(_Async[SimulationObject]):
    """A Fault in force. An `async with` block removes it at its end."""

    @property
    def hits(self) -> int:
        """How many requests it has hit. It can still be read after `remove()`."""
        return self._subject.hits

    async def update(self, **keywords: Unpack[FaultKeywords]) -> None:
        """Replaces the given fields, or with None removes them. `hits` starts again from 0."""
        await self._cluster._acall(lambda instance: self._subject.update(instance, keywords))
        self._subject.warn()


class AsyncController(_Async[Removable]):
    """A reconcile function in force. An `async with` block removes it at its end."""


class Pending(Generic[H]):
    """A handle in the making: await it, or enter it with `async with`."""

    def __init__(self, method: str, making: Coroutine[Any, Any, H]) -> None:
        cast(Any, making).__qualname__ = f"AsyncCluster.{method}"  # for the warning about a forgotten `await`
        self._making = making

    def __await__(self) -> Generator[Any, None, H]:
        return self._making.__await__()

    async def __aenter__(self) -> H:
        self._handle = await self._making
        return self._handle

    async def __aexit__(self, *exception: Any) -> None:
        await self._handle.__aexit__(*exception)
