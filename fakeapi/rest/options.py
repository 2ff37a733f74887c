"""What answers the calls to a resource or subresource."""

from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.meta.selectors import EVERYTHING, Selector
from fakeapi.registry import apply
from fakeapi.store.indexer import StoredObject
from fakeapi.store.watch import Watch

from .call import Call
from .streams import Session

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


@dataclass(frozen=True)
class RawRequest:
    method: str
    path: tuple[str, ...]
    """What follows the subresource in the URL."""
    headers: Mapping[str, str]
    body: bytes


@dataclass(frozen=True)
class RawReply:
    body: bytes | AsyncGenerator[bytes, None]
    """A generator is streamed, and closed when the client leaves."""
    content_type: str = "text/plain"
    code: int = 200


class Storage:
    """Refuses everything. A subclass answers the verbs that its resource declares; patches arrive at `update`."""

    async def get(self, call: Call) -> Obj:
        raise errors.method_not_allowed()

    async def list(self, call: Call, query: Query) -> Page | Obj:
        raise errors.method_not_allowed()

    def watch(self, call: Call, query: Query) -> Watch:
        raise errors.method_not_allowed()

    async def create(self, call: Call, draft: Obj) -> Obj:
        raise errors.method_not_allowed()

    async def update(self, call: Call, edit: Edit) -> Obj:
        raise errors.method_not_allowed()

    async def apply(self, call: Call, config: Obj, *, force: bool) -> Obj:
        """Server-side apply."""
        return await self.update(call, lambda old: apply.draft_of(call, config, old, force=force))

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        raise errors.method_not_allowed()

    async def connect(self, call: Call, request: RawRequest) -> RawReply | Session:
        raise errors.method_not_allowed()
