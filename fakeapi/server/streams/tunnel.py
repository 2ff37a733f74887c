"""The port-forward of kubectl and oc: SPDY inside a WebSocket.

For each connection the client opens two streams with one request id, for an error and for data.
"""

import asyncio
import re
from contextlib import suppress

from aiohttp import WSCloseCode, web

from fakeapi.registry.sessions import ForwardSession

from . import channels, spdy
from .link import Link

PROTOCOL = "SPDY/3.1+portforward.k8s.io"
_MAX_STREAMS = 4096


async def run(session: ForwardSession, socket: web.WebSocketResponse) -> None:
    tunnel = _Tunnel(session, socket)
    try:
        await channels.first_of(tunnel.receive(), session.ended())
    finally:
        await channels.cancel(*tunnel.relays)


class _Tunnel:
    def __init__(self, session: ForwardSession, socket: web.WebSocketResponse) -> None:
        self._session, self._socket, self._acceptor = session, socket, spdy.Acceptor()
        self._latest = 0
        self._unpaired: dict[str, int] = {}
        """By request id, the error streams whose data stream has not come. Clients open them in this order."""
        self._links: dict[int, Link] = {}
        """By data stream."""
        self.relays: set[asyncio.Task[None]] = set()

    async def receive(self) -> None:
        decoder = spdy.Decoder()
        try:
            async for message in channels.messages(self._socket):
                for event in decoder.feed(message):
                    if isinstance(event, spdy.GoAway):
                        return
                    await self._handle(event)
        except spdy.ProtocolError as error:
            await self._socket.close(code=WSCloseCode.PROTOCOL_ERROR, message=str(error).encode()[:120])

    async def _handle(self, event: spdy.Event) -> None:
        match event:
            case spdy.Open(stream, headers):
                await self._open(stream, headers)
            case spdy.Data(stream, data) if stream in self._links:
                await self._links[stream].write(data)
            case spdy.End(stream) if stream in self._links:
                await self._links[stream].write_eof()
            case spdy.Reset(stream) if stream in self._links:
                self._links[stream].abort()
            case spdy.Ping(id):
                await self._socket.send_bytes(spdy.ping(id))

    async def _open(self, stream: int, headers: dict[str, str]) -> None:
        kind, request, port = (headers.get(name, "") for name in ("streamtype", "requestid", "port"))
        if (
            stream <= self._latest
            or kind not in ("data", "error")
            or not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536)
            or (request in self._unpaired) != (kind == "data")
            or (kind == "error" and len(self._unpaired) + len(self._links) >= _MAX_STREAMS)
        ):
            await self._socket.send_bytes(spdy.refuse(stream))
            return
        self._latest = stream
        await self._socket.send_bytes(self._acceptor.accept(stream))
        if kind == "error":
            self._unpaired[request] = stream
        else:
            self._links[stream] = Link(self._session, int(port))
            self.relays.add(relay := asyncio.create_task(self._relay(stream, self._unpaired.pop(request))))
            relay.add_done_callback(self.relays.discard)

    async def _relay(self, stream: int, error_stream: int) -> None:
        send = self._socket.send_bytes
        with suppress(ConnectionError):
            complaint = await self._links[stream].run(lambda data: send(spdy.data(stream, data)))
            del self._links[stream]
            await send(spdy.data(error_stream, complaint.encode(), fin=True) + spdy.data(stream, b"", fin=True))
