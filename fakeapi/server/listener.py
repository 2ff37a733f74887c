"""A port and its connections, all of which can be cut at once."""

import asyncio
import logging
import os
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from aiohttp import web
from aiohttp.http import HttpProcessingError

_MAX_LINE = 1024 * 1024  # a long exec command is all in the URL
_MAX_HEADERS = 1000
_ROUNDS_TO_CLOSE = 10
# What is not HTTP gets its 400 from aiohttp, and is no fault of the server's.
_log = logging.getLogger("fakeapi.http")
_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class Listener(web.Server):
    _port: asyncio.Server

    def __init__(self, handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]) -> None:
        super().__init__(
            handle,
            access_log=None,
            logger=_log,
            auto_decompress=False,
            handler_cancellation=True,
            max_line_size=_MAX_LINE,
            max_field_size=_MAX_LINE,
            max_headers=_MAX_HEADERS,
        )
        self._sockets: dict[Any, socket.socket] = {}
        self._is_closed = False

    async def open(self, host: str, port: int, tls: ssl.SSLContext) -> str:
        """Returns its URL. Port 0 takes a free one. Raises OSError."""
        self._port = await asyncio.get_running_loop().create_server(self, host, port, ssl=tls, backlog=1024)
        _OPEN.add(self)
        address, port = self._port.sockets[0].getsockname()[:2]
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        return f"https://[{address}]:{port}" if ":" in address else f"https://{address}:{port}"

    def connection_made(self, handler: Any, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._sockets[handler] = transport.get_extra_info("socket")
        if self._is_closed:  # its handshake was under way
            transport.abort()

    def connection_lost(self, handler: Any, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._sockets.pop(handler, None)

    def disown(self) -> None:
        """Lets go of the sockets in a forked child, where they would keep the port and its connections open.

        Their numbers stay taken, by the null device, since the objects that hold them will close them.
        """
        with open(os.devnull) as null:
            for each in (*self._port.sockets, *self._sockets.values()):
                if each.fileno() >= 0:
                    os.dup2(null.fileno(), each.fileno(), inheritable=False)

    async def close(self) -> None:
        self._is_closed = True
        _OPEN.discard(self)
        self._port.close()
        for handler, connection in self._sockets.items():
            if handler.transport is not None:
                handler.transport.abort()
            with suppress(OSError):  # one that waits for its client to end TLS has no transport left to abort
                connection.shutdown(socket.SHUT_RDWR)
        for _ in range(_ROUNDS_TO_CLOSE):
            if self._sockets:
                await asyncio.sleep(0)
        with suppress(TimeoutError):
            await self.shutdown(0.1)


_OPEN: WeakSet[Listener] = WeakSet()


def _disown_all() -> None:
    while _OPEN:
        _OPEN.pop().disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
