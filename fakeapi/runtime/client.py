"""How a controller reads and writes. Reads see the store itself, so unlike an informer's they are never stale."""

from collections.abc import Callable, Hashable, Mapping, MutableMapping
from typing import Any

import orjson

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import User
from fakeapi.meta.objects import NOTHING, Key, Obj, key_of, merged, namespace_of, uid_of
from fakeapi.meta.selectors import Selector
from fakeapi.meta.settings import Settings
from fakeapi.registry import delete, patch
from fakeapi.rest.assumptions import Assumptions
from fakeapi.rest.authenticator import Authenticator, TokenIssuer
from fakeapi.rest.authorizer import Attributes, Authorizer
from fakeapi.rest.exec_handlers import ExecHandlers
from fakeapi.rest.interfaces import Call, Registry, Resource
from fakeapi.rest.options import DeleteOptions
from fakeapi.rest.reader import APIResource
from fakeapi.rest.served import ServedResources
from fakeapi.store import indexes
from fakeapi.store.indexer import Indexer
from fakeapi.store.indexes import Index
from fakeapi.store.logs import Logs
from fakeapi.store.store import Place

from .manager import Manager


class Client:
    """A controller's only way to the cluster.

    The objects that it returns are the stored ones, and must not be changed. Its writes take the whole write path under
    the controller's identity, and raise ApiError.
    """

    def __init__(self, registry: Registry, runner: Manager, user: User, manager: str) -> None:
        self._registry, self._runner = registry, runner
        self._user, self._manager = user, manager

    @property
    def resources(self) -> ServedResources[Resource]:
        """What the cluster serves, as discovery would tell."""
        return self._registry.resources

    @property
    def ca_certificate(self) -> str:
        return self._registry.ca_certificate

    @property
    def settings(self) -> Settings:
        return self._registry.settings

    @property
    def authenticator(self) -> Authenticator:
        """Tells whose token something is, as a TokenReview would."""
        return self._registry.authenticator

    @property
    def authorizer(self) -> Authorizer:
        """Tells what other users may do, as a SubjectAccessReview would."""
        return self._registry.authorizer

    @property
    def tokens(self) -> TokenIssuer:
        return self._registry.tokens

    @property
    def assumptions(self) -> Assumptions:
        return self._registry.assumptions

    @property
    def exec_handlers(self) -> ExecHandlers:
        return self._registry.exec_handlers

    @property
    def logs(self) -> Logs:
        return self._registry.store.logs

    @property
    def tables(self) -> Mapping[str, Indexer]:
        """The objects of every kind, by the name of their table."""
        return self._registry.store.tables

    @property
    def places(self) -> Mapping[str, Place]:
        """Where each object is, by its UID."""
        return self._registry.store.places

    def table(self, resource: APIResource) -> Indexer:
        """Returns the objects of a resource, to count or search them without making a list."""
        return self._registry.table(resource)

    def notes(self, uid: str) -> Mapping[str, Any]:
        """Returns what has been noted about an object."""
        return self._registry.store.notes.get(uid, NOTHING)

    def note(self, uid: str, name: str, value: object) -> None:
        """Keeps a JSON value beside an object, and in snapshots and state files, for as long as the object exists."""
        if uid in self.places:
            self._registry.store.notes.setdefault(uid, {})[name] = value

    def notebook(self, uid: str) -> MutableMapping[str, Any]:
        """Returns an object's notes, to add and remove many. Never change a value: snapshots share it."""
        return self._registry.store.notes.setdefault(uid, {}) if uid in self.places else {}

    def may(self, attributes: Attributes) -> bool:
        """Asks the authorizer, which this client's own calls never meet."""
        return self._registry.authorizer.decide(self._user, attributes).allowed

    def require(self, attributes: Attributes) -> None:
        self._registry.authorizer.require(self._user, attributes)

    async def get(self, resource: Resource, key: Key, subresource: str = "") -> Obj:
        """Reads through the API, for what is not simply stored, such as a `scale`."""
        return await self._registry.get(self._call("get", resource, key, subresource))

    def find(self, resource: APIResource, key: Key) -> Obj | None:
        return self._registry.find(resource, key)

    def find_uid(self, uid: str) -> Obj | None:
        place = self._registry.store.places.get(uid)
        return None if place is None else place.table.find(place.key)

    def lookup(self, resource: Resource, index: Index = indexes.everything, value: Hashable = None) -> list[Obj]:
        return self._registry.table(resource).lookup(index, value)

    def in_namespace(self, resource: Resource, namespace: str) -> list[Obj]:
        return self.lookup(resource, indexes.by_namespace, namespace)

    def owned_by(self, resource: Resource, owner: Obj) -> list[Obj]:
        """What names `owner` in any of its owner references."""
        return self.lookup(resource, indexes.by_owner, uid_of(owner))

    def select(self, resource: Resource, namespace: str, selector: Selector) -> list[Obj]:
        table = self._registry.table(resource)
        buckets = [table.bucket(indexes.by_namespaced_label, (namespace, label)) for label in selector.equalities()]
        rows = min(buckets, key=len) if buckets else table.bucket(indexes.by_namespace, namespace)
        return [row.obj for row in rows.values() if selector.matches(row.obj["metadata"].get("labels", {}))]

    def birth(self, obj: Obj) -> int:
        """Orders objects by creation, also within one second."""
        place = self._registry.store.places.get(uid_of(obj))
        return 0 if place is None else place.table.rows[place.key].born

    def _call(self, verb: str, resource: Resource, key: Key, subresource: str = "") -> Call:
        namespace = key[0] if resource.namespaced else ""
        return Call(self._registry, verb, resource, namespace, key[1], subresource, self._user, self._manager)

    async def create(self, resource: Resource, obj: Obj) -> Obj:
        await self._runner.breathe()
        return await self._registry.create(self._call("create", resource, (namespace_of(obj), "")), obj)

    async def post(self, resource: Resource, key: Key, subresource: str, body: Obj) -> Obj:
        """Creates at a subresource, such as a pod's `binding`."""
        await self._runner.breathe()
        return await self._registry.create(self._call("create", resource, key, subresource), body)

    async def update(self, resource: Resource, obj: Obj, subresource: str = "") -> Obj:
        """Meets a Conflict if `obj` derives from an outdated object, upon which the runner reconciles again."""
        await self._runner.breathe()
        return await self._registry.update(self._call("update", resource, key_of(obj), subresource), obj)

    async def modify(self, resource: Resource, key: Key, change: Callable[[Obj], Obj], subresource: str = "") -> Obj:
        """Writes what `change` derives from the current object."""
        await self._runner.breathe()
        return await self._registry.modify(self._call("patch", resource, key, subresource), change)

    async def patch(self, resource: Resource, obj: Obj, changes: Obj, subresource: str = "") -> Obj:
        """A merge patch of the current state of `obj`."""
        return await self.modify(resource, key_of(obj), lambda current: merged(current, changes), subresource)

    async def apply(self, resource: Resource, config: Obj, subresource: str = "") -> Obj:
        """Makes a forced server-side apply."""
        await self._runner.breathe()
        call = self._call("patch", resource, key_of(config), subresource)
        return await patch.patch(call, patch.APPLY_PATCH, orjson.dumps(config), force=True)

    async def set_status(self, resource: Resource, obj: Obj, status: Obj) -> Obj:
        """Zero values may be left in. Leaving them out, as the stored status does, spares a write to no effect."""
        return obj if status == obj.get("status") else await self.update(resource, obj | {"status": status}, "status")

    async def delete(
        self, resource: Resource, obj: Obj, *, grace_period: int | None = None, propagation: str | None = "Background"
    ) -> None:
        """Deletes this object, and no successor of the same name. That it is gone already is no error."""
        await self._runner.breathe()
        if uid_of(obj) in self._registry.store.places:
            options = DeleteOptions(grace_period, propagation, uid_of(obj))
            try:
                await self._registry.delete(self._call("delete", resource, key_of(obj)), options)
            except ApiError as error:
                if error.code != 404:
                    raise

    async def delete_unchecked(self, resource: Resource, obj: Obj) -> None:
        """Deletes a stored object without asking admission, as the API server's own controllers do."""
        await delete.carry_out(self._call("delete", resource, key_of(obj)), obj, DeleteOptions())

    def expire(self, resource: Resource, key: Key) -> None:
        """Removes an object as the end of its lease in etcd does. Neither admission nor a finalizer can keep it."""
        self._registry.store.remove(self.table(resource), key, self._user)
