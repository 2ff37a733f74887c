"""How a controller reads and writes. Reads see the store itself, so they are never stale."""

from collections.abc import Callable, Hashable
from typing import Any

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Key, Obj, key_of, merged, namespace_of, uid_of
from fakeapi.meta.selectors import Selector
from fakeapi.registry.registry import Registry
from fakeapi.rest.call import Call
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.options import DeleteOptions
from fakeapi.store import indexes
from fakeapi.store.indexes import Index

from .manager import Manager


class Client:
    """What it returns is stored, and must not be changed. Its writes take the whole write path, and raise ApiError."""

    def __init__(self, registry: Registry, runner: Manager, user: User, manager: str) -> None:
        self.registry, self._runner = registry, runner
        self._user, self._manager = user, manager

    def find(self, resource: Resource, key: Key) -> Obj | None:
        return self.registry.find(resource, key)

    def find_uid(self, uid: str) -> Obj | None:
        place = self.registry.store.places.get(uid)
        return None if place is None else place.table.find(place.key)

    def lookup(self, resource: Resource, index: Index = indexes.everything, value: Hashable = None) -> list[Obj]:
        return self.registry.table(resource).lookup(index, value)

    def in_namespace(self, resource: Resource, namespace: str) -> list[Obj]:
        return self.lookup(resource, indexes.by_namespace, namespace)

    def owned_by(self, resource: Resource, owner: Obj) -> list[Obj]:
        """What names `owner` in any of its owner references."""
        return self.lookup(resource, indexes.by_owner, uid_of(owner))

    def select(self, resource: Resource, namespace: str, selector: Selector) -> list[Obj]:
        table = self.registry.table(resource)
        buckets = [table.bucket(indexes.by_namespaced_label, (namespace, label)) for label in selector.equalities()]
        rows = min(buckets, key=len) if buckets else table.bucket(indexes.by_namespace, namespace)
        return [row.obj for row in rows.values() if selector.matches(row.obj["metadata"].get("labels", {}))]

    def birth(self, obj: Obj) -> int:
        """Orders objects by creation, also within one second."""
        place = self.registry.store.places.get(uid_of(obj))
        return 0 if place is None else place.table.rows[place.key].born

    def call(self, verb: str, resource: Resource, key: Key, subresource: str = "") -> Call:
        namespace = key[0] if resource.namespaced else ""
        return Call(self.registry, verb, resource, namespace, key[1], subresource, self._user, self._manager)

    async def create(self, resource: Resource, obj: Obj) -> Obj:
        await self._runner.breathe()
        return await self.registry.create(self.call("create", resource, (namespace_of(obj), "")), obj)

    async def post(self, resource: Resource, key: Key, subresource: str, body: Obj) -> Obj:
        """Creates at a subresource, such as a pod's `binding`."""
        await self._runner.breathe()
        return await self.registry.create(self.call("create", resource, key, subresource), body)

    async def update(self, resource: Resource, obj: Obj, subresource: str = "") -> Obj:
        """Meets a Conflict if `obj` derives from an outdated object, upon which the runner reconciles again."""
        await self._runner.breathe()
        return await self.registry.update(self.call("update", resource, key_of(obj), subresource), obj)

    async def modify(self, resource: Resource, key: Key, change: Callable[[Obj], Obj], subresource: str = "") -> Obj:
        """Writes what `change` derives from the current object."""
        await self._runner.breathe()
        return await self.registry.modify(self.call("patch", resource, key, subresource), change)

    async def patch(self, resource: Resource, obj: Obj, patch: dict[str, Any], subresource: str = "") -> Obj:
        """A merge patch of the current state of `obj`."""
        return await self.modify(resource, key_of(obj), lambda current: merged(current, patch), subresource)

    async def set_status(self, resource: Resource, obj: Obj, status: Obj) -> Obj:
        """Zero values may be left in. Leaving them out, as the stored status does, spares a write to no effect."""
        return obj if status == obj.get("status") else await self.update(resource, obj | {"status": status}, "status")

    async def delete(
        self, resource: Resource, obj: Obj, *, grace_period: int | None = None, propagation: str | None = "Background"
    ) -> None:
        """Deletes this object, and no successor of the same name. That it is gone already is no error."""
        await self._runner.breathe()
        if uid_of(obj) in self.registry.store.places:
            options = DeleteOptions(grace_period, propagation, uid_of(obj))
            try:
                await self.registry.delete(self.call("delete", resource, key_of(obj)), options)
            except ApiError as error:
                if error.code != 404:
                    raise
