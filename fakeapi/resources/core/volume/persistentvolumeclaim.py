"""PersistentVolumeClaim. Upstream: pkg/registry/core/persistentvolumeclaim."""

from collections.abc import Iterator

from fakeapi.helpers.volume import BETA_CLASS, class_of, requested
from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Key, Obj, annotations_of, dig, is_terminating, name_of, namespace_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..podspec.claim import claim_spec_warnings, validate_amount, validate_claim_spec
from ..podspec.defaults import default_claim_spec as default_claim_spec
from ..podspec.defaults import default_claim_status
from ..podspec.rules import diff

CLAIM_PROTECTION = "kubernetes.io/pvc-protection"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
_SHORT_MODES = {"ReadWriteOnce": "RWO", "ReadOnlyMany": "ROX", "ReadWriteMany": "RWX", "ReadWriteOncePod": "RWOP"}
_CLONABLE = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
_RESIZE_STATES = (
    *("ControllerResizeInProgress", "ControllerResizeInfeasible"),
    *("NodeResizeInProgress", "NodeResizeInfeasible", "NodeResizePending"),
)


def claim_name(pod: Obj, volume: Obj) -> str:
    """The claim behind one of a pod's volumes. Empty for other kinds of volume."""
    if "ephemeral" in volume:
        return f"{name_of(pod)}-{volume['name']}"
    name: str = volume.get("persistentVolumeClaim", NOTHING).get("claimName", "")
    return name


def pods_by_claim(pod: Obj) -> list[Key]:
    """Files a pod under the key of each claim that it mounts."""
    return [(namespace_of(pod), name) for each in pod["spec"].get("volumes", ()) if (name := claim_name(pod, each))]


def short_modes(holder: Obj) -> str:
    return ",".join(short for mode, short in _SHORT_MODES.items() if mode in holder.get("accessModes", ()))


def shown_phase(obj: Obj, now: float) -> str:
    return "Terminating" if is_terminating(obj) else obj["status"].get("phase", "")


def beta_class_warnings(obj: Obj) -> Iterator[str]:
    if BETA_CLASS in annotations_of(obj):
        yield f'metadata.annotations[{BETA_CLASS}]: deprecated since v1.8; use "storageClassName" attribute instead'


class ClaimStrategy(Strategy):
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        default_claim_spec(draft["spec"])

    def default_status(self, draft: Obj) -> None:
        default_claim_status(draft.setdefault("status", {}))

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["status"] = {"phase": "Pending"}
        _normalise_data_sources(draft["spec"], {})

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        _normalise_data_sources(draft["spec"], old["spec"])

    def validate(self, obj: Obj) -> Errors:
        return validate_claim_spec("spec", obj["spec"])

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from _validate_changes(new, old)
        if requested(old) > requested(new) <= quantity.parse(dig(old, "status", "capacity", "storage", default="0")):
            yield field.forbidden("spec.resources.requests.storage", "field can not be less than status.capacity")
        yield from checks.unchanged("volumeMode", new["spec"]["volumeMode"], old["spec"]["volumeMode"])
        attributes = new["spec"].get("volumeAttributesClassName")
        applied = "currentVolumeAttributesClassName" in old["status"]
        if applied and not attributes and attributes != old["spec"].get("volumeAttributesClassName"):
            target = "nil" if attributes is None else "empty string"
            detail = f"update to {target} is forbidden when status.currentVolumeAttributesClassName is not nil"
            yield field.forbidden("spec.volumeAttributesClassName", detail)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        status = new["status"]
        for name, amount in status.get("capacity", NOTHING).items():
            yield from validate_amount(f"status.capacity[{name}]", amount)
        for name, state in status.get("allocatedResourceStatuses", NOTHING).items():
            yield from _validate_resource_name("status.allocatedResourceStatuses", name)
            if state not in _RESIZE_STATES:
                yield field.unsupported("status.allocatedResourceStatuses", name, _RESIZE_STATES)
        for name, amount in status.get("allocatedResources", NOTHING).items():
            problems = list(_validate_resource_name("status.allocatedResources", name))
            yield from problems or validate_amount(f"status.allocatedResources[{name}]", amount)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        yield from beta_class_warnings(new)
        yield from claim_spec_warnings("spec", new["spec"])


