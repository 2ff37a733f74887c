"""Plays every storage driver's part: makes, grows and deletes volumes. No storage stands behind them."""

from collections.abc import Iterable

from fakeapi.helpers.volume import (
    PROVISIONED_BY,
    WANTED_PROVISIONER,
    capacity_of,
    class_of,
    reference_to,
    requested,
    waiting_claims_by_class,
)
from fakeapi.meta import conditions, field, quantity
from fakeapi.meta.objects import Key, Obj, annotations_of, dig, is_terminating, key_of, merged, name_of, uid_of
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS, SELECTED_NODE
from fakeapi.resources.storage.storageclass import STORAGE_CLASSES
from fakeapi.runtime.controller import Controller

from .volumes import has_driver

_LOCAL_PATH = "rancher.io/local-path"
"""The provisioner of kind and k3s. Its volumes are folders on one node, so nothing is attached."""


def _source(claim: Obj, provisioner: str, name: str) -> Obj:
    if provisioner == _LOCAL_PATH and (node := annotations_of(claim).get(SELECTED_NODE)):
        path = f"/var/local-path-provisioner/{name}_{'_'.join(key_of(claim))}"
        term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}
        affinity = {"required": {"nodeSelectorTerms": [term]}}
        return {"hostPath": {"path": path, "type": "DirectoryOrCreate"}, "nodeAffinity": affinity}
    driver = provisioner.replace("/", ".").replace("_", "-")[:63].rstrip(".-")  # a driver's name is more restricted
    return {"csi": {"driver": driver, "volumeHandle": name}}


def volume_for(claim: Obj, storage_class: Obj) -> Obj:
    name, wish, provisioner = f"pvc-{uid_of(claim)}", claim["spec"], storage_class["provisioner"]
    return {
        "metadata": {"name": name, "annotations": {PROVISIONED_BY: provisioner}},
        "spec": {
            "capacity": {"storage": wish["resources"]["requests"]["storage"]},
            "accessModes": wish["accessModes"],
            "volumeMode": wish["volumeMode"],
            "volumeAttributesClassName": wish.get("volumeAttributesClassName") or None,
            "claimRef": reference_to(claim),
            "storageClassName": name_of(storage_class),
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "mountOptions": storage_class.get("mountOptions"),
            **_source(claim, provisioner, name),
        },
    }


def _needs_volume(claim: Obj) -> bool:
    is_asked = WANTED_PROVISIONER in annotations_of(claim)
    return is_asked and "volumeName" not in claim["spec"] and not is_terminating(claim)


def _needs_room(claim: Obj) -> bool:
    size = dig(claim, "status", "capacity", "storage")
    return claim["status"]["phase"] == "Bound" and size is not None and quantity.parse(size) < requested(claim)


def _is_spent(volume: Obj) -> bool:
    released = volume["status"]["phase"] == "Released" and not is_terminating(volume)
    return released and volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete" and has_driver(volume)


class Provisioner(Controller):
    """A key with a namespace is a claim's, and one without is a volume's."""

    name = "provisioner"
    component = "fakeapi-provisioner"
    manager = "csi-provisioner"
    resource = PERSISTENT_VOLUME_CLAIMS

    def start(self) -> None:
        super().start()
        self.watch(PERSISTENT_VOLUMES, lambda old, new: [key_of(new)] if new and _is_spent(new) else ())
        self.watch(STORAGE_CLASSES, self._waiting_for_class)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(new)] if new and (_needs_volume(new) or _needs_room(new)) else ()

    def _waiting_for_class(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return map(key_of, self.api.lookup(self.resource, waiting_claims_by_class, name_of(new)) if new else ())

    async def reconcile(self, key: Key) -> None:
        if not key[0]:
            if (volume := self.api.find(PERSISTENT_VOLUMES, key)) and _is_spent(volume):
                await self.api.delete(PERSISTENT_VOLUMES, volume)
        elif claim := self.api.find(PERSISTENT_VOLUME_CLAIMS, key):
            if _needs_volume(claim):
                await self._provision(claim)
            elif _needs_room(claim):
                await self._expand(claim)

    async def _provision(self, claim: Obj) -> None:
        storage_class = self.api.find(STORAGE_CLASSES, ("", class_of(claim)))
        if storage_class is None or storage_class["provisioner"] != annotations_of(claim)[WANTED_PROVISIONER]:
            return
        volume = volume_for(claim, storage_class)
        if self.api.find(PERSISTENT_VOLUMES, key_of(volume)):
            return
        subject = field.quote("/".join(key_of(claim)))
        self.events.normal(claim, "Provisioning", f"External provisioner is provisioning volume for claim {subject}")
        if "selector" in claim["spec"]:
            failure = f"failed to provision volume with StorageClass {field.quote(class_of(claim))}"
            self.events.warning(claim, "ProvisioningFailed", f"{failure}: claim Selector is not supported")
            return
        await self.api.create(PERSISTENT_VOLUMES, volume)
        self.events.normal(claim, "ProvisioningSucceeded", f"Successfully provisioned volume {name_of(volume)}")

    async def _expand(self, claim: Obj) -> None:
        volume = self.api.find(PERSISTENT_VOLUMES, ("", claim["spec"].get("volumeName", "")))
        if volume is None or not has_driver(volume):
            return
        before, resizing = claim["status"].get("conditions"), {"type": "Resizing", "status": "True"}
        during = {"conditions": conditions.replaced(before, resizing, self.clock.stamp())}
        claim = await self.api.set_status(PERSISTENT_VOLUME_CLAIMS, claim, claim["status"] | during)
        self.events.normal(claim, "Resizing", f"External resizer is resizing volume {name_of(volume)}")
        if capacity_of(volume) < requested(claim):
            size = {"storage": claim["spec"]["resources"]["requests"]["storage"]}
            volume = await self.api.update(PERSISTENT_VOLUMES, merged(volume, {"spec": {"capacity": size}}))
        after = {"capacity": volume["spec"]["capacity"], "conditions": conditions.without(before, "Resizing")}
        await self.api.set_status(PERSISTENT_VOLUME_CLAIMS, claim, claim["status"] | after)
        self.events.normal(claim, "VolumeResizeSuccessful", "Resize volume succeeded")
