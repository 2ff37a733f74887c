"""What one shell holds: variables, functions, traps, descriptors, and its place in the script.

The place is a stack of frames, one for each command that is under way. A frame is a plain dict in which a command notes
how far it has come. A shell that is made from saved frames hands them back to the same commands, which carry on there.
"""

import copy
import errno
import re
from typing import Any, Self

from .errors import ShellError, Unknown, limited
from .filesystem import FOLDER, failure, normal
from .machine import Endless, Machine, Pipe, Sink, Steps, Stream, Task

Frame = dict[str, Any]
_SAVED = ("variables", "exported", "readonly", "functions", "traps", "options", "arguments", "scopes", "signals")
_SAVED_PLAIN = ("name", "folder", "status", "last_job", "pid", "is_bash", "kept", "umask")
_LIVE = ("children", "pipes", "inputs")
"""The entries of a frame that list functions. Each returns what is to be saved of a shell or a pipe."""
_DEVICE = re.compile(r"/dev/std(in|out|err)|/(?:dev|proc/self)/fd/([0-9])")


class State:
    def __init__(self, machine: Machine, environment: dict[str, str], folder: str, streams: dict[int, Stream]) -> None:
        self.machine, self.folder, self.streams = machine, folder, streams
        self.variables: dict[str, str | None] = {**environment, "IFS": " \t\n"}
        """None stands for a variable that the script has unset."""
        self.exported, self.readonly = dict.fromkeys(environment, True), dict[str, bool]()
        self.functions: dict[str, str] = {}
        self.traps: dict[str, str] = {}
        """By the number of the signal."""
        self.signals: list[str] = []
        self.options: dict[str, bool] = {}
        self.arguments: list[str] = []
        self.scopes: list[dict[str, str | None]] = []
        """For each function that runs, the values that its local variables hide."""
        self.name, self.status, self.last_job, self.pid, self.is_bash = "sh", 0, 0, 1, False
        self.umask = 0o022
        self.jobs: dict[int, tuple[str, Task]] = {}
        self.kept: list[list[Any]] = []
        """The redirections of `exec`, each as descriptor, operator and target."""
        self.frames: list[Frame] = []
        self.resumed: list[Frame] = []
        self.depth = self.loops = 0
        self.is_tested = False
        """The command's status is being tested, so `set -e` does not apply."""
        self.idle_at = -1
        """The machine's count of effects when the last round of the loop around had changed nothing."""
        self.substituted: int | None = None
        """The status of the current command's last substitution."""
        self.status_before_trap: int | None = None
        """While a trap runs, this is the status of a bare `exit`."""
        self.child: State | None = None
        """The shell that this one waits for."""

    def run_text(self, script: str) -> Steps[int]:
        raise NotImplementedError

    def capture(self, script: str) -> Steps[str]:
        raise NotImplementedError

    def execute(self, command: list[str], frame: Frame, *, functions: bool = True) -> Steps[int]:
        raise NotImplementedError

    def start(self, command: list[str], frame: Frame, environment: dict[str, str]) -> Steps[int]:
        raise NotImplementedError

    def spawn(self, steps: Steps[int], pid: int = 0) -> Task:
        raise NotImplementedError

    def main(self, steps: Steps[int]) -> Steps[int]:
        raise NotImplementedError

    def fork(self) -> Self:
        child = copy.copy(self)
        for name in _SAVED:
            setattr(child, name, copy.copy(getattr(self, name)))
        child.scopes = [{} for _ in self.scopes]
        child.traps = {signal: action for signal, action in self.traps.items() if not action}
        child.status_before_trap = None
        child.streams, child.signals, child.jobs = dict(self.streams), [], {}
        child.frames, child.resumed, child.kept, child.child = [], [], [], None
        return child

    def save(self) -> dict[str, Any]:
        """Returns JSON that shares nothing changeable with the shell."""
        saved = {name: copy.copy(getattr(self, name)) for name in (*_SAVED, *_SAVED_PLAIN)}
        saved["scopes"] = [dict(scope) for scope in self.scopes]
        saved["frames"] = [
            frame | {key: [save() if callable(save) else save for save in frame[key]] for key in _LIVE if key in frame}
            for frame in self.frames
        ]
        saved["jobs"] = [[pid, source, task.status, task.save()] for pid, (source, task) in self.jobs.items()]
        return saved

    def load(self, saved: dict[str, Any]) -> None:
        saved = copy.deepcopy(saved)
        for name in (*_SAVED, *_SAVED_PLAIN):
            setattr(self, name, saved[name])
        self.resumed = saved["frames"]

    @property
    def environment(self) -> dict[str, str]:
        return {name: value for name in self.exported if (value := self.variables.get(name)) is not None}

    def get(self, name: str, *, has_default: bool = False) -> str | None:
        """Returns a variable or a special parameter. One that the image may set is unknown, unless `has_default`."""
        if name in self.variables:
            return self.variables[name]
        if name.isdigit():
            return [self.name, *self.arguments][int(name)] if int(name[:9]) <= len(self.arguments) else None
        match name:
            case "?" | "#" | "$":
                return str({"?": self.status, "#": len(self.arguments), "$": self.pid}[name])
            case "!":
                return str(self.last_job) if self.last_job else None
            case "@" | "*":
                return ("" if (ifs := self.variables.get("IFS")) == "" else (ifs or " ")[0]).join(self.arguments)
            case "-":
                return "".join(letter for letter, is_on in self.options.items() if is_on and len(letter) == 1)
            case "RANDOM":
                self.machine.effects += 1
                return str(self.machine.random.randrange(32768))
            case "PWD":
                return self.working_folder()
        if name in ("SECONDS", "LINENO", "PPID", "UID", "EUID") or not (
            has_default or self.machine.host.knows_variable(name)
        ):
            if self.machine.host.lenient:
                return None
            raise Unknown(f"the image may set ${name}")
        return None

    def set(self, name: str, value: str | None) -> None:
        if name in self.readonly:
            raise ShellError(f"{name}: is read only")
        if name not in self.variables or self.variables[name] != value:
            self.variables[name] = value and limited(value)
            self.machine.effects += 1
        if self.options.get("a"):
            self.exported[name] = True

    def working_folder(self) -> str:
        if not self.folder and not self.machine.host.lenient:
            raise Unknown("the image chooses the working folder")
        return self.folder or "/"

    def path(self, name: str) -> str:
        """Where the image chooses the working folder, the root stands in for it."""
        if not name:
            raise failure(errno.ENOENT)
        return normal(name if name.startswith("/") else f"{self.folder}/{name}")

    def _device(self, path: str) -> Stream | None:
        if match := _DEVICE.fullmatch(path):
            return self.streams.get(int(match[2] or ("in", "out", "err").index(match[1])), Stream())
        if path in ("/proc/1/fd/1", "/proc/1/fd/2"):
            return self.machine.host.log
        if path.startswith(("/dev/tcp/", "/dev/udp/")):
            raise Unknown("it uses the network")
        if path in ("/dev/zero", "/dev/random", "/dev/urandom"):
            return Endless(self.machine, bytes if path == "/dev/zero" else self.machine.random.randbytes)
        return Stream() if path == "/dev/null" else None

    def reader(self, name: str) -> Stream:
        path = self.path(name)
        device = self._device(path)
        return Pipe(self.machine.handle(self.machine.files.read(path)), closed=True) if device is None else device

    def writer(self, name: str, *, append: bool) -> Stream:
        path, files = self.path(name), self.machine.files
        if (device := self._device(path)) is not None:
            return device
        if path.startswith(("/proc/", "/sys/", "/dev/")) and not files.known(path) and "/shm/" not in path:
            raise Unknown(f"it writes to {path}")
        files.write(path, "", append=append, umask=self.umask)

        def add(text: str) -> None:
            self.machine.handle((files.known(path) or FOLDER).data)
            files.write(path, text, append=True)

        return Sink(add, path)

    def write(self, text: str, descriptor: int = 1) -> None:
        self.machine.spend(min(len(self.machine.handle(text)) // 64, 1000))
        if (stream := self.streams.get(descriptor)) is not None:
            stream.write(text)

    def complain(self, message: str) -> None:
        self.write(f"{self.name}: {message}\n", 2)

    def catch(self, signal: int) -> bool:
        """A shell that runs another as its last command has become that one, and so passes the signal on."""
        if (action := self.traps.get(str(signal))) is None:
            return self.child is not None and self.child.pid == self.pid and self.child.catch(signal)
        if action:
            self.signals.append(str(signal))
        return True
