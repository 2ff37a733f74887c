"""`exec` over SPDY. The client opens a stream for each channel, and the command starts when all are there."""

import asyncio

from fakeapi.rest.exec_handlers import STDERR, STDIN, STDOUT
from fakeapi.rest.streams import ExecSession

from . import channels, command, spdy

PROTOCOLS = (channels.V4, channels.V3, channels.V2)
_TYPES = {STDIN: "stdin", STDOUT: "stdout", STDERR: "stderr", command.STATUS: "error"}
_OPEN_SECONDS, _LEAVE_SECONDS = 30.0, 5.0


async def run(session: ExecSession, protocol: str, peer: spdy.Peer) -> None:
    running = _Command(session, protocol, peer)
    try:
        await channels.first_of(running.answer(), running.receive())
    finally:
        running.stdin.finish()


class _Command:
    def __init__(self, session: ExecSession, protocol: str, peer: spdy.Peer) -> None:
        self._session, self._protocol, self._peer = session, protocol, peer
        self.stdin = command.Streams(session, self._send)
        wanted = {
            "error": True,
            "stdin": session.stdin,
            "stdout": session.stdout,
            "stderr": session.stderr and not session.tty,
            "resize": session.tty and protocol != channels.V2,
        }
        self._awaited = {kind for kind, is_wanted in wanted.items() if is_wanted}
        self._streams: dict[str, int] = {}
        self._all_open = asyncio.Event()

    async def receive(self) -> None:
        async for event in self._peer.events():
            match event:
                case spdy.Open(stream, headers):
                    await self._open(stream, headers.get("streamtype", ""))
                case spdy.Data(stream, data) if stream == self._streams.get("stdin"):
                    self.stdin.feed(data)
                case spdy.End(stream) | spdy.Reset(stream) if stream == self._streams.get("stdin"):
                    self.stdin.finish()

    async def _open(self, stream: int, kind: str) -> None:
        if kind not in self._awaited or stream in self._streams.values():
            await self._peer.send(spdy.refuse(stream))
            return
        self._awaited.remove(kind)
        self._streams[kind] = stream
        await self._peer.accept(stream)
        if not self._awaited:
            self._all_open.set()

    async def _send(self, channel: int, data: bytes) -> None:
        for start in range(0, len(data), channels.CHUNK):
            await self._peer.send(spdy.data(self._streams[_TYPES[channel]], data[start : start + channels.CHUNK]))

    async def answer(self) -> None:
        async with asyncio.timeout(_OPEN_SECONDS):
            await self._all_open.wait()
        await self._send(command.STATUS, await command.outcome(self._session, self._protocol, self.stdin))
        await self._peer.send(b"".join(spdy.data(stream, b"", fin=True) for stream in self._streams.values()))
        # The client leaves once it has read it all. To close while it still writes could lose that.
        await asyncio.sleep(_LEAVE_SECONDS)
