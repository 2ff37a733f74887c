"""Chooses the protocol for a session, and takes the connection from its handshake to its close."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any

from aiohttp import WSCloseCode, web

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.rest.streams import ExecSession, ForwardSession, Session

from .. import responses, websocket
from ..request_log import Entry
from . import bare, channels, command, forward, spdy, spdy_command, tunnel

_MAX_MESSAGE = 32 * 2**20
_CLOSE_SECONDS = 5.0

Conversation = Callable[[web.WebSocketResponse], Coroutine[Any, Any, None]]


async def run(request: web.BaseRequest, session: Session, warnings: Iterable[str], entry: Entry) -> web.StreamResponse:
    """Raises ApiError only before the upgrade."""
    if "upgrade" not in request.headers.get("Connection", "").lower():
        raise errors.bad_request("Upgrade request required")
    if request.headers.get("Upgrade", "").lower().startswith("spdy"):
        return await _run_bare(request, session, warnings, entry)
    protocol, converse, refusal = _plan(request, session)
    if refusal is not None:
        return _declined(refusal, entry)
    return await converse_over_websocket(request, protocol, converse, warnings, entry)


async def converse_over_websocket(
    request: web.BaseRequest, protocol: str, converse: Conversation, warnings: Iterable[str], entry: Entry
) -> web.StreamResponse:
    socket = web.WebSocketResponse(
        protocols=[protocol], compress=False, max_msg_size=_MAX_MESSAGE, timeout=_CLOSE_SECONDS
    )
    if not socket.can_prepare(request):
        raise errors.bad_request("the request is not a valid WebSocket handshake")
    responses.add_warnings(socket, warnings)
    entry.enter(socket.status)
    await socket.prepare(request)
    try:
        await converse(socket)
        async with asyncio.timeout(_CLOSE_SECONDS):
            await socket.close()
    except (ConnectionError, TimeoutError):
        responses.disconnect(request)
    return socket


async def _run_bare(
    request: web.BaseRequest, session: Session, warnings: Iterable[str], entry: Entry
) -> web.StreamResponse:
    if session.refusal is not None:
        return _declined(session.refusal, entry)
    offered = [name.strip() for names in request.headers.getall(bare.VERSION_HEADER, ()) for name in names.split(",")]
    if not offered:
        raise errors.bad_request(f"unable to upgrade: {bare.VERSION_HEADER} is required")
    if isinstance(session, ExecSession):
        protocol = _agree(offered, spdy_command.PROTOCOLS)
        converse = partial(spdy_command.run, session, protocol)
    else:
        assert isinstance(session, ForwardSession)
        protocol, converse = _agree(offered, (tunnel.BARE_PROTOCOL,)), partial(tunnel.run, session)
    headers = {"Connection": "Upgrade", "Upgrade": bare.UPGRADE, bare.VERSION_HEADER: protocol}
    response = web.StreamResponse(status=101, headers=headers)
    response.force_close()
    responses.add_warnings(response, warnings)
    connection = bare.Connection(request)
    entry.enter(response.status)
    await response.prepare(request)
    try:
        await converse(spdy.Peer(connection.chunks(), connection.send))
    except (ConnectionError, TimeoutError, spdy.ProtocolError):
        responses.disconnect(request)
    return response


def _declined(refusal: tuple[int, str], entry: Entry) -> web.Response:
    code, entry.message = refusal
    return responses.text(entry.message, code)


async def _tunnel(session: ForwardSession, socket: web.WebSocketResponse) -> None:
    try:
        await tunnel.run(session, spdy.Peer(channels.messages(socket), socket.send_bytes))
    except spdy.ProtocolError as error:
        await socket.close(code=WSCloseCode.PROTOCOL_ERROR, message=str(error).encode()[:120])


def _plan(request: web.BaseRequest, session: Session) -> tuple[str, Conversation, tuple[int, str] | None]:
    """The subprotocol, what speaks it, and the kubelet's refusal if that comes in place of the upgrade."""
    offered = websocket.offered(request)
    if isinstance(session, ExecSession):
        protocol = _agree(offered, (channels.V5, channels.V4, channels.V1, ""))
        # With v5 the API server upgrades before it asks the kubelet.
        refusal = None if protocol == channels.V5 else session.refusal
        if (transport := request.transport) is None:
            raise ConnectionResetError
        return protocol, partial(command.run, session, protocol, transport), refusal
    assert isinstance(session, ForwardSession)
    protocol = _agree(offered, (tunnel.PROTOCOL, channels.V4, ""))
    if protocol == tunnel.PROTOCOL:
        return protocol, partial(_tunnel, session), session.refusal
    return protocol, partial(forward.run, session), forward.refusal(session.ports) or session.refusal


def _agree(offered: list[str], spoken: tuple[str, ...]) -> str:
    for protocol in spoken:
        if protocol in offered:
            return protocol
    known = ", ".join(filter(None, spoken))
    raise ApiError(403, "Forbidden", f"requested protocol(s) are not supported: {offered!a}; supports {known}")
