"""Runs the operator and the test, and makes sure that neither outlives its run."""

import os
import signal
import subprocess
import tempfile
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

OperatorFunction = Callable[[Path, threading.Event], object]
"""Takes a kubeconfig, and runs until the event is set."""

_TAIL_BYTES = 4000
_THREAD_SECONDS = 30


class Running(Protocol):
    """One life of an operator."""

    def has_ended(self) -> bool: ...
    def kill(self) -> None:
        """Begins to end it, without waiting."""

    def close(self) -> str:
        """Ends it, and returns the end of what it printed."""


class Process:
    """A command in a process group of its own, so that its children end with it. Text is for the shell."""

    def __init__(self, command: str | Sequence[str], environment: Mapping[str, str]) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._closing = threading.Lock()
        try:
            self._process = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError:
            self._output.close()
            raise

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def has_ended(self) -> bool:
        return self.status is not None

    def kill(self) -> None:
        with self._closing, suppress(ProcessLookupError, PermissionError):
            if not self._output.closed:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> str:
        self.kill()
        self._process.wait()
        with self._closing, self._output as output:
            output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
            return output.read().decode(errors="replace")


class Thread:
    """A function on a thread. It cannot be killed, so it is asked to stop, and its watches are ended to wake it."""

    def __init__(self, function: OperatorFunction, kubeconfig: Path, end_watches: Callable[[], object]) -> None:
        self._stop, self._end_watches, self._output = threading.Event(), end_watches, ""
        self._thread = threading.Thread(target=self._run, args=(function, kubeconfig), name="operator", daemon=True)
        self._thread.start()

    def _run(self, function: OperatorFunction, kubeconfig: Path) -> None:
        try:
            function(kubeconfig, self._stop)
        except Exception:
            self._output = "" if self._stop.is_set() else traceback.format_exc()[-_TAIL_BYTES:]

    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    def kill(self) -> None:
        self._stop.set()

    def close(self) -> str:
        self.kill()
        for _ in range(_THREAD_SECONDS * 10):
            self._end_watches()
            self._thread.join(0.1)
            if self.has_ended():
                return self._output
        raise RuntimeError(f"the operator's function did not return within {_THREAD_SECONDS} s of its event being set")
