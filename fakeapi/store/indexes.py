"""The indexes that any object has. An index is a function from an object to the values that it is filed under.

A table builds an index when it is first asked for, and keeps it up from then on. It knows an index by the identity of
its function, so define each one once, at module level.
"""

from collections.abc import Callable, Collection, Hashable

from fakeapi.meta.objects import NOTHING, Obj

Index = Callable[[Obj], Collection[Hashable]]


def everything(obj: Obj) -> Collection[Hashable]:
    return (None,)


def by_namespace(obj: Obj) -> Collection[Hashable]:
    return (obj["metadata"].get("namespace", ""),)


def by_name(obj: Obj) -> Collection[Hashable]:
    """Under its key: namespace and name."""
    meta = obj["metadata"]
    return ((meta.get("namespace", ""), meta["name"]),)


def by_owner(obj: Obj) -> Collection[Hashable]:
    """Under the UID of each owner."""
    return [reference["uid"] for reference in obj["metadata"].get("ownerReferences", ())]


def by_finalizer(obj: Obj) -> Collection[Hashable]:
    finalizers: Collection[Hashable] = obj["metadata"].get("finalizers", ())
    return finalizers


def by_controller_kind(obj: Obj) -> Collection[Hashable]:
    """Under the kind of the owner that controls it, or under None."""
    for reference in obj["metadata"].get("ownerReferences", ()):
        if reference.get("controller"):
            return (reference["kind"],)
    return (None,)


def by_label(obj: Obj) -> Collection[Hashable]:
    """Under `(key, value)` for each label."""
    labels: Collection[Hashable] = obj["metadata"].get("labels", NOTHING).items()
    return labels


def by_namespaced_label(obj: Obj) -> Collection[Hashable]:
    """Under `(namespace, (key, value))` for each label."""
    namespace = obj["metadata"].get("namespace", "")
    return [(namespace, label) for label in by_label(obj)]


def orphans_by_label(obj: Obj) -> Collection[Hashable]:
    """What a controller may adopt: under the namespace, and as in `by_namespaced_label`."""
    for reference in obj["metadata"].get("ownerReferences", ()):
        if reference.get("controller"):
            return ()
    return [*by_namespace(obj), *by_namespaced_label(obj)]
