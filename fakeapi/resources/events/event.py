"""Event in its events.k8s.io form: the core Events under other names, with stricter rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fakeapi.meta import field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.registry.version_converter import PureConversion
from fakeapi.rest.columns import Column

from ..core import event as core

API_VERSION = "events.k8s.io/v1"
_SERVED_NAMES = {
    "involvedObject": "regarding",
    "message": "note",
    "source": "deprecatedSource",
    "firstTimestamp": "deprecatedFirstTimestamp",
    "lastTimestamp": "deprecatedLastTimestamp",
    "count": "deprecatedCount",
    "reportingComponent": "reportingController",
}
_CORE_NAMES = {served: name for name, served in _SERVED_NAMES.items()}
_REFERENCE = {
    "kind": "Kind",
    "namespace": "Namespace",
    "name": "Name",
    "uid": "UID",
    "apiVersion": "APIVersion",
    "resourceVersion": "ResourceVersion",
    "fieldPath": "FieldPath",
}


def _shown_reference(reference: Obj | None) -> Obj | None:
    return None if reference is None else {shown: reference.get(name, "") for name, shown in _REFERENCE.items()}


_IMMUTABLE: Mapping[str, Callable[[Any], Any]] = {
    "involvedObject": _shown_reference,
    "reason": lambda text: text or "",
    "message": lambda text: text or "",
    "source": lambda source: {"Component": source.get("component", ""), "Host": source.get("host", "")},
    "firstTimestamp": lambda time: time,
    "lastTimestamp": lambda time: time,
    "count": lambda count: count or 0,
    "type": lambda text: text or "",
    "eventTime": lambda time: time,
    "action": lambda text: text or "",
    "related": _shown_reference,
    "reportingComponent": str,
    "reportingInstance": str,
}
"""By their core names, each with how an error shows its value."""


def _to_core(event: Obj) -> Obj:
    renamed = {_CORE_NAMES.get(name, name): part for name, part in event.items()}
    renamed["apiVersion"] = core.EVENTS.api_version
    for name in ("reportingComponent", "reportingInstance"):
        renamed.setdefault(name, "")
    if "series" in event and not event["series"]["count"]:
        renamed["series"] = {"lastObservedTime": event["series"]["lastObservedTime"]}
    return renamed


class EventConversion(PureConversion):
    def to_served(self, stored: Obj) -> Obj:
        renamed = {_SERVED_NAMES.get(name, name): part for name, part in stored.items() if part != ""}
        renamed["apiVersion"] = API_VERSION
        if "series" in stored:
            renamed["series"] = {"count": 0} | stored["series"]
        return renamed

    def to_stored(self, served: Obj) -> Obj:
        return _to_core(served)


def _validate_series(series: Obj | None) -> Errors:
    if series is None:
        return
    if series["count"] < 2:
        yield field.invalid("series.count", "", "should be at least 2")
    if not series["lastObservedTime"]:
        yield field.required("series.lastObservedTime")


class StrictEventStrategy(core.EventStrategy):
    """Its errors name most fields by their core names, as the real server's do."""

    allows_bare_finalizers = False
    validates_metadata_last = False
    rechecks_name_prefix = False
    invalid_in_group = ""
    reporter_path = "reportingController"

    def check_name(self, name: str) -> Sequence[str]:
        return names.dns_subdomain(name)

    def validate_create(self, obj: Obj) -> Errors:
        event = _to_core(obj)
        yield from self.validate(event)
        yield from _validate_series(obj.get("series"))
        if not event["eventTime"]:
            yield field.required("eventTime")
        if (kind := event.get("type", "")) not in ("Normal", "Warning"):
            yield field.invalid("type", "", f"has invalid value: {kind}")
        for name in ("firstTimestamp", "lastTimestamp", "count", "source"):
            if event.get(name):
                yield field.invalid(name, "", "needs to be unset")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        event, before = _to_core(new), _to_core(old)
        yield from self.validate(event)
        if new.get("series") != old.get("series"):
            yield from _validate_series(new.get("series"))
        for name, shown in _IMMUTABLE.items():
            if event.get(name) != before.get(name):
                path = self.reporter_path if name == "reportingComponent" else name
                yield field.immutable(path, shown(event.get(name)))


def _served_column(column: Column) -> Column:
    return column._replace(cell=lambda event, now: column.cell(_to_core(event), now))


def _served_field(path: str) -> str:
    name, dot, rest = path.partition(".")
    return _SERVED_NAMES.get(name, name) + dot + rest


EVENTS_V1 = replace(
    core.EVENTS,
    api_version=API_VERSION,
    strategy=StrictEventStrategy(),
    conversion=EventConversion(core.EVENTS.table),
    fields={_served_field(path): get for path, get in core.EVENTS.fields.items() if path != "source"},
    columns=tuple(map(_served_column, core.EVENTS.columns)),
)
