"""The options and the results of the calls that a Storage answers."""

from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fakeapi.meta.objects import Obj
from fakeapi.meta.selectors import EVERYTHING, Selector
from fakeapi.store.indexer import StoredObject

Edit = Callable[[Obj | None], Obj]
"""Makes a fresh draft, given the current object or None. It runs again if the object changes meanwhile."""


class Query(NamedTuple):
    """The options of a list or watch."""

    labels: Selector = EVERYTHING
    fields: Selector = EVERYTHING
    version: int | None = None
    exact: bool = False
    limit: int = 0
    token: str = ""
    initial_events: bool | None = None


class Page(NamedTuple):
    items: list[StoredObject]
    metadata: Obj


class DeleteOptions(NamedTuple):
    grace_period: int | None = None
    propagation: str | None = None
    uid: str | None = None
    version: str | None = None


class RawRequest(NamedTuple):
    method: str
    path: tuple[str, ...]
    """What follows the subresource in the URL."""
    headers: Mapping[str, str]
    body: bytes


class RawReply(NamedTuple):
    body: bytes | AsyncGenerator[bytes, None]
    """A generator is streamed, and closed when the client leaves."""
    content_type: str = "text/plain"
    code: int = 200


@dataclass(slots=True, eq=False, repr=False)
class Response:
    """Collects what goes into a reply besides its body. Whoever makes a call owns this, and reads it afterwards."""

    warnings: list[str] = field(default_factory=list)
    code: int = 200
    """The HTTP status, if the call succeeds."""
    name: str = ""
    """The name of the object, where that came in the body or was generated."""
