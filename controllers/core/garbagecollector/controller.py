"""The garbage collector: deletes what has lost all its owners, and carries out foreground and orphan deletion.

Upstream: pkg/controller/garbagecollector.
"""

from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto

from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, is_terminating, key_of, namespace_of, uid_of
from fakeapi.resources.core.event import EVENTS
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller
from fakeapi.store.indexer import Change, Indexer

from ..tables import Tables, states
from .graph import OwnerGraph

ORPHAN, FOREGROUND = "orphan", "foregroundDeletion"


class Owner(Enum):
    """What an owner reference leads to."""

    PRESENT = auto()
    ABSENT = auto()
    WAITING = auto()
    """It is being deleted in the foreground."""
    UNKNOWN = auto()
    """It cannot be looked up: its kind is not served, or it is namespaced and its dependent is not."""


def _references(obj: Obj | None) -> Sequence[Obj]:
    return () if obj is None else obj["metadata"].get("ownerReferences", ())


def _awaits(obj: Obj | None, finalizer: str) -> bool:
    return obj is not None and is_terminating(obj) and finalizer in obj["metadata"].get("finalizers", ())


def _disowned(obj: Obj, owners: Collection[str]) -> Obj:
    return {"ownerReferences": [each for each in _references(obj) if each["uid"] not in owners]}


def _unblocking(obj: Obj) -> Obj:
    cleared = {"blockOwnerDeletion": False}
    return {
        "ownerReferences": [each | cleared if each.get("blockOwnerDeletion") else each for each in _references(obj)]
    }


def _released(obj: Obj, finalizer: str) -> Obj:
    return {"finalizers": [each for each in obj["metadata"].get("finalizers", ()) if each != finalizer]}


def _propagation(obj: Obj) -> str:
    """A finalizer that was set beforehand chooses how the object's own dependents fare."""
    finalizers = obj["metadata"].get("finalizers", ())
    return "Orphan" if ORPHAN in finalizers else "Foreground" if FOREGROUND in finalizers else "Background"


