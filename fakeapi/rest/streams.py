"""Plain descriptions of two-way streams. An endpoint returns one, and the server runs it over a WebSocket or SPDY."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from .exec_handlers import Stdio
from .options import RawReply

LOOPBACK = "127.0.0.1"
"""The only address that a port is ever forwarded to."""
Responder = Callable[[str, str], RawReply]
"""Answers the method and the path of an HTTP request."""


@dataclass(kw_only=True, eq=False, repr=False)
class Session:
    refusal: tuple[int, str] | None
    """The HTTP status and text with which a kubelet would decline. Each protocol reports it in a way of its own."""
    ended: Callable[[], Awaitable[None]]
    """Returns when the pod or container at the far end is no more."""


@dataclass(kw_only=True, eq=False, repr=False)
class ExecSession(Session):
    command: tuple[str, ...] | None
    """None attaches to the container's own command."""
    stdin: bool
    stdout: bool
    stderr: bool
    tty: bool
    run: Callable[[Stdio], Awaitable[int]]
    """Returns the exit code."""


class NotForwarded(Exception):
    """Nobody declared where the port leads."""


@dataclass(kw_only=True, eq=False, repr=False)
class ForwardSession(Session):
    ports: tuple[int, ...]
    """Those in the URL. kubectl names a port with each connection instead."""
    pod_id: str
    target: Callable[[int], int | Responder]
    """Where a port of the pod leads at this moment: to a loopback port, or to HTTP replies. Raises NotForwarded."""
