"""Sets of fields, in the `FieldsV1` form that `managedFields` stores.

`{"f:a": {}}` holds the field a. `{"f:a": {"f:b": {}}}` holds a.b but not a, and with `".": {}` beside `f:b` it holds
both. Sets never change once made, so they share their parts.
"""

from functools import lru_cache
from typing import Any

import orjson

from fakeapi.meta.objects import json_to_keep

from ..model import ANY, Schema

FieldSet = dict[str, Any]
MEMBER: FieldSet = {}
_ITSELF: FieldSet = {".": MEMBER}
_MAX_SHARED_BYTES = 4096
_SCALARS = frozenset((str, int, bool, float, type(None)))


class _Shared(dict[str, Any]):
    """A set that many objects hold. It can be the key of a cache, so sums with it are worked out once."""

    __slots__ = ()
    __hash__ = object.__hash__  # type: ignore[assignment]


def union(left: FieldSet, right: FieldSet) -> FieldSet:
    result = dict(left)
    for step, inner in right.items():
        mine = result.get(step)
        if mine is None:
            result[step] = inner
        elif type(mine) is _Shared and type(inner) is _Shared:
            result[step] = _union_of_shared(mine, inner)
        elif mine != inner:
            result[step] = union(mine or _ITSELF, inner or _ITSELF)
    return result


@lru_cache(maxsize=256)
def _union_of_shared(left: _Shared, right: _Shared) -> FieldSet:
    return shared(union(left, right))


def difference(left: FieldSet, right: FieldSet) -> FieldSet:
    """`left` itself, if it has nothing of `right`."""
    result = left
    for step in left.keys() & right.keys():
        mine, inner = left[step] or _ITSELF, right[step]
        if step == ".":
            rest: FieldSet = {}
        elif type(mine) is _Shared and type(inner) is _Shared:
            rest = _difference_of_shared(mine, inner)
        else:
            rest = difference(mine, inner or _ITSELF)
        if rest is not mine:
            result = dict(left) if result is left else result
            if rest:
                result[step] = MEMBER if rest == _ITSELF else rest
            else:
                del result[step]
    return result


@lru_cache(maxsize=256)
def _difference_of_shared(left: _Shared, right: _Shared) -> FieldSet:
    return left if (rest := difference(left, right)) is left else shared(rest)


def parts(schema: Schema, value: Any) -> dict[str, tuple[Schema, Any]] | None:
    """The separately owned parts of a value, by their steps. None for a value that is owned as a whole."""
    if schema.atomic:
        return None
    if isinstance(value, dict):
        fields, other = schema.fields, schema.item or ANY
        return {f"f:{name}": (fields[name].schema if name in fields else other, part) for name, part in value.items()}
    if isinstance(value, list) and schema.item is not None:
        items = {item_step(schema, item): (schema.item, item) for item in value}
        return items if len(items) == len(value) else items | _repeated(schema, value)
    return None


def _repeated(schema: Schema, items: list[Any]) -> dict[str, tuple[Schema, Any]]:
    """Items that share a key are owned together, as a whole."""
    by_step: dict[str, list[Any]] = {}
    for item in items:
        by_step.setdefault(item_step(schema, item), []).append(item)
    return {step: (ANY, same) for step, same in by_step.items() if len(same) > 1}


def item_step(schema: Schema, item: Any) -> str:
    """What names an item of a list that is not atomic."""
    if not schema.list_keys or not isinstance(item, dict):
        return "v:" + orjson.dumps(item, option=orjson.OPT_SORT_KEYS).decode()
    if len(schema.list_keys) == 1 and type(text := item.get(schema.list_keys[0])) is str and len(text) < 256:
        return _step_by_text(schema.list_keys[0], text)
    fields = (schema.item or ANY).fields
    key = {
        name: item[name] if name in item else fields[name].default
        for name in schema.list_keys
        if name in item or (name in fields and fields[name].default is not None)
    }
    return "k:" + orjson.dumps(key, option=orjson.OPT_SORT_KEYS).decode()


@lru_cache(maxsize=1024)
def _step_by_text(name: str, text: str) -> str:
    return "k:" + orjson.dumps({name: text}).decode()


