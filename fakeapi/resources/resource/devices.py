"""DeviceClass, and the selectors and configuration that claims share with it."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any

import orjson

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..core.podspec.volume_plugins import validate_driver_name
from . import selectors

API_VERSION = "resource.k8s.io/v1"
_MAX_JSON_BYTES = 10 * 1024
_UNKNOWN_REQUEST = (
    "must be the name of a request in the claim or the name of a request and a subrequest separated by '/'"
)
_c_identifier = names.rule(
    "[A-Za-z_][A-Za-z0-9_]*",
    None,
    "a valid C identifier must start with alphabetic character or '_', followed by a string of alphanumeric "
    "characters or '_'",
    *("my_name", "MY_NAME", "MyName"),
)


def drop(parts: Iterable[Obj], *gated: str) -> None:
    """Removes from parts of a draft the fields whose feature is off."""
    for part in parts:
        for name in gated:
            part.pop(name, None)


def validate_each(
    path: str, items: list[Any] | None, limit: int, validate: Callable[[str, Any], Errors], key: str | None = None
) -> Errors:
    """Checks a list of limited length. No two items may have the same `key`, or with an empty one, be the same."""
    items, seen = items or [], set()
    for index, item in enumerate(items):
        yield from validate(f"{path}[{index}]", item)
    if len(items) > limit:
        yield field.too_long(path, limit)
    for index, item in enumerate(items) if key is not None else ():
        if (name := item.get(key, "") if key else item) in seen:
            yield field.duplicate(f"{path}[{index}].{key}".removesuffix("."), name)
        seen.add(name)


def validate_reference(path: str, name: str, requests: Collection[str]) -> Errors:
    for part in name.split("/") if name.count("/") < 2 else ():
        yield from checks.follows(names.dns_label, path, part)
    if name not in requests or name.count("/") > 1:
        yield field.invalid(path, name, _UNKNOWN_REQUEST)


def validate_references(path: str, part: Obj, requests: Collection[str]) -> Errors:
    return validate_each(
        f"{path}.requests", part.get("requests"), 32, partial(validate_reference, requests=requests), ""
    )


def validate_pool_name(path: str, name: str) -> Errors:
    if not name:
        yield field.required(path)
    elif len(name.encode()) > 253:
        yield field.too_long(path, 253)
    for part in name.split("/") if name else ():
        yield from checks.follows(names.dns_subdomain, path, part)


def validate_attribute_name(path: str, name: str) -> Errors:
    """The name of an attribute or a capacity, which may have a domain."""
    *domains, short = name.split("/")
    if not name:
        yield field.required(path, "name required")
    elif len(domains) < 2:
        for domain in domains:
            yield from (
                validate_driver_name(path, domain) if domain else [field.required(path, "the domain must not be empty")]
            )
        if len(short.encode()) > 32:
            yield field.too_long(path, 32)
        yield from (
            checks.follows(_c_identifier, path, short)
            if short
            else [field.required(path, "the name must not be empty")]
        )


def validate_json(path: str, value: Any) -> Errors:
    if value is None:
        yield field.required(path)
    elif len(orjson.dumps(value)) > _MAX_JSON_BYTES:
        yield field.too_long(path, _MAX_JSON_BYTES)
    elif not isinstance(value, dict):
        yield field.invalid(path, "<value omitted>", "must be a valid JSON object")


def validate_config(path: str, config: Obj) -> Errors:
    if (opaque := config.get("opaque")) is None:
        yield field.required(f"{path}.opaque")
    else:
        yield from validate_driver_name(f"{path}.opaque.driver", opaque["driver"])
        yield from validate_json(f"{path}.opaque.parameters", opaque.get("parameters"))


class DeviceClassStrategy(Strategy):
    counts_generations = True
    returns_deleted = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        drop([draft["spec"]], "extendedResourceName")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.prepare_create(draft, call)

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return selectors.warnings(new["spec"])

    def validate(self, obj: Obj) -> Errors:
        yield from validate_each("spec.selectors", obj["spec"].get("selectors"), 32, selectors.validate)
        yield from validate_each("spec.config", obj["spec"].get("config"), 32, validate_config)


DEVICE_CLASSES = Resource(
    api_version=API_VERSION,
    kind="DeviceClass",
    plural="deviceclasses",
    namespaced=False,
    strategy=DeviceClassStrategy(),
    columns=(NAME, AGE),
)
