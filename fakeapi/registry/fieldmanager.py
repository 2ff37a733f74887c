"""Records, in `managedFields`, what a create or update changes."""

from fakeapi.meta.objects import NOTHING, Obj, put
from fakeapi.schema import ownership
from fakeapi.schema.decode import zero

from . import versions
from .call import Call


def record_update(call: Call, draft: Obj, old: Obj | None) -> None:
    if call.ownership_recorded:
        return
    meta, schema = draft["metadata"], call.resource.schema
    stored = [] if old is None else old["metadata"].get("managedFields", [])
    entries = stored if call.subresource else ownership.starting_entries(meta.get("managedFields"), stored)
    if entries or old is None:  # an object whose entries were cleared stays untracked
        ignored = call.strategy.unowned(call, draft)
        before = ownership.ownable(old, ignored) if old else ownership.ownable_of_nothing(schema, ignored)
        after = ownership.ownable(draft, ignored)
        entries = versions.readable(call, entries)
        others = versions.others(call, entries)
        elsewhere = (
            ownership.changes_in(others, old or {"metadata": {}} | zero(schema), draft, ignored) if others else NOTHING
        )
        manager = ownership.Manager(call.manager, "Update", call.resource.api_version, call.subresource)
        now = call.registry.clock.stamp()
        entries = ownership.after_update(schema, before, after, entries, manager, now, elsewhere)
    put(meta, "managedFields", entries)
