"""The patch of a client-side apply: it sets what differs from the live object, and removes what was dropped."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from fakeapi.meta.objects import Obj
from fakeapi.schema.model import ANY, Schema


def patch_for(schema: Schema, applied: Obj, wanted: Obj, live: Obj) -> Obj:
    """A strategic merge patch. With the schema `ANY` it holds no directives, and is a JSON merge patch."""
    patch: Obj = {name: None for name in applied if name not in wanted and name in live}
    for name, value in wanted.items():
        inner = schema.fields[name].schema if name in schema.fields else schema.item or ANY
        before, now = applied.get(name), live.get(name)
        if isinstance(value, dict) and isinstance(now, dict) and "replace" not in inner.patch:
            if change := _object_patch(inner, inner.patch, before, value, now):
                patch[name] = change
        elif isinstance(value, list) and isinstance(now, list) and "merge" in inner.patch:
            merge = _keyed_list_patch if inner.merge_key else _set_patch
            patch |= merge(inner, name, before if isinstance(before, list) else [], value, now)
        elif value != now or type(value) is bool is not type(now):
            patch[name] = value
    return patch


def _object_patch(schema: Schema, strategy: tuple[str, ...], applied: Any, wanted: Obj, live: Obj) -> Obj:
    patch = patch_for(schema, applied if isinstance(applied, dict) else {}, wanted, live)
    if "retainKeys" in strategy and (patch or live.keys() - wanted.keys()):
        retained = sorted(name for name, value in wanted.items() if value is not None)
        return patch | {"$retainKeys": retained} if retained else patch
    return patch


def _set_patch(schema: Schema, name: str, applied: list[Any], wanted: list[Any], live: list[Any]) -> Obj:
    if wanted == live:
        return {}
    parts = {
        name: [item for item in wanted if item not in live],
        f"$deleteFromPrimitiveList/{name}": [item for item in applied if item not in wanted],
        f"$setElementOrder/{name}": wanted,
    }
    return {key: items for key, items in parts.items() if items}


def _keyed_list_patch(schema: Schema, name: str, applied: list[Any], wanted: list[Any], live: list[Any]) -> Obj:
    key = schema.merge_key
    before, after, now = (_by_key(items, key) for items in (applied, wanted, live))
    if len(after) < len(wanted):
        raise ValueError(f"each item of {name} needs a {key}")
    changes = []
    for identity, item in after.items():
        if identity not in now:
            changes.append(item)
        elif change := _object_patch(schema.item or ANY, schema.patch, before.get(identity), item, now[identity]):
            changes.append(change | {key: item[key]})
    changes += [{key: item[key], "$patch": "delete"} for identity, item in before.items() if identity not in after]
    if not changes and list(after) == [identity for identity in now if identity in after]:
        return {}
    parts = {name: changes, f"$setElementOrder/{name}": [{key: item[key]} for item in wanted]}
    return {key: items for key, items in parts.items() if items}


def _by_key(items: list[Any], key: str) -> dict[tuple[Hashable, int], Obj]:
    """Items may share a key, as port 53 does for TCP and UDP. Those are paired in order."""
    seen: Counter[Hashable] = Counter()
    found: dict[tuple[Hashable, int], Obj] = {}
    for item in items:
        if isinstance(item, dict) and isinstance(value := item.get(key), str | int):
            seen[value] += 1
            found[value, seen[value]] = item
    return found
