"""The binder's work on a volume: its phase, and what becomes of it once its claim is gone."""

import re

from fakeapi.helpers.volume import BOUND_BY_CONTROLLER, PROVISIONED_BY, claim_key
from fakeapi.meta import field
from fakeapi.meta.objects import Obj, annotations_of, dig, is_terminating, merged, name_of, uid_of
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS
from fakeapi.runtime.controller import Controller


def has_driver(volume: Obj) -> bool:
    return PROVISIONED_BY in annotations_of(volume) or "csi" in volume["spec"]


async def set_phase(binder: Controller, volume: Obj, phase: str, message: str = "") -> Obj:
    if volume["status"]["phase"] == phase:
        return volume
    return await binder.api.set_status(
        PERSISTENT_VOLUMES, volume, volume["status"] | {"phase": phase, "message": message}
    )


async def sync_volume(binder: Controller, volume: Obj) -> None:
    uid, key = dig(volume, "spec", "claimRef", "uid"), claim_key(volume)
    if uid is None or key is None:
        await set_phase(binder, volume, "Available")
    elif (claim := binder.api.find(PERSISTENT_VOLUME_CLAIMS, key)) is None or uid_of(claim) != uid:
        await _release(binder, volume)
    elif (chosen := claim["spec"].get("volumeName")) == name_of(volume):
        await set_phase(binder, volume, "Bound")
    elif chosen is None:
        if volume["spec"]["volumeMode"] != claim["spec"]["volumeMode"]:
            for about, other in ((volume, claim), (claim, volume)):
                pair = f"{about['kind']} to requested {other['kind']} {field.quote(name_of(other))}"
                binder.events.warning(about, "VolumeMismatch", f"Cannot bind {pair} due to incompatible volumeMode.")
    elif PROVISIONED_BY in annotations_of(volume) and volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete":
        await _release(binder, volume)  # it was made for a claim that took another
    else:
        await _unbind(binder, volume)


async def _unbind(binder: Controller, volume: Obj) -> None:
    """A reservation that a user made stays."""
    patch: Obj = {"spec": {"claimRef": {"uid": None}}}
    if BOUND_BY_CONTROLLER in annotations_of(volume):
        patch = {"metadata": {"annotations": {BOUND_BY_CONTROLLER: None}}, "spec": {"claimRef": None}}
    await set_phase(binder, await binder.api.update(PERSISTENT_VOLUMES, merged(volume, patch)), "Available")


async def _release(binder: Controller, volume: Obj) -> None:
    if volume["status"]["phase"] != "Failed":
        volume = await set_phase(binder, volume, "Released")
    spec = volume["spec"]
    policy = spec["persistentVolumeReclaimPolicy"]
    if policy == "Recycle":
        if "hostPath" in spec or "nfs" in spec:
            binder.events.normal(volume, "VolumeRecycled", "Volume recycled")
            await _unbind(binder, volume)
        else:
            await _fail(binder, volume, "VolumeFailedRecycle", "No recycler plugin found for the volume!")
    elif policy == "Delete" and not has_driver(volume) and not is_terminating(volume):
        if problem := _undeletable(volume):
            await _fail(binder, volume, "VolumeFailedDelete", problem)
        else:
            await binder.api.delete(PERSISTENT_VOLUMES, volume)


def _undeletable(volume: Obj) -> str:
    """Without a driver, a cluster can delete only host paths below /tmp. Here only the object goes."""
    if (path := dig(volume, "spec", "hostPath", "path")) is None:
        subject = f"error getting deleter volume plugin for volume {field.quote(name_of(volume))}"
        return f"{subject}: no deletable volume plugin matched"
    return "" if re.search("/tmp/.+", path) else f"host_path deleter only supports /tmp/.+ but received provided {path}"


async def _fail(binder: Controller, volume: Obj, reason: str, message: str) -> None:
    if volume["status"]["phase"] != "Failed":
        binder.events.warning(await set_phase(binder, volume, "Failed", message), reason, message)
