"""Server-side apply: merges what a manager wants into an object, and takes out what it no longer wants."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import orjson

from fakeapi.meta.objects import Obj

from ..model import ANY, Schema
from . import fieldset, managed_fields
from .fieldset import MEMBER, FieldSet
from .managed_fields import Manager, Version

_METADATA: FieldSet = {"f:metadata": MEMBER}


class Conflict(NamedTuple):
    entry: Obj
    """Of the manager that owns the fields."""
    fields: FieldSet


class Applied(NamedTuple):
    obj: Obj
    entries: list[Obj]
    """As they are once the conflicts are overridden."""
    conflicts: list[Conflict]


def apply(
    schema: Schema,
    live: Obj,
    config: Obj,
    manager: Manager,
    ignored: tuple[str, ...],
    now: str,
    versions: Mapping[str, Version],
) -> Applied:
    """`config` must have passed `typecheck`. The result shares parts of both objects.

    An entry in one of the other `versions` is read against the object as that version shows it.
    """
    entries: list[Obj] = live["metadata"].get("managedFields", [])
    others = [entry for entry in entries if not manager.wrote(entry)]
    previous = next(filter(manager.wrote, entries), None)
    wanted = owned_fields(schema, managed_fields.ownable(config, ignored))
    if not wanted.get("f:metadata"):
        wanted.pop("f:metadata", None)

    result = _merged(schema, live, config)
    if previous is not None and (previous.get("fieldsV1", {}) != wanted or previous["apiVersion"] in versions):
        claims = [manager.entry(wanted, now), *others]
        result = _released(Version(schema, _same, _same), versions, result, previous, claims)

    here = fieldset.compare(schema, managed_fields.ownable(live, ignored), managed_fields.ownable(result, ignored))
    elsewhere = managed_fields.changes_in(versions, live, result, ignored)
    conflicts, remaining = [], []
    for entry in others:
        changed, removed = elsewhere.get(entry["apiVersion"], here)
        owned = entry.get("fieldsV1", {})
        if (fields := fieldset.difference(owned, changed)) is not owned:
            conflicts.append(Conflict(entry, fieldset.difference(owned, fields)))
        if fields := fieldset.difference(fields, removed):
            remaining.append(entry if fields is owned else entry | {"fieldsV1": fields})
    if wanted:
        last_change = (previous or {}).get("time", "") if result == live else now
        remaining.append(manager.entry(wanted, last_change))
    return Applied(result, managed_fields.in_order(remaining), conflicts)


def _same(obj: Obj) -> Obj:
    return obj


def _released(own: Version, versions: Mapping[str, Version], obj: Obj, previous: Obj, claims: list[Obj]) -> Obj:
    """Without the fields of the `previous` entry that none of the `claims` holds, in whichever version."""
    held: dict[Version, FieldSet] = {}
    for entry in claims:
        version = versions.get(entry["apiVersion"], own)
        held[version] = fieldset.union(held.get(version, _METADATA), entry.get("fieldsV1", {}))
    home, dropped = versions.get(previous["apiVersion"], own), previous.get("fieldsV1", {})
    at_home = home.there(obj)
    rest = home.back(_pruned(home.schema, at_home, dropped, held.pop(home, _METADATA)))
    if not held:
        return rest
    for (schema, there, back), fields in held.items():  # what went is put back if it is held in another version
        full, kept = there(obj), fieldset.union(fieldset.whole(schema, there(rest)), fields)
        rest = back(_pruned(schema, full, fieldset.whole(schema, full), kept))
    return home.back(_pruned(home.schema, at_home, dropped, fieldset.whole(home.schema, home.there(rest))))


def owned_fields(schema: Schema, value: Any) -> FieldSet:
    """What an applier owns within a value: the leaves, and each item of a list or map, but no struct on the way."""
    found: FieldSet = {}
    for step, (inner, part) in (fieldset.parts(schema, value) or {}).items():
        if within := owned_fields(inner, part):
            found[step] = within if _is_named(schema, step) else {".": MEMBER} | within
        elif part == {} or fieldset.parts(inner, part) is None or not _is_named(schema, step):
            found[step] = MEMBER
    return found


def _is_named(schema: Schema, step: str) -> bool:
    return step.startswith("f:") and step[2:] in schema.fields


def _merged(schema: Schema, live: Any, config: Any) -> Any:
    if schema.atomic:
        return config
    if isinstance(live, dict) and isinstance(config, dict):
        fields, other = schema.fields, schema.item or ANY
        return live | {
            name: _merged(fields[name].schema if name in fields else other, live.get(name), part)
            for name, part in config.items()
        }
    if isinstance(live, list) and isinstance(config, list) and schema.item is not None:
        return _merged_items(schema, live, config)
    # Null is a value for a scalar, and says nothing about a map or list that has content.
    return live if config is None and fieldset.parts(schema, live) else config


def _merged_items(schema: Schema, live: list[Any], config: list[Any]) -> list[Any]:
    """The applied items come in their order. Any other stays ahead of the applied item that it was ahead of."""
    wanted = {fieldset.item_step(schema, item): item for item in config}
    present = [(fieldset.item_step(schema, item), item) for item in live]
    position = {step: index for index, (step, _) in reversed(list(enumerate(present)))}
    awaited = [position[step] for step in reversed(wanted) if step in position]
    result, passed = [], 0
    for step, item in wanted.items():
        limit = awaited[-1] if awaited and awaited[-1] >= passed else len(present)
        result += [other for name, other in present[passed:limit] if name not in wanted]
        passed = limit
        if step in position:
            item = _merged(schema.item or ANY, live[awaited.pop()], item)
        result.append(item)
    return result + [other for name, other in present[passed:] if name not in wanted]


def _pruned(schema: Schema, value: Any, dropped: FieldSet, kept: FieldSet) -> Any:
    """Without the parts that are in `dropped` and not in `kept`."""
    if (parts := fieldset.parts(schema, value)) is None:
        return value
    steps = list(parts) if isinstance(value, dict) else [fieldset.item_step(schema, item) for item in value]
    remaining = []
    for step, part in zip(steps, value.values() if isinstance(value, dict) else value, strict=True):
        if step in dropped:
            if _holds(schema, dropped, step) and not _holds(schema, kept, step):
                continue
            rest = _pruned(parts[step][0], part, dropped[step], kept.get(step, MEMBER))
            part = rest if rest or rest == part else None  # emptied, but not removed: its other owners keep it
        remaining.append((step, part))
    return {step[2:]: part for step, part in remaining} if isinstance(value, dict) else [part for _, part in remaining]


def _holds(schema: Schema, fields: FieldSet, step: str) -> bool:
    """To hold anything within a struct is to hold the struct."""
    return step in fields and (not fields[step] or "." in fields[step] or _is_named(schema, step))


def paths(fields: FieldSet, above: str = "") -> Iterator[str]:
    """Such as `.spec.containers[name="web"].image`: at each level the members first, and then what is below them."""
    steps = sorted(fields.keys() - {"."})
    yield from (above + show_step(step) for step in steps if not fields[step] or "." in fields[step])
    for step in steps:
        yield from paths(fields[step], above + show_step(step))


def show_step(step: str) -> str:
    kind, text = step[:2], step[2:]
    if kind == "k:":
        keys = orjson.loads(text)
        return f"[{','.join(f'{name}={orjson.dumps(value).decode()}' for name, value in keys.items())}]"
    return f".{text}" if kind == "f:" else f"[={text}]"