def shared(fields: FieldSet, depth: int = 2) -> FieldSet:
    """An equal set, made of parts that other objects hold too: those of one kind mostly have the same fields."""
    if not fields or type(fields) is _Shared or len(encoded := json_to_keep(fields)) > _MAX_SHARED_BYTES:
        return fields
    if not (place := _place_for(encoded)):
        inner = {step: part and shared(part, depth - 1) for step, part in fields.items()} if depth else fields
        place.append(_Shared(inner))
    return place[0]


@lru_cache(maxsize=1024)
def _place_for(encoded: bytes) -> list[FieldSet]:
    """Holds the first set that had this encoding."""
    return []


def has_keyless_item(fields: FieldSet) -> bool:
    return b'"k:{}":' in orjson.dumps(fields)


def has_empty_key(holder: Any) -> bool:
    """Whether a set anywhere in `holder` names an item by an empty string."""
    return rb":\"\"" in orjson.dumps(holder)


def whole(schema: Schema, value: Any) -> FieldSet:
    """The node for a value and all that is in it."""
    if schema.atomic or not value:
        return MEMBER
    node = {".": MEMBER}
    if isinstance(value, dict):
        fields, other = schema.fields, schema.item or ANY
        for name, part in value.items():
            if type(part) in _SCALARS:
                node["f:" + name] = MEMBER
            else:
                node["f:" + name] = whole(fields[name].schema if name in fields else other, part)
    elif isinstance(value, list) and schema.item is not None:
        for item in value:
            step = item_step(schema, item)
            node[step] = MEMBER if step in node else whole(schema.item, item)
    else:
        return MEMBER
    return node


def compare(schema: Schema, old: Any, new: Any) -> tuple[FieldSet, FieldSet]:
    """The fields within a value that were added or changed, and those that were removed."""
    if isinstance(new, dict) and isinstance(old, dict):
        changed: FieldSet = {}
        removed: FieldSet = {}
        fields, other = schema.fields, schema.item or ANY
        for name, part in new.items():
            if (before := old.get(name, MEMBER)) is not MEMBER and (before is part or before == part):
                continue
            if type(part) in _SCALARS and (before is MEMBER or type(before) in _SCALARS):
                changed["f:" + name] = MEMBER
            else:
                inner = fields[name].schema if name in fields else other
                _compare_part("f:" + name, inner, before, part, changed, removed)
        for name in old:
            if name not in new:
                removed["f:" + name] = whole(fields[name].schema if name in fields else other, old[name])
        return changed, removed
    if len(pair := orjson.dumps((old, new))) > _MAX_SHARED_BYTES:
        return _compare_parts(schema, old, new)
    if not (place := _place_for_comparison(schema, bytes(memoryview(pair)))):
        changed, removed = _compare_parts(schema, old, new)
        place.append((shared(changed, 0), shared(removed, 0)))
    return place[0]


@lru_cache(maxsize=256)
def _place_for_comparison(schema: Schema, pair: bytes) -> list[tuple[FieldSet, FieldSet]]:
    """The objects of a workload go through the same changes, such as to their conditions."""
    return []


def _compare_parts(schema: Schema, old: Any, new: Any) -> tuple[FieldSet, FieldSet]:
    changed: FieldSet = {}
    removed: FieldSet = {}
    old_parts, new_parts = parts(schema, old) or {}, parts(schema, new) or {}
    for step, (inner, part) in new_parts.items():
        former, before = old_parts.pop(step, (inner, MEMBER))
        if former is not inner:  # a key has come to be repeated, or has ceased to be: the one goes and the other comes
            removed[step], changed[step] = whole(former, before), whole(inner, part)
        elif before is MEMBER or before != part:
            _compare_part(step, inner, before, part, changed, removed)
    for step, (inner, part) in old_parts.items():
        removed[step] = whole(inner, part)
    return changed, removed


def _compare_part(step: str, schema: Schema, old: Any, new: Any, changed: FieldSet, removed: FieldSet) -> None:
    """`old` is MEMBER where there was nothing."""
    if old is MEMBER:
        changed[step] = whole(schema, new)
    elif not schema.atomic and _has_parts(schema, old, new):
        inner_changed, inner_removed = compare(schema, old, new)
        if inner_changed:
            changed[step] = inner_changed
        if inner_removed:
            removed[step] = inner_removed
    else:
        changed[step] = MEMBER


def _has_parts(schema: Schema, old: Any, new: Any) -> bool:
    if schema.type == "list":
        return bool(old or new)
    return bool((old and isinstance(old, dict)) or (new and isinstance(new, dict)))
