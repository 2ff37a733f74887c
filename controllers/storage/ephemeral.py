"""Makes the claim behind each ephemeral volume of a pod. The pod owns it, so the two go together.

Upstream: pkg/controller/volume/ephemeral.
"""

from collections.abc import Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, dig, is_terminating, key_of, name_of, owner_reference, uid_of
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS, claim_name, pods_by_claim
from fakeapi.runtime.controller import Controller


def _ephemeral_volumes(pod: Obj) -> list[Obj]:
    return [volume for volume in pod["spec"].get("volumes", ()) if "ephemeral" in volume]


class EphemeralVolumeController(Controller):
    name = "ephemeral-volume"
    component = "ephemeral_volume"
    resource = PODS

    def start(self) -> None:
        super().start()
        self.watch(PERSISTENT_VOLUME_CLAIMS, self._pods_of_deleted)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(new)] if old is None and new and _ephemeral_volumes(new) else ()

    def _pods_of_deleted(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return map(key_of, self.api.lookup(PODS, pods_by_claim, key_of(old)) if old and not new else ())

    async def reconcile(self, key: Key) -> None:
        if (pod := self.api.find(PODS, key)) is None or is_terminating(pod):
            return
        for volume in _ephemeral_volumes(pod):
            name, subject = claim_name(pod, volume), f"ephemeral volume {volume['name']}"
            if (claim := self.api.find(PERSISTENT_VOLUME_CLAIMS, (key[0], name))) is None:
                template = volume["ephemeral"]["volumeClaimTemplate"]
                meta = template["metadata"] | {
                    "namespace": key[0],
                    "name": name,
                    "ownerReferences": [owner_reference(pod)],
                }
                try:
                    await self.api.create(PERSISTENT_VOLUME_CLAIMS, {"metadata": meta, "spec": template["spec"]})
                except ApiError as error:
                    self.events.warning(pod, "FailedBinding", f"{subject}: create PVC {name}: {error}")
                    raise
            elif dig(controller_of(claim), "uid") != uid_of(pod):
                foreign = f"PVC {key[0]}/{name} was not created for pod {key[0]}/{name_of(pod)} (pod is not owner)"
                self.events.warning(pod, "FailedBinding", f"{subject}: {foreign}")
                return
