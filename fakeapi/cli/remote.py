"""The commands that act on a running cluster, through its routes under /fakeapi/."""

from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

from fakeapi.cluster import files

from .connection import Refused, connect
from .failure import Failure


def settle(kubeconfig: Path | None) -> None:
    _request(kubeconfig, "POST", "settle")


def advance(kubeconfig: Path | None, duration: str) -> None:
    _request(kubeconfig, "POST", f"advance?{urlencode({'by': duration}, errors='replace')}")


def reset(kubeconfig: Path | None) -> None:
    _request(kubeconfig, "POST", "reset")


def save(kubeconfig: Path | None, file: Path) -> None:
    state = _request(kubeconfig, "GET", "state")
    try:
        files.write(file, state)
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
