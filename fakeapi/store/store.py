"""All objects of a cluster, under one sequence of resource versions. It stands in for etcd and the watch cache.

Each resource has a table, which is an `Indexer`. A stored object is a plain dict that never changes: a write stores a
new dict, which shares its unchanged parts with the old one. So readers need no copies and no locks, a snapshot is a
copy of a few dicts, and an object is encoded once however many clients read it.

Each write takes the next resource version and becomes a `Change`, which says who made it and when. Listeners hear of it
within the write. The latest changes are kept, so that a watch can start in the past, a list can be paged as of one
moment, and a report can replay a rollout.
"""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from fakeapi.meta.identity import User
from fakeapi.meta.objects import Key, Obj

from .indexer import Change, Indexer, StoredObject
from .logs import Logs, SavedLogs

HISTORY = 20_000
"""How many changes all tables keep together. Else memory would grow until even the quietest had filled its own."""

HISTORY_BYTES = 32 * 2**20
"""How much those changes may hold that the present objects do not, measured as JSON."""

Observer = Callable[[Indexer, Change], object]


class Place(NamedTuple):
    table: Indexer
    key: Key


class Contents(NamedTuple):
    """All that a store held at one moment. It shares the revisions."""

    version: int
    tables: Mapping[str, Mapping[Key, StoredObject]]
    logs: SavedLogs
    notes: Mapping[str, Mapping[str, Any]]


class Store:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self.version = 1
        self.tables: dict[str, Indexer] = {}
        self.places: dict[str, Place] = {}
        """Where each object is, by its UID."""
        self.logs = Logs()
        self.notes: dict[str, dict[str, Any]] = {}
        """By UID, what is known of an object but is no part of it, such as how far a pod's program has come. JSON."""
        self.restores = 0
        """A stream that finds this changed must end."""
        self.observers: list[Observer] = []
        """Called within each write, to any table."""
        self._oldest = 0
        self._written: deque[tuple[Indexer, int, int]] = deque()  # each kept change's table, version and bytes
        self._history_bytes = 0

    def table(self, name: str) -> Indexer:
        if (table := self.tables.get(name)) is None:
            table = self.tables[name] = Indexer(name, self._oldest)
        return table

    def put(self, table: Indexer, key: Key, obj: Obj, actor: User, size: int = 0) -> StoredObject:
        """Takes over `obj`, which must never change again, and gives it the next resource version."""
        self.version += 1
        obj["metadata"]["resourceVersion"] = str(self.version)
        if (old := table.rows.get(key)) is None:
            self.places[obj["metadata"]["uid"]] = Place(table, key)
        new = StoredObject(obj, self.version if old is None else old.born, size)
        self._apply(table, Change(self.version, key, old, new, self._now(), actor))
        return new

    def remove(self, table: Indexer, key: Key, actor: User) -> None:
        self.version += 1
        old = table.rows[key]
        uid = old.obj["metadata"]["uid"]
        del self.places[uid]
        self.logs.remove(uid)
        self.notes.pop(uid, None)
        self._apply(table, Change(self.version, key, old, None, self._now(), actor))

    def _apply(self, table: Indexer, change: Change) -> None:
        self._written.append((table, change.version, size := change.bytes_left_behind()))
        self._history_bytes += size
        while len(self._written) > HISTORY or (self._history_bytes > HISTORY_BYTES and len(self._written) > 1):
            oldest, version, size = self._written.popleft()
            oldest.forget(version)
            self._history_bytes -= size
        table.apply(change)
        for observer in self.observers:
            observer(table, change)

    def contents(self) -> Contents:
        tables = {name: dict(table.rows) for name, table in self.tables.items()}
        return Contents(self.version, tables, self.logs.saved(), {uid: dict(own) for uid, own in self.notes.items()})

    def restore(self, contents: Contents) -> None:
        """Swaps everything, ends all watches and tells no observer.

        Versions never go back: an object that differs from the present one gets a new version, so that informers
        notice it and stale updates conflict. Only an empty store takes the objects with the versions that they had.
        """
        self.version = max(self.version, contents.version) + 1
        wanted = {name: dict(rows) for name, rows in contents.tables.items()}
        if self.places:
            self._renumber(wanted)
        self._oldest = self.version
        self._written.clear()
        self._history_bytes = 0
        self.restores += 1
        self.logs.replace(contents.logs)
        self.notes = {uid: dict(own) for uid, own in contents.notes.items()}
        # The order of the tables is that of some controllers' work, so it must not depend on what came before.
        before, self.tables = self.tables, {name: self.table(name) for name in wanted}
        for name, table in before.items():
            table.replace(wanted.get(name, {}), self.version)
            if table.is_heard:
                self.tables[name] = table
        self.places = {
            row.obj["metadata"]["uid"]: Place(table, key)
            for table in self.tables.values()
            for key, row in table.rows.items()
        }

    def _renumber(self, tables: dict[str, dict[Key, StoredObject]]) -> None:
        changed = []
        for name, rows in tables.items():
            present = self.table(name).rows
            for key, row in rows.items():
                if (current := present.get(key)) is row:
                    continue
                if current is not None and current.born == row.born and _at(current, 0).obj == _at(row, 0).obj:
                    rows[key] = current
                else:
                    changed.append((int(row.obj["metadata"]["resourceVersion"]), rows, key))
        for _, rows, key in sorted(changed, key=lambda entry: entry[0]):
            self.version += 1
            rows[key] = _at(rows[key], self.version)


def _at(row: StoredObject, version: int) -> StoredObject:
    return StoredObject(row.obj | {"metadata": row.obj["metadata"] | {"resourceVersion": str(version)}}, row.born)
