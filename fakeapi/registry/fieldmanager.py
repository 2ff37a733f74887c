"""Records, in `managedFields`, what a create or update changes.

Upstream: k8s.io/apimachinery/pkg/util/managedfields.
"""

from fakeapi.meta.objects import NOTHING, Obj, put
from fakeapi.rest.interfaces import Call
from fakeapi.schema.decode import zero
from fakeapi.schema.fieldmanager import managed_fields

from . import version_converter


def record_update(call: Call, draft: Obj, old: Obj | None) -> None:
    if call.keeps_managed_fields:
        return
    meta, schema = draft["metadata"], call.resource.schema
    stored = [] if old is None else old["metadata"].get("managedFields", [])
    entries = stored if call.subresource else managed_fields.starting_entries(meta.get("managedFields"), stored)
    if entries or old is None:  # an object whose entries were cleared stays untracked
        ignored = call.strategy.unowned(call, draft)
        before = managed_fields.ownable(old, ignored) if old else managed_fields.ownable_of_nothing(schema, ignored)
        after = managed_fields.ownable(draft, ignored)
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
