"""ResourceSlice. Upstream: pkg/registry/resource/resourceslice."""

import re

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column, selectable
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..core.podspec.placement import validate_node_selector
from ..core.podspec.volume_plugins import validate_driver_name
from .devices import API_VERSION, drop, validate_attribute_name, validate_each, validate_pool_name

_ONE_PLACE = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
_NUMBER = "(?:0|[1-9][0-9]*)"
_WORD = f"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_SEMVER = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_WORD}(?:\.{_WORD})*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?"


class SliceStrategy(Strategy):
    counts_generations = True
    rechecks_name_prefix = False
    returns_deleted = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        devices = draft["spec"].get("devices") or []
        draft["spec"]["devices"] = devices or None
        drop([draft["spec"]], "perDeviceNodeSelection", "sharedCounters")
        drop(devices, "consumesCounters", "nodeName", "nodeSelector", "allNodes", "taints")
        drop(devices, "bindsToNode", "bindingConditions", "bindingFailureConditions", "allowMultipleAllocations")
        drop((capacity for device in devices for capacity in device.get("capacity", {}).values()), "requestPolicy")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if (
            draft["spec"] | {"devices": draft["spec"]["devices"] or None} != old["spec"]
        ):  # a field that is about to be dropped counts too
            draft["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1
        self.prepare_create(draft, call)

    def validate(self, obj: Obj) -> Errors:
        spec, pool = obj["spec"], obj["spec"]["pool"]
        yield from validate_driver_name("spec.driver", spec["driver"])
        yield from validate_pool_name("spec.pool.name", pool["name"])
        if pool["resourceSliceCount"] <= 0:
            yield field.invalid("spec.pool.resourceSliceCount", pool["resourceSliceCount"], "must be greater than zero")
        if pool["generation"] < 0:
            yield field.invalid("spec.pool.generation", pool["generation"], "must be greater than or equal to zero")
        yield from _validate_place(spec)
        yield from validate_each("spec.devices", spec.get("devices"), 128, _validate_device, "name")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from checks.unchanged("spec.pool.name", new["spec"]["pool"]["name"], old["spec"]["pool"]["name"])
        for name in ("driver", "nodeName"):
            yield from checks.unchanged(f"spec.{name}", new["spec"].get(name), old["spec"].get(name))


def _validate_place(spec: Obj) -> Errors:
    if spec.get("nodeName") == "":
        yield field.invalid("spec.nodeName", "", "must be either unset or set to a non-empty string")
    elif "nodeName" in spec:
        yield from checks.follows(names.dns_subdomain, "spec.nodeName", spec["nodeName"])
    if "nodeSelector" in spec:
        yield from validate_node_selector("spec.nodeSelector", spec["nodeSelector"])
        if len(terms := spec["nodeSelector"]["nodeSelectorTerms"] or []) != 1:
            yield field.invalid(
                "spec.nodeSelector.nodeSelectorTerms", terms, "must have exactly one node selector term"
            )
    if spec.get("allNodes") is False:
        yield field.invalid("spec.allNodes", False, "must be either unset or set to true")
    given = [f"`{name}`" for name in ("nodeName", "nodeSelector", "allNodes") if spec.get(name)]
    if not given:
        yield field.required("spec", _ONE_PLACE)
    elif len(given) > 1:
        yield field.invalid("spec", f"{{{', '.join(given)}}}", f"{_ONE_PLACE}, but multiple fields are set")


def _validate_device(path: str, device: Obj) -> Errors:
    yield from checks.follows(names.dns_label, f"{path}.name", device["name"])
    attributes, capacity = device.get("attributes", {}), device.get("capacity", {})
    if (count := len(attributes) + len(capacity)) > 32:
        yield field.invalid(path, count, "the total number of attributes and capacities must not exceed 32")
    for section, entries in (("attributes", attributes), ("capacity", capacity)):
        for name, value in entries.items():
            at = f"{path}.{section}[{name if len(name) <= 96 else f'{name[:47]}...{name[-46:]}'}]"
            yield from validate_attribute_name(at, name)
            if section == "attributes":
                yield from _validate_attribute(at, value)


def _validate_attribute(path: str, value: Obj) -> Errors:
    if "version" in value and not re.fullmatch(_SEMVER, value["version"]):
        yield field.invalid(
            f"{path}.version", value["version"], "must be a string compatible with semver.org spec 2.0.0"
        )
    for name in ("string", "version"):
        if len(value.get(name, "").encode()) > 64:
            yield field.too_long(f"{path}.{name}", 64)
    if len(value) != 1:
        detail = "exactly one value must be specified"
        yield field.invalid(path, value, detail) if value else field.required(path, detail)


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
