"""The base class of controllers."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, ClassVar

from fakeapi.meta.clock import Timer
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Key, Obj, controller_of, key_of, namespace_of
from fakeapi.registry.registry import Registry
from fakeapi.rest.interfaces import Resource
from fakeapi.store.indexer import Change
from fakeapi.store.indexes import Index, by_controller_kind, everything

from .client import Client
from .events import EventSink, Recorder
from .manager import Manager

Mapper = Callable[[Obj | None, Obj | None], Iterable[Key]]
"""From the old and the new state of an object, either of which may be None, to the keys that need a look."""


class Context:
    """What the controllers of one cluster share. Closing it detaches them all."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.runner = Manager(registry.clock, registry.settings)
        self.events = EventSink(registry, self.runner)
        self.cleanups: dict[Callable[[], object], None] = {}

    async def close(self) -> None:
        await self.runner.stop()
        for cleanup in list(self.cleanups):
            cleanup()
        self.cleanups.clear()
        self.registry.clock.cancel_all()


class Controller:
    """Level-triggered: `reconcile` gets a key and decides from the current state.

    A controller may be made anew over a store that is already full. So whatever it keeps in memory must be a cache
    that it can rebuild: at the start, each watch is told of every object that exists.
    """

    name: ClassVar[str]
    """What `--disable-controller` calls it."""
    resource: ClassVar[Resource]
    """Each change to one of these queues its key."""
    owns: ClassVar[tuple[Resource, ...]] = ()
    """Each change to one of these queues the key of its controller, if that is a `resource`."""
    component: ClassVar[str] = ""
    """The source of its events, and its service account. By default `<name>-controller`."""
    manager: ClassVar[str] = "kube-controller-manager"
    openshift: ClassVar[bool] = False
    """It runs only where OpenShift is served."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.clock = context.registry.clock
        component = self.component or f"{self.name}-controller"
        user = User(f"system:serviceaccount:kube-system:{component}", ("system:masters", "system:authenticated"))
        self.api = Client(context.registry, context.runner, user, self.manager)
        self.events = Recorder(context.events, component, self.manager)

    def start(self) -> None:
        """Sets up the watches. Extend it to add more."""
        self.watch(self.resource, self.own_key)
        for owned in self.owns:
            self.watch(owned, self.owner_keys, by_controller_kind, self.resource.kind)

    async def reconcile(self, key: Key) -> None:
        """An ApiError that escapes brings a retry with back-off. Any other exception also fails `settle()`."""
        raise NotImplementedError

    async def work(self, key: Any) -> None:
        await self.reconcile(key)

    def watch(self, resource: Resource, mapper: Mapper, index: Index = everything, value: Hashable = None) -> None:
        """The mapper runs within the write that it is told of: it must be quick, and must not write.

        With an index, it hears only of objects that are or were filed under `value`, and other writes cost nothing.
        """
        table, enqueue = self.context.registry.table(resource), partial(self.context.runner.enqueue, self)

        def changed(change: Change) -> None:
            _, _, old, new = change
            for key in mapper(None if old is None else old.obj, None if new is None else new.obj):
                enqueue(key)

        self.context.cleanups[table.listen(changed, index, value)] = None
        for key, revision in list(table.rows.items()):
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
        """At a cluster time. Any pass over the key cancels this, so each pass asks again for what it still needs."""
        self.context.runner.enqueue_at(self, key, when)

    def pause(self, seconds: float, then: Callable[[], object]) -> Timer:
        """See `Manager.pause`. `then` must not write: it notes that the pause is over, and queues a key."""
        return self.context.runner.pause(seconds, then)
