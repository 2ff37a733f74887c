"""Reading a decoded JSONSchemaProps, and walking a value along it."""

from collections.abc import Iterator
from typing import Any

import orjson

from fakeapi.meta.objects import Obj

EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_KEYS = "x-kubernetes-list-map-keys"
LIST_TYPE = "x-kubernetes-list-type"
MAP_TYPE = "x-kubernetes-map-type"
PRESERVE = "x-kubernetes-preserve-unknown-fields"
RULES = "x-kubernetes-validations"
META_FIELDS = ("apiVersion", "kind", "metadata")

ABSENT: Any = object()
"""No value, as opposed to null."""
NO_PATH = "<nil>"
"""Where the real server reports what is wrong with an object as a whole."""


def properties(props: Obj) -> dict[str, Obj]:
    return props.get("properties") or {}


def items(props: Obj) -> Obj | None:
    found = props.get("items")
    return found if isinstance(found, dict) else None


def additional(props: Obj) -> Obj | None:
    found = props.get("additionalProperties")
    return found if isinstance(found, dict) else None


def children(path: str, props: Obj) -> Iterator[tuple[str, Obj]]:
    """The schemas of a value's parts."""
    if (inner := items(props)) is not None:
        yield f"{path}.items", inner
    for name, inner in properties(props).items():
        yield f"{path}.properties[{name}]", inner
    if (inner := additional(props)) is not None:
        yield f"{path}.additionalProperties", inner


def alternatives(path: str, props: Obj) -> Iterator[tuple[str, Obj]]:
    """The further schemas of the value itself."""
    if "not" in props:
        yield f"{path}.not", props["not"]
    for junction in ("allOf", "oneOf", "anyOf"):
        for index, inner in enumerate(props.get(junction, ())):
            yield f"{path}.{junction}[{index}]", inner


def child(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def containers(props: Obj, value: Any, path: str = "") -> Iterator[tuple[str, Obj, Any]]:
    """The objects and lists within a value that have a schema."""
    if isinstance(value, dict):
        named, other = properties(props), additional(props)
        for name, part in value.items():
            if isinstance(part, dict | list) and (inner := named.get(name, other)) is not None:
                at = child(path, name) if name in named else f"{path}[{name}]"
                yield at, inner, part
                yield from containers(inner, part, at)
    elif isinstance(value, list) and (inner := items(props)) is not None:
        for index, part in enumerate(value):
            if isinstance(part, dict | list):
                yield f"{path}[{index}]", inner, part
                yield from containers(inner, part, f"{path}[{index}]")


def identity(value: Any) -> bytes:
    """Equal for equal JSON values. To Python, true equals 1."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def is_unchanged(value: Any, old: Any) -> bool:
    return value is old or (value == old and identity(value) == identity(old))


def key_of(props: Obj, item: Obj) -> Obj:
    return {name: item[name] for name in sorted(props[LIST_KEYS]) if name in item}


def old_field(old: Any, name: str) -> Any:
    return old.get(name, ABSENT) if isinstance(old, dict) else ABSENT


def old_items(props: Obj, value: list[Any], old: Any) -> list[Any]:
    """What each item was before. Only in a list with keys can one tell."""
    if props.get(LIST_TYPE) != "map" or not props.get(LIST_KEYS) or not isinstance(old, list):
        return [ABSENT] * len(value)
    by_key = {identity(key_of(props, item)): item for item in reversed(old) if isinstance(item, dict)}
    return [by_key.get(identity(key_of(props, item)), ABSENT) if isinstance(item, dict) else ABSENT for item in value]
