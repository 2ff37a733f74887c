"""DeviceClass, and the selectors and configuration that claims share with it."""

from collections.abc import Callable, Iterable

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import WriteContext

from ..core.podspec.volume_plugins import validate_driver_name
from ..unenforced import CatalogStrategy
from . import selectors

API_VERSION = "resource.k8s.io/v1"


def drop(parts: Iterable[Obj], *gated: str) -> None:
    """Removes from parts of a draft the fields whose feature is off."""
    for part in parts:
        for name in gated:
            part.pop(name, None)


def validate_each(path: str, items: list[Obj] | None, limit: int, validate: Callable[[str, Obj], Errors]) -> Errors:
    """A list of limited length, in which items that have names have different ones."""
    items, seen = items or [], set()
    for index, item in enumerate(items):
        yield from validate(f"{path}[{index}]", item)
    if len(items) > limit:
        yield field.too_long(path, limit)
    for index, name in enumerate(item.get("name") for item in items):
        if name is not None and name in seen:
            yield field.duplicate(f"{path}[{index}].name", name)
        seen.add(name)


def validate_config(path: str, config: Obj) -> Errors:
    if (opaque := config.get("opaque")) is None:
        yield field.required(f"{path}.opaque")
        return
    yield from validate_driver_name(f"{path}.opaque.driver", opaque["driver"])
    if opaque.get("parameters") is None:
        yield field.required(f"{path}.opaque.parameters")
    elif not isinstance(opaque["parameters"], dict):
        yield field.invalid(f"{path}.opaque.parameters", "<value omitted>", "must be a valid JSON object")


class DeviceClassStrategy(CatalogStrategy):
    counts_generations = True
    returns_deleted = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        drop([draft["spec"]], "extendedResourceName")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.prepare_create(draft, call)

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return selectors.warnings(new["spec"])

    def check(self, obj: Obj) -> Errors:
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
