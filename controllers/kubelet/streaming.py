"""Connects a client's streams to a command in a container. Upstream: k8s.io/kubelet/pkg/cri/streaming."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from fakeapi.rest.exec_handlers import STDERR, STDOUT, Stdio
from fakeapi.shell.machine import PIPE_SIZE, Pipe, Sink

from .process import ShellProcess
from .run import Run

_MAX_BACKLOG = 16 * 2**20
"""The bytes of a container's output that wait for a slow client. More are dropped, and are only in the log."""


class _Output(Sink):
    """Keeps stdout and stderr in order until the client takes them."""

    def __init__(self, backlog: "_Backlog", channel: int) -> None:
        super().__init__(partial(backlog.add, channel))
        self._backlog = backlog

    @property
    def is_full(self) -> bool:  # type: ignore[override]
        return self._backlog.size > PIPE_SIZE


class _Backlog:
    def __init__(self, stdio: Stdio) -> None:
        self._stdio, self.news, self.size = stdio, asyncio.Event(), 0
        self._chunks: list[tuple[int, list[str]]] = []
        self.on_output: Callable[[], object] = lambda: None

    def add(self, channel: int, text: str) -> None:
        if not self._chunks or self._chunks[-1][0] != channel:
            self._chunks.append((channel, []))
        self._chunks[-1][1].append(text)
        self.size += len(text)
        self.news.set()
        self.on_output()

    async def send(self) -> None:
        while self._chunks:
            channel, texts = self._chunks.pop(0)
            await self._stdio.write(channel, (text := "".join(texts)).encode("latin-1"))
            self.size -= len(text)


class _Terminal:
    """A terminal's line discipline: it echoes, lets a line be edited, and knows Ctrl-C and Ctrl-D."""

    def __init__(self, stdin: Pipe, echo: Callable[[str], object], process: ShellProcess) -> None:
        self._stdin, self._echo, self._process, self._line = stdin, echo, process, ""

    def type(self, text: str) -> None:
        for char in text.replace("\r\n", "\n").replace("\r", "\n"):
            if char == "\x03":
                self._echo("^C\n")
                self._line = ""
                self._process.job.interrupt()
            elif char in "\x7f\b":
                self._echo("\b \b" * bool(self._line))
                self._line = self._line[:-1]
            elif char == "\x04" and not self._line:
                self._stdin.end_once()
            elif char in "\n\x04":
                self._echo(char.strip("\x04"))
                self._stdin.write(self._line + char.strip("\x04"))
                self._line = ""
                self._process.step()
            elif len(self._line) < 4095:
                self._echo(char)
                self._line += char


async def _feed(stdio: Stdio, stdin: Pipe, process: ShellProcess, echo: Callable[[str], object], closes: bool) -> None:
    write = _Terminal(stdin, echo, process).type if stdio.tty else stdin.write
    while data := await stdio.read():
        write(data.decode("latin-1"))
        process.job.notice_change()
        process.wake()
    stdin.closed = stdin.closed or closes
    process.wake()


async def execute(run: Run, command: Sequence[str], stdio: Stdio) -> int:
    backlog, stdin = _Backlog(stdio), Pipe()
    streams = stdin, _Output(backlog, STDOUT), _Output(backlog, STDERR)
    run.others[backlog] = process = run.launch("exec", command, streams, backlog.news.set, terminal=stdio.tty)
    backlog.on_output = process.job.notice_change
    process.wake()
    feeding = asyncio.create_task(_feed(stdio, stdin, process, partial(backlog.add, STDOUT), closes=True))
    try:
        while not process.job.is_over or backlog.size:
            await backlog.news.wait()
            backlog.news.clear()
            if backlog.size:
                await backlog.send()
                process.wake()
        if process.job.is_busy:
            await stdio.write(STDERR, b"fakeapi: the command did too much without waiting for anything\n")
        return 137 if process.job.status is None else process.job.status
    finally:
        feeding.cancel()
        stdin.write(stdio.unread().decode("latin-1"))  # a client may send and leave
        stdin.closed = True
        process.step()
        process.close()
        del run.others[backlog]


async def attach(run: Run, stdio: Stdio) -> int:
    """Relays until the container ends. The end of the input closes its stdin under `stdinOnce`, and else detaches."""
    backlog, feeding, closes = _Backlog(stdio), None, bool(run.spec.get("stdinOnce"))

    def heard(channel: int, text: str) -> None:
        if backlog.size < _MAX_BACKLOG:
            backlog.add(channel, text)

    run.attached.append(heard)
    if stdio.has_stdin and run.main is not None and run.stdin is not None and not run.stdin.closed:
        feeding = asyncio.create_task(_feed(stdio, run.stdin, run.main, run.output.write, closes))
        feeding.add_done_callback(lambda _: backlog.news.set())
    try:
        while not run.is_closed or backlog.size:
            await backlog.news.wait()
            backlog.news.clear()
            if (detaches := feeding is not None and feeding.done() and not closes) and run.main is not None:
                run.main.step()
            await backlog.send()
            if detaches:
                break
        return 0
    finally:
        run.attached.remove(heard)
        if feeding is not None and run.main is not None and run.stdin is not None:
            feeding.cancel()
            run.stdin.closed = run.stdin.closed or closes
            run.main.wake()