def _normalise_data_sources(spec: Obj, before: Obj) -> None:
    """Each of the two fields mirrors the other. Alone, `dataSource` is dropped unless it is a claim or a snapshot."""
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    if reference and reference.get("namespace"):  # sources in other namespaces are a feature that is off
        reference = None
        del spec["dataSourceRef"]
    if reference:
        spec.setdefault("dataSource", {name: reference[name] for name in ("apiGroup", "kind", "name")})
    elif source and ("dataSource" in before or (source["apiGroup"] or "", source["kind"]) in _CLONABLE):
        spec["dataSourceRef"] = dict(source)
    elif source:
        del spec["dataSource"]


def _validate_changes(new: Obj, old: Obj) -> Errors:
    """Takes back what may change, and refuses what is left."""
    spec, before = dict(new["spec"]), dict(old["spec"])
    annotated, was_annotated = annotations_of(new).get(BETA_CLASS), annotations_of(old).get(BETA_CLASS)
    if "volumeName" in spec:
        before.setdefault("volumeName", spec["volumeName"])
    gains_class = "storageClassName" in spec and "storageClassName" not in before
    moved = gains_class and was_annotated == spec["storageClassName"] and annotated in (None, was_annotated)
    if not moved:
        yield from checks.unchanged(f"metadata.annotations.{BETA_CLASS}", annotated or "", was_annotated or "")
    if gains_class and was_annotated in (None, spec["storageClassName"]):
        del spec["storageClassName"]
    amounts, storage = spec["resources"].get("requests"), before["resources"]["requests"]["storage"]
    is_bound = old["status"]["phase"] == "Bound"
    if amounts and (is_bound or requested(new) == requested(old)):
        spec["resources"] = spec["resources"] | {"requests": amounts | {"storage": storage}}
    if is_bound:
        spec.pop("volumeAttributesClassName", None)
        spec |= {name: before[name] for name in ("volumeAttributesClassName",) if name in before}
    if spec != before:
        allowed = "resources.requests and volumeAttributesClassName for bound claims"
        yield field.forbidden("spec", f"spec is immutable after creation except {allowed}\n{diff(before, spec)}")


def _validate_resource_name(path: str, name: str) -> Errors:
    if problems := checks.follows(names.qualified_name, path, name):
        yield from problems
    elif name != "storage" and ("/" not in name or "kubernetes.io/" in name):
        yield field.unsupported(path, name, ("storage",))


def _bound_status(claim: Obj) -> Obj:
    return claim["status"] if "volumeName" in claim["spec"] else {}


def _capacity(claim: Obj, now: float) -> str:
    return dig(claim, "status", "capacity", "storage", default="0") if "volumeName" in claim["spec"] else ""


PERSISTENT_VOLUME_CLAIMS = Resource(
    api_version="v1",
    kind="PersistentVolumeClaim",
    plural="persistentvolumeclaims",
    short_names=("pvc",),
    namespaced=True,
    strategy=ClaimStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Status", shown_phase),
        Column("Volume", lambda obj, now: obj["spec"].get("volumeName", "")),
        Column("Capacity", _capacity),
        Column("Access Modes", lambda obj, now: short_modes(_bound_status(obj))),
        Column("StorageClass", lambda obj, now: class_of(obj)),
        Column("VolumeAttributesClass", lambda obj, now: obj["spec"].get("volumeAttributesClassName", "<unset>")),
        AGE,
        Column("VolumeMode", lambda obj, now: obj["spec"]["volumeMode"], priority=1),
    ),
)
