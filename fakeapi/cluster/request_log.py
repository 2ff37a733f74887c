"""`cluster.requests`: what outside clients asked."""

from collections.abc import Iterable
from dataclasses import fields
from typing import TypedDict, Unpack

from fakeapi.server.request_log import Request, RequestLog

from .shorthands import check_keywords

Texts = str | list[str] | tuple[str, ...] | set[str]


class Filter(TypedDict, total=False):
    method: Texts
    path: Texts
    verb: Texts
    group: Texts
    resource: Texts
    subresource: Texts
    namespace: Texts
    name: Texts
    user: Texts
    user_agent: Texts
    status: int | list[int] | tuple[int, ...] | set[int] | range
    message: Texts
    fault: Texts
    dry_run: bool


class Requests(list[Request]):
    """The requests that had been answered when it was read, oldest first."""

    def __init__(self, requests: Iterable[Request], request_log: RequestLog | None = None) -> None:
        super().__init__(requests)
        self._request_log = request_log

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def where(self, **wanted: Unpack[Filter]) -> "Requests":
        """Those whose fields have these values. A list, tuple, set or range stands for any of its members."""
        check_keywords("where()", wanted, [field.name for field in fields(Request)])
        allowed = {
            name: value if isinstance(value, list | tuple | set | frozenset | range) else (value,)
            for name, value in wanted.items()
        }
        for resource in allowed.get("resource", ()):
            # A Fault's spelling would match nothing, and "no such request was made" would pass.
            if {".", "/"} & set(str(resource)):
                raise ValueError(f"resource is a bare plural, not {resource!r}; give group= and subresource= apart")
        return Requests(each for each in self if all(getattr(each, name) in allowed[name] for name in allowed))

    def clear(self) -> None:
        """`cluster.requests.clear()` makes the cluster forget them too."""
        super().clear()
        if self._request_log is not None:
            self._request_log.clear()
