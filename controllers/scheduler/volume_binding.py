"""What a pod's claims mean for its place, and the binding of those that wait for their first consumer.

Upstream: pkg/scheduler/framework/plugins/volumebinding.
"""

from collections.abc import Container, Iterator

from fakeapi.helpers.volume import (
    capacity_of,
    class_of,
    free_volumes_by_class,
    is_meant_for,
    kept_for,
    mismatch,
    reaches,
    requested,
    suits,
    volumes_by_claim,
    was_bound,
)
from fakeapi.meta import field
from fakeapi.meta.objects import (
    Obj,
    annotations_of,
    controller_of,
    dig,
    is_terminating,
    key_of,
    labels_of,
    merged,
    name_of,
    namespace_of,
    uid_of,
)
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import (
    PERSISTENT_VOLUME_CLAIMS,
    SELECTED_NODE,
    claim_name,
    pods_by_claim,
)
from fakeapi.resources.storage.storageclass import NO_PROVISIONER, STORAGE_CLASSES
from fakeapi.runtime.client import Client

from .affinity_cache import takes_room
from .filters import Check, Objection, Unplaceable

_IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)
_OUT_OF_REACH = "node(s) didn't match PersistentVolume's node affinity"
_NO_VOLUME = "node(s) didn't find available persistent volumes to bind"


class VolumeBinder:
    """Raises Unplaceable if a claim rules out every node."""

    def __init__(self, api: Client, pod: Obj) -> None:
        self._api = api
        mounts = [(each, name) for each in pod["spec"]["volumes"] if (name := claim_name(pod, each))]
        self._claims = list({name: self._usable(pod, volume, name) for volume, name in mounts}.values())
        self._volumes: list[Obj] = []
        self.unbound: list[Obj] = []
        for claim in self._claims:
            name = claim["spec"].get("volumeName")
            if name and was_bound(claim):
                if (volume := api.find(PERSISTENT_VOLUMES, ("", name))) is None:
                    raise Unplaceable(f"persistentvolume {field.quote(name)} not found")
                self._volumes.append(volume)
            elif not name and self._class(claim).get("volumeBindingMode") == "WaitForFirstConsumer":
                self.unbound.append(claim)
            else:
                raise Unplaceable("pod has unbound immediate PersistentVolumeClaims")

    def _usable(self, pod: Obj, volume: Obj, name: str) -> Obj:
        namespace, subject = namespace_of(pod), f"persistentvolumeclaim {field.quote(name)}"
        if (claim := self._api.find(PERSISTENT_VOLUME_CLAIMS, (namespace, name))) is None:
            awaited = f"waiting for ephemeral volume controller to create the {subject}"
            raise Unplaceable(awaited if "ephemeral" in volume else f"{subject} not found")
        if claim["status"].get("phase") == "Lost":
            lost = field.quote(claim["spec"].get("volumeName", ""))
            raise Unplaceable(f"{subject} bound to non-existent persistentvolume {lost}")
        if is_terminating(claim):
            raise Unplaceable(f"{subject} is being deleted")
        if "ephemeral" in volume and dig(controller_of(claim), "uid") != uid_of(pod):
            consumer = f"{namespace}/{name_of(pod)}"
            raise Unplaceable(f"PVC {namespace}/{name} was not created for pod {consumer} (pod is not owner)")
        return claim

    def _class(self, claim: Obj) -> Obj:
        return self._api.find(STORAGE_CLASSES, ("", class_of(claim))) or {}

    def checks(self, absent: Container[str]) -> Iterator[Check]:
        """`absent` has the UIDs of the pods that preemption would remove."""
        for claim in self._claims:
            sole = "ReadWriteOncePod" in claim["spec"]["accessModes"]
            users = self._api.lookup(PODS, pods_by_claim, key_of(claim)) if sole else ()
            if any(takes_room(user) and uid_of(user) not in absent for user in users):
                yield lambda node: Objection((_IN_USE,), lasting=False)
        if self._claims:
            yield self._check_volumes

    def _check_volumes(self, node: Obj) -> Objection | None:
        reasons = [] if all(reaches(volume, node) for volume in self._volumes) else [_OUT_OF_REACH]
        if not all(volume or self._can_provision(claim, node) for claim, volume in self._matches(node)):
            reasons.append(_NO_VOLUME)
        return Objection(tuple(reasons)) if reasons else None

    def _matches(self, node: Obj) -> Iterator[tuple[Obj, Obj | None]]:
        """Each unbound claim with the volume that it would get on the node: one kept for it, or the smallest."""
        taken: set[str] = set()
        for claim in sorted(self.unbound, key=requested):
            offered = (each for each in self._offered(claim) if name_of(each) not in taken)
            volume = min((each for each in offered if reaches(each, node)), key=capacity_of, default=None)
            taken.add(name_of(volume) if volume else "")
            yield claim, volume

    def _offered(self, claim: Obj) -> list[Obj]:
        if SELECTED_NODE in annotations_of(claim):
            return []
        kept = self._api.lookup(PERSISTENT_VOLUMES, volumes_by_claim, key_of(claim))
        if kept := [v for v in kept if is_meant_for(v, claim) and not mismatch(v, claim)]:
            return kept
        free = self._api.lookup(PERSISTENT_VOLUMES, free_volumes_by_class, class_of(claim))
        return [volume for volume in free if suits(volume, claim)]

    def _can_provision(self, claim: Obj, node: Obj) -> bool:
        if SELECTED_NODE in annotations_of(claim) and annotations_of(claim)[SELECTED_NODE] != name_of(node):
            return False
        storage_class, labels = self._class(claim), labels_of(node)
        terms = [term.get("matchLabelExpressions", ()) for term in storage_class.get("allowedTopologies", ())]
        allowed = not terms or any(all(labels.get(each["key"]) in each["values"] for each in term) for term in terms)
        return allowed and storage_class["provisioner"] != NO_PROVISIONER

    async def start_binding(self, node: Obj) -> None:
        """Keeps a volume for each unbound claim, or else tells the provisioner where one is wanted."""
        for claim, volume in list(self._matches(node)):
            if volume is None and SELECTED_NODE not in annotations_of(claim):
                patch = {"metadata": {"annotations": {SELECTED_NODE: name_of(node)}}}
                await self._api.update(PERSISTENT_VOLUME_CLAIMS, merged(claim, patch))
            elif volume is not None and "claimRef" not in volume["spec"]:
                await self._api.update(PERSISTENT_VOLUMES, kept_for(volume, claim))
