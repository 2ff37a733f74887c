"""The strategy of a custom kind in one of its versions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from fakeapi.meta import conditions, errors, field
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.strategy import Strategy, WriteContext

from .definition import DEFINITIONS
from .scaling import CustomScale

if TYPE_CHECKING:
    from fakeapi.schema.structural import Structural


class CustomStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True
    allows_bare_finalizers = True
    rechecks_name_prefix = False
    status_keeps = ("generateName", "labels", "annotations", "ownerReferences", "finalizers")
    built_in = False

    def __init__(self, definition: Obj, version: Obj, structural: Structural) -> None:
        self.definition, self._structural = definition, structural
        self.has_status = dig(version, "subresources", "status") is not None
        paths = dig(version, "subresources", "scale")
        self.scale = None if paths is None else CustomScale(paths)

    def unowned(self, call: WriteContext, draft: Obj) -> tuple[str, ...]:
        return ("spec",) if call.subresource == "status" else super().unowned(call, draft)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        definition = call.registry.find(DEFINITIONS, ("", call.resource.name))
        if definition is None:
            raise errors.no_such_resource()
        if conditions.is_true(definition, "Terminating"):
            why = "create not allowed while custom resource definition is terminating"
            raise errors.forbidden(call.resource, call.name, why)
        self._check_kind(draft, call)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self._check_kind(draft, call)

    def _check_kind(self, draft: Obj, call: WriteContext) -> None:
        if (kind := draft["kind"]) != call.resource.kind:
            problem = field.invalid("kind", kind, f"must be {call.resource.kind}")
            raise errors.invalid(call.resource.group, kind, call.name, [problem])

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return new | {"metadata": None} != old | {"metadata": None}

    def validate_create(self, obj: Obj) -> Iterable[FieldError]:
        yield from self._structural.validate(obj, None)
        yield from self._validate_sizes(obj)

    def validate_update(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        yield from self._structural.validate(new, old)
        yield from self._validate_sizes(new)

    def validate_status(self, new: Obj, old: Obj) -> Iterable[FieldError]:
        yield from self._structural.validate(new, old, only="status")
        yield from self._validate_sizes(new, status_only=True)

    def _validate_sizes(self, obj: Obj, *, status_only: bool = False) -> Iterable[FieldError]:
        return () if self.scale is None else self.scale.validate(obj, status_only=status_only)

    def status_warnings(self, new: Obj, old: Obj) -> Iterable[str]:
        return self._structural.ratcheted

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        known = ("kubernetes", "orphan", "foregroundDeletion", *dig(old, "metadata", "finalizers", default=()))
        for finalizer in sorted(set(new["metadata"].get("finalizers", ())).difference(known)):
            if "/" not in finalizer:
                with_path = " including a path (/)" if "." in finalizer else ""
                yield (
                    f"metadata.finalizers: {field.quote(finalizer)}: prefer a domain-qualified finalizer name"
                    f"{with_path} to avoid accidental conflicts with other finalizer writers"
                )
        yield from self._structural.ratcheted
        yield from self._structural.unenforced
