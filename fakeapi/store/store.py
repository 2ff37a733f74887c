"""All tables of a cluster, under one sequence of resource versions."""

from collections.abc import Callable
from typing import NamedTuple

from fakeapi.meta.objects import Key, Obj

from .logs import Logs
from .table import Change, Revision, Table

Observer = Callable[[Table, Change], object]


class Place(NamedTuple):
    table: Table
    key: Key


class Store:
    def __init__(self) -> None:
        self.version = 1
        self.tables: dict[str, Table] = {}
        self.places: dict[str, Place] = {}
        """Where each object is, by its UID."""
        self.logs = Logs()
        self.observers: list[Observer] = []
        """Called within each write, to any table."""
        self._oldest = 0

    def table(self, name: str) -> Table:
        if (table := self.tables.get(name)) is None:
            table = self.tables[name] = Table(name, self._oldest)
        return table

    def put(self, table: Table, key: Key, obj: Obj) -> Revision:
        """Takes over `obj`, which must never change again, and gives it the next resource version."""
        self.version += 1
        obj["metadata"]["resourceVersion"] = str(self.version)
        if (old := table.rows.get(key)) is None:
            self.places[obj["metadata"]["uid"]] = Place(table, key)
        new = Revision(obj, self.version if old is None else old.born)
        self._apply(table, Change(self.version, key, old, new))
        return new

    def remove(self, table: Table, key: Key) -> None:
        self.version += 1
        old = table.rows[key]
        uid = old.obj["metadata"]["uid"]
        del self.places[uid]
        self.logs.streams.pop(uid, None)
        self._apply(table, Change(self.version, key, old, None))

    def _apply(self, table: Table, change: Change) -> None:
        table.apply(change)
        for observer in self.observers:
            observer(table, change)
