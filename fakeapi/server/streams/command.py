"""The channel protocol of `exec`: input in; output and a final Status out."""

import asyncio
from concurrent.futures import Future
from contextlib import suppress

import orjson
from aiohttp import web

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.exec_handlers import ExecResult
from fakeapi.rest.streams import ExecSession

from . import channels

STDIN, STDOUT, STDERR, STATUS = range(4)
MAX_STDIN = 256 * 2**20
_END_OF_STDIN = bytes([255, STDIN])
_KILLED = ExecResult(exit_code=137)
_NO_COMMAND = "error executing command in container: OCI runtime exec failed: args must not be empty"
_QUIET_SECONDS, _LINGER_SECONDS = 0.5, 5.0


class Input:
    """Gathers stdin for a handler on another thread."""

    def __init__(self, session: ExecSession) -> None:
        self._gathered = bytearray()
        self._whole: Future[bytes] = Future()
        self.read = self._whole.result
        if not session.stdin:
            self.finish()

    def feed(self, data: bytes) -> None:
        if not self._whole.done():
            self._gathered += data
            if len(self._gathered) > MAX_STDIN:
                self._whole.set_exception(ValueError(f"stdin is longer than {MAX_STDIN // 2**20} MiB"))
                self._gathered.clear()

    def finish(self) -> None:
        """What comes later is dropped."""
        if not self._whole.done():
            self._whole.set_result(bytes(self._gathered))
            self._gathered.clear()


class _SocketInput(Input):
    """A change of the terminal's size has nothing to act on."""

    def __init__(self, session: ExecSession, protocol: str) -> None:
        super().__init__(session)
        self._has_end = protocol == channels.V5
        self._open, self._heard = session.stdin, asyncio.Event()

    async def receive(self, socket: web.WebSocketResponse) -> None:
        async for message in channels.messages(socket):
            self._heard.set()
            if message == _END_OF_STDIN and self._has_end:
                self._open = False
                self.finish()
            elif message[0] == STDIN:
                self.feed(message[1:])
        self.finish()

    async def linger(self) -> None:
        """A scripted command ends at once, but some clients fail if the socket closes while they still write."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while self._open:
                    self._heard.clear()
                    async with asyncio.timeout(_QUIET_SECONDS):
                        await self._heard.wait()


async def run(session: ExecSession, protocol: str, socket: web.WebSocketResponse) -> None:
    stdin = _SocketInput(session, protocol)
    try:
        await channels.first_of(_answer(session, protocol, socket, stdin), stdin.receive(socket))
    finally:
        stdin.finish()


async def _answer(session: ExecSession, protocol: str, socket: web.WebSocketResponse, stdin: _SocketInput) -> None:
    running = asyncio.ensure_future(outcome(session, protocol, stdin))
    try:
        await socket.send_bytes(bytes([STDOUT if session.stdout else STDERR if session.stderr else STATUS]))  # "ready"
        *output, (_, status) = await running
    finally:
        await channels.cancel(running)
    for channel, data in output:
        await channels.send(socket, channel, data)
    if status:  # in one message, however long
        await socket.send_bytes(bytes([STATUS]) + status)
    if not session.tty:
        await stdin.linger()


async def outcome(session: ExecSession, protocol: str, stdin: Input) -> list[tuple[int, bytes]]:
    """Runs the command. Returns what to write to each channel, STATUS last."""
    result = await _result(session, stdin)
    stdin.finish()
    if isinstance(result, ExecResult):
        output, status = _output(session, result), _status(session, protocol, result.exit_code)
    else:
        output, status = [], errors.internal(result).status
    whole = protocol in (channels.V4, channels.V5)
    return [*output, (STATUS, orjson.dumps(status) if whole else status.get("message", "").encode())]


async def _result(session: ExecSession, stdin: Input) -> ExecResult | str:
    """Or why the command could not start."""
    if session.refusal is not None:
        return f"unable to upgrade connection: {session.refusal[1]}"
    if not session.command:
        return _NO_COMMAND
    running = asyncio.ensure_future(session.run(stdin.read))
    await channels.first_of(running, session.ended())
    return _KILLED if running.cancelled() else running.result()


def _output(session: ExecSession, result: ExecResult) -> list[tuple[int, bytes]]:
    """A terminal has one output, and ends its lines with a carriage return."""
    out, err = (
        each.encode(errors="replace") if isinstance(each, str) else each for each in (result.stdout, result.stderr)
    )
    if session.tty:
        out, err = (out + err).replace(b"\n", b"\r\n"), b""
    return [(STDOUT, out if session.stdout else b""), (STDERR, err if session.stderr else b"")]


def _status(session: ExecSession, protocol: str, code: int) -> Obj:
    if code == 0:
        return {"metadata": {}, "status": "Success"}
    why = f"error executing command [{' '.join(session.command)}], exit code {code}"
    if protocol == channels.V5:  # the API server words it anew
        why = f"command terminated with exit code {code}"
    return {
        "metadata": {},
        "status": "Failure",
        "message": f"command terminated with non-zero exit code: {why}",
        "reason": "NonZeroExitCode",
        "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]},
    }