class GarbageCollector(Controller):
    """Its keys are UIDs. Like the real one, it leaves Events alone."""

    name = "garbage-collector"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._served = self.api.resources
        self._tables, self._graph = Tables(self._served), OwnerGraph()
        # Objects that get another look when the served kinds change.
        self._undecided: dict[str, None] = {}
        self._revision = self._served.revision

    def start(self) -> None:
        self.context.observe(self._changed)
        for table in list(self.api.tables.values()):
            for key, revision in table.rows.items():
                self._changed(table, Change(revision.born, key, None, revision))

    def _changed(self, table: Indexer, change: Change) -> None:
        if self._revision != self._served.revision:
            self._revision, undecided, self._undecided = self._served.revision, self._undecided, {}
            for uid in undecided:
                self.enqueue(uid)
        if table.name == EVENTS.table:
            return
        old, new = states(change)
        if (before := _references(old)) != (after := _references(new)):
            self._relink(new or old or {}, before, after)
        if new is None:
            self._removed(uid_of(old or {}))
        elif is_terminating(new):
            if _awaits(new, FOREGROUND) and not _awaits(old, FOREGROUND):
                self._enqueue_dependents(uid_of(new))
                self.enqueue(uid_of(new))
            elif _awaits(new, ORPHAN):
                self.enqueue(uid_of(new))

    def _relink(self, obj: Obj, before: Sequence[Obj], after: Sequence[Obj]) -> None:
        self._graph.relink(uid_of(obj), before, after)
        for reference in after:
            if self._resolve(reference, namespace_of(obj)) is not Owner.PRESENT:
                self.enqueue(uid_of(obj))
        for reference in before:
            if reference["uid"] not in self._graph.blockers and _awaits(
                self.api.find_uid(reference["uid"]), FOREGROUND
            ):
                self.enqueue(reference["uid"])

    def _removed(self, uid: str) -> None:
        self._undecided.pop(uid, None)
        if uid in self._graph.dependents:
            self._graph.departed.add(uid)
            self._enqueue_dependents(uid)

    def _enqueue_dependents(self, uid: str) -> None:
        for dependent in self._graph.dependents.get(uid, ()):
            self.enqueue(dependent)

    def _resolve(self, reference: Obj, namespace: str) -> Owner:
        """An owner is looked up by kind and name, in the namespace of its dependent, and must have the right UID."""
        resource = self._served.of_kind(reference["apiVersion"], reference["kind"])
        if resource is None or resource.table not in self._tables.resources:
            return Owner.ABSENT if reference["uid"] in self._graph.departed else Owner.UNKNOWN
        if resource.namespaced and not namespace:
            return Owner.UNKNOWN
        owner = self.api.find(resource, (namespace if resource.namespaced else "", reference["name"]))
        if owner is None or uid_of(owner) != reference["uid"]:
            return Owner.ABSENT
        return Owner.WAITING if _awaits(owner, FOREGROUND) else Owner.PRESENT

    def _locate(self, uid: str) -> tuple[Resource, Obj] | None:
        if (place := self.api.places.get(uid)) is None:
            return None
        if (resource := self._tables.resources.get(place.table.name)) is None:
            self._undecided[uid] = None
            return None
        return resource, place.table.rows[place.key].obj

    async def work(self, key: str) -> None:
        if (found := self._locate(key)) is None:
            return
        resource, obj = found
        if not is_terminating(obj):
            await self._collect(resource, obj)
        elif _awaits(obj, ORPHAN):
            for dependent in list(self._graph.dependents.get(key, ())):
                await self._edit(dependent, lambda current: _disowned(current, (key,)))
            await self._edit(key, lambda current: _released(current, ORPHAN))
        elif _awaits(obj, FOREGROUND) and key not in self._graph.blockers:
            await self._edit(key, lambda current: _released(current, FOREGROUND))

    async def _collect(self, resource: Resource, obj: Obj) -> None:
        uid = uid_of(obj)
        owners = {each["uid"]: self._resolve(each, namespace_of(obj)) for each in _references(obj)}
        if not (lost := [owner for owner, state in owners.items() if state is not Owner.PRESENT]):
            return
        self._report_other_namespaces(obj)
        if Owner.UNKNOWN in owners.values():
            self._undecided[uid] = None
        elif Owner.PRESENT in owners.values():
            await self._edit(uid, lambda current: _disowned(current, lost))
        elif Owner.WAITING in owners.values() and (dependents := self._graph.dependents.get(uid)):
            if any(_awaits(self.api.find_uid(dependent), FOREGROUND) for dependent in dependents):
                await self._edit(uid, _unblocking)  # perhaps a cycle, in which each would wait for the other
            await self.api.delete(resource, obj, propagation="Foreground")
        else:
            await self.api.delete(resource, obj, propagation=_propagation(obj))

    def _report_other_namespaces(self, obj: Obj) -> None:
        namespace = namespace_of(obj)
        for each in _references(obj):
            if (place := self.api.places.get(each["uid"])) is not None and place.key[0] not in ("", namespace):
                kind = f"{each['apiVersion']}/{each['kind']}"
                owner = f"[{kind}, namespace: {namespace}, name: {each['name']}, uid: {each['uid']}]"
                message = f"ownerRef {owner} does not exist in namespace {quote(namespace)}"
                self.events.warning(obj, "OwnerRefInvalidNamespace", message)

    async def _edit(self, uid: str, changes: Callable[[Obj], Obj]) -> None:
        """Patches the metadata of this object, and of no successor of the same name."""

        def edited(current: Obj) -> Obj:
            return current | {"metadata": current["metadata"] | changes(current)} if uid_of(current) == uid else current

        if (found := self._locate(uid)) is not None:
            await self.api.modify(found[0], key_of(found[1]), edited)
