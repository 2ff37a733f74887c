"""Sends a watch or a log over a WebSocket, for clients such as fabric8 and browsers. What they send is ignored.

Upstream: k8s.io/apiserver/pkg/endpoints/handlers/watch.go and responsewriters/writers.go.
"""

import base64
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing

from aiohttp import WSMsgType, web

from .. import responses, websocket
from ..request_body import JSON
from ..request_log import Entry
from ..watching import WatchStream
from . import channels, upgrade

_BASE64 = "base64.binary.k8s.io"
_LOG_PROTOCOLS = ("", "binary.k8s.io", _BASE64)
_LOG_PIECE = 2048
_ORIGIN = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|/")


async def watch(
    request: web.BaseRequest, stream: WatchStream, protocols: list[str], entry: Entry
) -> web.StreamResponse:
    """Each event is one message. The client may name one subprotocol, whichever it likes."""
    if (refusal := _bad_handshake(request)) is not None:
        return refusal
    if not _ORIGIN.match(request.headers.get("Origin", "")):
        return _refused(403, "a watch over a WebSocket needs a URL in the header Origin", entry)
    if len(protocols) > 1:
        return _refused(400, "a watch over a WebSocket may offer only one subprotocol", entry)
    sort = WSMsgType.TEXT if stream.content_type == JSON else WSMsgType.BINARY
    return await _send(request, protocols[0], sort, _events(request, stream), entry)


async def log(request: web.BaseRequest, body: bytes | AsyncGenerator[bytes, None], entry: Entry) -> web.StreamResponse:
    if (refusal := _bad_handshake(request)) is not None:
        return refusal
    protocol = next((each for each in websocket.offered(request) if each in _LOG_PROTOCOLS), None)
    if protocol is None:
        return _refused(403, f"a log has only the subprotocols {' and '.join(_LOG_PROTOCOLS[1:])}", entry)
    sort = WSMsgType.TEXT if protocol == _BASE64 else WSMsgType.BINARY
    return await _send(request, protocol, sort, _pieces(body, as_base64=protocol == _BASE64), entry)


def _bad_handshake(request: web.BaseRequest) -> web.Response | None:
    if not request.headers.get("Sec-WebSocket-Key"):
        return responses.text("mismatch challenge/response", 400)
    if request.headers.get("Sec-WebSocket-Version") != "13":
        response = responses.text("missing or bad WebSocket Version", 400)
        response.headers["Sec-WebSocket-Version"] = "13"
        return response
    return None


def _refused(code: int, cause: str, entry: Entry) -> web.Response:
    """The real server gives no cause, so only the request log has it."""
    entry.message = cause
    return web.Response(status=code)


async def _events(request: web.BaseRequest, stream: WatchStream) -> AsyncGenerator[bytes, None]:
    async with aclosing(stream.lines(lambda: responses.hang_up(request))) as chunks:
        async for chunk in chunks:
            for event in stream.events_in(chunk):
                yield event


async def _pieces(body: bytes | AsyncGenerator[bytes, None], *, as_base64: bool) -> AsyncGenerator[bytes, None]:
    """The first is empty, which tells the client that the log is open."""
    yield b""
    async with aclosing(_once(body) if isinstance(body, bytes) else body) as chunks:
        async for chunk in chunks:
            for start in range(0, len(chunk), _LOG_PIECE):
                piece = chunk[start : start + _LOG_PIECE]
                yield base64.b64encode(piece) if as_base64 else piece


async def _once(chunk: bytes) -> AsyncGenerator[bytes, None]:
    yield chunk


async def _send(
    request: web.BaseRequest, protocol: str, sort: WSMsgType, messages: AsyncGenerator[bytes, None], entry: Entry
) -> web.StreamResponse:
    async def speak(socket: web.WebSocketResponse) -> None:
        async with aclosing(messages):
            async for message in messages:
                await socket.send_frame(message, sort)

    async def listen(socket: web.WebSocketResponse) -> None:
        async for _ in socket:  # reading answers pings, and notices that the client closes
            pass

    return await upgrade.converse_over_websocket(
        request, protocol, lambda socket: channels.first_of(speak(socket), listen(socket)), (), entry
    )
