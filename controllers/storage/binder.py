"""Binds claims to volumes. A key with a namespace is a claim's, and one without is a volume's.

Upstream: pkg/controller/volume/persistentvolume.
"""

from collections import defaultdict
from collections.abc import Iterable

from fakeapi.helpers.pod_state import is_finished
from fakeapi.helpers.volume import (
    BETA_WANTED_PROVISIONER,
    BIND_COMPLETED,
    BOUND_BY_CONTROLLER,
    WANTED_PROVISIONER,
    Shape,
    claim_key,
    claims_by_volume,
    class_of,
    free_volumes_by_shape,
    is_meant_for,
    kept_for,
    mismatch,
    names_a_class,
    suits,
    volumes_by_claim,
    waiting_claims_by_class,
    was_bound,
)
from fakeapi.meta import field
from fakeapi.meta.objects import Key, Obj, annotations_of, dig, key_of, merged, name_of, uid_of
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS, SELECTED_NODE, pods_by_claim
from fakeapi.resources.storage.storageclass import NO_PROVISIONER, STORAGE_CLASSES, default_class, is_default
from fakeapi.runtime.controller import Controller

from .volumes import set_phase, sync_volume

_EXTERNAL = (
    "Waiting for a volume to be created either by the external provisioner '{}' or manually by the system "
    "administrator. If volume creation is delayed, please verify that the provisioner is running and correctly "
    "registered."
)
_UNBOUND: Obj = dict.fromkeys(("accessModes", "capacity", "currentVolumeAttributesClassName"))


