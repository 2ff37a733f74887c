"""Which volume suits which claim, and the marks that binding leaves on both.

Upstream: k8s.io/component-helpers/storage/volume.
"""

from collections.abc import Collection, Hashable
from fractions import Fraction
from typing import NamedTuple

from fakeapi.meta import field, quantity, selectors
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    labels_of,
    merged,
    name_of,
    uid_of,
)

from .node_affinity import term_matches

BIND_COMPLETED = "pv.kubernetes.io/bind-completed"
BOUND_BY_CONTROLLER = "pv.kubernetes.io/bound-by-controller"
PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"
WANTED_PROVISIONER = "volume.kubernetes.io/storage-provisioner"
BETA_WANTED_PROVISIONER = "volume.beta.kubernetes.io/storage-provisioner"


class Shape(NamedTuple):
    """Sorts as the binder prefers: the fewest access modes, and then the smallest."""

    mode_count: int
    size: Fraction
    modes: tuple[str, ...]

    def serves(self, claim: Obj) -> bool:
        return self.size >= requested(claim) and set(claim["spec"]["accessModes"]) <= set(self.modes)


def claim_key(volume: Obj) -> Key | None:
    """The claim that a volume is bound to or reserved for."""
    claim = volume["spec"].get("claimRef")
    return None if claim is None else (claim.get("namespace", ""), claim.get("name", ""))


def volumes_by_claim(volume: Obj) -> Collection[Hashable]:
    return (key,) if (key := claim_key(volume)) else ()


def free_volumes_by_shape(volume: Obj) -> list[tuple[str, Shape]]:
    """Under its class and its shape."""
    spec = volume["spec"]
    if "claimRef" in spec or volume["status"]["phase"] != "Available":
        return []
    modes = tuple(sorted(set(spec["accessModes"])))
    return [(class_of(volume), Shape(len(modes), capacity_of(volume), modes))]


def free_volumes_by_class(volume: Obj) -> Collection[Hashable]:
    return [storage_class for storage_class, _ in free_volumes_by_shape(volume)]


def claims_by_volume(claim: Obj) -> Collection[Hashable]:
    return (claim["spec"]["volumeName"],) if "volumeName" in claim["spec"] else ()


def waiting_claims_by_class(claim: Obj) -> Collection[Hashable]:
    """One that would take a default class is also filed under None."""
    if "volumeName" in claim["spec"]:
        return ()
    return (class_of(claim),) if names_a_class(claim) else ("", None)


def was_bound(claim: Obj) -> bool:
    return BIND_COMPLETED in annotations_of(claim)


def is_meant_for(volume: Obj, claim: Obj) -> bool:
    uid = dig(volume, "spec", "claimRef", "uid")
    return claim_key(volume) == key_of(claim) and uid in (None, uid_of(claim))


def reference_to(claim: Obj) -> Obj:
    parts = {name: claim["metadata"][name] for name in ("namespace", "name", "uid", "resourceVersion")}
    return {"kind": "PersistentVolumeClaim", "apiVersion": "v1", **parts}


def kept_for(volume: Obj, claim: Obj) -> Obj:
    """The volume with a reference to the claim, which is the first step of binding."""
    marks = {} if is_meant_for(volume, claim) else {BOUND_BY_CONTROLLER: "yes"}
    kept: Obj = merged(volume, {"metadata": {"annotations": marks}, "spec": {"claimRef": reference_to(claim)}})
    return kept


def mismatch(volume: Obj, claim: Obj, *, any_class: bool = False) -> str:
    """Why a claim cannot have a volume, if it cannot."""
    offer, wish = volume["spec"], claim["spec"]
    if is_terminating(volume):
        return f"the volume is marked for deletion {field.quote(name_of(volume))}"
    if capacity_of(volume) < requested(claim):
        return "requested PV is too small"
    if not any_class and class_of(volume) != class_of(claim):
        return "storageClassName does not match"
    if offer.get("volumeAttributesClassName", "") != wish.get("volumeAttributesClassName", ""):
        return "volumeAttributesClassName does not match"
    if offer["volumeMode"] != wish["volumeMode"]:
        return "incompatible volumeMode"
    return "" if set(wish["accessModes"]) <= set(offer["accessModes"]) else "incompatible accessMode"


def suits(volume: Obj, claim: Obj) -> bool:
    selector = selectors.of_label_selector(claim["spec"].get("selector", {}))
    return selector.matches(labels_of(volume)) and not mismatch(volume, claim)


def reaches(volume: Obj, node: Obj) -> bool:
    """Whether the volume's node affinity admits the node."""
    terms = dig(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms")
    return terms is None or any(term_matches(term, node) for term in terms)


def capacity_of(volume: Obj) -> Fraction:
    return quantity.parse(volume["spec"]["capacity"]["storage"])


BETA_CLASS = "volume.beta.kubernetes.io/storage-class"


def class_of(obj: Obj) -> str:
    """The StorageClass of a claim or a volume. The old annotation wins over the field."""
    return annotations_of(obj).get(BETA_CLASS, obj["spec"].get("storageClassName", ""))


def names_a_class(claim: Obj) -> bool:
    """Also true for the empty name, which asks for no class and so gets no default."""
    return BETA_CLASS in annotations_of(claim) or "storageClassName" in claim["spec"]


def requested(claim: Obj) -> Fraction:
    return quantity.parse(dig(claim, "spec", "resources", "requests", "storage", default="0"))
