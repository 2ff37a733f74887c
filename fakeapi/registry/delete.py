"""Delete: preconditions, grace periods, and the finalizers that ask the garbage collector for a propagation.

Upstream: k8s.io/apiserver/pkg/registry/rest/delete.go.
"""

from typing import NamedTuple

from fakeapi.meta import checks, errors, field, times
from fakeapi.meta.objects import Obj, put
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import DeleteOptions

from . import reads, writes

_FINALIZERS = {"Orphan": "orphan", "Foreground": "foregroundDeletion"}
_LAST_SECOND = 253402300799  # of the year 9999


class _ByKind(NamedTuple):
    """Failed preconditions name the kind where other errors name the resource."""

    group: str
    plural: str


def options_of(given: Obj) -> DeleteOptions:
    """Checks decoded DeleteOptions."""
    policy, orphan = given.get("propagationPolicy"), given.get("orphanDependents")
    problems = []
    if policy is not None and orphan is not None:
        detail = "orphanDependents and deletionPropagation cannot be both set"
        problems.append(field.invalid("propagationPolicy", policy, detail))
    if policy not in (None, "Foreground", "Background", "Orphan"):
        problems.append(field.unsupported("propagationPolicy", policy, ("Foreground", "Background", "Orphan", "nil")))
    errors.refuse_invalid("meta.k8s.io", "DeleteOptions", "", [*problems, *checks.dry_run(given.get("dryRun", []))])
    if orphan is not None:
        policy = "Orphan" if orphan else "Background"
    required = given.get("preconditions", {})
    return DeleteOptions(given.get("gracePeriodSeconds"), policy, required.get("uid"), required.get("resourceVersion"))


async def delete(call: Call, options: DeleteOptions) -> Obj:
    admission, table = call.registry.admission, call.table
    while True:
        if (current := table.rows.get(call.key)) is None:
            raise errors.not_found(call.resource, call.name)
        old = await reads.served(call, current.obj)
        check_preconditions(call, old["metadata"], options)
        await admission.mutate(call, None, old)
        await admission.validate(call, None, old)
        if table.rows.get(call.key) is current:
            return await carry_out(call, current.obj, options)


async def carry_out(call: Call, last: Obj, options: DeleteOptions) -> Obj:
    """Deletes the stored object `last`, without asking admission."""
    table, strategy = call.table, call.strategy
    grace = strategy.grace_period(last, options.grace_period)
    marked = _marked(call, last, options, grace)
    stays = writes.must_stay(call, marked)
    if marked != last and (stays or grace is not None):
        last = writes.commit(call, marked, is_tweak=True)
    if stays:
        return await reads.served(call, last)
    if not call.dry_run:
        call.registry.store.remove(table, call.key, call.user)
        last = last | {"metadata": last["metadata"] | {"resourceVersion": str(call.registry.store.version)}}
    if strategy.returns_deleted:
        return await reads.served(call, last)
    about = errors.details(call.name, call.resource.group, call.resource.plural)
    return errors.success(about | {"uid": last["metadata"]["uid"]})


def check_preconditions(call: Call, meta: Obj, options: DeleteOptions) -> None:
    for label, wanted, found, guess in (
        ("UID", options.uid, meta["uid"], "deleted and then recreated"),
        ("ResourceVersion", options.version, meta["resourceVersion"], "modified"),
    ):
        if wanted is not None and wanted != found:
            mismatch = f"the {label} in the precondition ({wanted}) does not match the {label} in record ({found})"
            subject = _ByKind(call.resource.group, call.resource.kind)
            raise errors.conflict(subject, call.name, f"{mismatch}. The object might have been {guess}")


def _marked(call: Call, obj: Obj, options: DeleteOptions, grace: int | None) -> Obj:
    meta = dict(obj["metadata"])
    put(meta, "finalizers", _finalizers(meta.get("finalizers", []), options, call.strategy.default_propagation))
    seconds = 1 if grace is not None and grace < 0 else grace or 0
    if "deletionTimestamp" not in meta:
        _set_deadline(meta, call.registry.clock.now(), seconds)
        if "generation" in meta:
            meta["generation"] += 1
        return call.strategy.on_delete(obj | {"metadata": meta}, call)
    granted = meta.get("deletionGracePeriodSeconds", 0)
    if options.grace_period is not None and seconds < granted:  # a grace period can only be shortened
        _set_deadline(meta, times.parse(meta["deletionTimestamp"]) - granted, seconds)
    return obj | {"metadata": meta}


def _set_deadline(meta: Obj, requested_at: float, seconds: int) -> None:
    meta["deletionTimestamp"] = times.stamp(max(0, min(requested_at + seconds, _LAST_SECOND)))
    meta["deletionGracePeriodSeconds"] = seconds


def _finalizers(present: list[str], options: DeleteOptions, default: str) -> list[str]:
    """The request's policy wins over a finalizer that is already there, and that over the kind's default."""
    if options.propagation is None and any(finalizer in present for finalizer in _FINALIZERS.values()):
        return present
    wanted = _FINALIZERS.get(options.propagation or default)
    kept = [finalizer for finalizer in present if finalizer == wanted or finalizer not in _FINALIZERS.values()]
    return [*kept, wanted] if wanted and wanted not in kept else kept
