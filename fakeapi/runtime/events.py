"""Records Events as client-go does: repeats are counted, near-repeats combined, and floods dropped.

Upstream: k8s.io/client-go/tools/record.
"""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

from fakeapi.meta import times
from fakeapi.meta.clock import Clock
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, put
from fakeapi.resources.core.event import EVENTS
from fakeapi.rest.draft import Canonical, Shape

from .client import Client
from .manager import Manager

BURST, REFILL_SECONDS = 25, 300
"""A source may say this much about one object, and then once in each interval."""
SIMILAR, SIMILAR_SECONDS = 10, 600
"""From this many different messages with one reason on, they become one Event."""
REMEMBERED = 4096
T = TypeVar("T")


class PendingEvent(NamedTuple):
    about: Obj
    type: str
    reason: str
    message: str
    field_path: str
    recorder: "Recorder"
    action: str
    time: float
    related: Obj | None = None


@dataclass(slots=True)
class _History:
    """What one source has said about one object."""

    allowance: float
    at: float
    similar: dict[str, tuple[float, list[str]]]
    written: OrderedDict[Hashable, Key]


class Recorder(NamedTuple):
    sink: "EventSink"
    api: Client
    component: str
    host: str = ""

    def normal(
        self,
        about: Obj,
        reason: str,
        message: str,
        *,
        field_path: str = "",
        action: str = "",
        related: Obj | None = None,
    ) -> None:
        """With an `action`, the Event looks like one that came through events.k8s.io, as the scheduler's do."""
        now = self.sink.clock.now()
        self.sink.add(PendingEvent(about, "Normal", reason, message, field_path, self, action, now, related))

    def warning(self, about: Obj, reason: str, message: str, *, field_path: str = "", action: str = "") -> None:
        self.sink.add(PendingEvent(about, "Warning", reason, message, field_path, self, action, self.sink.clock.now()))


class EventSink:
    name = "events"

    def __init__(self, clock: Clock, runner: Manager) -> None:
        self._runner, self.clock = runner, clock
        self._pending: list[PendingEvent] = []
        self._histories: OrderedDict[Hashable, _History] = OrderedDict()
        self._last_nanos = 0

    def add(self, pending: PendingEvent) -> None:
        self._pending.append(pending)
        self._runner.enqueue(self, None)

    async def work(self, key: Hashable) -> None:
        batch, self._pending = self._pending, []
        for pending in batch:
            history = self._history(pending)
            message, identity = _combine(history, pending)
            if history.allowance >= 1 or pending.action:
                history.allowance -= 1
                try:
                    await self._write(pending, message, history, identity)
                except ApiError:
                    continue  # as when the namespace is being deleted; real recorders drop these too

    def _history(self, pending: PendingEvent) -> _History:
        subject = pending.recorder.component, pending.about["metadata"].get("uid"), pending.type
        if (history := self._histories.get(subject)) is None:
            _remember(self._histories, subject, history := _History(BURST, pending.time, {}, OrderedDict()), REMEMBERED)
        else:
            self._histories.move_to_end(subject)
            history.allowance = min(BURST, history.allowance + (pending.time - history.at) / REFILL_SECONDS)
            history.at = pending.time
        return history

    async def _write(self, pending: PendingEvent, message: str, history: _History, identity: Hashable) -> None:
        api = pending.recorder.api
        if (key := history.written.get(identity)) is not None and api.find(EVENTS, key) is not None:
            await api.modify(EVENTS, key, lambda event: _repeated(event, pending, message))
            return
        key = self._free_key(pending)
        await api.create(EVENTS, _first(pending, message, key))
        _remember(history.written, identity, key, 2 * BURST)

    def _free_key(self, pending: PendingEvent) -> Key:
        """Under a frozen clock, an Event from before a restore may have the name that is next in turn."""
        meta, taken = pending.about["metadata"], pending.recorder.api.table(EVENTS).rows
        while True:
            self._last_nanos = max(self._last_nanos + 1, int(pending.time * 1e9))
            key = meta.get("namespace", "default"), f"{meta['name'][:236]}.{self._last_nanos:x}"
            if key not in taken:
                return key


def _remember(cache: OrderedDict[Hashable, T], key: Hashable, value: T, limit: int) -> None:
    cache[key] = value
    if len(cache) > limit:
        cache.popitem(last=False)


def _combine(history: _History, pending: PendingEvent) -> tuple[str, Hashable]:
    """The message to write, and what identifies the Event that takes it."""
    at, messages = history.similar.get(pending.reason, (pending.time, []))
    messages = [] if pending.time - at > SIMILAR_SECONDS else messages
    if pending.message not in messages:
        messages = [*messages, pending.message]
    history.similar[pending.reason] = pending.time, messages[1 - SIMILAR :]
    if len(messages) < SIMILAR or pending.action:
        return pending.message, (pending.reason, pending.field_path, pending.message)
    return f"(combined from similar events): {pending.message}", pending.reason


def _reference(obj: Obj, field_path: str = "") -> Obj:
    reference, meta = {"kind": obj["kind"], "apiVersion": obj["apiVersion"]}, obj["metadata"]
    for part in ("namespace", "name", "uid", "resourceVersion"):
        if part in meta:
            reference[part] = meta[part]
    put(reference, "fieldPath", field_path)
    return reference


def _first(pending: PendingEvent, message: str, key: Key) -> Obj:
    component, host = pending.recorder.component, pending.recorder.host
    event = Canonical(
        kind=EVENTS.kind,
        apiVersion=EVENTS.api_version,
        metadata={"name": key[1], "namespace": key[0]},
        involvedObject=_reference(pending.about, pending.field_path),
        type=pending.type,
        reason=pending.reason,
        reportingComponent=component,
    )
    if pending.action:
        put(event, "message", message[:1024])
        put(event, "related", pending.related and _reference(pending.related))
        event["action"], event["reportingInstance"] = pending.action, host or f"{component}-fakeapi"
        event.update(source={}, firstTimestamp=None, lastTimestamp=None, eventTime=times.micro_stamp(pending.time))
    else:
        put(event, "message", message)
        now, source = times.stamp(pending.time), {"component": component}
        put(source, "host", host)
        event.update(source=source, count=1, firstTimestamp=now, lastTimestamp=now, eventTime=None)
        event["reportingInstance"] = host
    event.shape = _shape_of(bool(host), *event)
    return event


@cache
def _shape_of(has_host: bool, *fields: str) -> Shape:
    return Shape()


def _repeated(event: Obj, pending: PendingEvent, message: str) -> Obj:
    if pending.action:
        count = event.get("series", {}).get("count", 1) + 1
        return event | {"series": {"count": count, "lastObservedTime": times.micro_stamp(pending.time)}}
    return event | {"message": message, "count": event.get("count", 0) + 1, "lastTimestamp": times.stamp(pending.time)}
