"""Whether the defaults in a schema are values that the schema accepts."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from ..scalars import DecodeError
from . import pruning, resources, values
from .props import ABSENT, EMBEDDED, META_FIELDS, PRESERVE, items, properties
from .rules import Rules

_Wrap = Callable[[Any], Obj]
"""Puts a value from within the apiVersion, kind or metadata of a resource in its place there."""


def problems(path: str, props: Obj) -> Errors:
    return _within(path, props | {EMBEDDED: True}, None)


def _within(path: str, props: Obj, wrap: _Wrap | None) -> Errors:
    if is_resource := EMBEDDED in props:
        wrap = None
    if (default := props.get("default")) is not None:
        at = f"{path}.default"
        if not wrap and _has_unknown_fields(default, props):
            yield field.invalid(at, default, "must not have unknown fields")
        found = _as_metadata(at, default, wrap) if wrap else _as_field(at, default, props)
        yield from (
            found or values.problems(props, default, base=at, any_format=True) or _against_rules(at, default, props)
        )
    if (item := items(props)) is not None:
        yield from _within(f"{path}.items", item, wrap and _as_item(wrap))
    for name, inner in properties(props).items():
        outer = _in_resource if is_resource and name in META_FIELDS else wrap
        yield from _within(f"{path}.properties[{name}]", inner, outer and _as_property(outer, name))


def _in_resource(fields: Obj) -> Obj:
    return {"apiVersion": "validation/v1", "kind": "Validation"} | fields


def _as_item(wrap: _Wrap) -> _Wrap:
    return lambda value: wrap([value])


def _as_property(wrap: _Wrap, name: str) -> _Wrap:
    return lambda value: wrap({name: value})


def _as_metadata(path: str, default: Any, wrap: _Wrap) -> list[FieldError]:
    try:
        faults: list[Any] = list(
            resources.problems("", pruning.pruned({EMBEDDED: True, PRESERVE: True}, wrap(default), []))
        )
    except DecodeError as error:
        faults = [error]
    return [field.invalid(path, default, f"must result in valid metadata: {field.summary(faults)}")] if faults else []


def _has_unknown_fields(default: Any, props: Obj) -> bool:
    unknown: list[str] = []
    with suppress(DecodeError):
        pruning.pruned(props, default, unknown, "default")
    return bool(unknown)


def _as_field(path: str, default: Any, props: Obj) -> list[FieldError]:
    try:
        decoded = pruning.pruned(props, default, [], path)
    except DecodeError as error:
        return [error.args[0]]
    own = resources.problems(path, decoded) if EMBEDDED in props and isinstance(decoded, dict) else ()
    return [*own, *resources.problems_within(props, decoded, path)]


def _against_rules(path: str, default: Any, props: Obj) -> list[FieldError]:
    rules = Rules(props)
    return list(rules.failures(default, default, path, ratchet=False)) or list(rules.failures(default, ABSENT, path))
