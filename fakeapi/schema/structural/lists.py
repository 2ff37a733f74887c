"""Lists whose items must differ: sets, and maps by their keys."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from .props import LIST_TYPE, containers, identity, key_of


def duplicates(props: Obj, obj: Obj) -> Errors:
    for path, inner, value in containers(props, obj):
        if isinstance(value, list) and (list_type := inner.get(LIST_TYPE)) in ("set", "map"):
            yield from _repeats(path, value) if list_type == "set" else _repeated_keys(path, inner, value)


def _repeated_keys(path: str, props: Obj, value: list[Any]) -> Errors:
    for index, item in enumerate(value):
        if item is not None and not isinstance(item, dict):
            yield field.invalid(f"{path}[{index}]", item, "must be an object for an array of list-type map")
            return
    yield from _repeats(path, [key_of(props, item or {}) for item in value])


def _repeats(path: str, keys: list[Any]) -> Iterator[field.FieldError]:
    seen: Counter[bytes] = Counter()
    for index, key in enumerate(keys):
        seen[name := identity(key)] += 1
        if seen[name] == 2:
            yield field.duplicate(f"{path}[{index}]", key)
