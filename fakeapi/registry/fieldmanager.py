"""Records, in `managedFields`, what a create or update changes.

Upstream: k8s.io/apimachinery/pkg/util/managedfields.
"""

import orjson

from fakeapi.meta.objects import NOTHING, Obj, put, without
from fakeapi.rest.draft import Canonical, Repeated, Shape, as_sent
from fakeapi.rest.interfaces import Call
from fakeapi.schema.decode import with_empties_marked, zero
from fakeapi.schema.fieldmanager import fieldset, managed_fields, typed
from fakeapi.schema.model import Schema

from . import version_converter


def _is_untrackable(schema: Schema, draft: Obj, old: Obj | None, entries: list[Obj]) -> bool:
    """The real server stops tracking an object that does not fit its schema for merging, though it decodes."""
    if fieldset.has_empty_key(entries) and any(any(typed.keyless_items(schema, each)) for each in (draft, old)):
        return True
    return b'"fieldsV1":' in orjson.dumps(without(draft, "metadata")) and any(typed.wrong_field_sets(schema, draft))


def record_update(call: Call, draft: Obj, old: Obj | None) -> None:
    if call.keeps_managed_fields:
        return
    sent = as_sent(draft)
    if type(sent) is not Canonical and type(sent) is not Repeated:
        _record(call, draft, old)
    elif old is not None:
        _record_status(call, draft, old)
    elif (shape := sent.shape) is None:
        _record(call, draft, None)
    else:
        _record_new(call, draft, shape)


def _record_new(call: Call, draft: Obj, shape: Shape) -> None:
    """Objects of one shape that one manager creates within a second share their entries."""
    like, now = shape.entries, call.registry.clock.stamp()
    if like and like[0]["manager"] == call.manager and like[0]["time"] == now:
        draft["metadata"]["managedFields"] = like
    else:
        _record(call, draft, None)
        shape.entries = draft["metadata"].get("managedFields")


def _record_status(call: Call, draft: Obj, old: Obj) -> None:
    """Records a write that changes nothing but the status. A pod's has its address as a key, so it is like no other."""
    resource, entries = call.resource, old["metadata"].get("managedFields")
    if not entries or version_converter.readable(call, entries) is not entries:
        _record(call, draft, old)
        return
    manager = managed_fields.Manager(call.manager, "Update", resource.api_version, "status")
    before, after, now = {"status": old["status"]}, {"status": draft["status"]}, call.registry.clock.stamp()
    entries = managed_fields.after_update(resource.schema, before, after, entries, manager, now, is_common=False)
    put(draft["metadata"], "managedFields", entries)


def _record(call: Call, draft: Obj, old: Obj | None) -> None:
    meta, schema = draft["metadata"], call.resource.schema
    stored = [] if old is None else old["metadata"].get("managedFields", [])
    entries = stored if call.subresource else managed_fields.starting_entries(meta.get("managedFields"), stored)
    if entries or old is None:  # an object whose entries were cleared stays untracked
        ignored = call.strategy.unowned(call, draft)
        before = managed_fields.ownable(old, ignored) if old else managed_fields.ownable_of_nothing(schema, ignored)
        after = managed_fields.ownable(draft, ignored)
        if not call.user.controller and call.resource.strategy.built_in:
            if _is_untrackable(schema, draft, old, entries):
                meta.pop("managedFields", None)
                return
            after = with_empties_marked(schema, as_sent(draft), after) if old else after
        entries = version_converter.readable(call, entries)
        others = version_converter.others(call, entries)
        elsewhere = (
            managed_fields.changes_in(others, old or {"metadata": {}} | zero(schema), draft, ignored)
            if others
            else NOTHING
        )
        manager = managed_fields.Manager(call.manager, "Update", call.resource.api_version, call.subresource)
        now = call.registry.clock.stamp()
        entries = managed_fields.after_update(schema, before, after, entries, manager, now, elsewhere)
    put(meta, "managedFields", entries)
