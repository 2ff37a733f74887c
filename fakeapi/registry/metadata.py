"""Validation of the metadata that every object has. Upstream: k8s.io/apimachinery/pkg/api/validation."""

from collections.abc import Callable, Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.strategy import Strategy

_STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")
_UNTRACKED = {"managedFields": None}


def validate_create(meta: Obj, strategy: Strategy, *, namespaced: bool) -> Errors:
    if prefix := meta.get("generateName"):
        for problem in _prefix_problems(prefix, strategy):
            yield field.invalid("metadata.generateName", prefix, problem)
    if name := meta.get("name"):
        for problem in strategy.check_name(name):
            yield field.invalid("metadata.name", name, problem)
    else:
        yield field.required("metadata.name", "name or generateName is required")
    if namespaced:
        yield from checks.follows(names.dns_label, "metadata.namespace", meta.get("namespace", ""))
    yield from checks.non_negative("metadata.generation", meta.get("generation"))
    yield from _validate_changed(meta, {}, strategy)


def validate_as_path(meta: Obj) -> Sequence[field.FieldError]:
    """Whatever its kind allows, a name must be fit to stand in a URL."""
    in_name = checks.follows(names.path_segment, "metadata.name", meta.get("name", ""))
    if prefix := meta.get("generateName"):
        return *checks.follows(_unfit_for_a_path, "metadata.generateName", prefix), *in_name
    return in_name


def _prefix_problems(prefix: str, strategy: Strategy) -> Sequence[str]:
    return strategy.check_name(prefix[:-2] + "a" if len(prefix) > 1 and prefix.endswith("-") else prefix)


def _unfit_for_a_path(prefix: str) -> Sequence[str]:
    return names.path_segment(f"{prefix}a")


def drop_repeated_owners(meta: Obj, warn: Callable[[str], None]) -> None:
    """Of owner references that are the same in every field, the first stays."""
    if len(owners := meta.get("ownerReferences", ())) < 2:
        return
    distinct: dict[frozenset[tuple[str, object]], Obj] = {}
    repeated = [owner["uid"] for owner in owners if distinct.setdefault(frozenset(owner.items()), owner) is not owner]
    if repeated:
        meta["ownerReferences"] = list(distinct.values())
        warn(
            ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and "
            "may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: "
            + ", ".join(repeated)
        )


def validate_update(meta: Obj, old: Obj, strategy: Strategy) -> Errors:
    if meta | _UNTRACKED == old | _UNTRACKED:
        return
    if (prefix := meta.get("generateName")) and prefix != old.get("generateName"):
        by_kind = _prefix_problems(prefix, strategy) if strategy.rechecks_name_prefix else ()
        for problem in (*_unfit_for_a_path(prefix), *by_kind):
            yield field.invalid("metadata.generateName", prefix, problem)
    yield from _validate_changed(meta, old, strategy)
    if "deletionTimestamp" in old and (added := set(meta.get("finalizers", ())) - set(old.get("finalizers", ()))):
        listed = ", ".join(map(field.quote, sorted(added)))
        detail = (
            f"no new finalizers can be added if the object is being deleted, found new finalizers []string{{{listed}}}"
        )
        yield field.forbidden("metadata.finalizers", detail)
    for name in ("uid", "deletionTimestamp", "deletionGracePeriodSeconds"):
        yield from checks.unchanged(f"metadata.{name}", meta.get(name), old.get(name))


def _validate_changed(meta: Obj, old: Obj, strategy: Strategy) -> Errors:
    if (labels := meta.get("labels")) and labels != old.get("labels"):
        yield from checks.labels("metadata.labels", labels)
    if (annotations := meta.get("annotations")) and annotations != old.get("annotations"):
        yield from checks.annotations("metadata.annotations", annotations)
    if owners := meta.get("ownerReferences"):
        yield from _validate_owners(owners)
    if finalizers := meta.get("finalizers"):
        yield from _validate_finalizers(finalizers, strategy)


def _validate_owners(owners: list[Obj]) -> Errors:
    path, controller = "metadata.ownerReferences", ""
    for owner in owners:
        if not owner["apiVersion"].rpartition("/")[2] or owner["apiVersion"].count("/") > 1:
            yield field.invalid(f"{path}.apiVersion", owner["apiVersion"], "version must not be empty")
        for name in ("kind", "name", "uid"):
            if not owner[name]:
                yield field.invalid(f"{path}.{name}", "", "must not be empty")
        if owner["kind"] == "Event" and owner["apiVersion"] == "v1":
            yield field.invalid(path, _as_declared(owner), "/v1, Kind=Event is disallowed from being an owner")
        if owner.get("controller"):
            this = f"{owner['kind']}/{owner['name']}"
            if controller:
                found = f'Found "true" in references for {controller} and {this}'
                detail = f"Only one reference can have Controller set to true. {found}"
                yield field.invalid(path, [_as_declared(each) for each in owners], detail)
            controller = controller or this


def _as_declared(owner: Obj) -> Obj:
    order = ("apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion")
    return {name: owner[name] for name in order if name in owner}


def _validate_finalizers(finalizers: list[str], strategy: Strategy) -> Errors:
    path = "metadata.finalizers"
    for finalizer in finalizers:
        yield from checks.follows(names.qualified_name, path, finalizer)
    if "orphan" in finalizers and "foregroundDeletion" in finalizers:
        yield field.invalid(path, finalizers, "finalizer orphan and foregroundDeletion cannot be both set")
    for index, finalizer in enumerate(finalizers):
        if not strategy.allows_bare_finalizers and "/" not in finalizer and finalizer not in _STANDARD_FINALIZERS:
            detail = "name is neither a standard finalizer name nor is it fully qualified"
            yield field.invalid(f"{path}[{index}]", finalizer, detail)
