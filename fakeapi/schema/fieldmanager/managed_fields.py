"""Keeps `metadata.managedFields`: which manager last set each field.

Upstream: k8s.io/apimachinery/pkg/util/managedfields.

Each entry of `metadata.managedFields` is a manager and the set of fields that it owns. An update takes every field that
it changes away from the other managers, and never conflicts. An apply owns exactly the fields that it names: it
conflicts if it would change another manager's field, and it removes a field that it has stopped naming unless someone
else owns that too. So after `warp` applies `{a: 1, b: 1}` and `weft` updates `a` to 2, `warp` owns only `b`. If `warp`
then applies `{c: 1}`, `b` goes and `a` stays.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from fakeapi.meta.objects import NOTHING, Obj

from ..decode import zero
from ..model import Schema
from . import fieldset
from .fieldset import FieldSet

MAX_UPDATE_ENTRIES = 10
_OWNED_METADATA = (
    *("generateName", "labels", "annotations", "ownerReferences", "finalizers"),
    *("deletionTimestamp", "deletionGracePeriodSeconds"),
)


class Manager(NamedTuple):
    name: str
    operation: str
    api_version: str
    subresource: str = ""

    def wrote(self, entry: Obj) -> bool:
        """An applier is the same in every version; an updater is a different one in each."""
        return (
            entry.get("manager", "") == self.name
            and entry["operation"] == self.operation
            and entry.get("subresource", "") == self.subresource
            and (self.operation == "Apply" or entry["apiVersion"] == self.api_version)
        )

    def entry(self, fields: FieldSet, now: str, *, is_common: bool = True) -> Obj:
        entry: Obj = {"manager": self.name, "operation": self.operation, "apiVersion": self.api_version}
        if now:
            entry["time"] = now
        entry["fieldsType"], entry["fieldsV1"] = "FieldsV1", fieldset.shared(fields) if is_common else fields
        if self.subresource:
            entry["subresource"] = self.subresource
        return entry


class Version(NamedTuple):
    """Another version of an object's kind, with the ways between it and the version of the request."""

    schema: Schema
    there: Callable[[Obj], Obj]
    back: Callable[[Obj], Obj]


Changes = tuple[FieldSet, FieldSet]
"""The fields that were added or changed, and those that were removed."""


def changes_in(versions: Mapping[str, Version], old: Obj, new: Obj, ignored: tuple[str, ...]) -> dict[str, Changes]:
    """What a write changes, as each of the versions sees it."""
    new = new | {name: old[name] for name in ignored if name in old}
    return {
        name: fieldset.compare(schema, ownable(there(old), ignored), ownable(there(new), ignored))
        for name, (schema, there, _) in versions.items()
    }


def ownable(obj: Obj, ignored: tuple[str, ...]) -> Obj:
    """An object without what no manager owns, and without the fields (`a` or `a.b`) that this write cannot change."""
    view, meta = dict(obj), obj["metadata"]
    dropped, nested = _by_depth(ignored)
    for name in dropped:
        view.pop(name, None)
    view["metadata"] = {} if "metadata" in ignored else {name: meta[name] for name in _OWNED_METADATA if name in meta}
    for top, inner in nested:
        if inner in (view.get(top) or ()):
            view[top] = {name: part for name, part in view[top].items() if name != inner}
    return view


@lru_cache(maxsize=256)
def _by_depth(ignored: tuple[str, ...]) -> tuple[tuple[str, ...], list[tuple[str, str]]]:
    paths = (path.partition(".") for path in ignored)
    return ("kind", "apiVersion", *ignored), [(top, inner) for top, _, inner in paths if inner]


def ownable_of_nothing(schema: Schema, ignored: tuple[str, ...]) -> Obj:
    """What a new object is compared with. It is shared, and must not be changed."""
    if ignored not in schema.blanks:
        schema.blanks[ignored] = ownable({"metadata": {}} | zero(schema), ignored)
    return schema.blanks[ignored]


def starting_entries(sent: list[Obj] | None, stored: list[Obj]) -> list[Obj]:
    """A client may replace the entries with well-formed ones, or clear them by sending `[{}]`."""
    if sent == [{}]:
        return []
    return sent if sent and (sent is stored or all(map(_is_well_formed, sent))) else stored


def _is_well_formed(entry: Obj) -> bool:
    return (
        entry.get("operation") in ("Apply", "Update")
        and "apiVersion" in entry
        and entry.get("fieldsType") == "FieldsV1"
        and _is_field_set(entry.get("fieldsV1", {}))
    )


def _is_field_set(node: object) -> bool:
    return isinstance(node, dict) and all(map(_is_field_set, node.values()))


def after_update(
    schema: Schema,
    old: Obj,
    new: Obj,
    entries: list[Obj],
    manager: Manager,
    now: str,
    elsewhere: Mapping[str, Changes] = NOTHING,
    *,
    is_common: bool = True,
) -> list[Obj]:
    """The manager takes over the fields that it changed. `old` and `new` are `ownable` views.

    An entry in one of the versions of `elsewhere` loses what changed in that version. If the manager's fields
    are not `is_common`, no equal set is looked for that other objects hold.
    """
    here = fieldset.compare(schema, old, new)
    if not (here[0] or here[1]):
        return entries
    if fieldset.has_keyless_item(here[0]):  # the real server cannot name it, and gives up tracking the object
        return []
    result, mine = [], here[0]
    for entry in entries:
        changed, removed = elsewhere.get(entry["apiVersion"], here) if elsewhere else here
        fields = owned = entry.get("fieldsV1", {})
        if removed:
            fields = fieldset.difference(fields, removed)
        if changed and manager.wrote(entry):
            mine = fieldset.union(fields, changed)
        elif fields := fieldset.difference(fields, changed):
            result.append(entry if fields is owned else entry | {"fieldsV1": fields})
    if mine:
        result.append(manager.entry(mine, now, is_common=is_common))
    return in_order(result)


def in_order(entries: list[Obj]) -> list[Obj]:
    """Sorted as the real server sorts them, with the oldest updaters beyond the limit folded into one."""
    if len(entries) > 1:
        entries = sorted(entries, key=_rank)
    if len(entries) <= MAX_UPDATE_ENTRIES:
        return entries
    updates = [entry for entry in entries if entry["operation"] == "Update"]
    if len(updates) <= MAX_UPDATE_ENTRIES:
        return entries
    ancient = updates[: len(updates) - MAX_UPDATE_ENTRIES + 1]
    fields: FieldSet = {}
    for entry in ancient:
        fields = fieldset.union(fields, entry.get("fieldsV1", {}))
    folded = Manager("ancient-changes", "Update", ancient[-1]["apiVersion"]).entry(fields, ancient[-1].get("time", ""))
    return sorted([folded, *(entry for entry in entries if entry not in ancient)], key=_rank)


def _rank(entry: Obj) -> tuple[str, ...]:
    get = entry.get
    return get("operation", ""), get("time", ""), get("manager", ""), get("apiVersion", ""), get("subresource", "")


def same_but_for_times(left: list[Obj], right: list[Obj]) -> bool:
    """As on the real server, a new time that moves an entry past another makes a change."""

    def timeless(entries: list[Obj]) -> list[Obj]:
        return [entry | {"time": ""} for entry in entries]

    return left is right or (len(left) == len(right) and timeless(left) == timeless(right))
