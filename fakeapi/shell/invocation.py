"""The program `sh`: its options, and a script from an argument, a file or the standard input."""

import posixpath

from . import syntax
from .commands.builtins import set_options
from .errors import Interrupt, ShellError, Unknown, UnknownFile
from .machine import Steps, Stream
from .state import State

SHELLS = ("sh", "ash", "bash", "dash")


def advice(unknown: Unknown) -> str:
    """Returns the line that tells a user how to supply what is unknown."""
    if isinstance(unknown, UnknownFile):
        return f"fakeapi: No such file or directory: {unknown}. Add it to `spec.files` of a PodBehavior.\n"
    what = f'the command "{" ".join(unknown.command)}" is not scripted' if unknown.command else str(unknown)
    how = "Add it to `spec.exec` of a PodBehavior that matches this container, or answer it with cluster.on_exec()."
    return f"fakeapi: {what}. {how}\n"


def run_shell(shell: State, command: list[str]) -> Steps[int]:
    """Runs `sh ARGUMENTS` in a new shell, or in one that was loaded from such a run."""
    is_new = not shell.resumed
    scratch = shell if is_new else shell.fork()
    scratch.name, scratch.is_bash = command[0], posixpath.basename(command[0]) == "bash"
    operands = set_options(scratch, [each for each in command[1:] if each != "--login"], more="cils") or []
    if scratch.options.get("c"):
        if not operands:
            raise ShellError("-c requires an argument")
        script, scratch.name, scratch.arguments = operands[0], [*operands, command[0]][1], operands[2:]
    elif operands and not scratch.options.get("s"):
        try:
            script = shell.machine.files.read(shell.path(operands[0]))
        except OSError as error:
            raise ShellError(f"can't open '{operands[0]}': {error.strerror}") from None
        scratch.name, scratch.arguments = operands[0], operands[1:]
    else:
        shell.arguments, shell.resumed = operands, []
        return (yield from _read_and_run(shell))
    return (yield from shell.run_text(script))


def _read_and_run(shell: State) -> Steps[int]:
    host, source, script = shell.machine.host, shell.streams.get(0, Stream()), ""
    is_interactive = shell.options.get("i") or (host.terminal and source is shell.machine.stdin)
    shell.frames[-1]["is last"] = False
    while True:
        if is_interactive:
            shell.write("> " if script else f"{shell.folder or '/'} {'$' if host.user else '#'} ", 2)
        try:
            line = yield from source.read(line=True)
        except Interrupt:
            if not is_interactive:
                raise
            script = ""
            continue
        script += line
        shell.machine.spend(len(script) // 1024)
        if line and not syntax.is_complete(script):
            continue
        try:
            if script.strip():
                yield from shell.run_text(script)
        except (ShellError, Unknown) as error:
            if not is_interactive:
                raise
            shell.write(advice(error) if isinstance(error, Unknown) else f"{shell.name}: {error}\n", 2)
            shell.status = 2
        except Interrupt:
            if not is_interactive:
                raise
            shell.status = 130
        if not line:
            return shell.status
        script = ""
