"""What `explore` does. It exits with 0 if nothing was found, 3 with findings, and 1 if the plain run fails."""

import os
import shlex
import shutil
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from fakeapi.cluster import files
from fakeapi.cluster.access import environment
from fakeapi.cluster.blocking import Cluster, access_to
from fakeapi.cluster.not_simulated import NotSimulatedWarning
from fakeapi.explore.disturbances import Disturbance
from fakeapi.explore.explorer import Budget, Explorer
from fakeapi.explore.findings import Result
from fakeapi.explore.processes import Process
from fakeapi.explore.run import Cancelled, Setup
from fakeapi.meta import realtime

from . import serving, signals
from .explore_arguments import NOT_IN_A_REPLAY
from .failure import Failure

_OF_SETUP = ("operator", "service_account", "rest", "patience", "ignore")
_JOBS_PER_CORE = 4
"""A run spends much of its time waiting: for a late event, or for the operator to try again."""
_MOST_JOBS = 16
"""All clusters share one interpreter, so beyond this further runs would only slow each other."""


class _Commands:
    """Gives each run a new cluster, and plays a command as the test."""

    def __init__(self, keywords: dict[str, Any], command: Sequence[str]) -> None:
        self._keywords, self._command = keywords, command

    def cluster(self) -> Cluster:
        return Cluster(**self._keywords)

    def test(self, cluster: Cluster, cancelled: threading.Event, timeout: float | None) -> str | None:
        process, start = Process(self._command, environment(access_to(cluster))), realtime.monotonic()
        try:
            while (status := process.status) is None and (timeout is None or realtime.monotonic() - start < timeout):
                if cancelled.wait(0.01):
                    raise Cancelled
        finally:
            output = process.close()
        if status is None:
            return f"The test did not end within {timeout:.0f} s.\n{output}"
        return f"The test failed with status {status}.\n{output}" if status else None


def explore(flags: dict[str, Any], command: Sequence[str], argv: Sequence[str]) -> int:
    if shutil.which(command[0]) is None:
        raise Failure(f"{command[0]}: command not found", 127)
    junit, report = flags.pop("junit", None), flags.pop("report", None)
    jobs = flags.pop("jobs", min(_JOBS_PER_CORE * (os.cpu_count() or 1), _MOST_JOBS))
    try:
        only = Disturbance.parse(flags.pop("replay")) if "replay" in flags else None
    except ValueError as error:
        raise Failure(f"--replay: {error}", 2) from None
    budget = Budget(jobs=jobs, only=only, **{name: flags.pop(name) for name in ("runs", "seconds") if name in flags})
    chosen = {name: flags.pop(name) for name in _OF_SETUP if name in flags}
    setup = Setup(stage=_Commands(flags, command), keeps_pages=report is not None, **chosen)
    explorer = Explorer(setup, budget, lambda disturbance: _replay(argv, command, disturbance))
    stop_requests = signals.StopRequests()
    try:
        with serving.one_line():
            with serving.plain_warnings(), setup.stage.cluster():
                pass  # bad manifests are reported once, and so are the warnings about them
            warnings.simplefilter("ignore", NotSimulatedWarning)
            with _progress(explorer.result) if sys.stderr.isatty() else nullcontext():
                result = explorer.explore()
    except signals.Stopped as stopped:
        print(explorer.result.text())
        return 128 + stopped.number
    stop_requests.ignore()
    print(result.text(), flush=True)
    _write(junit, result.junit)
    _write(report, lambda: result.html().encode())
    return 1 if result.problem else 3 if result.findings else 0


def _write(path: Path | None, content: Callable[[], bytes]) -> None:
    if path is not None:
        with serving.one_line():
            files.write(path, content(), durable=False)


def _replay(argv: Sequence[str], command: Sequence[str], disturbance: Disturbance) -> str:
    """Returns the user's own command line, with `--replay` in place of what is about the whole exploration."""
    kept, words = [], iter(argv[: len(argv) - len(command)])
    for word in words:
        if word in NOT_IN_A_REPLAY:
            next(words)
        elif word != "--" and word.partition("=")[0] not in NOT_IN_A_REPLAY:
            kept.append(word)
    return shlex.join(["fakeapi", *kept, "--replay", str(disturbance), "--", *command])


@contextmanager
def _progress(result: Result) -> Iterator[None]:
    from rich.console import Console
    from rich.live import Live
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    bar = Progress(TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    task = bar.add_task("Learning", total=None)

    def current() -> Progress:
        if result.planned:
            description = f"Exploring ({len(result.findings)} went wrong)"
            bar.update(task, description=description, total=len(result.planned), completed=len(result.played))
        return bar

    with Live(get_renderable=current, console=Console(stderr=True), transient=True):
        yield
