"""Events vanish an hour after their last write."""

import math
from collections import OrderedDict
from collections.abc import Iterable

from fakeapi.meta import times
from fakeapi.meta.objects import Key, Obj, key_of
from fakeapi.resources.core.event import EVENTS
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

LIFETIME = times.HOUR
_SWEEP: Key = ("", "")


def _last_written(event: Obj) -> float:
    meta = event["metadata"]
    stamps = [entry["time"] for entry in meta.get("managedFields", ()) if entry.get("time")]
    return max(map(times.parse, [meta["creationTimestamp"], *stamps]))


class EventExpiry(Controller):
    """On a real cluster this is a lease in etcd, so neither admission nor a finalizer can keep an Event."""

    name = "event-expiry"
    resource = EVENTS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._deadlines: OrderedDict[Key, int] = OrderedDict()  # the earliest first, so one timer serves all

    def start(self) -> None:
        super().start()
        now = self.clock.now()
        found = sorted((min(_last_written(event), now), key_of(event)) for event in self.api.lookup(EVENTS))
        self._deadlines = OrderedDict((key, math.ceil(written + LIFETIME)) for written, key in found)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        idle = not self._deadlines
        if old is not None:
            del self._deadlines[key_of(old)]
        if new is not None:
            self._deadlines[key_of(new)] = math.ceil(self.clock.now() + LIFETIME)
        return (_SWEEP,) if idle else ()

    async def reconcile(self, key: Key) -> None:
        while self._deadlines:
            oldest, deadline = next(iter(self._deadlines.items()))
            if deadline > self.clock.now():
                self.enqueue_at(_SWEEP, deadline)
                return
            self.api.expire(EVENTS, oldest)
            await self.context.runner.breathe()
