"""One forwarded connection, from a client to a loopback port or to the HTTP replies of a PodBehavior."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress

from fakeapi.rest.streams import LOOPBACK, ForwardSession, NotForwarded

from . import channels, in_memory

_BACKLOG = 16


class Link:
    """Each direction holds a few chunks at most, so a slow reader slows the writer at the other end."""

    def __init__(self, session: ForwardSession, port: int) -> None:
        self._session, self._port = session, port
        self._upward: asyncio.Queue[bytes | None] = asyncio.Queue(_BACKLOG)
        self._writer: asyncio.StreamWriter | None = None
        self._dropping = self._aborted = False
        self._uploaded = asyncio.Event()

    async def write(self, data: bytes) -> None:
        for start in range(0, len(data), channels.CHUNK):
            if not self._dropping:
                await self._upward.put(data[start : start + channels.CHUNK])

    async def write_eof(self) -> None:
        """The server may still answer."""
        if not self._dropping:
            await self._upward.put(None)

    async def flush(self) -> None:
        """Ends the input, and waits until the server has all of it or has left."""
        await self.write_eof()
        await self._uploaded.wait()

    def abort(self) -> None:
        self._aborted = True
        self._drop_input()
        if self._writer is not None:
            self._writer.transport.abort()

    async def run(self, deliver: Callable[[bytes], Awaitable[None]]) -> str:
        """Until the server ends its side. Returns the kubelet's complaint, or nothing."""
        try:
            await self._relay(deliver)
        except NotForwarded as error:
            return self._complaint(str(error))
        finally:
            self.abort()
        return ""

    async def _relay(self, deliver: Callable[[bytes], Awaitable[None]]) -> None:
        if not isinstance(target := self._session.target(self._port), int):
            async with in_memory.connection_to(target) as (reader, writer):
                await self._copy(reader, writer, f"{LOOPBACK}:{self._port}", deliver)
            return
        address = f"{LOOPBACK}:{target}"
        try:
            reader, writer = await asyncio.open_connection(LOOPBACK, target)
        except OSError as error:
            failed = f"failed to connect to localhost:{self._port} inside namespace"
            raise NotForwarded(f"{failed}: dial tcp4 {address}: connect: {_reason(error)}") from None
        await self._copy(reader, writer, address, deliver)

    async def _copy(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        address: str,
        deliver: Callable[[bytes], Awaitable[None]],
    ) -> None:
        self._writer = writer
        writer.transport.set_write_buffer_limits(0)  # so that what is drained survives an abort
        uploading = asyncio.create_task(self._upload(writer))
        try:
            while not self._aborted:
                try:
                    data = await reader.read(channels.CHUNK)
                except OSError as error:
                    raise NotForwarded(f"read tcp4 {address}: read: {_reason(error)}") from None
                if not data:
                    return
                await deliver(data)
        finally:
            await channels.cancel(uploading)

    async def _upload(self, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):  # the reading side reports it
            while (data := await self._upward.get()) is not None:
                writer.write(data)
                await writer.drain()
            writer.write_eof()
        self._drop_input()

    def _drop_input(self) -> None:
        self._dropping = True
        self._uploaded.set()
        while not self._upward.empty():
            self._upward.get_nowait()

    def _complaint(self, why: str) -> str:
        return f"error forwarding port {self._port} to pod {self._session.pod_id}, uid : {why}"


def _reason(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else str(error)
