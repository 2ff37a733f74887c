"""One run of a container, from its start to its exit: the part of a container runtime that fakeapi has.

All that must outlast a restore is in the run's record, which is a note of the pod. A record is replaced and never
changed, because snapshots share it.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from fakeapi.meta.objects import NOTHING, Obj
from fakeapi.resources.simulation import matching
from fakeapi.shell import from_shell, to_shell
from fakeapi.shell.errors import Unknown
from fakeapi.shell.filesystem import Doubt, Filesystem, normal
from fakeapi.shell.machine import Pipe, Sink, Stream

from . import environment, volumes
from .behaviors import SHELLS, Script
from .sandbox import Sandbox

if TYPE_CHECKING:
    from .launcher import Role
    from .process import ShellProcess

MAX_LINE = 16 * 1024
"""The bytes after which a line that has not ended is logged anyway."""
_START_ERROR = (
    "failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: "
    'unable to start container process: exec: "{}": {}: unknown'
)


def last_record(sandbox: Sandbox, name: str) -> Obj:
    record: Obj = sandbox.api.notes(sandbox.uid).get(f"container/{name}", NOTHING)
    return record


class Run:
    def __init__(self, sandbox: Sandbox, spec: Obj, script: Script, restarts: int) -> None:
        self.sandbox, self.spec, self.script, self.restarts = sandbox, spec, script, restarts
        self.record = last_record(sandbox, spec["name"])
        self.is_new = self.record.get("restarts") != restarts
        self.main: ShellProcess | None = None
        self.stdin: Pipe | None = None
        self.attached: list[Callable[[int, str], object]] = []
        """Each is told of the output, with the number of its descriptor."""
        self.others: dict[object, ShellProcess] = {}
        """Hooks, probes and the commands of users, which end with the container."""
        self.probes: dict[str, Any] = {}
        self.is_closed = False
        if self.is_new:
            self._prepare()

    def _prepare(self) -> None:
        sandbox, spec = self.sandbox, self.spec
        self.record = {"restarts": self.restarts, "version": int(sandbox.pod["metadata"]["resourceVersion"])}
        if self.restarts:
            volumes.root(sandbox, spec).clear()
            volumes.scratch(sandbox, spec).clear()
        if environment.can_change(spec):
            self.record["env"] = environment.declared(sandbox, spec, self.record["version"])
        if any("subPath" in mount or "subPathExpr" in mount for mount in spec.get("volumeMounts", ())):
            volumes.copy_sub_paths(sandbox, spec, self.variables())
        self.note()

    def note(self, **facts: object) -> None:
        self.record = self.record | facts
        self.sandbox.api.note(self.sandbox.uid, f"container/{self.spec['name']}", self.record)

    def variables(self) -> dict[str, str]:
        version = self.record["version"]
        own = self.record["env"] if "env" in self.record else environment.declared(self.sandbox, self.spec, version)
        return environment.service_links(self.sandbox, version) | dict(own)

    def files(self, doubt: Doubt | None = None) -> Filesystem:
        def supplied() -> Obj:
            return matching.answer(self.script.behaviors, "files") or {}

        has_expression = any("subPathExpr" in mount for mount in self.spec.get("volumeMounts", ()))
        return volumes.filesystem(
            self.sandbox, self.spec, self.variables() if has_expression else {}, supplied, doubt=doubt
        )

    def read_file(self, path: str) -> bytes | None:
        entry = self.files().known(normal(to_shell(path)))
        return None if entry is None or entry.is_folder else entry.data.encode("latin-1")

    def launch(
        self,
        role: "Role",
        command: Sequence[str],
        streams: Sequence[Stream],
        stepped: Callable[[], object],
        **more: Any,
    ) -> "ShellProcess":
        from .launcher import launch

        return launch(self, role, command, streams, stepped, **more)

    @property
    def exit_code(self) -> int | None:
        return self.record.get("exit")

    @property
    def is_followed(self) -> bool:
        """The shell knows what the container is doing."""
        return "assumed" not in self.record

    def follow(self, script: Script, started_at: float) -> None:
        """Starts or resumes the container's command, or gives it up because a PodBehavior has taken over."""
        self.script = script
        if not self.is_followed or self.exit_code is not None:
            return
        if not script.command:
            self._assume("")
        elif self.sandbox.lacks_secrets:
            self._assume("the values of its Secrets are not known")
        elif self.main is None and not self.record.get("busy"):
            variables, saved = self.variables(), self.record.get("shell")
            command = [environment.expand(word, variables) for word in script.command]
            if saved is None and (problem := self._start_problem(command[0])):
                self.note(exit=128, startError=_START_ERROR.format(command[0], problem))
                return
            self.stdin = Pipe(closed=not self.spec.get("stdin"))
            is_console = self.spec.get("stdin") and command[0].rpartition("/")[2] in SHELLS and not command[1:]
            streams = self.stdin, self.output, Sink(lambda text: self._print(2, text))
            role: Role = "console" if is_console else "main"
            self.main = self.launch(
                role, command, streams, self._stepped, terminal=bool(self.spec.get("tty")), saved=saved
            )
            self.main.step(started_at if saved is None else None)

    def _start_problem(self, program: str) -> str:
        """A program in a volume may be certain to be missing, or not to be executable."""
        if not program.startswith("/"):
            return ""
        try:
            entry = self.files().find(normal(to_shell(program)))
        except Unknown:
            return ""
        if entry is None:
            return f"stat {program}: no such file or directory"
        return "is a directory" if entry.is_folder else "" if entry.mode & 0o111 else "permission denied"

    def _assume(self, why: str) -> None:
        if self.main is not None:
            self.main.close()
            self.main = None
        self._flush()
        self.note(assumed=why, shell=None)
        volumes.lose_track(self.sandbox, self.spec)

    def _stepped(self) -> None:
        assert self.main is not None
        job = self.main.job
        if not job.is_over:
            self.note(shell=job.save())
            return
        if job.unknown is not None:
            self._assume(from_shell(job.unknown))
        elif job.status and "doubt" in self.record:
            self._assume(f"another program may have changed the file {from_shell(self.record['doubt'])}")
        else:
            self._flush()
            self.note(exit=job.status, busy=job.is_busy, shell=None)
        self.sandbox.wake()

    @property
    def output(self) -> Stream:
        return Sink(lambda text: self._print(1, text))

    def _print(self, descriptor: int, text: str) -> None:
        if self.main is not None:
            self.main.job.notice_change()
        for listener in self.attached:
            listener(descriptor, text)
        name = "partial" if descriptor == 1 or self.spec.get("tty") else "partialError"
        lines, newline, rest = (self.record.get(name, "") + text).rpartition("\n")
        if newline:
            self._log(lines + newline)
        if len(rest) > MAX_LINE:
            self._log(rest, end="")
            rest = ""
        if rest != self.record.get(name, ""):
            self.note(**{name: rest})

    def _flush(self) -> None:
        for name in ("partial", "partialError"):
            if rest := self.record.get(name):
                self._log(rest, end="")
                self.note(**{name: ""})

    def _log(self, text: str, end: str = "\n") -> None:
        if "logs" not in self.script.overrules:
            self.log(from_shell(text), end)

    def log(self, text: str, end: str = "\n") -> None:
        sandbox = self.sandbox
        if sandbox.uid in sandbox.api.places:
            sandbox.api.logs.write(
                sandbox.uid, f"{self.spec['name']}/{self.restarts}", sandbox.kubelet.clock.now(), text, end
            )

    def signal(self, number: int) -> bool:
        """Signals process 1, and says whether that has a trap for it. Without one, process 1 ignores a signal."""
        if self.main is None or not self.main.job.signal(number):
            return False
        self.main.wake()
        return True

    def hook(self, name: str, now: float) -> bool | None:
        """Runs a lifecycle hook, once. Says whether it succeeded, or returns None while it runs."""
        if isinstance(result := self.record.get(name), bool):
            return result
        handler = self.spec["lifecycle"][name]
        command = ["sleep", str(handler["sleep"]["seconds"])] if "sleep" in handler else None
        if not (command := command or handler.get("exec", {}).get("command")) or self.sandbox.lacks_secrets:
            return True

        def stepped() -> None:
            job = self.others[name].job
            if job.unknown is not None:
                volumes.lose_track(self.sandbox, self.spec)
            if not job.is_over:
                self.note(**{name: job.save()})
            elif not job.is_busy:
                self.note(**{name: not job.status or "doubt" in self.record})
                self.sandbox.wake()

        if name not in self.others:
            self.others[name] = self.launch("hook", command, [Stream()] * 3, stepped, saved=result)
            self.others[name].step(now)
        return result if isinstance(result := self.record.get(name), bool) else None

    def close(self) -> None:
        self._flush()
        self.is_closed = True
        for listener in self.attached:
            listener(1, "")
        for process in (self.main, *self.others.values()):
            if process is not None:
                process.close()
