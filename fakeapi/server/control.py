"""The routes under /fakeapi/, which give a test in any language what `Cluster` gives one in Python."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

from aiohttp import web

from fakeapi.meta import errors, times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj

from . import request_body, responses

MAX_STATE_BYTES = 2**30
_PARAMETERS = {"advance": ("by",)}
_NUMBER = r"\d+(?:\.\d+)?"


class Controls(Protocol):
    def now(self) -> float: ...
    def advancing_to(self) -> float | None: ...
    async def settle(self) -> None: ...
    async def advance(self, seconds: float) -> None: ...
    async def reset(self) -> None: ...
    async def save(self) -> bytes: ...
    async def restore(self, state: bytes) -> None: ...
    def diagnosis(self) -> str: ...
    async def report(self, cause: str) -> str: ...
    async def rbac(self, user: str) -> str: ...
    def tree(self, query: Mapping[str, str]) -> Obj: ...
    def timeline(self, query: Mapping[str, str]) -> Obj: ...


class ControlRoutes:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._routes: dict[str, dict[str, Callable[[web.BaseRequest], Awaitable[web.Response]]]] = {
            "/fakeapi/v1/clock": {"GET": self._clock},
            "/fakeapi/v1/settle": {"POST": self._settle},
            "/fakeapi/v1/advance": {"POST": self._advance},
            "/fakeapi/v1/reset": {"POST": self._reset},
            "/fakeapi/v1/state": {"GET": self._save, "PUT": self._restore},
            "/fakeapi/v1/diagnosis": {"GET": self._diagnosis},
            "/fakeapi/v1/rbac": {"GET": self._rbac},
            "/fakeapi/v1/report": {"GET": self._report},
            "/fakeapi/v1/tree": {"GET": self._tree},
            "/fakeapi/v1/timeline": {"GET": self._timeline},
        }

    async def __call__(self, request: web.BaseRequest, parts: Sequence[str]) -> web.Response:
        path = request.path.rstrip("/")
        if (methods := self._routes.get(path)) is None:
            raise ApiError(404, "NotFound", f"fakeapi has no such route; there are: {', '.join(self._routes)}")
        if request.method not in methods:
            raise ApiError(405, "MethodNotAllowed", f"{path} takes {' or '.join(methods)}, not {request.method}")
        # kubectl adds `timeout` by itself. Any other, such as dryRun, must not seem to have been obeyed.
        known = {"timeout", *_PARAMETERS.get(parts[-1], ())}
        if request.method != "GET" and (unknown := sorted(request.query.keys() - known)):
            raise errors.bad_request(f"{path} has no parameter {unknown[0]!r}")
        return await methods[request.method](request)

    async def _clock(self, request: web.BaseRequest) -> web.Response:
        clock = {"apiVersion": "fakeapi.test/v1", "kind": "Clock", "now": times.stamp(self._controls.now())}
        if (goal := self._controls.advancing_to()) is not None:
            clock["advancingTo"] = times.stamp(goal)
        return responses.document(clock)

    async def _settle(self, request: web.BaseRequest) -> web.Response:
        await self._controls.settle()
        return await self._clock(request)

    async def _advance(self, request: web.BaseRequest) -> web.Response:
        if len(spans := request.query.getall("by", [])) != 1:
            raise errors.bad_request("say once how far to advance, as in /fakeapi/v1/advance?by=10m")
        await self._controls.advance(_seconds(spans[0]))
        return await self._clock(request)

    async def _reset(self, request: web.BaseRequest) -> web.Response:
        await self._controls.reset()
        return await self._clock(request)

    async def _save(self, request: web.BaseRequest) -> web.Response:
        return responses.encoded(await self._controls.save())

    async def _restore(self, request: web.BaseRequest) -> web.Response:
        await self._controls.restore(await request_body.read(request, limit=MAX_STATE_BYTES))
        return await self._clock(request)

    async def _diagnosis(self, request: web.BaseRequest) -> web.Response:
        return responses.document({"text": self._controls.diagnosis()})

    async def _rbac(self, request: web.BaseRequest) -> web.Response:
        return responses.text(await self._controls.rbac(request.query.get("user", "")))

    async def _report(self, request: web.BaseRequest) -> web.Response:
        return web.Response(text=await self._controls.report(request.query.get("cause", "")), content_type="text/html")

    async def _tree(self, request: web.BaseRequest) -> web.Response:
        return responses.document(self._controls.tree(request.query))

    async def _timeline(self, request: web.BaseRequest) -> web.Response:
        return responses.document(self._controls.timeline(request.query))


def _seconds(span: str) -> float:
    """Of a Go duration that may also count days, or of a bare number of seconds."""
    if span.startswith("-"):
        raise errors.bad_request(f"cannot advance by {span!r}: the clock only moves forward")
    text = f"{span}s" if re.fullmatch(_NUMBER, span) else span
    try:
        if days := re.fullmatch(rf"({_NUMBER})d(\d.*)?", text):
            return times.parse_duration(f"{days[1]}h" * 24 + (days[2] or ""))
        return times.parse_duration(text)
    except ValueError:
        hint = "use a duration such as 90, 10m, 1h30m or 7d, of at most 292 years"
        raise errors.bad_request(f"cannot advance by {span!r}: {hint}") from None
