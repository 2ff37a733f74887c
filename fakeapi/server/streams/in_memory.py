"""An HTTP server for one forwarded connection, on a socket pair that nothing else can reach."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from fakeapi.rest.streams import Responder


@asynccontextmanager
async def connection_to(responder: Responder) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    async def handle(request: web.BaseRequest) -> web.Response:
        reply = responder(request.method, request.raw_path)
        return web.Response(body=reply.body, status=reply.code, headers={"Content-Type": reply.content_type})

    ours, theirs = socket.socketpair()
    server = web.Server(handle, access_log=None)
    transport, _ = await asyncio.get_running_loop().connect_accepted_socket(server, theirs)
    try:
        yield await asyncio.open_connection(sock=ours)
    finally:
        transport.abort()
