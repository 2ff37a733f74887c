"""Finalizers that keep a deleted claim, volume or attribute class until nothing uses it.

Upstream: pkg/controller/volume/pvcprotection.
"""

from collections.abc import Iterable
from typing import ClassVar

from fakeapi.meta.objects import Key, Obj, controller_of, dig, is_terminating, key_of, merged, name_of, uid_of
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES, VOLUME_PROTECTION
from fakeapi.resources.core.volume.persistentvolumeclaim import (
    CLAIM_PROTECTION,
    PERSISTENT_VOLUME_CLAIMS,
    pods_by_claim,
)
from fakeapi.resources.storage.storageclass import ATTRIBUTES_PROTECTION, VOLUME_ATTRIBUTES_CLASSES
from fakeapi.runtime.controller import Controller


class Protection(Controller):
    finalizer: ClassVar[str]

    def is_in_use(self, obj: Obj) -> bool:
        raise NotImplementedError

    def _is_due(self, obj: Obj) -> bool:
        """A live object lacks the finalizer, or a deleted one has it."""
        return is_terminating(obj) == (self.finalizer in obj["metadata"].get("finalizers", ()))

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(new)] if new and self._is_due(new) else ()

    async def reconcile(self, key: Key) -> None:
        if (obj := self.api.find(self.resource, key)) is None or not self._is_due(obj):
            return
        finalizers = [each for each in obj["metadata"].get("finalizers", ()) if each != self.finalizer]
        if not is_terminating(obj):
            finalizers.append(self.finalizer)
        elif self.is_in_use(obj):
            return
        await self.api.update(self.resource, merged(obj, {"metadata": {"finalizers": finalizers}}))


def _holds(pod: Obj, claim: Obj) -> bool:
    """A pod on a node holds its claims, even when it has finished. One that is shut down lets its ephemeral ones go."""
    if "nodeName" not in pod["spec"]:
        return False
    if any(dig(each, "persistentVolumeClaim", "claimName") == name_of(claim) for each in pod["spec"]["volumes"]):
        return True
    is_owner: bool = dig(controller_of(claim), "uid") == uid_of(pod)
    return is_owner and pod["metadata"].get("deletionGracePeriodSeconds") != 0


class ClaimProtection(Protection):
    name = "pvc-protection"
    resource = PERSISTENT_VOLUME_CLAIMS
    finalizer = CLAIM_PROTECTION

    def start(self) -> None:
        super().start()
        self.watch(PODS, lambda old, new: pods_by_claim(old) if old and (not new or is_terminating(new)) else ())

    def is_in_use(self, obj: Obj) -> bool:
        return any(_holds(pod, obj) for pod in self.api.lookup(PODS, pods_by_claim, key_of(obj)))


class VolumeProtection(Protection):
    name = "pv-protection"
    resource = PERSISTENT_VOLUMES
    finalizer = VOLUME_PROTECTION

    def is_in_use(self, obj: Obj) -> bool:
        return bool(obj["status"]["phase"] == "Bound")


def _by_attributes_class(obj: Obj) -> list[Key]:
    named = (
        obj["spec"].get("volumeAttributesClassName"),
        obj["status"].get("currentVolumeAttributesClassName"),
        dig(obj, "status", "modifyVolumeStatus", "targetVolumeAttributesClassName"),
    )
    return [("", name) for name in dict.fromkeys(named) if name]


class AttributesProtection(Protection):
    name = "volumeattributesclass-protection"
    resource = VOLUME_ATTRIBUTES_CLASSES
    finalizer = ATTRIBUTES_PROTECTION
    users = (PERSISTENT_VOLUMES, PERSISTENT_VOLUME_CLAIMS)

    def start(self) -> None:
        super().start()
        for user in self.users:
            self.watch(user, lambda old, new: _by_attributes_class(old) if old else ())

    def is_in_use(self, obj: Obj) -> bool:
        return any(self.api.lookup(user, _by_attributes_class, key_of(obj)) for user in self.users)
