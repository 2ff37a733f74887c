"""Event, in its core form. Upstream: pkg/registry/core/event."""

from collections.abc import Sequence

from fakeapi.meta import checks, field, names, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, put
from fakeapi.rest.columns import NAME, Column, selectable
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

_LIMITS = {"reportingInstance": 128, "action": 128, "reason": 128, "message": 1024}
_INVOLVED = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")


class EventStrategy(Strategy):
    """The core API checks little, and more only of an Event that has an `eventTime`."""

    creates_on_update = True
    allows_bare_finalizers = True
    validates_metadata_last = True
    reporter_path = "reportingComponent"

    def check_name(self, name: str) -> Sequence[str]:
        return ()

    def validate(self, obj: Obj) -> Errors:
        here, there = obj["metadata"]["namespace"], obj["involvedObject"].get("namespace", "")
        if timed := obj.get("eventTime"):
            misplaced = not there and here not in ("default", "kube-system")
        else:
            misplaced = here != (there or "default")
        if misplaced:
            yield field.invalid("involvedObject.namespace", there, "does not match event.namespace")
        if timed:
            yield from _validate_report(obj, self.reporter_path)

    def on_delete(self, marked: Obj, call: WriteContext) -> Obj:
        """The garbage collector passes over Events, so none may wait for it."""
        meta = marked["metadata"]
        kept = [each for each in meta.get("finalizers", ()) if each not in ("orphan", "foregroundDeletion")]
        put(meta, "finalizers", kept)
        return marked


def _validate_report(event: Obj, reporter_path: str) -> Errors:
    if not (component := event.get("reportingComponent", "")):
        yield field.required(reporter_path)
    yield from checks.follows(names.qualified_name, reporter_path, component)
    for name, limit in _LIMITS.items():
        if not (text := event.get(name, "")) and name != "message":
            yield field.required(name)
        if len(text.encode()) > limit:
            yield field.invalid(name, "", f"can have at most {limit} characters")


def _component(event: Obj) -> str:
    component: str = event["source"].get("component") or event.get("reportingComponent", "")
    return component


def _source(event: Obj, now: float) -> str:
    host = event["source"].get("host") or event.get("reportingInstance")
    return f"{_component(event)}, {host}" if host else _component(event)


def _first_seen(event: Obj, now: float) -> str:
    return times.age(event.get("firstTimestamp") or event.get("eventTime"), now)


def _last_seen(event: Obj, now: float) -> str:
    if "series" in event:
        return times.age(event["series"].get("lastObservedTime"), now)
    return times.age(event["lastTimestamp"], now) if event.get("lastTimestamp") else _first_seen(event, now)


def _count(event: Obj, now: float) -> int:
    count: int = event["series"].get("count", 0) if "series" in event else event.get("count", 1)
    return count


def _object(event: Obj, now: float) -> str:
    involved = event["involvedObject"]
    kind: str = involved.get("kind", "").lower()
    return f"{kind}/{involved['name']}" if "name" in involved else kind


EVENTS = Resource(
    api_version="v1",
    kind="Event",
    plural="events",
    short_names=("ev",),
    namespaced=True,
    strategy=EventStrategy(),
    fields=selectable(*(f"involvedObject.{name}" for name in _INVOLVED), "reason", "reportingComponent", "type")
    | {"source": _component},
    columns=(
        Column("Last Seen", _last_seen),
        Column("Type", lambda event, now: event.get("type", "")),
        Column("Reason", lambda event, now: event.get("reason", "")),
        Column("Object", _object),
        Column("Subobject", lambda event, now: event["involvedObject"].get("fieldPath", ""), priority=1),
        Column("Source", _source, priority=1),
        Column("Message", lambda event, now: event.get("message", "").strip()),
        Column("First Seen", _first_seen, priority=1),
        Column("Count", _count, priority=1),
        NAME._replace(priority=1),
    ),
)
