"""Records Events as client-go does: repeats are counted, near-repeats combined, and floods dropped."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from fakeapi.meta import times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj
from fakeapi.registry.registry import Registry
from fakeapi.resources.core.event import EVENTS
from fakeapi.rest.call import Call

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


@dataclass(slots=True)
class _History:
    """What one source has said about one object."""

    allowance: float
    at: float
    similar: dict[str, tuple[float, list[str]]] = field(default_factory=dict)
    written: OrderedDict[Hashable, Key] = field(default_factory=OrderedDict)


class Recorder(NamedTuple):
    sink: "EventSink"
    component: str
    manager: str
    host: str = ""

    def normal(self, about: Obj, reason: str, message: str, *, field_path: str = "", action: str = "") -> None:
        """With an `action`, the Event looks like one that came through events.k8s.io, as the scheduler's do."""
        self.sink.add(PendingEvent(about, "Normal", reason, message, field_path, self, action, self.sink.clock.now()))

    def warning(self, about: Obj, reason: str, message: str, *, field_path: str = "", action: str = "") -> None:
        self.sink.add(PendingEvent(about, "Warning", reason, message, field_path, self, action, self.sink.clock.now()))


class EventSink:
    name = "events"

    def __init__(self, registry: Registry, runner: Manager) -> None:
        self._registry, self._runner, self.clock = registry, runner, registry.clock
        self._pending: list[PendingEvent] = []
        self._histories: OrderedDict[Hashable, _History] = OrderedDict()
        self._last_nanos = 0

    def add(self, note: PendingEvent) -> None:
        self._pending.append(note)
        self._runner.enqueue(self, None)

    async def work(self, key: Hashable) -> None:
        notes, self._pending = self._pending, []
        for note in notes:
            history = self._history(note)
            message, identity = _combine(history, note)
            if history.allowance >= 1 or note.action:
                history.allowance -= 1
                await self._runner.breathe()
                try:
                    await self._write(note, message, history, identity)
                except ApiError:
                    continue  # as when the namespace is being deleted; real recorders drop these too

    def _history(self, note: PendingEvent) -> _History:
        subject = note.recorder.component, note.about["metadata"].get("uid"), note.type
        history = self._histories.pop(subject, None) or _History(BURST, note.time)
        history.allowance = min(BURST, history.allowance + (note.time - history.at) / REFILL_SECONDS)
        history.at = note.time
        _remember(self._histories, subject, history, REMEMBERED)
        return history

    async def _write(self, note: PendingEvent, message: str, history: _History, identity: Hashable) -> None:
        registry, manager = self._registry, note.recorder.manager
        if (key := history.written.get(identity)) is not None and registry.find(EVENTS, key) is not None:
            call = Call(registry, "patch", EVENTS, *key, manager=manager)
            await registry.modify(call, lambda event: _repeated(event, note, message))
            return
        key = self._free_key(note)
        await registry.create(Call(registry, "create", EVENTS, key[0], manager=manager), _first(note, message, key[1]))
        _remember(history.written, identity, key, 2 * BURST)

    def _free_key(self, note: PendingEvent) -> Key:
        """Under a frozen clock, an Event from before a restore may have the name that is next in turn."""
        meta = note.about["metadata"]
        while True:
            self._last_nanos = max(self._last_nanos + 1, int(note.time * 1e9))
            key = meta.get("namespace", "default"), f"{meta['name'][:236]}.{self._last_nanos:x}"
            if self._registry.find(EVENTS, key) is None:
                return key


def _remember(cache: OrderedDict[Hashable, T], key: Hashable, value: T, limit: int) -> None:
    cache[key] = value
    if len(cache) > limit:
        cache.popitem(last=False)


def _combine(history: _History, note: PendingEvent) -> tuple[str, Hashable]:
    """The message to write, and what identifies the Event that takes it."""
    at, messages = history.similar.get(note.reason, (note.time, []))
    messages = [] if note.time - at > SIMILAR_SECONDS else messages
    if note.message not in messages:
        messages = [*messages, note.message]
    history.similar[note.reason] = note.time, messages[1 - SIMILAR :]
    if len(messages) < SIMILAR or note.action:
        return note.message, (note.reason, note.field_path, note.message)
    return f"(combined from similar events): {note.message}", note.reason


def _first(note: PendingEvent, message: str, name: str) -> Obj:
    about, meta, recorder = note.about, note.about["metadata"], note.recorder
    involved = {"kind": about["kind"], "apiVersion": about["apiVersion"], "fieldPath": note.field_path}
    involved |= {part: meta.get(part) for part in ("namespace", "name", "uid", "resourceVersion")}
    event = {
        "metadata": {"name": name},
        "involvedObject": involved,
        "type": note.type,
        "reason": note.reason,
        "message": message,
        "reportingComponent": recorder.component,
        "reportingInstance": recorder.host,
    }
    if note.action:
        reported = {"reportingInstance": recorder.host or f"{recorder.component}-fakeapi", "message": message[:1024]}
        return event | reported | {"action": note.action, "eventTime": times.micro_stamp(note.time)}
    now, source = times.stamp(note.time), {"component": recorder.component, "host": recorder.host}
    return event | {"source": source, "count": 1, "firstTimestamp": now, "lastTimestamp": now}


def _repeated(event: Obj, note: PendingEvent, message: str) -> Obj:
    if note.action:
        count = event.get("series", {}).get("count", 1) + 1
        return event | {"series": {"count": count, "lastObservedTime": times.micro_stamp(note.time)}}
    return event | {"message": message, "count": event.get("count", 0) + 1, "lastTimestamp": times.stamp(note.time)}
