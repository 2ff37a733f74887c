"""PersistentVolume. Upstream: pkg/registry/core/persistentvolume."""

from collections.abc import Iterator
from typing import Any

from fakeapi.helpers.volume import class_of
from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, dig, put
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..podspec.defaults import default_sources, round_up
from ..podspec.rules import as_struct, diff
from ..podspec.volumes import validate_iscsi_length
from ..podspec.warnings import OLD_NODE_LABELS, old_sources
from .persistentvolume_spec import source_of, validate_volume_spec
from .persistentvolumeclaim import beta_class_warnings, short_modes, shown_phase

VOLUME_PROTECTION = "kubernetes.io/pv-protection"
_MOUNT_OPTIONS = "volume.beta.kubernetes.io/mount-options"
_TAKE_MOUNT_OPTIONS = frozenset(
    (
        *("gcePersistentDisk", "awsElasticBlockStore", "glusterfs", "nfs", "rbd", "quobyte", "cephfs", "iscsi"),
        *("cinder", "azureFile", "vsphereVolume", "azureDisk", "photonPersistentDisk"),
    )
)


class VolumeStrategy(Strategy):
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("persistentVolumeReclaimPolicy", "Retain")
        spec.setdefault("volumeMode", "Filesystem")
        round_up(spec.get("capacity", {}))
        default_sources(spec)

    def default_status(self, draft: Obj) -> None:
        draft.setdefault("status", {}).setdefault("phase", "Pending")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["status"] = {"phase": "Pending", "lastPhaseTransitionTime": call.registry.clock.stamp()}

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        status, since = draft["status"], old["status"].get("lastPhaseTransitionTime")
        sent = status.get("lastPhaseTransitionTime")
        if status["phase"] == old["status"]["phase"]:
            put(status, "lastPhaseTransitionTime", sent or since)
        elif sent in (None, since):
            status["lastPhaseTransitionTime"] = call.registry.clock.stamp()

    def validate(self, obj: Obj) -> Errors:
        yield from validate_volume_spec("spec", obj["spec"])
        if next(iter(source_of(obj["spec"])), "") == "iscsi":  # of several sources, only the first is looked into
            name, source = obj["metadata"].get("name", ""), obj["spec"]["iscsi"]
            yield from validate_iscsi_length("spec.iscsi.targetportal", source["targetPortal"], name, source)
        if _MOUNT_OPTIONS in annotations_of(obj) and _TAKE_MOUNT_OPTIONS.isdisjoint(obj["spec"]):
            detail = "may not specify mount options for this volume type"
            yield field.forbidden(f"metadata.annotations.{_MOUNT_OPTIONS}", detail)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        spec, before = new["spec"], old["spec"]
        source, earlier = source_of(spec), source_of(before)
        if "csi" in earlier and (secret := dig(source, "csi", "controllerExpandSecretRef")) is not None:
            earlier["csi"] = {"controllerExpandSecretRef": secret} | earlier["csi"]  # it may be added later
        if source != earlier:
            path = "spec.persistentvolumesource"
            yield field.forbidden(path, f"{path} is immutable after creation\n{diff(earlier, source)}")
        yield from checks.unchanged("volumeMode", spec["volumeMode"], before["volumeMode"])
        affinity = spec.get("nodeAffinity")
        if "nodeAffinity" in before and not _is_same_or_modernised(affinity, before["nodeAffinity"]):
            detail = "field is immutable, except for updating from beta label to GA"
            yield field.invalid("nodeAffinity", affinity and _shown_affinity(affinity), detail)
        if "volumeAttributesClassName" in before and "volumeAttributesClassName" not in spec:
            yield field.forbidden("spec.volumeAttributesClassName", "update from non-nil value to nil is forbidden")

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        spec = new["spec"]
        yield from beta_class_warnings(new)
        if _MOUNT_OPTIONS in annotations_of(new):
            advice = 'use "mountOptions" attribute instead'
            yield f"metadata.annotations[{_MOUNT_OPTIONS}]: deprecated since v1.31; {advice}"
        if spec["persistentVolumeReclaimPolicy"] == "Recycle":
            advice = "Instead, the recommended approach is to use dynamic provisioning."
            yield f"spec.persistentVolumeReclaimPolicy: The Recycle reclaim policy is deprecated. {advice}"
        for index, term in enumerate(dig(spec, "nodeAffinity", "required", "nodeSelectorTerms", default=())):
            for position, requirement in enumerate(term.get("matchExpressions", ())):
                if (key := requirement["key"]) in OLD_NODE_LABELS:
                    at = f"spec.nodeAffinity.required.nodeSelectorTerms[{index}].matchExpressions[{position}]"
                    yield f"{at}.key: {key} is {OLD_NODE_LABELS[key]}"
        yield from old_sources("spec", spec)


def _is_same_or_modernised(new: Any, old: Any) -> bool:
    """The one change that a node affinity may take: any of its beta labels replaced by their successors."""
    if isinstance(new, list) and isinstance(old, list):
        return len(new) == len(old) and all(map(_is_same_or_modernised, new, old))
    if not (isinstance(new, dict) and isinstance(old, dict) and new.keys() == old.keys()):
        return bool(new == old)
    if (key := old.get("key")) is None:
        return all(_is_same_or_modernised(new[name], old[name]) for name in old)
    successor = OLD_NODE_LABELS[key].split('"')[1] if "beta." in key and key in OLD_NODE_LABELS else ""
    return new in (old, old | {"key": successor})  # an empty key is refused by another rule


def _shown_affinity(affinity: Obj) -> Obj:
    def shown(term: Obj, name: str) -> list[Obj] | None:
        return [as_struct(each, key="", operator="", values=None) for each in term.get(name, ())] or None

    terms = [
        {"MatchExpressions": shown(term, "matchExpressions"), "MatchFields": shown(term, "matchFields")}
        for term in dig(affinity, "required", "nodeSelectorTerms", default=())
    ]
    return {"Required": {"NodeSelectorTerms": terms or None}}


def _claim(volume: Obj, now: float) -> str:
    claim = volume["spec"].get("claimRef")
    return "" if claim is None else f"{claim.get('namespace', '')}/{claim.get('name', '')}"


PERSISTENT_VOLUMES = Resource(
    api_version="v1",
    kind="PersistentVolume",
    plural="persistentvolumes",
    short_names=("pv",),
    namespaced=False,
    strategy=VolumeStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Capacity", lambda obj, now: obj["spec"]["capacity"]["storage"]),
        Column("Access Modes", lambda obj, now: short_modes(obj["spec"])),
        Column("Reclaim Policy", lambda obj, now: obj["spec"]["persistentVolumeReclaimPolicy"]),
        Column("Status", shown_phase),
        Column("Claim", _claim),
        Column("StorageClass", lambda obj, now: class_of(obj)),
        Column("VolumeAttributesClass", lambda obj, now: obj["spec"].get("volumeAttributesClassName", "<unset>")),
        Column("Reason", lambda obj, now: obj["status"].get("reason", "")),
        AGE,
        Column("VolumeMode", lambda obj, now: obj["spec"]["volumeMode"], priority=1),
    ),
)
