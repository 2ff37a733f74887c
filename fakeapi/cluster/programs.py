"""Runs the real kubectl and oc against a cluster."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

Argument = str | os.PathLike[str]


class CommandFailed(subprocess.CalledProcessError):
    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.stderr or self.stdout}".rstrip()


def run(
    program: str, arguments: Sequence[Argument], environment: Mapping[str, str], stdin: str, timeout: float | None
) -> str:
    for argument in arguments:
        if not isinstance(argument, str | os.PathLike):
            raise TypeError(f"each argument of {program} must be a string or a path, not {argument!r}")
    if not isinstance(stdin, str):
        raise TypeError(f"input must be a string, not {type(stdin).__name__}")
    if (path := shutil.which(program)) is None:
        raise FileNotFoundError(f"{program} is not on PATH; fakeapi runs the real program and does not install it")
    command = [program, *(os.fspath(argument) for argument in arguments)]
    done = subprocess.run(
        command,
        executable=path,
        env=environment,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    if done.returncode:
        raise CommandFailed(done.returncode, command, done.stdout, done.stderr)
    return done.stdout
