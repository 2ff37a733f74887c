"""Starts commands in a container, with its environment, user and files. Importing this loads the shell."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, Protocol

from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.simulation import matching
from fakeapi.shell import from_shell, to_shell
from fakeapi.shell.errors import UnknownFile
from fakeapi.shell.filesystem import Doubt, Filesystem, normal
from fakeapi.shell.job import Job
from fakeapi.shell.machine import Host, Reply, Stream

from . import environment
from .behaviors import Script
from .images import is_plain
from .installed import run_program
from .process import ShellProcess
from .sandbox import Sandbox

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
Role = Literal["main", "console", "hook", "probe", "exec"]
"""A console is a container's own command that is a shell for a user to attach to."""


class Running(Protocol):
    """A container, as a command in it sees it."""

    sandbox: Sandbox
    spec: Obj
    script: Script
    restarts: int

    @property
    def output(self) -> Stream: ...
    def variables(self) -> dict[str, str]: ...
    def files(self, doubt: Doubt | None = None) -> Filesystem: ...
    def note(self, **facts: object) -> None: ...
    def signal(self, number: int) -> bool: ...


def launch(
    run: Running,
    role: Role,
    command: Sequence[str],
    streams: Sequence[Stream],
    stepped: Callable[[], object],
    *,
    terminal: bool = False,
    saved: dict[str, Any] | None = None,
) -> ShellProcess:
    """Returns a process that has not yet taken a step. `streams` are its stdin, stdout and stderr."""
    sandbox, spec, pod = run.sandbox, run.spec, run.sandbox.pod
    is_main, plain = role in ("main", "console"), is_plain(spec["image"])
    user, group = (environment.security(pod, spec, name) for name in ("runAsUser", "runAsGroup"))
    if plain:
        user, group = user or 0, group or 0
    context = pod["spec"].get("securityContext", {})
    optional = {entry["name"] for entry in spec.get("env", ())}

    def scripted(words: list[str]) -> Reply | None:
        reply = matching.exec_reply(run.script.behaviors, map(from_shell, words))
        if reply is None:
            return None
        return (
            to_shell(reply.get("stdout", "")),
            to_shell(reply.get("stderr", "")),
            reply.get("exitCode", 0),
        )

    def doubt(path: str) -> None:
        """A probe passes at once. A script reads what was last known, but its failure is then not certain."""
        if role == "probe":
            raise UnknownFile(path)
        if role in ("main", "hook"):
            run.note(doubt=path.lstrip("/"))

    host = Host(
        run.files(doubt),
        environment.hostname(pod),
        sandbox.address,
        user,
        group,
        tuple(sorted({*context.get("supplementalGroups", ()), *filter(None, [context.get("fsGroup")])})),
        f"{sandbox.uid}/{spec['name']}/{run.restarts}/{role}/{0 if is_main else sandbox.changes}",
        run.output,
        knows_variable=lambda name: plain or not name.isupper() or name in optional,
        scripted=(lambda words: None) if role == "main" else scripted,
        signal_main=None if is_main else run.signal,
        lenient=role in ("exec", "console"),
        terminal=terminal,
        domain=environment.domain(pod),
    )
    variables = {"PATH": _PATH, "HOSTNAME": host.hostname}
    if user is not None or host.lenient:
        variables["HOME"] = "/" if user else "/root"
    if terminal:
        variables["TERM"] = "xterm"
    variables = {to_shell(name): to_shell(value) for name, value in (variables | run.variables()).items()}
    folder = normal(to_shell(dig(spec, "workingDir", default="/"))) if plain or "workingDir" in spec else ""
    job = Job(host, [to_shell(word) for word in command], variables, folder, dict(enumerate(streams)), 0, saved)
    process = ShellProcess(sandbox, job, stepped)
    host.programs = {
        program.manager: partial(run_program, sandbox, program, process.wake, process.at_close)
        for program in (run.script.installed if is_main else ())
    }
    return process
