"""ResourceSlice. Upstream: pkg/registry/resource/resourceslice."""

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import WriteContext

from ..core.podspec.placement import validate_node_selector
from ..core.podspec.volume_plugins import validate_driver_name
from ..unenforced import CatalogStrategy
from .devices import API_VERSION, drop, validate_each

_ONE_PLACE = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"


class SliceStrategy(CatalogStrategy):
    counts_generations = True
    returns_deleted = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        devices = draft["spec"].get("devices") or []
        drop([draft["spec"]], "perDeviceNodeSelection", "sharedCounters")
        drop(devices, "consumesCounters", "nodeName", "nodeSelector", "allNodes", "taints")
        drop(devices, "bindsToNode", "bindingConditions", "bindingFailureConditions", "allowMultipleAllocations")
        drop((capacity for device in devices for capacity in device.get("capacity", {}).values()), "requestPolicy")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.prepare_create(draft, call)

    def check(self, obj: Obj) -> Errors:
        spec, pool = obj["spec"], obj["spec"]["pool"]
        yield from validate_driver_name("spec.driver", spec["driver"])
        if not pool["name"]:
            yield field.required("spec.pool.name")
        for part in pool["name"].split("/") if pool["name"] else ():
            yield from checks.follows(names.dns_subdomain, "spec.pool.name", part)
        if pool["resourceSliceCount"] <= 0:
            yield field.invalid("spec.pool.resourceSliceCount", pool["resourceSliceCount"], "must be greater than zero")
        if pool["generation"] < 0:
            yield field.invalid("spec.pool.generation", pool["generation"], "must be greater than or equal to zero")
        yield from _validate_place(spec)
        yield from validate_each("spec.devices", spec.get("devices"), 128, _validate_device)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from checks.unchanged("spec.pool.name", new["spec"]["pool"]["name"], old["spec"]["pool"]["name"])
        for name in ("driver", "nodeName"):
            yield from checks.unchanged(f"spec.{name}", new["spec"].get(name), old["spec"].get(name))


def _validate_place(spec: Obj) -> Errors:
    if spec.get("nodeName"):
        yield from checks.follows(names.dns_subdomain, "spec.nodeName", spec["nodeName"])
    if "nodeSelector" in spec:
        yield from validate_node_selector("spec.nodeSelector", spec["nodeSelector"])
    if spec.get("allNodes") is False:
        yield field.invalid("spec.allNodes", False, "must be either unset or set to true")
    given = [f"`{name}`" for name in ("nodeName", "nodeSelector", "allNodes") if spec.get(name)]
    if not given:
        yield field.required("spec", _ONE_PLACE)
    elif len(given) > 1:
        yield field.invalid("spec", f"{{{', '.join(given)}}}", f"{_ONE_PLACE}, but multiple fields are set")


def _validate_device(path: str, device: Obj) -> Errors:
    yield from checks.follows(names.dns_label, f"{path}.name", device["name"])
    for name, value in device.get("attributes", {}).items():
        at, detail = f"{path}.attributes[{name}]", "exactly one value must be specified"
        if len(value) != 1:
            yield field.invalid(at, value, detail) if value else field.required(at, detail)


RESOURCE_SLICES = Resource(
    api_version=API_VERSION,
    kind="ResourceSlice",
    plural="resourceslices",
    namespaced=False,
    selects_namespace=False,
    strategy=SliceStrategy(),
    fields=selectable("spec.nodeName", "spec.driver"),
    unknown_field="field label not supported for resource.k8s.io/v1, Kind=ResourceSlice: {}",
    columns=(
        NAME,
        Column("Node", lambda obj, now: obj["spec"].get("nodeName", "")),
        Column("Driver", lambda obj, now: obj["spec"]["driver"]),
        Column("Pool", lambda obj, now: obj["spec"]["pool"]["name"]),
        AGE,
    ),
)
