"""Messages on a WebSocket. In the channel protocols, the first byte of each names its channel."""

import asyncio
from collections.abc import AsyncIterator, Awaitable
from typing import Any

from aiohttp import WSMsgType, web

V1 = "channel.k8s.io"
V2, V3, V4, V5 = (f"v{version}.{V1}" for version in (2, 3, 4, 5))
CHUNK = 32 * 1024
_CLOSE_FRAME = b"\x88\x02" + (1000).to_bytes(2)


async def messages(socket: web.WebSocketResponse) -> AsyncIterator[bytes]:
    """Those that are not empty, until the client closes. Some clients send their bytes as text."""
    async for message in socket:
        if message.type is WSMsgType.BINARY and message.data:
            yield message.data
        elif message.type is WSMsgType.TEXT and message.data:
            yield message.data.encode()


async def send(socket: web.WebSocketResponse, channel: int, data: bytes) -> None:
    for start in range(0, len(data), CHUNK):
        await socket.send_bytes(bytes([channel]) + data[start : start + CHUNK])


def send_last(transport: asyncio.Transport, message: bytes) -> None:
    """Writes a last message and the Close frame in one piece, as a real server does, which aiohttp cannot.

    A client that gets the message alone may close its socket under a thread that is still reading from it.
    """
    size = len(message)
    length = bytes([size]) if size < 126 else b"\x7e" + size.to_bytes(2) if size < 2**16 else b"\x7f" + size.to_bytes(8)
    transport.write((b"\x82" + length + message if message else b"") + _CLOSE_FRAME)


async def first_of(*work: Awaitable[Any]) -> None:
    """Until one of them ends, whose exception is raised. None outlives the call."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await cancel(*tasks)
    for task in done:
        task.result()


async def cancel(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
