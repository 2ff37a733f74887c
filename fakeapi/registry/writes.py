"""Create and update, from the draft on: ownership, admission, preparation, validation and the commit.

Upstream: k8s.io/apiserver/pkg/registry/generic/registry/store.go.
"""

import re
from collections.abc import Iterable
from itertools import chain

import orjson

from fakeapi.meta import errors, field
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj, is_terminating, put
from fakeapi.rest.draft import as_sent
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Edit
from fakeapi.schema.fieldmanager import managed_fields
from fakeapi.store.indexer import StoredObject

from . import fieldmanager, metadata, reads, size

_SET_BY_SERVER = {"selfLink", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"}
_VERSION = re.compile("0*[1-9][0-9]{0,18}")
_NAME_ATTEMPTS = 8
_UPDATE_ATTEMPTS = 200
"""Ends the loop with a webhook that itself changes the object on every call."""


async def create(call: Call, draft: Obj) -> Obj:
    registry, resource, strategy = call.registry, call.resource, call.strategy
    for name in draft["metadata"].keys() & _SET_BY_SERVER:
        del draft["metadata"][name]
    call = call.named(draft["metadata"].get("name", ""))
    fieldmanager.record_update(call, draft, None)
    await registry.admission.mutate(call, draft, None)
    metadata.drop_repeated_owners(draft["metadata"], call.warn)

    meta, table = draft["metadata"], call.table
    if "name" not in meta and (prefix := meta.get("generateName")):
        for _ in range(_NAME_ATTEMPTS):
            meta["name"] = registry.entropy.name(prefix) if strategy.suffixes_names else prefix
            if (call.namespace, meta["name"]) not in table.rows:
                break
    call = call.named(meta.get("name", ""))
    meta["uid"], meta["creationTimestamp"] = registry.entropy.uid(), registry.clock.stamp()
    if strategy.counts_generations:
        meta["generation"] = 1
    if "status" in resource.subresource:
        strategy.reset_status(draft, None, call)
    strategy.prepare_create(draft, call)
    call = call.named(meta.get("name", ""))
    _validate_new(call, draft)
    await registry.admission.validate(call, draft, None)

    if "resourceVersion" in meta and _VERSION.fullmatch(meta["resourceVersion"]) and not call.dry_run:
        raise errors.failure("resourceVersion should not be set on objects to be created")
    stored = await _as_stored(call, draft)
    if (present := table.find(call.key)) is not None:
        raise errors.already_exists(resource, call.name, terminating=is_terminating(present))
    strategy.before_commit(stored, None, call)
    call.reply_with(201)
    return await reads.served(call, commit(call, stored))


async def check_imported(call: Call, draft: Obj) -> Obj:
    """Returns the stored form of an object that another cluster has admitted. It keeps its UID, its age and its status.

    The caller stores it, together with the objects that it belongs with.
    """
    meta, strategy = draft["metadata"], call.strategy
    meta.pop("selfLink", None)
    meta["creationTimestamp"] = meta.get("creationTimestamp") or call.registry.clock.stamp()
    if strategy.counts_generations:
        meta.setdefault("generation", 1)
    if "status" in call.resource.subresource and not as_sent(draft).get("status"):
        strategy.reset_status(draft, None, call)
    _validate_new(call, strategy.as_created(draft))
    return await _as_stored(call, draft)


def _validate_new(call: Call, draft: Obj) -> None:
    """The real server validates in two rounds, and the faults of the first hide those of the second."""
    strategy, meta = call.strategy, draft["metadata"]
    in_metadata = metadata.validate_create(meta, strategy, namespaced=call.resource.namespaced)
    early, late = ((), in_metadata) if strategy.validates_metadata_last else (in_metadata, ())
    _refuse(call, chain(early, strategy.validate_create(draft)))
    if (unfit := metadata.validate_as_path(meta)) or late:
        _refuse(call, chain(unfit, late))
    _warn(call, draft, None)


async def _as_stored(call: Call, draft: Obj) -> Obj:
    """Returns a plain dict in the version that the table holds."""
    conversion = call.resource.conversion
    return await conversion.inward(call, dict(draft)) if conversion else dict(draft)


async def update(call: Call, edit: Edit, *, may_create: bool = False) -> Obj:
    resource, table = call.resource, call.table
    for _ in range(_UPDATE_ATTEMPTS):
        if (current := table.rows.get(call.key)) is None:
            if not call.subresource and (may_create or (call.verb == "update" and call.strategy.creates_on_update)):
                draft = edit(None)
                _check_uid(call, draft["metadata"], "")
                if not call.dry_run:  # a real dry run echoes it
                    draft["metadata"].pop("resourceVersion", None)
                return await create(call, draft)
            raise errors.not_found(resource, call.name)
        old = await reads.served(call, current.obj)
        new = await _revise(call, edit(old), old)
        stored = await _as_stored(call, new)
        if table.rows.get(call.key) is current:  # else it changed while a webhook was thinking
            return await reads.served(call, _finish_update(call, stored, current))
    raise errors.conflict(resource, call.name)


async def _revise(call: Call, draft: Obj, old: Obj) -> Obj:
    admission, strategy, before = call.registry.admission, call.strategy, old["metadata"]
    _check_preconditions(call, draft["metadata"], before)
    fieldmanager.record_update(call, draft, old)
    await admission.mutate(call, draft, old)
    metadata.drop_repeated_owners(draft["metadata"], call.warn)

    meta = draft["metadata"]
    meta.setdefault("uid", before["uid"])
    for name in ("resourceVersion", "creationTimestamp", "generation"):
        put(meta, name, before.get(name))
    if "deletionTimestamp" in before:
        meta["deletionTimestamp"] = before["deletionTimestamp"]
    if "deletionGracePeriodSeconds" in before:
        meta.setdefault("deletionGracePeriodSeconds", before["deletionGracePeriodSeconds"])

    if call.subresource == "status":
        for name in strategy.status_keeps:
            put(meta, name, before.get(name))
        sent, draft = draft, old | {"metadata": meta}
        draft.pop("status", None)
        if "status" in sent:
            draft["status"] = sent["status"]
        strategy.prepare_status(draft, old, call)
        problems = strategy.validate_status(draft, old)
    else:
        if "status" in call.resource.subresource:
            strategy.reset_status(draft, old, call)
        strategy.prepare_update(draft, old, call)
        if strategy.counts_generations and strategy.is_new_generation(draft, old):
            meta["generation"] = before.get("generation", 0) + 1
        problems = strategy.validate_update(draft, old)
    _refuse(call, chain(metadata.validate_update(meta, before, strategy), problems))
    _warn(call, draft, old)
    await admission.validate(call, draft, old)
    return draft


def _check_uid(call: Call, meta: Obj, stored: str) -> None:
    if call.verb == "update" and meta.get("uid", stored) != stored:
        root = "/" if call.dry_run else "/registry/"
        place = root + "/".join(filter(None, (call.resource.plural, *call.key)))
        mismatch = f"UID in precondition: {meta['uid']}, UID in object meta: {stored}"
        detail = f"Key: {place}, ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: {mismatch}"
        raise errors.conflict(call.resource, call.name, f"StorageError: invalid object, Code: 4, {detail}")


def _check_preconditions(call: Call, meta: Obj, before: Obj) -> None:
    _check_uid(call, meta, before["uid"])
    if (sent := meta.get("resourceVersion", "0")) == before["resourceVersion"]:
        return
    try:
        if reads.parse_version(sent):
            raise errors.conflict(call.resource, call.name)
    except ValueError as error:
        raise errors.failure(str(error)) from None
    if call.strategy.needs_resource_version:
        missing = field.invalid("metadata.resourceVersion", 0, "must be specified for an update")
        raise errors.invalid(call.resource.group, call.resource.plural, call.name, [missing])


def _refuse(call: Call, problems: Iterable[FieldError]) -> None:
    group = call.strategy.invalid_in_group
    errors.refuse_invalid(call.resource.group if group is None else group, call.resource.kind, call.name, problems)


def _warn(call: Call, new: Obj, old: Obj | None) -> None:
    if call.response is not None:
        strategy, is_status = call.strategy, call.subresource == "status"
        for warning in strategy.status_warnings(new, old) if old and is_status else strategy.warnings(new, old):
            call.warn(warning)


def _finish_update(call: Call, new: Obj, current: StoredObject) -> Obj:
    old, meta = current.obj, new["metadata"]
    call.strategy.before_commit(new, old, call)
    if "deletionTimestamp" in meta and not must_stay(call, new):
        if not call.dry_run:
            call.registry.store.remove(call.table, call.key, call.user)
        return new
    # Sharing what is equal saves memory, and lets controllers tell by identity what changed.
    unchanged = len(new) == len(old)
    for name, part in new.items():
        if name in old and (old[name] is part or old[name] == part):
            new[name] = part if name == "metadata" else old[name]
        elif name != "metadata":
            unchanged = False
    if unchanged and _same_but_for_times(meta, old["metadata"]):
        return old
    return commit(call, new)


def _same_but_for_times(meta: Obj, before: Obj) -> bool:
    untracked = {"managedFields": None}
    return meta | untracked == before | untracked and managed_fields.same_but_for_times(
        meta.get("managedFields", []), before.get("managedFields", [])
    )


def must_stay(call: Call, marked: Obj) -> bool:
    """Whether something keeps an object that is marked for deletion."""
    meta = marked["metadata"]
    return bool(
        meta.get("finalizers") or meta.get("deletionGracePeriodSeconds") or call.resource.strategy.holds(marked)
    )


def commit(call: Call, obj: Obj, *, is_tweak: bool = False) -> Obj:
    """The last step alone, for an endpoint that derives the stored form itself. `obj` and its metadata are fresh.

    A tweak adds no text of unlimited length to the stored object, so a small one need not be measured again.
    """
    if call.dry_run:
        return obj
    table, key = call.table, call.key
    length = table.rows[key].size if is_tweak else 0
    if not 0 < length < size.SURELY_FITS:
        length = len(orjson.dumps(obj))
    if length >= size.SURELY_FITS:
        obj = size.fitted(call, obj)
    return call.registry.store.put(table, key, obj, call.user, length).obj
