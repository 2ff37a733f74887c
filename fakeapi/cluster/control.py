"""What the routes under /fakeapi/ do to a cluster. State travels as bytes: no request names a file."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.runtime.manager import Interrupted, NeverSettles
from fakeapi.server.control import ControlRoutes
from fakeapi.server.server import ApiServer

from .control_plane import ControlPlane
from .state import statefile
from .state.snapshot import Snapshot


class Controlled(Protocol):
    @property
    def plane(self) -> ControlPlane: ...
    @property
    def server(self) -> ApiServer: ...
    async def reset(self) -> None: ...
    async def snapshot(self) -> Snapshot: ...
    async def restore(self, snapshot: Snapshot, /) -> None: ...
    async def page(self, title: str, cause: str) -> str: ...
    async def rbac(self, user: str) -> str: ...


def handler(instance: Controlled) -> ControlRoutes:
    return ControlRoutes(_Controls(instance))


class _Controls:
    def __init__(self, instance: Controlled) -> None:
        self._instance = instance
        self._advancing = asyncio.Lock()  # two advances at once must add up

    def now(self) -> float:
        return self._instance.plane.registry.clock.now()

    def advancing_to(self) -> float | None:
        return self._instance.plane.context.runner.advancing_to

    async def settle(self) -> None:
        with _reported():
            await self._instance.plane.settle()

    async def advance(self, seconds: float) -> None:
        async with self._advancing:
            with _reported():
                await self._instance.plane.advance(seconds)

    async def reset(self) -> None:
        with _reported():
            await asyncio.shield(self._instance.reset())  # a client that hangs up must not leave it half done

    async def save(self) -> bytes:
        with _reported():
            return statefile.dumps(await self._instance.snapshot())

    async def restore(self, state: bytes) -> None:
        try:
            with _reported():
                await asyncio.shield(self._instance.restore(statefile.loads(state, "the file").snapshot))
        except ValueError as error:
            raise errors.bad_request(str(error)) from None

    def diagnosis(self) -> str:
        from .report.diagnosis import diagnosis

        return diagnosis(self._instance.plane.registry, self._instance.server.request_log.entries())

    async def report(self, cause: str) -> str:
        return await self._instance.page("a report on the cluster", cause)

    async def rbac(self, user: str) -> str:
        return await self._instance.rbac(user)

    def tree(self, query: Mapping[str, str]) -> Obj:
        from . import report

        return report.tree_of(self._instance.plane.registry, query)

    def timeline(self, query: Mapping[str, str]) -> Obj:
        from . import report

        return report.timeline_of(self._instance.plane.registry, query)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except NeverSettles as error:
        raise errors.ApiError(504, "Timeout", str(error)) from None
    except Interrupted as error:
        raise errors.ApiError(409, "Conflict", str(error)) from None
