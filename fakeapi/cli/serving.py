"""The cluster of a process that `serve`, `run` or `up` started."""

import json
import os
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from fakeapi.cluster import start_jobs
from fakeapi.meta import ahead
from fakeapi.server import preload

from . import gc_tuning, signals
from .failure import Failure

if TYPE_CHECKING:
    from fakeapi.cluster.access import Access


def export_line(kubeconfig: str) -> str:
    return f"export KUBECONFIG={shlex.quote(kubeconfig)}"


@contextmanager
def cluster(flags: dict[str, Any]) -> Iterator["Access"]:
    """Raises `signals.Stopped` in the block when the process is asked to stop."""
    stop_requests = signals.StopRequests()
    gc_tuning.pause()
    keywords = dict(flags)
    if url := keywords.get("advertise"):
        keywords["tls_san"] = [*keywords.get("tls_san", ()), urlsplit(url).hostname]
    if hasattr(os, "fork"):
        ahead.begin(start_jobs.keys([keywords.get("host", "127.0.0.1"), *keywords.get("tls_san", ())]))
        ahead.begin(start_jobs.CONTROLLERS)
    preload.import_aiohttp()
    if keywords.pop("verbose", False):
        _log_requests()
    stack = ExitStack()
    try:
        with one_line(), plain_warnings():
            access = _start(stack, keywords)
        gc_tuning.resume()
        stop_requests.check()
        yield access
    finally:
        stop_requests.ignore()
        with one_line():  # saving the state can fail
            stack.close()


@contextmanager
def one_line() -> Iterator[None]:
    from fakeapi.meta.errors import ApiError
    from fakeapi.runtime.manager import NeverSettles

    try:
        yield
    except (ApiError, NeverSettles, OSError, ValueError) as error:
        raise Failure(str(error)) from None


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Shows the warnings about loaded manifests as kubectl would."""
    from fakeapi import NotSimulatedWarning

    with warnings.catch_warnings(record=True, action="always", category=NotSimulatedWarning) as caught:
        yield
    for warning in caught or ():
        print("Warning:", "".join(filter(str.isprintable, str(warning.message))), file=sys.stderr)


def _start(stack: ExitStack, keywords: dict[str, Any]) -> "Access":
    from fakeapi.cluster import kubeconfig
    from fakeapi.cluster.blocking import Cluster, access_to

    if (url := keywords.pop("advertise", None)) is None:
        return access_to(stack.enter_context(Cluster(**keywords)))
    # Others wait for the kubeconfig to appear, so the one with the local address stays in the cluster's own folder.
    if (path := keywords.pop("kubeconfig", None)) is not None:
        kubeconfig.check_writable(path := path.expanduser().absolute())
    access = access_to(stack.enter_context(Cluster(**keywords)))
    path = path or Path(access.kubeconfig)
    stack.callback(kubeconfig.remove, path, access.token)
    config = json.loads(Path(access.kubeconfig).read_bytes())
    config["clusters"][0]["cluster"]["server"] = url
    kubeconfig.write(path, config)
    return replace(access, kubeconfig=str(path))


def _log_requests() -> None:
    import logging

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(message)s", "%H:%M:%S"))
    log = logging.getLogger("fakeapi.requests")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
