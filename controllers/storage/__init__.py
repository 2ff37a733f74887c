"""Claims and volumes: binding, provisioning, reclaiming, and keeping them while they are in use."""

from .binder import Binder
from .ephemeral import EphemeralVolumeController
from .protection import AttributesProtection, ClaimProtection, VolumeProtection
from .provisioner import Provisioner

CONTROLLERS = (Binder, Provisioner, EphemeralVolumeController, ClaimProtection, VolumeProtection, AttributesProtection)
