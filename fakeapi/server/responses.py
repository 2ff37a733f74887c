"""Makes HTTP responses."""

from collections.abc import Iterable, Mapping
from contextlib import aclosing, suppress
from typing import NoReturn

import orjson
from aiohttp import web

from fakeapi.meta.entropy import Entropy
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import NOTHING, Obj
from fakeapi.rest.options import RawReply

from .request_body import JSON, PROTOBUF, YAML

_MAX_WARNING_CHARACTERS = 4096
_AUDIT_IDS = Entropy()
_CACHE_CONTROL = "no-cache, private"
NO_SNIFFING = {"X-Content-Type-Options": "nosniff"}


class PlainError(ApiError):
    """An error that the real server sends as a line of text, and not as a Status."""


def encoded(body: bytes, code: int = 200, content_type: str = JSON, *, pretty: bool = False) -> web.Response:
    """`body` is JSON. Where protobuf is wanted, `encoding.finish` makes that of it."""
    if content_type == PROTOBUF:
        content_type = JSON
    elif content_type == YAML:
        from fakeapi.schema import yaml

        body = yaml.dump(orjson.loads(body)).encode()
    elif pretty:
        body = orjson.dumps(orjson.loads(body), option=orjson.OPT_INDENT_2)
    return web.Response(body=body, status=code, headers={"Content-Type": content_type})


def document(obj: Obj, code: int = 200, content_type: str = JSON, *, pretty: bool = False) -> web.Response:
    return encoded(orjson.dumps(obj, option=orjson.OPT_APPEND_NEWLINE), code, content_type, pretty=pretty)


def text(body: str, code: int = 200) -> web.Response:
    return web.Response(text=body, status=code, headers=NO_SNIFFING)


def refusal(error: ApiError, content_type: str = JSON, *, pretty: bool = False) -> web.Response:
    if isinstance(error, PlainError):
        response = text(f"{error.message}\n", error.code)
    else:
        response = document(error.status, error.code, content_type, pretty=pretty)
    if error.details and (seconds := error.details.get("retryAfterSeconds")):
        response.headers["Retry-After"] = str(seconds)
    return response


def add_common_headers(request: web.BaseRequest, response: web.StreamResponse) -> None:
    """Adds what the real server's filters add to every reply."""
    response.headers["Audit-Id"] = request.headers.get("Audit-Id") or _AUDIT_IDS.uid()
    response.headers.setdefault("Cache-Control", _CACHE_CONTROL)


def hang_up(request: web.BaseRequest) -> None:
    if request.transport is not None:
        request.transport.abort()


def disconnect(request: web.BaseRequest) -> NoReturn:
    """Hangs up in place of sending a reply, or the rest of one."""
    hang_up(request)
    raise ConnectionAbortedError


def add_warnings(response: web.StreamResponse, warnings: Iterable[str]) -> None:
    """Clients limit the size of headers, so past a total the warnings are cut short, and then left out."""
    messages, total = list(warnings), 0
    if sum(map(len, messages)) > _MAX_WARNING_CHARACTERS:
        messages = [message[:256] for message in messages]
    for message in messages:
        if total < _MAX_WARNING_CHARACTERS and message.isprintable():
            total += len(message)
            quoted = message.replace("\\", "\\\\").replace('"', '\\"')
            response.headers.add("Warning", f'299 - "{quoted}"')


async def raw(
    request: web.BaseRequest, reply: RawReply, warnings: Iterable[str], headers: Mapping[str, str] = NOTHING
) -> web.StreamResponse:
    headers = {} if reply.code == 204 else {"Content-Type": reply.content_type, **headers}
    if isinstance(reply.body, bytes):
        whole = web.Response(body=reply.body, status=reply.code, headers=headers)
        add_warnings(whole, warnings)
        return whole
    response = web.StreamResponse(status=reply.code, headers=headers)
    add_warnings(response, warnings)
    add_common_headers(request, response)
    async with aclosing(reply.body) as chunks:
        with suppress(ConnectionError):
            await response.prepare(request)
            async for chunk in chunks:
                await response.write(chunk)
    return response
