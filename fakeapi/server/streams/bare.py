"""A connection that is upgraded straight to SPDY, with no WebSocket around it."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web

from .channels import CHUNK

UPGRADE = "SPDY/3.1"
VERSION_HEADER = "X-Stream-Protocol-Version"


class Connection(asyncio.Protocol):
    """Takes what arrives away from aiohttp, which upgrades only to WebSockets. All else is still aiohttp's."""

    def __init__(self, request: web.BaseRequest) -> None:
        if (transport := request.transport) is None:
            raise ConnectionResetError
        self._transport, self._http, self._writer = transport, request.protocol, request.writer
        self._reader = asyncio.StreamReader()
        self._reader.set_transport(transport)  # so that it stops reading while nobody takes what it has
        transport.set_protocol(self)

    async def chunks(self) -> AsyncIterator[bytes]:
        while chunk := await self._reader.read(CHUNK):
            yield chunk

    async def send(self, data: bytes) -> None:
        if self._transport.is_closing():
            raise ConnectionResetError
        self._transport.write(data)
        await self._writer.drain()

    def data_received(self, data: bytes) -> None:
        self._reader.feed_data(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._reader.feed_eof()
        self._http.connection_lost(exc)

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()
