"""The check that comes before a server-side apply, which unlike other writes drops nothing silently."""

from collections.abc import Iterator
from typing import Any

from fakeapi.meta.field import quote

from ..model import ANY, Schema
from ..patch.strategic import go_value
from . import fieldset
from .merge import show_step

_GO_TYPES = {str: "string", bool: "bool", list: "[]interface {}", dict: "map[string]interface {}"}
_KEYLESS = "associative list with keys has an element that omits all key fields"
_STRINGS = ("string", "bytes", "duration")


def problems(schema: Schema, value: Any, path: str = "") -> Iterator[str]:
    """Yields the places where a value does not fit its schema, in the real server's words."""
    if path.endswith(".fieldsV1") and schema.type == "any" and not isinstance(value, dict | None):
        yield f"{path}: expected map, got &{{{go_value(value)}}}"
    if value is None or schema.type == "any" or schema.union or schema.closed:
        return
    if schema.type in ("object", "map"):
        if not isinstance(value, dict):
            yield f"{path}: expected map, got &{{{go_value(value)}}}"
            return
        for name, part in value.items():
            if (inner := schema.fields[name].schema if name in schema.fields else schema.item) is None:
                if schema.tolerant:
                    continue
                yield f"{path}.{name}: field not declared in schema"
                return
            if type(part) is not str or inner.type != "string":
                yield from problems(inner, part, f"{path}.{name}")
    elif schema.type == "list":
        yield from _in_list(schema, value, path)
    elif schema.type in _STRINGS and not isinstance(value, str):
        yield f"{path}: expected string, got &value.valueUnstructured{{Value:{_go_syntax(value)}}}"
    elif schema.type == "bool" and not isinstance(value, bool):
        yield f"{path}: expected boolean, got &{{{go_value(value)}}}"
    elif schema.type in ("int32", "int64", "float") and type(value) not in (int, float):
        yield f"{path}: expected numeric (int or float), got {_GO_TYPES[type(value)]}"


def keyless_items(schema: Schema, value: Any) -> Iterator[str]:
    """The one problem that keeps a stored object from being applied to."""
    return (problem for problem in problems(schema, value) if _KEYLESS in problem)


def wrong_field_sets(schema: Schema, value: Any) -> Iterator[str]:
    """Finds a `fieldsV1` that is no map, such as in the `managedFields` of a pod template."""
    return (problem for problem in problems(schema, value) if ".fieldsV1: expected map" in problem)


def _in_list(schema: Schema, value: Any, path: str) -> Iterator[str]:
    if not isinstance(value, list):
        yield f"{path}: expected list, got &{{{go_value(value)}}}"
        return
    seen, of_any_strings = set(), schema.atomic and (schema.item or ANY).type == "string"
    for index, item in enumerate(value):
        if of_any_strings and type(item) is str:
            continue
        at = f"[{index}]"
        if not schema.atomic:
            if fault := _unidentifiable(schema, item):
                yield f"{path}: element {index}: {fault}"
                return
            if (at := show_step(fieldset.item_step(schema, item))) in seen:
                yield f"{path}: duplicate entries for key {at}"
            seen.add(at)
        yield from problems(schema.item or ANY, item, path + at)


def _unidentifiable(schema: Schema, item: Any) -> str:
    if not schema.list_keys:
        if item is None:
            return "associative list without keys has an element that's an explicit null"
        if isinstance(item, dict | list):
            shape = "map" if isinstance(item, dict) else "list"
            return f"associative list without keys has an element that's a {shape} type"
    elif item is None:
        return "associative list with keys may not have a null element"
    elif not isinstance(item, dict):
        return "associative list with keys may not have non-map elements"
    elif fieldset.item_step(schema, item) == "k:{}":
        keys = " ".join(map(quote, schema.list_keys))
        return f"{_KEYLESS} [{keys}] (and doesn't have default values for any key fields)"
    return ""


def _go_syntax(value: Any) -> str:
    """As Go's `%#v`."""
    if isinstance(value, dict):
        return f"{_GO_TYPES[dict]}{{{', '.join(f'{quote(key)}:{_go_syntax(value[key])}' for key in sorted(value))}}}"
    if isinstance(value, list):
        return f"{_GO_TYPES[list]}{{{', '.join(map(_go_syntax, value))}}}"
    return quote(value) if isinstance(value, str) else "interface {}(nil)" if value is None else go_value(value)
