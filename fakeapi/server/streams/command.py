"""The channel protocol of `exec` and `attach`: input in; output and a final Status out."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

import orjson
from aiohttp import web

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.exec_handlers import STDERR, STDIN, STDOUT
from fakeapi.rest.streams import ExecSession

from . import channels

STATUS = 3
MAX_STDIN = 256 * 2**20
_END_OF_STDIN = bytes([255, STDIN])
_KILLED = 137
_NO_COMMAND = "error executing command in container: OCI runtime exec failed: args must not be empty"
_START_SECONDS, _QUIET_SECONDS, _LINGER_SECONDS, _DRAIN_SECONDS = 0.05, 0.5, 5.0, 1.0


class Streams:
    """The `Stdio` of one session. It gathers the input for its reader, and sends the output that was asked for."""

    def __init__(self, session: ExecSession, send: Callable[[int, bytes], Awaitable[None]]) -> None:
        self._session, self._send = session, send
        self.tty, self.has_stdin, self.is_scripted = session.tty, session.stdin, False
        self._gathered, self._arrived = bytearray(), asyncio.Event()
        self._ended: Future[None] = Future()
        if not session.stdin:
            self.finish()

    def feed(self, data: bytes) -> None:
        if not self._ended.done():
            self._gathered += data
            self._arrived.set()
            if len(self._gathered) > MAX_STDIN:
                self._ended.set_exception(ValueError(f"stdin is longer than {MAX_STDIN // 2**20} MiB"))
                self._gathered.clear()

    def finish(self) -> None:
        """What comes later is dropped."""
        if not self._ended.done():
            self._ended.set_result(None)
            self._arrived.set()

    def read_all(self) -> bytes:
        self._ended.result()
        return bytes(self._gathered)

    async def read(self) -> bytes:
        while not self._gathered and not self._ended.done():
            self._arrived.clear()
            await self._arrived.wait()
        return self.unread()

    def unread(self) -> bytes:
        data, self._gathered = bytes(self._gathered), bytearray()
        return data

    async def write(self, channel: int, data: bytes) -> None:
        """A terminal has one output, and ends its lines with a carriage return."""
        if self.tty:
            channel, data = STDOUT, data.replace(b"\n", b"\r\n")
        if self._session.stdout if channel == STDOUT else self._session.stderr:
            await self._send(channel, data)


class _SocketStreams(Streams):
    """A change of the terminal's size has nothing to act on."""

    def __init__(self, session: ExecSession, protocol: str, socket: web.WebSocketResponse) -> None:
        super().__init__(session, partial(channels.send, socket))
        self._has_end = protocol == channels.V5
        self.is_open, self._heard, self._has_heard = session.stdin, asyncio.Event(), False

    async def receive(self, socket: web.WebSocketResponse) -> None:
        async for message in channels.messages(socket):
            self._heard.set()
            self._has_heard = True
            if message == _END_OF_STDIN and self._has_end:
                self.is_open = False
                self.finish()
            elif message[0] == STDIN:
                self.feed(message[1:])
        self.finish()

    async def await_client(self) -> None:
        """Takes the moment that a real command takes to start, unless the client shows sooner that it listens.

        Up to 1.33, client-go drops whatever arrives before it has set up its streams, and so do `oc` and `kubectl`.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(_START_SECONDS):
                await self._heard.wait()

    async def linger(self) -> None:
        """Waits while input may be on its way, because some clients fail if the stream closes while they write.

        A command here can end at once, where a real one takes a moment to start.
        """
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while self.is_open:
                    patience = _QUIET_SECONDS if self._has_heard or self.is_scripted else _START_SECONDS
                    self._heard.clear()
                    async with asyncio.timeout(patience):
                        await self._heard.wait()


async def run(session: ExecSession, protocol: str, transport: asyncio.Transport, socket: web.WebSocketResponse) -> None:
    stdio = _SocketStreams(session, protocol, socket)
    try:
        await channels.first_of(_answer(session, protocol, transport, socket, stdio), stdio.receive(socket))
    finally:
        stdio.finish()


async def _answer(
    session: ExecSession,
    protocol: str,
    transport: asyncio.Transport,
    socket: web.WebSocketResponse,
    stdio: _SocketStreams,
) -> None:
    if protocol == channels.V5:  # the only one that client-go speaks over a WebSocket
        await stdio.await_client()
    await socket.send_bytes(bytes([STDOUT if session.stdout else STDERR if session.stderr else STATUS]))  # "ready"
    status = await outcome(session, protocol, stdio)
    if not session.tty:
        await stdio.linger()
    channels.send_last(transport, bytes([STATUS]) + status if status else b"")  # in one message, however long
    if stdio.is_open:  # hanging up on input that comes late would reset the connection, and lose the output
        await asyncio.sleep(_QUIET_SECONDS)
    transport.close()


async def outcome(session: ExecSession, protocol: str, stdio: Streams) -> bytes:
    """Runs the command. Returns what to write to the channel of the Status."""
    result = await _result(session, stdio)
    stdio.finish()
    status = _status(session, protocol, result) if isinstance(result, int) else errors.internal(result).status
    whole = protocol in (channels.V4, channels.V5)
    return orjson.dumps(status) if whole else status.get("message", "").encode()


async def _result(session: ExecSession, stdio: Streams) -> int | str:
    """Returns the exit code, or why the command could not start."""
    if session.refusal is not None:
        return f"unable to upgrade connection: {session.refusal[1]}"
    if session.command == ():
        return _NO_COMMAND

    async def ended() -> None:
        await session.ended()
        if session.command is None:  # the container's last output may still be on its way
            await asyncio.sleep(_DRAIN_SECONDS)

    running = asyncio.ensure_future(session.run(stdio))
    await channels.first_of(running, ended())
    if running.cancelled():
        return 0 if session.command is None else _KILLED
    return running.result()


def _status(session: ExecSession, protocol: str, code: int) -> Obj:
    if code == 0:
        return {"metadata": {}, "status": "Success"}
    why = f"error executing command [{' '.join(session.command or ())}], exit code {code}"
    if protocol == channels.V5:  # the API server words it anew
        why = f"command terminated with exit code {code}"
    return {
        "metadata": {},
        "status": "Failure",
        "message": f"command terminated with non-zero exit code: {why}",
        "reason": "NonZeroExitCode",
        "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]},
    }