class Binder(Controller):
    name = "persistentvolume-binder"
    component = "persistentvolume-controller"
    resource = PERSISTENT_VOLUME_CLAIMS

    def start(self) -> None:
        self._shapes: defaultdict[str, set[Shape]] = defaultdict(set)  # of the free volumes, by class
        self.watch(PERSISTENT_VOLUMES, self._around_volume)
        self.watch(PERSISTENT_VOLUME_CLAIMS, self._around_claim)
        self.watch(STORAGE_CLASSES, self._waiting_for_class)
        self.watch(PODS, self._waiting_for_pod)

    def _around_volume(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        volume = new or old
        assert volume is not None
        for storage_class, shape in free_volumes_by_shape(volume):
            self._shapes[storage_class].add(shape)
        naming = self.api.lookup(PERSISTENT_VOLUME_CLAIMS, claims_by_volume, name_of(volume))
        return [key_of(volume), *filter(None, [claim_key(volume)]), *map(key_of, naming)]

    def _around_claim(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        claim = new or old
        assert claim is not None
        return map(key_of, [claim, *self.api.lookup(PERSISTENT_VOLUMES, volumes_by_claim, key_of(claim))])

    def _waiting_for_class(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        wanted = () if new is None else (name_of(new), None) if is_default(new) else (name_of(new),)
        return [key_of(claim) for name in wanted for claim in self._waiting(name)]

    def _waiting_for_pod(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return pods_by_claim(new) if new and not old else ()

    def _waiting(self, storage_class: str | None) -> list[Obj]:
        return self.api.lookup(PERSISTENT_VOLUME_CLAIMS, waiting_claims_by_class, storage_class)

    async def reconcile(self, key: Key) -> None:
        if key[0]:
            await self._sync_claim(key)
        elif volume := self.api.find(PERSISTENT_VOLUMES, key):
            await sync_volume(self, volume)
            await self._offer(volume)

    async def _offer(self, volume: Obj) -> None:
        """Shows a free volume to the claims that wait, until one takes it."""
        for claim in self._waiting(class_of(volume)) if free_volumes_by_shape(volume) else ():
            if suits(volume, claim):
                await self._sync_claim(key_of(claim))
                if self.api.find(PERSISTENT_VOLUMES, key_of(volume)) is not volume:
                    return

    async def _sync_claim(self, key: Key) -> None:
        if (claim := self.api.find(PERSISTENT_VOLUME_CLAIMS, key)) is None:
            return
        volume = self.api.find(PERSISTENT_VOLUMES, ("", claim["spec"].get("volumeName", "")))
        if was_bound(claim):
            await self._keep_bound(claim, volume)
        elif "volumeName" not in claim["spec"]:
            await self._find_volume(claim)
        elif volume is None:
            await self._set_unbound(claim, "Pending")
        elif is_meant_for(volume, claim):
            await self._bind(claim, volume)
        elif "claimRef" in volume["spec"]:
            taken = f"volume {field.quote(name_of(volume))} already bound to a different claim."
            self.events.warning(claim, "FailedBinding", taken)
        elif problem := mismatch(volume, claim):
            subject = f"Cannot bind to requested volume {field.quote(name_of(volume))}"
            self.events.warning(claim, "VolumeMismatch", f"{subject}: {problem}")
        else:
            await self._bind(claim, volume)

    async def _keep_bound(self, claim: Obj, volume: Obj | None) -> None:
        if volume is None:
            lost = "its" if "volumeName" in claim["spec"] else "reference to"
            reason, message = "ClaimLost", f"Bound claim has lost {lost} PersistentVolume. Data on the volume is lost!"
        elif "claimRef" in volume["spec"] and volume["spec"]["claimRef"].get("uid") != uid_of(claim):
            reason, message = "ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly"
        else:
            await self._bind(claim, volume)
            return
        if claim["status"]["phase"] != "Lost":
            self.events.warning(await self._set_unbound(claim, "Lost"), reason, message)

    async def _find_volume(self, claim: Obj) -> None:
        for volume in self.api.lookup(PERSISTENT_VOLUMES, volumes_by_claim, key_of(claim)):
            if is_meant_for(volume, claim) and not mismatch(volume, claim, any_class=True):
                await self._bind(claim, volume)
                return
        storage_class = self.api.find(STORAGE_CLASSES, ("", class_of(claim)))
        waits = dig(storage_class, "volumeBindingMode") == "WaitForFirstConsumer"
        if waits and SELECTED_NODE not in annotations_of(claim):
            self._say_what_is_awaited(claim)
        elif not waits and (best := self._best_volume(claim)):
            await self._bind(claim, best)
        elif not names_a_class(claim) and (default := default_class(self.api)):
            await self.api.update(
                PERSISTENT_VOLUME_CLAIMS, merged(claim, {"spec": {"storageClassName": name_of(default)}})
            )
        elif class_of(claim):
            await self._ask_provisioner(claim, storage_class)
        else:
            message = "no persistent volumes available for this claim and no storage class is set"
            self.events.normal(claim, "FailedBinding", message)

    def _best_volume(self, claim: Obj) -> Obj | None:
        table, storage_class = self.api.table(PERSISTENT_VOLUMES), class_of(claim)
        for shape in sorted(self._shapes.get(storage_class, ())):
            if not (rows := table.bucket(free_volumes_by_shape, (storage_class, shape))):
                self._shapes[storage_class].discard(shape)
            for row in rows.values() if shape.serves(claim) else ():
                if suits(row.obj, claim):
                    return row.obj
        return None

    def _say_what_is_awaited(self, claim: Obj) -> None:
        """It is the scheduler that finds a volume for such a claim, or selects a node for a new one."""
        consumers = self.api.lookup(PODS, pods_by_claim, key_of(claim))
        pods = [pod for pod in consumers if "nodeName" not in pod["spec"] and not is_finished(pod)]
        if pods:
            subject = f"pod{'s' * (len(pods) > 1)} {','.join(map(name_of, pods))}"
            self.events.normal(claim, "WaitForPodScheduled", f"waiting for {subject} to be scheduled")
        else:
            self.events.normal(claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")

    async def _ask_provisioner(self, claim: Obj, storage_class: Obj | None) -> None:
        if storage_class is None:
            missing = f"storageclass.storage.k8s.io {field.quote(class_of(claim))} not found"
            self.events.warning(claim, "ProvisioningFailed", missing)
        elif (provisioner := storage_class["provisioner"]) == NO_PROVISIONER:
            self.events.warning(claim, "ProvisioningFailed", f"no volume plugin matched name: {provisioner}")
        elif annotations_of(claim).get(WANTED_PROVISIONER) != provisioner:
            marks = dict.fromkeys((WANTED_PROVISIONER, BETA_WANTED_PROVISIONER), provisioner)
            claim = await self.api.update(PERSISTENT_VOLUME_CLAIMS, merged(claim, {"metadata": {"annotations": marks}}))
            self.events.normal(claim, "ExternalProvisioning", _EXTERNAL.format(provisioner))

    async def _bind(self, claim: Obj, volume: Obj) -> None:
        """Four writes, each of them skipped once it is done."""
        if dig(volume, "spec", "claimRef", "uid") != uid_of(claim):
            volume = await self.api.update(PERSISTENT_VOLUMES, kept_for(volume, claim))
        spec = (await set_phase(self, volume, "Bound"))["spec"]
        if not was_bound(claim):
            marks = {BIND_COMPLETED: "yes"} | ({} if "volumeName" in claim["spec"] else {BOUND_BY_CONTROLLER: "yes"})
            patch = {"metadata": {"annotations": marks}, "spec": {"volumeName": name_of(volume)}}
            claim = await self.api.update(PERSISTENT_VOLUME_CLAIMS, merged(claim, patch))
        status = {"phase": "Bound", "accessModes": spec["accessModes"]}
        if claim["status"]["phase"] != "Bound":  # from then on these are a resizer's to change
            status["capacity"] = spec["capacity"]
            status["currentVolumeAttributesClassName"] = spec.get("volumeAttributesClassName")
        await self.api.set_status(PERSISTENT_VOLUME_CLAIMS, claim, merged(claim["status"], status))

    async def _set_unbound(self, claim: Obj, phase: str) -> Obj:
        status = merged(claim["status"], _UNBOUND | {"phase": phase})
        return await self.api.set_status(PERSISTENT_VOLUME_CLAIMS, claim, status)
