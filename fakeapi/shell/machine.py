"""Runs the tasks of one command in turns, and the streams between them. Its owner tells it the time."""

import random
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from .errors import MAX_STEPS, MAX_TASKS, MAX_TRAFFIC, Busy, Exit, Interrupt, Unknown, limited
from .filesystem import Filesystem

PIPE_SIZE = 64 * 1024
SIGINT, SIGKILL, SIGPIPE, SIGTERM = 2, 9, 13, 15


class Wait(NamedTuple):
    """What a task yields. It goes on when `ready` holds or the time `until` has come."""

    ready: Callable[[], object] = bool
    until: float | None = None


T = TypeVar("T")
Steps = Generator[Wait, None, T]
Reply = tuple[str, str, int]
"""The stdout, stderr and exit status of a scripted command."""


class Stream:
    """What a file descriptor refers to. This class is `/dev/null`."""

    is_full = False
    path = "/dev/null"
    """The file that it writes to, or nothing."""

    def write(self, text: str) -> None:
        pass

    def read(self, *, line: bool = False) -> Steps[str]:
        """Returns what there is, or one line. It waits if there is nothing, and returns nothing at the end."""
        yield from ()
        return ""


class Sink(Stream):
    def __init__(self, write: Callable[[str], object], path: str = "") -> None:
        self._write, self.path = write, path

    def write(self, text: str) -> None:
        if text:
            self._write(text)


class Endless(Stream):
    """A device such as `/dev/zero`. `make` returns so many bytes."""

    def __init__(self, machine: "Machine", make: Callable[[int], bytes]) -> None:
        self._machine, self.make = machine, make

    def read(self, *, line: bool = False) -> Steps[str]:
        yield from ()
        self._machine.spend(64)
        self._machine.effects += 1
        return self.make(4096).decode("latin-1")


class Pipe(Stream):
    path = ""

    def __init__(self, data: str = "", *, closed: bool = False, bounded: bool = True) -> None:
        self._data, self._at, self._bounded = data, 0, bounded
        self.closed, self.broken, self._ends_once = closed, False, False

    def __len__(self) -> int:
        return len(self._data) - self._at

    @property
    def is_full(self) -> bool:  # type: ignore[override]
        return self._bounded and not self.broken and len(self) > PIPE_SIZE

    def write(self, text: str) -> None:
        if self.broken:
            raise Exit(128 + SIGPIPE)
        self._data, self._at = self._data[self._at :] + text, 0
        if not self._bounded:
            limited(self._data)

    def save(self) -> list[Any]:
        return [self._data, self._at]

    def load(self, saved: list[Any]) -> None:
        self._data, self._at = saved

    def end_once(self) -> None:
        """Gives one reader the end of the input, as Ctrl-D on a terminal does."""
        self._ends_once = True

    def take(self, size: int | None = None) -> str:
        text = self._data[self._at : None if size is None else self._at + size]
        self._at += len(text)
        return text

    def read(self, *, line: bool = False) -> Steps[str]:
        def ready() -> bool:
            return (
                self.closed
                or self._ends_once
                or (self._data.find("\n", self._at) >= 0 or self.is_full if line else len(self) > 0)
            )

        if not ready():
            yield Wait(ready)
        self._ends_once = self._ends_once and len(self) > 0
        end = self._data.find("\n", self._at) if line else -1
        return self.take(None if end < 0 else end + 1 - self._at)


@dataclass
class Host:
    """What a command finds around it."""

    files: Filesystem
    hostname: str
    address: str
    user: int | None
    """None where the image decides, as also for `group`."""
    group: int | None
    groups: tuple[int, ...]
    seed: str
    log: Stream
    """The output of process 1."""
    knows_variable: Callable[[str], bool] = lambda name: True
    """Says whether the image is certain not to set a variable."""
    scripted: Callable[[list[str]], Reply | None] = lambda command: None
    programs: Mapping[str, Callable[[Any], Steps[int]]] = field(default_factory=dict)
    """Commands that only this container has. Each takes a `Call`."""
    signal_main: Callable[[int], object] | None = None
    """Signals process 1, for a command that is not that process itself."""
    lenient: bool = False
    """A user is watching, so an unknown command fails with advice and the shell carries on."""
    terminal: bool = False
    domain: str = ""


class Task:
    def __init__(self, pid: int, steps: Steps[int]) -> None:
        self.pid, self.steps = pid, steps
        self.wait: Wait | None = None
        self.status: int | None = None
        self.catch: Callable[[int], bool] = lambda signal: False
        """Offers a signal to the task's traps, and says whether one has taken it."""
        self.save: Callable[[], Any] = lambda: None

    def end(self, status: int) -> None:
        if self.status is None:
            self.status = status
            if not self.steps.gi_running:  # type: ignore[attr-defined]
                self.steps.close()


class Machine:
    def __init__(self, host: Host, now: float, stdin: Stream) -> None:
        self.host, self.files, self.now, self.stdin = host, host.files, now, stdin
        self.random = random.Random(host.seed)
        self.tasks: dict[int, Task] = {}
        self.effects = 0
        """Counts all that could make the next round of a loop differ from the last, from inside or outside."""
        self.clock_reads = self.sleeps = 0
        self._traffic = 0
        self._last_pid, self._steps = 0 if host.signal_main is None else 6, 0

    def spawn(self, steps: Steps[int], pid: int = 0) -> Task:
        if len(self.tasks) >= MAX_TASKS:
            raise Unknown(f"it starts more than {MAX_TASKS} processes")
        self._last_pid = max(self._last_pid + 1, pid)
        task = Task(pid or self._last_pid, steps)
        self.tasks[task.pid] = task
        return task

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise Busy

    def handle(self, text: str) -> str:
        """Counts the size of a file or a value that is about to be copied, and returns it."""
        self._traffic += len(text)
        if self._traffic > MAX_TRAFFIC:
            raise Busy
        return text

    def signal(self, task: Task, signal: int) -> None:
        """Process 1 gets only the signals that it has a trap for."""
        self.effects += 1
        if not task.catch(signal) and task.pid != 1:
            task.end(128 + signal)

    def interrupt(self, main: Task) -> None:
        self.effects += 1
        try:
            main.wait = main.steps.throw(Interrupt())
        except Interrupt:
            main.end(128 + SIGINT)
        except StopIteration as stop:
            main.end(stop.value)

    def run(self, now: float, main: Task) -> float | None:
        """Runs until `main` ends or all tasks wait. Returns the time of the next wake-up. Raises Unknown or Busy."""
        self.now, self._steps, self._traffic, moved = max(now, self.now), 0, 0, True
        while moved and main.status is None:
            moved = False
            for task in list(self.tasks.values()):
                wait = task.wait
                if task.status is not None:
                    del self.tasks[task.pid]
                elif wait is None or wait.ready() or (wait.until is not None and wait.until <= self.now):
                    try:
                        task.wait = next(task.steps)
                    except StopIteration as stop:
                        task.end(stop.value)
                    except RecursionError:
                        raise Unknown("the script is nested too deeply") from None
                else:
                    continue
                moved = True
        times = [task.wait.until for task in self.tasks.values() if task.wait and task.wait.until is not None]
        return min(times, default=None)
