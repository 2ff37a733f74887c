"""Whole objects that are embedded in another."""

from typing import Any

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from .props import EMBEDDED, child, containers


def problems_within(props: Obj, value: Any, path: str = "") -> Errors:
    for at, inner, part in containers(props, value, path):
        if inner.get(EMBEDDED) and isinstance(part, dict):
            yield from problems(at, part)


def problems(path: str, obj: Obj) -> Errors:
    """Yields the errors of an object that has been decoded already."""
    for name in ("apiVersion", "kind"):
        if name not in obj:
            yield field.required(child(path, name))
        elif not obj[name]:
            yield field.invalid(child(path, name), "", "must not be empty")
    if (version := obj.get("apiVersion", "")).count("/") > 1:
        yield field.invalid(child(path, "apiVersion"), version, f"unexpected GroupVersion string: {version}")
    if (kind := obj.get("kind")) and (faults := names.dns_1035_label(kind.lower())):
        detail = f"may have mixed case, but should otherwise match: {','.join(faults)}"
        yield field.invalid(child(path, "kind"), kind, detail)
    yield from _in_metadata(child(path, "metadata"), obj.get("metadata") or {})


def _in_metadata(path: str, meta: Obj) -> Errors:
    if (prefix := meta.get("generateName")) and prefix not in (".", ".."):
        yield from checks.follows(names.path_segment, f"{path}.generateName", prefix)
    if name := meta.get("name"):
        yield from checks.follows(names.path_segment, f"{path}.name", name)
    if namespace := meta.get("namespace"):
        yield from checks.follows(names.dns_label, f"{path}.namespace", namespace)
    yield from checks.non_negative(f"{path}.generation", meta.get("generation"))
    yield from checks.labels(f"{path}.labels", meta.get("labels", {}))
    yield from checks.annotations(f"{path}.annotations", meta.get("annotations", {}))
    for owner in meta.get("ownerReferences", ()):
        if not owner["apiVersion"].rpartition("/")[2] or owner["apiVersion"].count("/") > 1:
            yield field.invalid(f"{path}.ownerReferences.apiVersion", owner["apiVersion"], "version must not be empty")
        for name in ("kind", "name", "uid"):
            if not owner[name]:
                yield field.invalid(f"{path}.ownerReferences.{name}", "", "must not be empty")
    for finalizer in meta.get("finalizers", ()):
        yield from checks.follows(names.qualified_name, f"{path}.finalizers", finalizer)
