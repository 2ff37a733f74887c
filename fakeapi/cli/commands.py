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
    diagnoses = flags.pop("diagnose", False)
    try:
        with serving.cluster(flags) as access:
            from fakeapi.cluster.access import environment

            try:
                status = signals.run_child(command, environment(access))
            except OSError as error:
                raise Failure(f"cannot run {command[0]}: {error.strerror}", 126) from None
            if status and diagnoses:
                _diagnose(access)
    except signals.Stopped as stopped:
        status = -stopped.number
    return status if status >= 0 else 128 - status


def _diagnose(access: "Access") -> None:
    """Does not rely on the kubeconfig, which the command may have changed."""
    from .connection import Connection
    from .remote import diagnosis

    with closing(Connection(access.url, Path(access.ca_file).read_text(), access.token, "")) as connection:
        print(f"\nfakeapi: the command failed.\n\n{diagnosis(connection)}", file=sys.stderr)
