"""The spec of a PersistentVolumeClaim, as an ephemeral volume's template has one."""

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig

from .rules import required

_ACCESS_MODES = ("ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod")


def validate_claim_spec(path: str, spec: Obj) -> Errors:
    modes = spec.get("accessModes", ())
    if not modes:
        yield field.required(f"{path}.accessModes", "at least 1 access mode is required")
    yield from checks.label_selector(f"{path}.selector", spec.get("selector"))
    for mode in modes:
        yield from checks.one_of(f"{path}.accessModes", mode, _ACCESS_MODES)
    if "ReadWriteOncePod" in modes and any(mode in modes for mode in _ACCESS_MODES[:3]):
        yield field.forbidden(f"{path}.accessModes", "may not use ReadWriteOncePod with other access modes")
    if (storage := dig(spec, "resources", "requests", "storage")) is None:
        yield field.required(f"{path}.resources[storage]")
    elif quantity.parse(storage) <= 0:
        yield field.invalid(f"{path}.resources[storage]", storage, "must be greater than zero")
    if spec.get("storageClassName"):
        yield from checks.follows(names.dns_subdomain, f"{path}.storageClassName", spec["storageClassName"])
    yield from checks.one_of(f"{path}.volumeMode", spec["volumeMode"], ("Block", "Filesystem"))
    for name in ("dataSource", "dataSourceRef"):
        if source := spec.get(name):
            yield from required(f"{path}.{name}", source, "name", "kind")
            if not source.get("apiGroup") and source["kind"] != "PersistentVolumeClaim":
                detail = "must be 'PersistentVolumeClaim' when referencing the default apiGroup"
                yield field.invalid(f"{path}.{name}", source["kind"], detail)
