"""What answers the commands that are sent to containers: Python callbacks, then the kubelet. The host runs none."""

import inspect
import logging
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from fakeapi.meta.threads import on_own_thread

log = logging.getLogger("fakeapi")

ReadStdin = Callable[[], bytes]
STDIN, STDOUT, STDERR = range(3)


class Stdio(Protocol):
    """The client's end of a command."""

    tty: bool
    has_stdin: bool
    is_scripted: bool
    """Set for a reply that stands in for a program, which might have read the input."""

    def read_all(self) -> bytes:
        """Blocks another thread until the input has ended. It consumes nothing."""

    async def read(self) -> bytes:
        """Returns the next of the input, or nothing at its end."""

    def unread(self) -> bytes:
        """Returns what input there is, without waiting."""

    async def write(self, channel: int, data: bytes) -> None: ...


class KubeletClient(Protocol):
    """The API server's way into running containers. Each method takes a pod and the name of a container."""

    def environment(self, pod: dict[str, Any], container: str) -> dict[str, str]: ...
    def read_file(self, pod: dict[str, Any], container: str, path: str) -> bytes | None: ...
    async def connect(
        self, pod: dict[str, Any], container: str, command: Sequence[str] | None, stdio: Stdio
    ) -> int | None:
        """Runs a command, or without one attaches. Returns the exit code, or None if it runs no such container."""


@dataclass(frozen=True, kw_only=True)
class ExecRequest:
    """A command that a client wants run in a container."""

    pod: str
    namespace: str
    container: str
    command: list[str]
    read_stdin: ReadStdin = field(default=bytes, repr=False, compare=False)
    """Waits until the client ends its input or leaves, and returns all of it."""
    pod_object: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """A copy of the whole pod."""
    env: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The variables that the kubelet gave the container when it started."""


@dataclass(frozen=True)
class ExecResult:
    """What a command printed, and how it ended. Text is sent as UTF-8."""

    stdout: str | bytes = ""
    stderr: str | bytes = ""
    exit_code: int = 0

    def __post_init__(self) -> None:
        for name, output in (("stdout", self.stdout), ("stderr", self.stderr)):
            if not isinstance(output, str | bytes):
                raise TypeError(f"{name} must be a str or bytes, not {output!r}")
        if isinstance(self.exit_code, bool) or not isinstance(self.exit_code, int) or not 0 <= self.exit_code <= 255:
            raise ValueError(f"exit_code must be a whole number from 0 to 255, not {self.exit_code!r}")


ExecHandler = Callable[[ExecRequest], ExecResult | str | None]


class Registration:
    """A handler in force. A `with` block removes it at its end."""

    def __init__(self, handlers: "ExecHandlers", handler: ExecHandler) -> None:
        self._handlers, self._handler = handlers, handler

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(ValueError):
            self._handlers._registered.remove(self)
        self._handlers.raise_failure()


class ExecHandlers:
    """The exec handlers of one cluster. Any thread may use this, except that `answer` runs on the cluster's."""

    def __init__(self) -> None:
        self._registered: list[Registration] = []
        self._failures: deque[BaseException] = deque(maxlen=1)
        self.kubelet: KubeletClient | None = None
        self.not_found: deque[tuple[str, str]] = deque(maxlen=100)
        """The pod and the command line of the latest commands that nothing answered. They outlast their pods."""

    def add(self, handler: ExecHandler) -> Registration:
        if not callable(handler) or inspect.iscoroutinefunction(handler):
            raise TypeError(f"the handler must be a plain function that takes an ExecRequest, not {handler!r}")
        self._registered.append(registration := Registration(self, handler))
        return registration

    def __bool__(self) -> bool:
        return bool(self._registered)

    def clear(self) -> None:
        self._registered.clear()
        self._failures.clear()
        self.not_found.clear()

    def raise_failure(self) -> None:
        """Raises, once, the first exception of a handler since the last time."""
        try:
            failure = self._failures.pop()
        except IndexError:
            return
        raise failure

    async def answer(self, request: ExecRequest) -> ExecResult | None:
        """Returns the answer of the newest handler that does not pass."""
        if not (handlers := [registration._handler for registration in self._registered[::-1]]):
            return None
        return await on_own_thread("exec", lambda: self._ask(handlers, request))

    def _ask(self, handlers: list[ExecHandler], request: ExecRequest) -> ExecResult | None:
        try:
            for handler in handlers:
                if (answer := handler(request)) is not None:
                    return _as_result(answer)
        except BaseException as error:  # pytest's failures are not Exceptions
            log.exception("the exec handler failed on %s", request)
            error.add_note(f"in the exec handler, on {request}")
            if not self._failures:
                self._failures.append(error)
            return ExecResult(stderr=f"fakeapi: the exec handler raised {type(error).__name__}: {error}\n", exit_code=1)
        return None


def _as_result(answer: object) -> ExecResult:
    if isinstance(answer, ExecResult):
        return answer
    if isinstance(answer, str | bytes):
        return ExecResult(answer)
    raise TypeError(f"an exec handler must return a str, an ExecResult or None, not {answer!r}")
