"""The log of what outside clients asked. It holds no bodies, queries or credentials."""

import logging
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from fakeapi.meta.errors import ApiError

from .request_info import RequestInfo

MAX_ENTRIES = 10_000
_MAX_MESSAGE = 2048
_MAX_TEXT = 1024
"""A path, a name or a user agent is cut to this, so that the log is bounded in bytes too."""
_WEBHOOK_SECRET = re.compile(r'(/buildconfigs/+[^/]+/+webhooks/+)[^/"]+')

log = logging.getLogger("fakeapi.requests")


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One request from an outside client. What it does not have is the empty string."""

    method: str
    path: str
    """Without the query."""
    verb: str
    """As RBAC names it. For a path that is no resource's, such as `/version`, the method in lower case."""
    group: str
    resource: str
    """The plural, such as `deployments`."""
    subresource: str
    namespace: str
    name: str
    user: str
    user_agent: str
    status: int
    """The HTTP status. 0 if the connection ended without a reply."""
    message: str
    """Why it was refused."""
    fault: str
    """The name of the Fault that hit it."""
    dry_run: bool

    def __str__(self) -> str:
        notes = [self.user or "-", *["dry run"] * self.dry_run, *[f"fault {self.fault}"] * bool(self.fault)]
        line = f"{self.status or '---'} {'WATCH' if self.verb == 'watch' else self.method} {self.path}"
        line = f"{line} ({', '.join(notes)}){': ' * bool(self.message)}{self.message}"
        return line if line.isprintable() else "".join(char if char.isprintable() else " " for char in line)


def without_secrets(text: str) -> str:
    return _WEBHOOK_SECRET.sub(r"\1<secret>", text)


class Entry:
    """What becomes known of a request while it is served. It is made a `Request` only if someone reads it."""

    target: RequestInfo | None = None
    name = user = message = fault = ""
    status, dry_run = 0, False

    def __init__(self, entries: deque["Entry"], method: str, path: str, user_agent: str, time: float) -> None:
        self._entries: deque[Entry] | None = entries
        self.time = time
        self._method, self._path, self.user_agent = method, path, user_agent

    def refused(self, error: ApiError) -> ApiError:
        self.message = error.message[:_MAX_MESSAGE]
        return error

    def enter(self, status: int) -> None:
        """Before the client can see the reply begin. Only the first call counts."""
        if self._entries is not None:
            self.status = status
            self._shorten()
            self._entries.append(self)
            self._entries = None
            if log.isEnabledFor(logging.INFO):
                log.info("%s", self.frozen())

    def _shorten(self) -> None:
        if len(self._path) > _MAX_TEXT and (info := self.target) is not None:
            self.target = RequestInfo._make([*(part[:_MAX_TEXT] for part in info[:-1]), ()])
        self._path, self.name = self._path[:_MAX_TEXT], self.name[:_MAX_TEXT]
        self.user, self.user_agent = self.user[:_MAX_TEXT], self.user_agent[:_MAX_TEXT]

    def frozen(self) -> Request:
        target = self.target or RequestInfo(self._method.lower(), "", "", "", "", "", ())
        return Request(
            method=self._method,
            path=without_secrets(self._path),
            verb=target.verb,
            group=target.group,
            resource=target.plural,
            subresource=target.subresource,
            namespace=target.namespace,
            name=target.name or self.name,
            user=self.user,
            user_agent=self.user_agent,
            status=self.status,
            message=without_secrets(self.message),
            fault=self.fault,
            dry_run=self.dry_run,
        )


class RequestLog:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._entries: deque[Entry] = deque(maxlen=MAX_ENTRIES)

    def begin(self, method: str, path: str, user_agent: str) -> Entry:
        return Entry(self._entries, method, path, user_agent, self._now())

    def timed_entries(self) -> list[tuple[float, Request]]:
        """Returns the entries, each with the cluster time at which it arrived."""
        return [(entry.time, entry.frozen()) for entry in self._entries.copy()]

    def entries(self) -> list[Request]:
        """The newest `MAX_ENTRIES`, in the order in which they were answered."""
        return [entry.frozen() for entry in self._entries.copy()]

    def clear(self) -> None:
        self._entries.clear()
