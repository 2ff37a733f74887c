"""The port-forward of kubectl and oc: SPDY, bare or inside a WebSocket.

For each connection the client opens two streams with one request id, for an error and for data.
"""

import asyncio
import re
from contextlib import suppress

from fakeapi.rest.streams import ForwardSession

from . import channels, spdy
from .link import Link

BARE_PROTOCOL = "portforward.k8s.io"
PROTOCOL = f"SPDY/3.1+{BARE_PROTOCOL}"
_MAX_STREAMS = 4096


async def run(session: ForwardSession, peer: spdy.Peer) -> None:
    tunnel = _Tunnel(session, peer)
    try:
        await channels.first_of(tunnel.receive(), session.ended())
    finally:
        await channels.cancel(*tunnel.relays)


class _Tunnel:
    def __init__(self, session: ForwardSession, peer: spdy.Peer) -> None:
        self._session, self._peer = session, peer
        self._latest = 0
        self._unpaired: dict[str, int] = {}
        """By request id, the error streams whose data stream has not come. Clients open them in this order."""
        self._links: dict[int, Link] = {}
        """By data stream."""
        self.relays: set[asyncio.Task[None]] = set()

    async def receive(self) -> None:
        async for event in self._peer.events():
            await self._handle(event)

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

    async def _open(self, stream: int, headers: dict[str, str]) -> None:
        kind, request, port = (headers.get(name, "") for name in ("streamtype", "requestid", "port"))
        if (
            stream <= self._latest
            or kind not in ("data", "error")
            or not (re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536)
            or (request in self._unpaired) != (kind == "data")
            or (kind == "error" and len(self._unpaired) + len(self._links) >= _MAX_STREAMS)
        ):
            await self._peer.send(spdy.refuse(stream))
            return
        self._latest = stream
        await self._peer.accept(stream)
        if kind == "error":
            self._unpaired[request] = stream
        else:
            self._links[stream] = Link(self._session, int(port))
            self.relays.add(relay := asyncio.create_task(self._relay(stream, self._unpaired.pop(request))))
            relay.add_done_callback(self.relays.discard)

    async def _relay(self, stream: int, error_stream: int) -> None:
        send = self._peer.send
        with suppress(ConnectionError):
            complaint = await self._links[stream].run(lambda data: send(spdy.data(stream, data)))
            del self._links[stream]
            await send(spdy.data(error_stream, complaint.encode(), fin=True) + spdy.data(stream, b"", fin=True))
