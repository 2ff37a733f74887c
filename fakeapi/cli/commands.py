"""What `serve` and `run` do."""

import os
import shutil
import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import serving, signals
from .failure import Failure

if TYPE_CHECKING:
    from fakeapi.cluster.access import Access

    from .connection import Connection


def serve(flags: dict[str, Any]) -> NoReturn:
    with suppress(signals.Stopped), serving.cluster(flags) as access:
        print(serving.export_line(access.kubeconfig), flush=True)
        threading.Event().wait()
    # All is saved and removed by now. Freeing a large cluster's objects one by one would take seconds.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def run(flags: dict[str, Any], command: Sequence[str]) -> int:
    """The statuses are a shell's: 127 for a missing command, 126 for one that cannot run, 128 plus a signal."""
    if shutil.which(command[0]) is None and not (os.sep in command[0] and os.path.exists(command[0])):
        raise Failure(f"{command[0]}: command not found", 127)
    diagnoses, report = flags.pop("diagnose", False), flags.pop("report", None)
    try:
        with serving.cluster(flags) as access:
            from fakeapi.cluster.access import environment

            try:
                status = signals.run_child(command, environment(access))
            except OSError as error:
                raise Failure(f"cannot run {command[0]}: {error.strerror}", 126) from None
            if status and diagnoses:
                _diagnose(access)
            if report is not None:
                _report(access, report, status)
    except signals.Stopped as stopped:
        status = -stopped.number
    return status if status >= 0 else 128 - status


def _connection(access: "Access") -> "closing[Connection]":
    """Does not rely on the kubeconfig, which the command may have changed."""
    from .connection import Connection

    return closing(Connection(access.url, Path(access.ca_file).read_text(), access.token, ""))


def _report(access: "Access", file: Path, status: int) -> None:
    from .remote import write_report

    with _connection(access) as connection:
        write_report(connection, file, f"The command failed with status {status}." if status else "")


def _diagnose(access: "Access") -> None:
    from .remote import diagnosis

    with _connection(access) as connection:
        print(f"\nfakeapi: the command failed.\n\n{diagnosis(connection)}", file=sys.stderr)
