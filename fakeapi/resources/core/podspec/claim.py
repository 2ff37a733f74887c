"""The spec of a PersistentVolumeClaim, which the templates of ephemeral volumes and StatefulSets have too."""

from collections.abc import Collection, Iterator

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig

from .rules import required

_ACCESS_MODES = ("ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod")


def validate_access_modes(path: str, modes: Collection[str]) -> Errors:
    for mode in modes:
        yield from checks.one_of(path, mode, _ACCESS_MODES)
    if "ReadWriteOncePod" in modes and any(mode in modes for mode in _ACCESS_MODES[:3]):
        yield field.forbidden(path, "may not use ReadWriteOncePod with other access modes")


def validate_amount(path: str, amount: str) -> Errors:
    if (value := quantity.as_int64(amount)) < 0:
        yield field.invalid(path, value, "must be a valid resource quantity")


def validate_claim_spec(path: str, spec: Obj) -> Errors:
    modes = spec.get("accessModes", ())
    if not modes:
        yield field.required(f"{path}.accessModes", "at least 1 access mode is required")
    yield from checks.label_selector(f"{path}.selector", spec.get("selector"))
    yield from validate_access_modes(f"{path}.accessModes", modes)
    if (storage := dig(spec, "resources", "requests", "storage")) is None:
        yield field.required(f"{path}.resources[storage]")
    elif quantity.parse(storage) <= 0:
        yield field.invalid(f"{path}.resources[storage]", storage, "must be greater than zero")
    if spec.get("storageClassName"):
        yield from checks.follows(names.dns_subdomain, f"{path}.storageClassName", spec["storageClassName"])
    yield from checks.one_of(f"{path}.volumeMode", spec["volumeMode"], ("Block", "Filesystem"))
    yield from _validate_data_sources(path, spec)
    if attributes := spec.get("volumeAttributesClassName"):
        yield from checks.follows(names.dns_subdomain, f"{path}.volumeAttributesClassName", attributes)


def _validate_data_sources(path: str, spec: Obj) -> Errors:
    for name in ("dataSource", "dataSourceRef"):
        if source := spec.get(name):
            yield from required(f"{path}.{name}", source, "name", "kind")
            if group := source.get("apiGroup"):
                yield from checks.follows(names.dns_subdomain, f"{path}.{name}.apiGroup", group)
            elif source["kind"] != "PersistentVolumeClaim":
                detail = "must be 'PersistentVolumeClaim' when referencing the default apiGroup"
                yield field.invalid(f"{path}.{name}", source["kind"], detail)
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    if reference and reference.get("namespace"):
        yield from checks.follows(names.dns_label, f"{path}.dataSourceRef.namespace", reference["namespace"])
        if source:
            detail = "may not be specified when dataSourceRef.namespace is specified"
            yield field.invalid(path, {}, detail)
    elif source and reference and any(source.get(name) != reference.get(name) for name in source):
        yield field.invalid(path, {}, "must match dataSourceRef")


def claim_spec_warnings(path: str, spec: Obj) -> Iterator[str]:
    for section in ("requests", "limits"):
        yield from fractional_bytes(f"{path}.resources.{section}[storage]", dig(spec, "resources", section, "storage"))


def fractional_bytes(path: str, amount: str | None) -> Iterator[str]:
    if amount and not quantity.is_whole(amount):
        yield f"{path}: fractional byte value {field.quote(amount)} is invalid, must be an integer"
