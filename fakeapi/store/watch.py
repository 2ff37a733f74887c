"""What a client's list or watch selects, and the events that a watch has yet to deliver."""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj

from .indexer import Change, Indexer, StoredObject
from .indexes import Index

MAX_BACKLOG = 100_000
"""A watcher that falls this far behind is dropped, so that it cannot hold on to memory without bound."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The objects that are filed under `value` in `index` and pass `test`."""

    index: Index
    value: Hashable
    test: Callable[[Obj], bool]


class Event(NamedTuple):
    type: str
    revision: StoredObject


class Watch:
    def __init__(self, table: Indexer, scope: Scope, initial: Iterable[Event], missed: Iterable[Change]) -> None:
        self._test = scope.test
        self._events = list(initial)
        self._limit = len(self._events) + MAX_BACKLOG
        self._ready = asyncio.Event()
        self.ended = False
        self.error: ApiError | None = None
        table.on_replace[self._expire] = None
        self.on_end: list[Callable[[], object]] = [
            table.listen(self._receive, scope.index, scope.value),
            partial(table.on_replace.pop, self._expire),
        ]
        """Each is called once and dropped, so an ended watch is in no cycle of references."""
        for change in missed:
            self._receive(change)

    def _expire(self) -> None:
        self.end(errors.expired("too old resource version: the cluster was reset or restored"))

    def _receive(self, change: Change) -> None:
        version, old, new = change.version, change.old, change.new
        was = old is not None and self._test(old.obj)
        if new is not None and self._test(new.obj):
            self._events.append(Event("MODIFIED" if was else "ADDED", new))
        elif old is not None and was:
            last = old.obj | {"metadata": old.obj["metadata"] | {"resourceVersion": str(version)}}
            self._events.append(Event("DELETED", StoredObject(last)))
        else:
            return
        if len(self._events) > self._limit:
            self._events.clear()
            self.end(errors.expired("the watcher fell too far behind"))
        self._ready.set()

    def end(self, error: ApiError | None = None) -> None:
        """No more events arrive. The client gets those that are waiting, and then the error."""
        if not self.ended:
            self.ended, self.error = True, error
            self._ready.set()
            while self.on_end:
                self.on_end.pop()()

    def wake(self) -> None:
        """Makes `take` return even if there is nothing to take."""
        self._ready.set()

    async def take(self) -> list[Event]:
        if not self._events and not self.ended:
            await self._ready.wait()
        self._ready.clear()
        events, self._events = self._events, []
        return events
