"""The objects of one resource, with their indexes and their history. Upstream: Indexer in client-go's tools/cache."""

import itertools
from collections import deque
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple, cast

import orjson

from fakeapi.meta import errors
from fakeapi.meta.identity import User
from fakeapi.meta.objects import NOTHING, Key, Obj, json_to_keep

from .indexes import Index, by_name, everything

HISTORY = 5000
"""How many changes to a resource are kept, for watches that start in the past and for paging."""
LAST = 1000
"""The rank of a listener that is told after the controllers."""
_SMALL_BYTES = 6000
_AUDIENCES = 256
_LISTINGS = 8
"""How many paged lists of a resource can be under way at once without being made anew for each page."""


class StoredObject:
    """One state of an object. It is encoded at most once, for all its readers."""

    __slots__ = ("_json", "born", "obj", "size")

    def __init__(self, obj: Obj, born: int = 0, size: int = 0) -> None:
        self.obj = obj
        self.size = size  # about the length of its JSON, if the writer knew that
        self.born = born  # the version at which the object was created: ties in age break by this
        self._json = b""

    @property
    def json(self) -> bytes:
        if not self._json:
            # Go escapes these, and `kubectl rollout undo` compares the bytes of a revision with its own.
            encoded = json_to_keep(self.obj)
            self._json = encoded.replace(b"<", rb"\u003c").replace(b">", rb"\u003e").replace(b"&", rb"\u0026")
        return self._json


class Change(NamedTuple):
    version: int
    key: Key
    old: StoredObject | None
    new: StoredObject | None
    time: float = 0.0
    """The cluster time of the write."""
    actor: User | None = None
    """Who made the write. It is None for a change that only tells a new listener of an object."""

    def bytes_left_behind(self) -> int:
        """Measures what only the history keeps alive after this change: the parts that the new state does not share.

        A small object counts whole, which is cheaper than measuring it.
        """
        if self.old is None:
            return 0
        if 0 < self.old.size < _SMALL_BYTES:
            return self.old.size + len(self.old._json)
        shared = NOTHING if self.new is None else self.new.obj
        parts = [part for name, part in self.old.obj.items() if shared.get(name) is not part]
        return len(orjson.dumps(parts)) + len(self.old._json)


Listener = Callable[[Change], object]
_Subjects = tuple[tuple[Index, Hashable], ...]


