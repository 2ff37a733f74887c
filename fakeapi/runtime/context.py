"""What the controllers of one cluster share."""

from collections.abc import Callable

from fakeapi.meta.identity import User
from fakeapi.rest.interfaces import Registry
from fakeapi.store.indexer import Indexer
from fakeapi.store.store import Observer

from .client import Client
from .events import EventSink
from .manager import Manager


class Context:
    """It lasts from one start, reset or restore to the next. Closing it detaches all controllers."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.clock, self.entropy, self.settings = registry.clock, registry.entropy, registry.settings
        self.runner = Manager(registry.clock, registry.settings, registry.store)
        self.events = EventSink(self.clock, self.runner)
        self.cleanups: dict[Callable[[], object], None] = {}
        self.observe(self.runner.observe)

    def client(self, user: User, manager: str) -> Client:
        return Client(self._registry, self.runner, user, manager)

    def table(self, name: str) -> Indexer:
        return self._registry.store.table(name)

    def observe(self, observer: Observer) -> None:
        """Calls `observer` within each write to any table, until the context is closed."""
        observers = self._registry.store.observers
        observers.append(observer)
        self.cleanups[lambda: observers.remove(observer)] = None

    async def close(self) -> None:
        await self.runner.stop()
        for cleanup in list(self.cleanups):
            cleanup()
        self.cleanups.clear()
        self.clock.cancel_all()
