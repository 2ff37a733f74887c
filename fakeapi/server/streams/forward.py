"""The channel protocol of `portforward`, which the Python clients speak.

Each port in the URL is one connection, with a channel for data and the next for an error.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from aiohttp import web

from fakeapi.rest.streams import ForwardSession

from . import channels
from .link import Link

_MAX_PORTS = 128
_FLUSH_SECONDS = 5.0


def refusal(ports: Sequence[int]) -> tuple[int, str] | None:
    if not ports:
        return 400, 'query parameter "port" is required'
    if 0 in ports:
        return 400, 'port "0" must be > 0'
    if len(ports) > _MAX_PORTS:
        return 400, f"a WebSocket has channels for at most {_MAX_PORTS} ports"
    return None


async def run(session: ForwardSession, socket: web.WebSocketResponse) -> None:
    links = [Link(session, port) for port in session.ports]
    for channel in range(2 * len(links)):
        await channels.send(socket, channel, session.ports[channel // 2].to_bytes(2, "little"))

    async def relay(index: int) -> None:
        with suppress(ConnectionError):
            complaint = await links[index].run(partial(channels.send, socket, 2 * index))
            await channels.send(socket, 2 * index + 1, complaint.encode())

    async def receive() -> None:
        async for message in channels.messages(socket):
            index, is_error = divmod(message[0], 2)
            if index < len(links) and not is_error:
                await links[index].write(message[1:])
        with suppress(TimeoutError):  # a client may send and leave
            async with asyncio.timeout(_FLUSH_SECONDS):
                for link in links:
                    await link.flush()

    relays = [asyncio.create_task(relay(index)) for index in range(len(links))]
    try:
        await channels.first_of(asyncio.gather(*relays), receive(), session.ended())
    finally:
        await channels.cancel(*relays)