class Indexer:
    def __init__(self, name: str, version: int) -> None:
        self.name = name
        self.rows: dict[Key, StoredObject] = {}
        self.on_replace: dict[Callable[[], object], None] = {}
        """Called before the rows are swapped: this ends the watches."""
        self._history: deque[Change] = deque()
        self._oldest = version
        self.has_forgotten = False
        """Its history has lost changes since the start or the last restore."""
        self._listings: dict[tuple[int, Hashable], list[StoredObject]] = {}
        self._indexes: dict[Index, dict[Hashable, dict[Key, StoredObject]]] = {}
        self._listeners: dict[Index, dict[Hashable, dict[Listener, int]]] = {}
        self._audiences: dict[_Subjects, list[Listener]] = {}
        """Whom to tell of a change that is filed under these values, until a listener comes or goes."""
        self._turns = itertools.count()

    def find(self, key: Key) -> Obj | None:
        revision = self.rows.get(key)
        return None if revision is None else revision.obj

    def bucket(self, index: Index, value: Hashable) -> dict[Key, StoredObject]:
        """The rows that are filed under a value. This is the live bucket: read it before the next write."""
        if index is everything:
            return self.rows
        if (buckets := self._indexes.get(index)) is None:
            buckets = self._indexes[index] = {}
            for key, revision in self.rows.items():
                for filed in index(revision.obj):
                    buckets.setdefault(filed, {})[key] = revision
        return buckets.get(value) or {}

    def lookup(self, index: Index, value: Hashable) -> list[Obj]:
        return [revision.obj for revision in self.bucket(index, value).values()]

    def listen(
        self, listener: Listener, index: Index = everything, value: Hashable = None, rank: int = LAST
    ) -> Callable[[], None]:
        """Calls `listener` within each write to what is or was filed under a value. Returns a function to stop that.

        Listeners are called by rank, and within a rank in the order in which they came, whatever their index.
        """
        by_value = self._listeners.setdefault(index, {})
        by_value.setdefault(value, {})[listener] = (rank << 48) + next(self._turns)
        self._audiences.clear()

        def stop() -> None:
            if listener in (listeners := by_value.get(value, {})):
                del listeners[listener]
                self._audiences.clear()
                if not listeners:
                    del by_value[value]
                if not by_value:
                    del self._listeners[index]

        return stop

    def since(self, version: int) -> list[Change]:
        """The changes after a version, oldest first."""
        if version < self._oldest:
            raise errors.expired(f"too old resource version: {version} ({self._oldest})")
        changes = []
        for change in reversed(self._history):
            if change.version <= version:
                break
            changes.append(change)
        return changes[::-1]

    def keep_listing(self, version: int, query: Hashable, rows: list[StoredObject]) -> None:
        """Keeps the whole result of a list, for as long as the history reaches back to its version."""
        self._listings[version, query] = rows
        if len(self._listings) > _LISTINGS:
            del self._listings[next(iter(self._listings))]

    def take_listing(self, version: int, query: Hashable) -> list[StoredObject] | None:
        return self._listings.pop((version, query), None)

    def apply(self, change: Change) -> None:
        key, old, new = change.key, change.old, change.new
        if new is None:
            del self.rows[key]
        else:
            self.rows[key] = new
        for index, buckets in self._indexes.items():
            filed: Collection[Hashable] = ()
            if new is not None:
                filed = index(new.obj)
                for value in filed:
                    if (bucket := buckets.get(value)) is None:
                        buckets[value] = {key: new}
                    else:
                        bucket[key] = new
            if old is not None and (before := index(old.obj)) != filed:
                for value in set(before).difference(filed):
                    del buckets[value][key]
                    if not buckets[value]:
                        del buckets[value]
        self._history.append(change)
        if len(self._history) > HISTORY:
            self.forget(self._history[0].version)
        if self._listeners:
            self._notify(change)

    def forget(self, version: int) -> None:
        """Drops the changes up to a version from the history."""
        while self._history and self._history[0].version <= version:
            self._oldest, self.has_forgotten = self._history.popleft().version, True
        if self._listings:
            self._listings = {key: rows for key, rows in self._listings.items() if key[0] >= self._oldest}

    def _notify(self, change: Change) -> None:
        old, new = change.old, change.new
        concerned: _Subjects = ()
        for index, by_value in self._listeners.items():
            if index is everything:
                concerned += ((index, None),)
                continue
            filed = () if new is None else index(new.obj)
            if old is not None and (before := index(old.obj)) != filed:
                filed = (*filed, *before)
            for value in filed:
                if value in by_value:
                    concerned += ((index, value),)
        if (in_order := self._audiences.get(concerned)) is None:
            in_order = self._audiences[concerned] = self._in_order(concerned)
        for listener in in_order:
            listener(change)

    def _in_order(self, concerned: _Subjects) -> list[Listener]:
        if len(self._audiences) > _AUDIENCES:
            self._audiences.clear()
        ranks = {each: rank for index, value in concerned for each, rank in self._listeners[index][value].items()}
        return sorted(ranks, key=ranks.__getitem__)

    def replace(self, rows: dict[Key, StoredObject], version: int) -> None:
        """Swaps all rows and forgets the history. Of the listeners, only those that attend to one name hear of it."""
        for end in list(self.on_replace):
            end()
        before, self.rows, self._oldest = self.rows, rows, version
        self._history.clear()
        self._indexes.clear()
        self._listings.clear()
        self.has_forgotten = False
        for name, listeners in list(self._listeners.get(by_name, {}).items()):
            key = cast("Key", name)
            for listener in list(listeners):
                listener(Change(version, key, before.get(key), rows.get(key)))

    @property
    def oldest(self) -> int:
        """The earliest version that `since` takes."""
        return self._oldest

    @property
    def is_heard(self) -> bool:
        return bool(self._listeners)
