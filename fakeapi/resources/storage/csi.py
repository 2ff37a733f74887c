"""What CSI drivers declare: CSIDriver, CSINode and CSIStorageCapacity. They are only stored."""

from collections.abc import Iterator

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..core.podspec.volume_plugins import validate_driver_name
from ..core.podspec.warnings import OLD_NODE_LABELS
from ..unenforced import InertStrategy

_DRIVER_DEFAULTS: Obj = {
    "attachRequired": True,
    "podInfoOnMount": False,
    "storageCapacity": False,
    "fsGroupPolicy": "ReadWriteOnceWithFSType",
    "requiresRepublish": False,
    "seLinuxMount": False,
}
_MAX_NODE_ID = 256


class DriverStrategy(Strategy):
    needs_resource_version = True
    rechecks_name_prefix = False
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        draft["spec"] = _DRIVER_DEFAULTS | {"volumeLifecycleModes": ["Persistent"]} | draft["spec"]

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["spec"].pop("nodeAllocatableUpdatePeriodSeconds", None)  # its feature is off

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.prepare_create(draft, call)
        if self.is_new_generation(draft, old):  # it counts changes, but starts at none
            draft["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1

    def validate(self, obj: Obj) -> Errors:
        spec, audiences = obj["spec"], set()
        yield from checks.one_of(
            "spec.fsGroupPolicy", spec["fsGroupPolicy"], ("File", "None", "ReadWriteOnceWithFSType")
        )
        for index, request in enumerate(spec.get("tokenRequests", ())):
            at, seconds = f"spec.tokenRequests[{index}]", request.get("expirationSeconds", 600)
            if request["audience"] in audiences:
                yield field.duplicate(f"{at}.audience", request["audience"])
            elif not 600 <= seconds <= 2**32:
                bound = "less than 10 minutes" if seconds < 600 else "larger than 2^32 seconds"
                yield field.invalid(f"{at}.expirationSeconds", seconds, f"may not specify a duration {bound}")
            audiences.add(request["audience"])
        for mode in spec["volumeLifecycleModes"]:
            yield from checks.one_of("spec.volumeLifecycleModes", mode, ("Persistent", "Ephemeral"))

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        for name, shown in (("attachRequired", "attachedRequired"), ("volumeLifecycleModes", "volumeLifecycleModes")):
            yield from checks.unchanged(f"spec.{shown}", new["spec"][name], old["spec"][name])


def _drivers(node: Obj) -> list[Obj]:
    return node["spec"]["drivers"] or []


def _as_stored(driver: Obj) -> Obj:
    return driver | {"topologyKeys": driver["topologyKeys"] or None}


class NodeStrategy(InertStrategy):
    needs_resource_version = True
    returns_deleted = True

    def before_commit(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        draft["spec"]["drivers"] = list(map(_as_stored, _drivers(draft))) or None

    def validate(self, obj: Obj) -> Errors:
        seen = set()
        for index, driver in enumerate(_drivers(obj)):
            at, node_id = f"spec.drivers[{index}]", driver["nodeID"]
            yield from validate_driver_name(f"{at}.name", driver["name"])
            if not node_id:
                yield field.required(f"{at}.nodeID")
            elif len(node_id) > _MAX_NODE_ID:
                yield field.invalid(f"{at}.nodeID", node_id, f"must be {_MAX_NODE_ID} characters or less")
            yield from checks.non_negative(f"{at}.allocatable.count", dig(driver, "allocatable", "count"))
            if driver["name"] in seen:
                yield field.duplicate(f"{at}.name", driver["name"])
            seen.add(driver["name"])
            keys = driver["topologyKeys"] or []
            for position, key in enumerate(keys):
                if not key:
                    yield field.required(at)
                if key in keys[:position]:
                    yield field.duplicate(at, key)
                yield from checks.follows(names.qualified_name, at, key)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        before = {driver["name"]: driver for driver in _drivers(old)}
        for driver in _drivers(new):
            if driver["name"] in before and _as_stored(before[driver["name"]]) != _as_stored(driver):
                limit = driver.get("allocatable")
                shown = {"Name": driver["name"], "NodeID": driver["nodeID"], "TopologyKeys": driver["topologyKeys"]}
                shown["Allocatable"] = None if limit is None else {"Count": limit.get("count")}
                yield field.immutable("spec.drivers", shown)


class CapacityStrategy(InertStrategy):
    needs_resource_version = True

    def validate(self, obj: Obj) -> Errors:
        yield from checks.label_selector("nodeTopology", obj.get("nodeTopology"))
        yield from checks.follows(names.dns_subdomain, "storageClassName", obj["storageClassName"])
        if quantity.parse(obj.get("capacity", "0")) < 0:
            yield field.invalid("capacity", obj["capacity"], "must be greater than or equal to 0")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        for name in ("nodeTopology", "storageClassName"):
            yield from checks.unchanged(name, new.get(name), old.get(name))

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        topology = new.get("nodeTopology", {})
        for index, requirement in enumerate(topology.get("matchExpressions", ())):
            if why := OLD_NODE_LABELS.get(key := requirement["key"]):
                yield f"nodeTopology.matchExpressions[{index}].key: {key} is {why}"
        for key in topology.get("matchLabels", ()):
            if why := OLD_NODE_LABELS.get(key):
                yield f"nodeTopology.matchLabels.{key}: {why}"
        yield from super().warnings(new, old)


def _flag(title: str, name: str) -> Column:
    return Column(title, lambda obj, now: obj["spec"][name], "boolean")


def _audiences(driver: Obj, now: float) -> str:
    requests = driver["spec"].get("tokenRequests")
    return ",".join(request["audience"] for request in requests) if requests else "<unset>"


CSI_DRIVERS = Resource(
    api_version="storage.k8s.io/v1",
    kind="CSIDriver",
    plural="csidrivers",
    namespaced=False,
    strategy=DriverStrategy(),
    columns=(
        NAME,
        _flag("AttachRequired", "attachRequired"),
        _flag("PodInfoOnMount", "podInfoOnMount"),
        _flag("StorageCapacity", "storageCapacity"),
        Column("TokenRequests", _audiences),
        _flag("RequiresRepublish", "requiresRepublish"),
        Column("Modes", lambda obj, now: ",".join(obj["spec"]["volumeLifecycleModes"])),
        AGE,
    ),
)
CSI_NODES = Resource(
    api_version="storage.k8s.io/v1",
    kind="CSINode",
    plural="csinodes",
    namespaced=False,
    strategy=NodeStrategy(),
    columns=(NAME, Column("Drivers", lambda obj, now: len(_drivers(obj)), "integer"), AGE),
)
CSI_STORAGE_CAPACITIES = Resource(
    api_version="storage.k8s.io/v1",
    kind="CSIStorageCapacity",
    plural="csistoragecapacities",
    namespaced=True,
    strategy=CapacityStrategy(),
)
