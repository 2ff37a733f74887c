"""What `up` and `down` do."""

import json
import os
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from . import serving, signals
from .connection import named_by_environment
from .failure import Failure
from .rundir import Record

STOP_TIMEOUT = 150
"""Longer than a cluster may take to settle before it saves its state."""


def up(flags: dict[str, Any]) -> int:
    record = Record.of(flags.get("kubeconfig"))
    _claim(record)
    flags = {"kubeconfig": record.kubeconfig} | flags
    os.mkfifo(record.stop_pipe, 0o600)
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        _live(record, flags, writing)
    os.close(writing)
    try:
        with open(reading) as pipe:
            news = json.loads(pipe.readline() or "{}")
        if "kubeconfig" not in news:
            raise Failure(news.get("failure") or f"the cluster ended as it started: {_last_line(record.log)}")
        _announce(news["kubeconfig"])
    except BaseException:  # whoever gets a failure will not call `down`
        record.ask_to_stop()
        os.waitpid(pid, 0)
        if record.is_current():
            record.remove()
        raise
    if flags.get("verbose"):
        _say(f"requests are logged in {record.log}")
    return 0


def down(kubeconfig: Path | None) -> int:
    if (record := _chosen(kubeconfig)) is None:
        _say("no cluster is up" + (f" for {kubeconfig}" if kubeconfig else ""))
        return 0
    try:
        record.open()
    except FileNotFoundError:  # it has just stopped
        return 0
    asked, deadline = False, time.monotonic() + STOP_TIMEOUT
    while not record.lock(0.05):
        asked = asked or record.ask_to_stop()
        if time.monotonic() > deadline:
            raise Failure(f"the cluster (process {record.notes().get('pid')}) has not stopped in {STOP_TIMEOUT} s")
    if record.is_current():  # a cluster that stops well removes its own
        failure = record.notes().get("failure")
        record.remove()
        if failure or asked:
            raise Failure(failure or "the cluster was killed as it stopped, perhaps before it saved its state")
        _say("the cluster had already been killed; removed its files")
    return 0


def _claim(record: Record) -> None:
    while record.claim():
        if not any(record.folder.iterdir()):
            return
        _say(f"an earlier cluster {_ending(record)}; removed its files")
        record.remove()
    where = record.notes().get("kubeconfig", record.kubeconfig)
    raise Failure(f"a cluster is already up for {where}; stop it with `fakeapi down`, or choose another --kubeconfig")


def _ending(record: Record) -> str:
    return f"ended badly ({failure})" if (failure := record.notes().get("failure")) else "was killed"


def _chosen(kubeconfig: Path | None) -> Record | None:
    """The one that the flag names, else the one that KUBECONFIG names, else the only one."""
    for path in [kubeconfig] if kubeconfig else named_by_environment():
        if (record := Record.of(path)).exists():
            return record
    if kubeconfig or not (records := Record.all()):
        return None
    if len(records) > 1:
        paths = ", ".join(str(record.notes().get("kubeconfig", record.kubeconfig)) for record in records)
        raise Failure(f"{len(records)} clusters are up; choose one with --kubeconfig: {paths}")
    return records[0]


def _announce(kubeconfig: str) -> None:
    if variables := os.environ.get("GITHUB_ENV"):
        try:
            with open(variables, "a") as stream:
                stream.write(f"KUBECONFIG={kubeconfig}\n")
        except OSError as error:
            raise Failure(f"cannot append to GITHUB_ENV, {variables}: {error.strerror}") from None
    print(serving.export_line(kubeconfig), flush=True)


def _live(record: Record, flags: dict[str, Any], parent: int) -> NoReturn:
    """The whole life of the background process. `parent` gets one line: the kubeconfig's path, or a failure."""
    status, ready = 1, False
    try:
        _detach(record, keep={record.descriptor, parent})
        stop = os.open(record.stop_pipe, os.O_RDWR)  # as its own writer, it never reads an end of file
        record.note(pid=os.getpid(), kubeconfig=str(flags["kubeconfig"].expanduser().absolute()))
        with suppress(signals.Stopped, BrokenPipeError), serving.cluster(flags) as access:
            record.note(token=access.token)
            _tell(parent, kubeconfig=access.kubeconfig)
            ready = True
            os.read(stop, 1)
        record.remove()
        status = 0
    except Exception as error:
        traceback.print_exc()
        failure = str(error) if isinstance(error, Failure) else f"{type(error).__name__}: {error}"
        if ready:
            record.note(failure=failure)
        else:
            record.remove()
            _tell(parent, failure=failure)
    finally:
        os._exit(status)


def _detach(record: Record, keep: set[int]) -> None:
    """A shell or a CI step waits for as long as anybody holds its pipes open."""
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    log = os.open(record.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, 1)
    os.dup2(log, 2)
    for descriptor in set(map(int, os.listdir("/dev/fd"))) - {0, 1, 2, *keep}:
        with suppress(OSError):
            os.close(descriptor)
    tempfile.tempdir = str(record.folder)


def _tell(parent: int, **news: str) -> None:
    os.write(parent, json.dumps(news).encode() + b"\n")


def _last_line(log: Path) -> str:
    with suppress(OSError, IndexError):
        return log.read_text(errors="replace").splitlines()[-1]
    return "it was stopped or killed"


def _say(message: str) -> None:
    print("fakeapi:", message, file=sys.stderr, flush=True)
