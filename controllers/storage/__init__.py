"""Claims and volumes: binding, provisioning, attaching, reclaiming, and keeping them while they are in use."""

from fakeapi.runtime.dormant import Dormant

_VOLUMES = ("persistentvolumeclaims", "persistentvolumes")
_ATTACHMENTS = ("volumeattachments.storage.k8s.io",)

CONTROLLERS = (
    Dormant("persistentvolume-binder", f"{__name__}.binder:Binder", _VOLUMES),
    Dormant("provisioner", f"{__name__}.provisioner:Provisioner", _VOLUMES, manager="csi-provisioner"),
    Dormant("attachdetach", f"{__name__}.attachdetach:AttachDetachController", (*_VOLUMES, *_ATTACHMENTS)),
    Dormant("attacher", f"{__name__}.attachdetach:Attacher", _ATTACHMENTS, manager="csi-attacher"),
    Dormant("ephemeral-volume", f"{__name__}.ephemeral:EphemeralVolumeController", ("pods",)),
    Dormant("pvc-protection", f"{__name__}.protection:ClaimProtection", _VOLUMES),
    Dormant("pv-protection", f"{__name__}.protection:VolumeProtection", _VOLUMES),
    Dormant(
        "volumeattributesclass-protection",
        f"{__name__}.protection:AttributesProtection",
        ("volumeattributesclasses.storage.k8s.io",),
    ),
)
