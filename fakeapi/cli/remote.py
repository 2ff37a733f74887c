"""The commands that act on a running cluster, through its routes under /fakeapi/."""

import os
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlencode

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
        _replace(file, state)
    except OSError as error:
        raise Failure(f"cannot write {file}: {error.strerror}") from None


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


def _replace(file: Path, content: bytes) -> None:
    """The file appears whole, and only its owner may read it: it holds the cluster's Secrets."""
    if file.exists() and not file.is_file():
        raise Failure(f"cannot write {file}: it is not a regular file")
    target = file.resolve()
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".fakeapi-")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
