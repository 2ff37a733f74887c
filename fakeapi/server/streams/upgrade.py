"""Chooses the protocol for a session, and takes the WebSocket from its handshake to its close."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any

from aiohttp import web

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.registry.sessions import ExecSession, ForwardSession, Session

from .. import replies
from ..journal import Entry
from . import channels, command, forward, tunnel

_MAX_MESSAGE = 32 * 2**20
_CLOSE_SECONDS = 5.0
_NO_SPDY = (
    "a bare SPDY connection. Use a WebSocket: kubectl does from 1.31 on, and client-go has NewWebSocketExecutor and "
    'NewSPDYOverWebsocketDialer. A WebSocket needs the verb "get" on the subresource; without it kubectl tries SPDY'
)

Conversation = Callable[[web.WebSocketResponse], Coroutine[Any, Any, None]]


async def run(request: web.BaseRequest, session: Session, warnings: Iterable[str], entry: Entry) -> web.StreamResponse:
    """Raises ApiError only before the upgrade."""
    if "upgrade" not in request.headers.get("Connection", "").lower():
        raise errors.bad_request("Upgrade request required")
    if request.headers.get("Upgrade", "").lower().startswith("spdy"):
        raise errors.not_simulated(_NO_SPDY)
    protocol, converse, refusal = _plan(request, session)
    if refusal is not None:
        entry.message = refusal[1]
        return replies.text(refusal[1], refusal[0])
    socket = web.WebSocketResponse(
        protocols=[protocol], compress=False, max_msg_size=_MAX_MESSAGE, timeout=_CLOSE_SECONDS
    )
    if not socket.can_prepare(request):
        raise errors.bad_request("the request is not a valid WebSocket handshake")
    replies.add_warnings(socket, warnings)
    entry.enter(socket.status)
    await socket.prepare(request)
    try:
        await converse(socket)
        async with asyncio.timeout(_CLOSE_SECONDS):
            await socket.close()
    except (ConnectionError, TimeoutError):
        if request.transport is not None:
            request.transport.abort()
        raise asyncio.CancelledError from None
    return socket


def _plan(request: web.BaseRequest, session: Session) -> tuple[str, Conversation, tuple[int, str] | None]:
    """The subprotocol, what speaks it, and the kubelet's refusal if that comes in place of the upgrade."""
    offered = [name.strip() for name in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]
    if isinstance(session, ExecSession):
        protocol = _agree(offered, (channels.V5, channels.V4, channels.V1, ""))
        # With v5 the API server upgrades before it asks the kubelet.
        return protocol, partial(command.run, session, protocol), None if protocol == channels.V5 else session.refusal
    assert isinstance(session, ForwardSession)
    protocol = _agree(offered, (tunnel.PROTOCOL, channels.V4, ""))
    if protocol == tunnel.PROTOCOL:
        return protocol, partial(tunnel.run, session), session.refusal
    return protocol, partial(forward.run, session), forward.refusal(session.ports) or session.refusal


def _agree(offered: list[str], spoken: tuple[str, ...]) -> str:
    for protocol in spoken:
        if protocol in offered:
            return protocol
    known = ", ".join(filter(None, spoken))
    raise ApiError(403, "Forbidden", f"requested protocol(s) are not supported: {offered!a}; supports {known}")
