"""The commands that act on a running cluster, through its routes under /fakeapi/."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode

from fakeapi.cluster import files

from .connection import Connection, Refused, connect
from .failure import Failure

_PROGRESS_SECONDS = 0.5


def settle(kubeconfig: Path | None) -> None:
    _request(kubeconfig, "POST", "settle")


def advance(kubeconfig: Path | None, duration: str) -> None:
    with _progress(kubeconfig) if sys.stderr.isatty() else nullcontext():
        _request(kubeconfig, "POST", f"advance?{urlencode({'by': duration}, errors='replace')}")


@contextmanager
def _progress(kubeconfig: Path | None) -> Iterator[None]:
    """Shows how far the clock has come, once an advance has taken a moment."""
    done = threading.Event()

    def follow() -> None:
        from rich.console import Console
        from rich.progress import Progress

        first = None
        with Progress(console=Console(stderr=True), transient=True) as bar, suppress(Failure):
            task = bar.add_task("advancing", total=None)
            while "advancingTo" in (clock := json.loads(_request(kubeconfig, "GET", "clock"))):
                now, goal = (datetime.fromisoformat(clock[name]).timestamp() for name in ("now", "advancingTo"))
                first = first or now
                bar.update(task, description=f"at {clock['now']}", completed=now - first, total=goal - first)
                if done.wait(_PROGRESS_SECONDS):
                    return

    (follower := threading.Timer(_PROGRESS_SECONDS, follow)).start()
    try:
        yield
    finally:
        done.set()
        follower.cancel()
        follower.join()


def diagnose(kubeconfig: Path | None) -> None:
    with closing(connect(kubeconfig)) as connection:
        print(diagnosis(connection))


def diagnosis(connection: Connection) -> str:
    text: str = json.loads(connection.request("GET", "/fakeapi/v1/diagnosis"))["text"]
    return text.encode(encoding := sys.stdout.encoding, "replace").decode(encoding)


def reset(kubeconfig: Path | None) -> None:
    _request(kubeconfig, "POST", "reset")


def save(kubeconfig: Path | None, file: Path) -> None:
    _write(file, _request(kubeconfig, "GET", "state"))


def report(kubeconfig: Path | None, file: Path) -> None:
    with closing(connect(kubeconfig)) as connection:
        write_report(connection, file, "")


def write_report(connection: Connection, file: Path, cause: str) -> None:
    _write(file, connection.request("GET", f"/fakeapi/v1/report?{urlencode({'cause': cause})}"))


def rbac(kubeconfig: Path | None, user: str) -> None:
    sys.stdout.buffer.write(_request(kubeconfig, "GET", f"rbac?{urlencode({'user': user}, errors='replace')}"))


def _write(file: Path, content: bytes) -> None:
    try:
        files.write(file, content)
    except OSError as error:
        raise Failure(str(error)) from None


def restore(kubeconfig: Path | None, file: Path) -> None:
    try:
        state = file.read_bytes()
    except OSError as error:
        raise Failure(f"cannot read {file}: {error.strerror}") from None
    try:
        _request(kubeconfig, "PUT", "state", state)
    except Refused as refused:
        raise Failure(f"cannot restore {file}: {refused}") from None


def _request(kubeconfig: Path | None, method: str, route: str, body: bytes | None = None) -> bytes:
    with closing(connect(kubeconfig)) as connection:
        return connection.request(method, f"/fakeapi/v1/{route}", body)
