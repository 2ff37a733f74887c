"""Environment variables, and the downward API's references to fields and resources."""

import re
from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

_METADATA = ("metadata.name", "metadata.namespace", "metadata.uid")
_ADDRESSES = ("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
_ENV_FIELDS = (*_METADATA, "spec.nodeName", "spec.serviceAccountName", *_ADDRESSES)
_MAPS = ("metadata.annotations", "metadata.labels")
VOLUME_FIELDS = (*_MAPS, *_METADATA)
_KNOWN_FIELDS = frozenset((*_ENV_FIELDS, *_MAPS, "spec.restartPolicy", "spec.schedulerName", "status.phase"))
_RESOURCES = [f"{part}.{name}" for part in ("limits", "requests") for name in ("cpu", "ephemeral-storage", "memory")]
_BYTE_DIVISORS = ("1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei")
_SUBSCRIPTED = re.compile(r"(.+?)\['(.*)'\]", re.DOTALL)


def _variable_name(name: str) -> Sequence[str]:
    if name.isascii() and name.isprintable() and "=" not in name:
        return ()
    return ["a valid environment variable name must consist only of printable ASCII characters other than '='"]


def validate_env(path: str, variables: list[Obj]) -> Errors:
    for index, variable in enumerate(variables):
        if not (name := variable["name"]):
            yield field.required(f"{path}[{index}].name")
        for problem in _variable_name(name):
            yield field.invalid(f"{path}[{index}].name", name, problem)
        if "valueFrom" in variable:
            yield from _validate_source(f"{path}[{index}].valueFrom", variable)


def _validate_source(path: str, variable: Obj) -> Errors:
    source = variable["valueFrom"]
    if "fieldRef" in source:
        yield from validate_field_ref(f"{path}.fieldRef", source["fieldRef"], _ENV_FIELDS)
    if "resourceFieldRef" in source:
        yield from validate_resource_ref(f"{path}.resourceFieldRef", source["resourceFieldRef"])
    for kind in ("configMapKeyRef", "secretKeyRef"):
        if kind in source:
            at, key = f"{path}.{kind}", source[kind]["key"]
            yield from checks.follows(names.dns_subdomain, f"{at}.name", source[kind].get("name", ""))
            yield from checks.follows(names.data_key, f"{at}.key", key) if key else [field.required(f"{at}.key")]
    if not source:
        yield field.invalid(
            path, "", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`"
        )
    elif "value" in variable:
        yield field.invalid(path, "", "may not be specified when `value` is not empty")
    elif len(source) > 1:
        yield field.invalid(path, "", "may not have more than one field specified at a time")


def validate_field_ref(path: str, reference: Obj, supported: Sequence[str]) -> Errors:
    wanted, version = reference["fieldPath"], reference["apiVersion"]
    if version == "v1" and wanted in supported:
        return
    at, parts = f"{path}.fieldPath", _SUBSCRIPTED.fullmatch(wanted)
    if not wanted:
        yield field.required(at)
    elif version != "v1":
        yield field.invalid(at, wanted, f"error converting fieldPath: unsupported pod version: {version}")
    elif parts and parts[1] in _MAPS:
        yield from (
            checks.follows(names.qualified_name, path, parts[2])
            if parts[1] == "metadata.labels"
            else (field.invalid(path, parts[2], problem) for problem in names.qualified_name(parts[2].lower()))
        )
    elif parts:
        yield field.invalid(at, wanted, f"error converting fieldPath: field label does not support subscript: {wanted}")
    elif (known := "spec.nodeName" if wanted == "spec.host" else wanted) not in _KNOWN_FIELDS:
        yield field.invalid(at, wanted, f"error converting fieldPath: field label not supported: {wanted}")
    else:
        yield from checks.one_of(at, known, supported)


def validate_resource_ref(path: str, reference: Obj, *, in_volume: bool = False) -> Errors:
    resource, divisor = reference["resource"], reference["divisor"]
    huge = resource.startswith(("limits.hugepages-", "requests.hugepages-"))
    if in_volume and "containerName" not in reference:
        yield field.required(f"{path}.containerName")
    elif not resource:
        yield field.required(f"{path}.resource")
    elif not huge:
        yield from checks.one_of(f"{path}.resource", resource, _RESOURCES)
    if divisor == "0" or not (huge or resource in _RESOURCES):
        return
    kind = "hugepages" if huge else resource.partition(".")[2].replace("ephemeral-", "local ephemeral ")
    if divisor not in (("1m", "1") if kind == "cpu" else _BYTE_DIVISORS):
        listed = "1m and 1" if kind == "cpu" else ", ".join(_BYTE_DIVISORS)
        detail = f"only divisor's values {listed} are supported with the {kind} resource"
        yield field.invalid(f"{path}.divisor", resource, detail)


def validate_env_from(path: str, sources: list[Obj]) -> Errors:
    for index, source in enumerate(sources):
        yield from checks.follows(_variable_name, f"{path}[{index}].prefix", source.get("prefix", ""))
        kinds = [kind for kind in ("configMapRef", "secretRef") if kind in source]
        for kind in kinds:
            at, name = f"{path}[{index}].{kind}.name", source[kind].get("name")
            yield from checks.follows(_name_or_prefix, at, name) if name else [field.required(at)]
        if not kinds:
            yield field.invalid(path, "", "must specify one of: `configMapRef` or `secretRef`")
        elif len(kinds) > 1:
            yield field.invalid(path, "", "may not have more than one field specified at a time")


def _name_or_prefix(name: str) -> Sequence[str]:
    return names.dns_subdomain(name[:-2] + "a" if len(name) > 1 and name.endswith("-") else name)
