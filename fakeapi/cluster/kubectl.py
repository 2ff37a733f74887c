"""Runs the real kubectl and oc against a cluster."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

Argument = str | os.PathLike[str]


class CommandFailed(subprocess.CalledProcessError):
    def __str__(self) -> str:
        return f"{super().__str__()}\n{self.stderr or self.stdout}".rstrip()


def run(
    program: str, arguments: Sequence[Argument], environment: Mapping[str, str], stdin: str, timeout: float | None
) -> str:
    path, command = _checked(program, arguments, stdin)
    pipe = subprocess.PIPE
    child = subprocess.Popen(command, executable=path, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)
    reader = ThreadPoolExecutor(1)  # the time-out of `subprocess` never fires under freezegun; that of a thread does
    try:
        stdout, stderr = reader.submit(child.communicate, stdin.encode(errors="replace")).result(timeout)
    except TimeoutError:
        raise subprocess.TimeoutExpired(command, timeout or 0) from None
    finally:
        child.kill()
        status = child.wait()
        reader.shutdown(wait=child.stdout is not None and child.stdout.closed)  # a grandchild may hold the pipes
    return _output(command, status, stdout, stderr)


async def run_async(
    program: str, arguments: Sequence[Argument], environment: Mapping[str, str], stdin: str, timeout: float | None
) -> str:
    path, command = _checked(program, arguments, stdin)
    pipe = subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *command, executable=path, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
    )
    assert child.stdin is not None
    if not stdin:
        child.stdin.close()  # before Python 3.12, `communicate` leaves it open if there is nothing to send
    try:
        async with asyncio.timeout(timeout):
            stdout, stderr = await child.communicate(stdin.encode(errors="replace"))
    except TimeoutError:
        raise subprocess.TimeoutExpired(command, timeout or 0) from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
        status = await child.wait()
    return _output(command, status, stdout, stderr)


def _checked(program: str, arguments: Sequence[Argument], stdin: str) -> tuple[str, list[str]]:
    """Where the program is, and its command line."""
    for argument in arguments:
        if not isinstance(argument, str | os.PathLike):
            raise TypeError(f"each argument of {program} must be a string or a path, not {argument!r}")
    if not isinstance(stdin, str):
        raise TypeError(f"input must be a string, not {type(stdin).__name__}")
    if (path := shutil.which(program)) is None:
        raise FileNotFoundError(f"{program} is not on PATH; fakeapi runs the real program and does not install it")
    return path, [program, *(os.fspath(argument) for argument in arguments)]


def _output(command: list[str], status: int, stdout: bytes, stderr: bytes) -> str:
    output, errors = (data.decode(errors="replace").replace("\r\n", "\n") for data in (stdout, stderr))
    if status:
        raise CommandFailed(status, command, output, errors)
    return output
