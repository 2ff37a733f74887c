"""One call of a command: its options, its input and its output."""

import getopt
import re
from collections.abc import Callable
from typing import TypeVar

from ..errors import Unknown, limited
from ..machine import Steps, Stream, Wait
from ..state import Frame, State


class Failure(Exception):
    """Ends a command with a message on stderr."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


class Call:
    def __init__(self, shell: State, name: str, arguments: list[str], frame: Frame) -> None:
        self.shell, self.name, self.arguments, self.frame = shell, name, arguments, frame
        self.machine, self.files, self.host = shell.machine, shell.machine.files, shell.machine.host
        self.write, self.path = shell.write, shell.path
        self.status = 0
        self.given: list[tuple[str, str]] = []
        """The options in order, for those that may be repeated."""

    def unknown(self) -> Unknown:
        command = [self.name, *self.arguments]
        return Unknown(f"it runs `{' '.join(command)[:80]}`", command)

    def options(self, letters: str, *long: str, least: int = 0, mixed: bool = True) -> tuple[dict[str, str], list[str]]:
        """Returns the options, without their dashes, and at least `least` operands."""
        try:
            given, operands = (getopt.gnu_getopt if mixed else getopt.getopt)(self.arguments, letters, list(long))
        except getopt.GetoptError:
            raise self.unknown() from None
        if len(operands) < least:
            raise self.unknown()
        self.given = [(name.lstrip("-"), value) for name, value in given]
        return dict(self.given), operands

    def number(self, text: str) -> int:
        if not re.fullmatch("[-+]?[0-9]{1,18}", text):
            raise self.unknown()
        return int(text)

    def fail(self, message: str, status: int = 1) -> int:
        self.write(f"{self.name}: {message}\n", 2)
        self.status = status
        return status

    def emit(self, text: str) -> Steps[None]:
        """Writes, and waits while the reader is behind."""
        self.write(text)
        if (output := self.shell.streams.get(1)) is not None and output.is_full:
            yield Wait(lambda: not output.is_full)

    def open(self, name: str = "-", complaint: str = "{}") -> Stream:
        """Opens a file, or for `-` the standard input. One that cannot be read is reported, and is empty."""
        try:
            return self.shell.streams.get(0, Stream()) if name == "-" else self.shell.reader(name)
        except IsADirectoryError:
            self.fail("read error: Is a directory")
        except OSError as error:
            self.fail(f"{complaint.format(name)}: {error.strerror}")
        return Stream()

    def chunk(self, source: Stream, *, line: bool = False) -> Steps[str]:
        text = yield from source.read(line=line)
        if text and source is self.machine.stdin:
            self.machine.effects += 1
        return text

    def read(self, names: list[str], complaint: str = "{}") -> Steps[str]:
        """Returns all of some files, or without any, of the standard input."""
        whole = ""
        for name in names or ["-"]:
            source, key = self.open(name, complaint), "stdin" if name == "-" else "file"
            while text := (yield from self.chunk(source)):
                self.frame[key] = limited(self.frame.get(key, "") + text)  # there it outlasts a restore
            whole = limited(whole + self.frame.pop(key, ""))
        return whole

    def lines(self, names: list[str], complaint: str = "{}") -> Steps[list[str]]:
        found = []
        for name in names or ["-"]:
            found += lines_of((yield from self.read([name], complaint)))
        self.machine.spend(len(found) // 16)
        return found

    def print(self, lines: list[str]) -> int:
        self.write("".join(f"{line}\n" for line in lines))
        return self.status


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


Command = Callable[[Call], Steps[int] | int]
C = TypeVar("C", bound=Command)
BUILTINS: dict[str, Command] = {}
PROGRAMS: dict[str, Command] = {}


def _into(table: dict[str, Command]) -> Callable[..., Callable[[C], C]]:
    def named(*names: str) -> Callable[[C], C]:
        def register(function: C) -> C:
            table.update(dict.fromkeys(names, function))
            return function

        return register

    return named


builtin, program = _into(BUILTINS), _into(PROGRAMS)
