"""StorageClass and VolumeAttributesClass. Upstream: pkg/registry/storage/storageclass."""

from collections.abc import Collection, Hashable, Iterator

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, name_of
from fakeapi.meta.settings import Settings
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.draft import as_sent
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.reader import Reader
from fakeapi.rest.strategy import Strategy, WriteContext

from ..core.podspec.warnings import OLD_NODE_LABELS
from ..install import Bootstrap
from ..unenforced import InertStrategy

PROVISIONER = "fakeapi.test/provisioner"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
ATTRIBUTES_PROTECTION = "kubernetes.io/vac-protection"
_DEFAULT_MARKS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
_MAX_PARAMETERS, _MAX_PARAMETER_BYTES = 512, 256 * 1024


def is_default(storage_class: Obj) -> bool:
    return any(annotations_of(storage_class).get(mark) == "true" for mark in _DEFAULT_MARKS)


def _by_default(storage_class: Obj) -> Collection[Hashable]:
    return (is_default(storage_class),)


def default_class(registry: Reader) -> Obj | None:
    """The newest of the default classes, and of those the first by name. The seeded one loses a tie in age."""
    defaults = sorted(registry.table(STORAGE_CLASSES).lookup(_by_default, True), key=name_of)
    return max(
        defaults,
        key=lambda each: (each["metadata"]["creationTimestamp"], each["provisioner"] != PROVISIONER),
        default=None,
    )


def _validate_driver(path: str, name: str) -> Errors:
    if not name:
        yield field.required(path)
        return
    yield from checks.follows(names.qualified_name, path, name.lower())


def _validate_parameters(parameters: Obj) -> Errors:
    if len(parameters) > _MAX_PARAMETERS:
        yield field.too_long("parameters", _MAX_PARAMETERS)
        return
    if "" in parameters:
        yield field.invalid("parameters", "", "field can not be empty.")
    if sum(len(key.encode()) + len(value.encode()) for key, value in parameters.items()) > _MAX_PARAMETER_BYTES:
        yield field.too_long("parameters", _MAX_PARAMETER_BYTES)


def _validate_topologies(terms: list[Obj]) -> Errors:
    seen: list[Obj] = [{}]  # to the real server, a term that asks for nothing is a duplicate
    for index, term in enumerate(terms):
        wanted: dict[str, set[str]] = {}
        for position, requirement in enumerate(term.get("matchLabelExpressions", ())):
            at = f"allowedTopologies[{index}].matchLabelExpressions[{position}]"
            key, values = requirement["key"], requirement["values"] or []
            if not values:
                yield field.required(f"{at}.values")
            yield from (
                field.duplicate(f"{at}.values[{n}]", each) for n, each in enumerate(values) if each in values[:n]
            )
            yield from checks.follows(names.qualified_name, f"{at}.key", key)
            if key in wanted:
                yield field.duplicate(f"{at}.key", key)
            wanted[key] = set(values)
        if wanted in seen:
            yield field.duplicate(f"allowedTopologies[{index}].matchLabelExpressions", "")
        seen.append(wanted)


def _validate_fixed(new: Obj, old: Obj, *fields: str) -> Errors:
    for name in fields:
        if new.get(name) != old.get(name):
            yield field.forbidden(name, f"updates to {name} are forbidden.")


class StorageClassStrategy(Strategy):
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        draft.setdefault("reclaimPolicy", "Delete")
        draft.setdefault("volumeBindingMode", "Immediate")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if as_sent(draft).get("parameters") == {}:  # to the real server this differs from none, and so is refused
            draft["parameters"] = {}

    def validate(self, obj: Obj) -> Errors:
        yield from _validate_driver("provisioner", obj["provisioner"])
        yield from _validate_parameters(obj.get("parameters", {}))
        if obj["reclaimPolicy"]:
            yield from checks.one_of("reclaimPolicy", obj["reclaimPolicy"], ("Delete", "Retain"))
        yield from checks.one_of("volumeBindingMode", obj["volumeBindingMode"], ("Immediate", "WaitForFirstConsumer"))
        yield from _validate_topologies(obj.get("allowedTopologies", []))

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from _validate_fixed(new, old, "parameters", "provisioner", "reclaimPolicy")
        yield from checks.unchanged("volumeBindingMode", new["volumeBindingMode"], old["volumeBindingMode"])

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        for index, term in enumerate(new.get("allowedTopologies", ())):
            for position, requirement in enumerate(term.get("matchLabelExpressions", ())):
                if why := OLD_NODE_LABELS.get(requirement["key"]):
                    yield f"allowedTopologies[{index}].matchLabelExpressions[{position}].key: {why}"


class AttributesClassStrategy(InertStrategy):
    returns_deleted = True

    def validate(self, obj: Obj) -> Errors:
        yield from _validate_driver("driverName", obj["driverName"])
        if "parameters" not in obj:
            yield field.required("parameters", "must contain at least one key/value pair")
        yield from _validate_parameters(obj.get("parameters", {}))

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from _validate_fixed(new, old, "driverName", "parameters")


STORAGE_CLASSES = Resource(
    api_version="storage.k8s.io/v1",
    kind="StorageClass",
    plural="storageclasses",
    short_names=("sc",),
    namespaced=False,
    strategy=StorageClassStrategy(),
    columns=(
        NAME._replace(cell=lambda obj, now: name_of(obj) + " (default)" * is_default(obj)),
        Column("Provisioner", lambda obj, now: obj["provisioner"]),
        Column("ReclaimPolicy", lambda obj, now: obj["reclaimPolicy"]),
        Column("VolumeBindingMode", lambda obj, now: obj["volumeBindingMode"]),
        Column("AllowVolumeExpansion", lambda obj, now: obj.get("allowVolumeExpansion", False)),
        AGE,
    ),
)
VOLUME_ATTRIBUTES_CLASSES = Resource(
    api_version="storage.k8s.io/v1",
    kind="VolumeAttributesClass",
    plural="volumeattributesclasses",
    short_names=("vac",),
    namespaced=False,
    strategy=AttributesClassStrategy(),
    columns=(NAME, Column("DriverName", lambda obj, now: obj["driverName"]), AGE),
)


def _standard_class(settings: Settings) -> list[Obj]:
    return [
        {
            "apiVersion": STORAGE_CLASSES.api_version,
            "kind": STORAGE_CLASSES.kind,
            "metadata": {"name": "standard", "annotations": {_DEFAULT_MARKS[0]: "true"}},
            "provisioner": PROVISIONER,
            "allowVolumeExpansion": True,
        }
    ]


STANDARD_CLASS_SEED = Bootstrap(10, _standard_class, "fakeapi")
