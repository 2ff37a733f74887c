"""One command in a container, from its start to its end. This is the shell's front door."""

from typing import Any

from .errors import Busy, Unknown
from .interpreter import Shell
from .invocation import advice
from .machine import Host, Machine, Stream
from .syntax import Simple
from .words import Text


class Job:
    """It ends in one of three ways: with a `status`, at something `unknown`, or `is_busy` for ever."""

    def __init__(
        self,
        host: Host,
        command: list[str],
        environment: dict[str, str],
        folder: str,
        streams: dict[int, Stream],
        now: float,
        saved: dict[str, Any] | None = None,
    ) -> None:
        """`folder` is empty where the image chooses it. `saved` is from `save`, for the same command."""
        self.machine = Machine(host, now, streams[0])
        self._shell = shell = Shell(self.machine, environment, folder, streams)
        self._task = shell.spawn(shell.main(shell.run(Simple([(Text(each, True),) for each in command]))))
        shell.pid = self._task.pid
        if saved is not None:
            shell.load(saved)
        self.unknown: str | None = None
        self.is_busy = False
        self.wake_at: float | None = None

    @property
    def status(self) -> int | None:
        return self._task.status

    @property
    def is_over(self) -> bool:
        return self.status is not None or self.unknown is not None or self.is_busy

    def step(self, now: float) -> None:
        """Runs until all of it waits. Step it again at `wake_at`, and after input, a signal or `notice_change`."""
        if self.is_over:
            return
        self.wake_at = None
        try:
            wake_at = self.machine.run(now, self._task)
            self.wake_at = wake_at if self.status is None else None
        except Busy:
            self.is_busy = True
        except Unknown as unknown:
            if self.machine.host.lenient:
                self._shell.streams[2].write(advice(unknown))
                self._task.end(127)
            else:
                self.unknown = str(unknown)

    def notice_change(self) -> None:
        """Tells it that files may have changed, which wakes the loops that were idle."""
        self.machine.effects += 1

    def signal(self, number: int) -> bool:
        """Says whether a trap has taken the signal."""
        self.notice_change()
        return not self.is_over and self._task.catch(number)

    def interrupt(self) -> None:
        if not self.is_over:
            self.machine.interrupt(self._task)

    def save(self) -> dict[str, Any]:
        return self._shell.save()
