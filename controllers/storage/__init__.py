"""Claims and volumes: binding, provisioning, attaching, reclaiming, and keeping them while they are in use."""

from .attachdetach import AttachDetachController, Attacher
from .binder import Binder
from .ephemeral import EphemeralVolumeController
from .protection import AttributesProtection, ClaimProtection, VolumeProtection
from .provisioner import Provisioner

CONTROLLERS = (
    Binder,
    Provisioner,
    AttachDetachController,
    Attacher,
    EphemeralVolumeController,
    ClaimProtection,
    VolumeProtection,
    AttributesProtection,
)
