"""What `serve` and `run` do."""

import gc
import os
import shlex
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from . import signals

if TYPE_CHECKING:
    from fakeapi.cluster.clients import Access


class Failure(Exception):
    """What the user can mend, told in one line."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def serve(keywords: dict[str, Any]) -> int:
    with suppress(signals.Stopped), _cluster(keywords) as access:
        print(f"export KUBECONFIG={shlex.quote(access.kubeconfig)}", flush=True)
        threading.Event().wait()
    return 0


def run(keywords: dict[str, Any], command: Sequence[str]) -> int:
    """The statuses are a shell's: 127 for a missing command, 126 for one that cannot run, 128 plus a signal."""
    if shutil.which(command[0]) is None and not (os.sep in command[0] and os.path.exists(command[0])):
        raise Failure(f"{command[0]}: command not found", 127)
    try:
        with _cluster(keywords) as access:
            from fakeapi.cluster.clients import environment

            try:
                status = signals.run_child(command, environment(access))
            except OSError as error:
                raise Failure(f"cannot run {command[0]}: {error.strerror}", 126) from None
    except signals.Stopped as stopped:
        status = -stopped.number
    return status if status >= 0 else 128 - status


@contextmanager
def _cluster(keywords: dict[str, Any]) -> Iterator["Access"]:
    stop_requests = signals.StopRequests()
    gc.disable()  # start-up makes many objects and little garbage
    from fakeapi.cluster.blocking import Cluster, access_to
    from fakeapi.meta.errors import ApiError
    from fakeapi.runtime.runner import NeverSettles

    with ExitStack() as stack:
        try:
            cluster = stack.enter_context(Cluster(**keywords))
        except (ApiError, NeverSettles, OSError, ValueError) as error:
            raise Failure(str(error)) from None
        gc.freeze()
        gc.enable()
        stop_requests.check()
        yield access_to(cluster)
