"""The base class of controllers. Upstream: Reconciler and its builder in controller-runtime."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

from fakeapi.meta.clock import Timer
from fakeapi.meta.identity import User, controller_user
from fakeapi.meta.objects import Key, Obj, controller_of, key_of, namespace_of
from fakeapi.rest.interfaces import Resource
from fakeapi.store.indexer import LAST, Change
from fakeapi.store.indexes import Index, by_controller_kind, everything

from .context import Context
from .events import Recorder

Mapper = Callable[[Obj | None, Obj | None], Iterable[Key]]
"""From the old and the new state of an object, either of which may be None, to the keys that need a look."""


class Controller:
    """Level-triggered: `reconcile` gets a key and decides from the current state.

    A controller may be made anew over a store that is already full. So whatever it keeps in memory must be a cache
    that it can rebuild: at the start, each watch is told of every object that exists.
    """

    name: str
    """What `--disable-controller` calls it."""
    resource: Resource
    """Each change to one of these queues its key."""
    owns: tuple[Resource, ...] = ()
    """Each change to one of these queues the key of its controller, if that is a `resource`."""
    component: str = ""
    """The source of its events, and its service account. By default `<name>-controller`."""
    manager: str = "kube-controller-manager"
    """Its field manager."""
    user: User | None = None
    """Who it writes as, if not as its service account."""
    openshift: bool = False
    """It runs only where OpenShift is served."""
    rank: int = LAST
    """Its place among the controllers, which hear of a write in this order."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.clock, self.entropy = context.clock, context.entropy
        self._watches: list[Callable[[], object]] = []
        component = self.component or f"{self.name}-controller"
        self.api = context.client(self.user or controller_user(self.name, "kube-system", component), self.manager)
        self.events = Recorder(context.events, self.api, component)

    def start(self) -> None:
        """Sets up the watches. Extend it to add more."""
        self.watch(self.resource, self.own_key)
        for owned in self.owns:
            self.watch(owned, self.owner_keys, by_controller_kind, self.resource.kind)

    def stop(self) -> None:
        """Ends its watches. Keys that are queued already still reach `reconcile`."""
        while self._watches:
            self._watches.pop()()

    async def reconcile(self, key: Key) -> None:
        """An ApiError that escapes brings a retry with back-off. Any other exception also fails `settle()`."""
        raise NotImplementedError

    async def work(self, key: Any) -> None:
        await self.reconcile(key)

    def watch(
        self,
        resource: Resource,
        mapper: Mapper,
        index: Index = everything,
        value: Hashable = None,
        *,
        replay: bool = True,
    ) -> None:
        """The mapper runs within the write that it is told of: it must be quick, and must not write.

        With an index, it hears only of objects that are or were filed under `value`, and other writes cost nothing.
        Without `replay`, it is not told of the objects that exist already.
        """
        table, enqueue = self.api.table(resource), partial(self.context.runner.enqueue, self)

        def changed(change: Change) -> None:
            old, new = change.old, change.new
            for key in mapper(None if old is None else old.obj, None if new is None else new.obj):
                enqueue(key)

        self._watches.append(table.listen(changed, index, value, self.rank))
        self.context.cleanups[self.stop] = None
        for key, revision in list(table.rows.items()) if replay else ():
            if value in index(revision.obj):
                changed(Change(revision.born, key, None, revision))

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """Override it to pass over changes that do not matter."""
        obj = new or old
        return () if obj is None else (key_of(obj),)

    def owner_keys(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        resource = self.resource
        return [
            (namespace_of(obj) if resource.namespaced else "", owner["name"])
            for obj in (old, new)
            if obj is not None and (owner := controller_of(obj)) is not None and owner["kind"] == resource.kind
        ]

    def enqueue(self, key: Hashable) -> None:
        self.context.runner.enqueue(self, key)

    def enqueue_at(self, key: Hashable, when: float) -> None:
        """Queues the key at a cluster time. Any earlier pass over the key cancels this, so ask again in each pass."""
        self.context.runner.enqueue_at(self, key, when)

    def pause(self, seconds: float, then: Callable[[], object]) -> Timer:
        """See `Manager.pause`. `then` must not write: it notes that the pause is over, and queues a key."""
        return self.context.runner.pause(seconds, then)
