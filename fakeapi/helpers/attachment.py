"""Which volumes have to be attached to a pod's node, and what their VolumeAttachments are called.

Upstream: pkg/volume/csi.
"""

import hashlib

from fakeapi.meta.objects import Obj


def needs_attaching(driver: Obj | None) -> bool:
    """Takes the CSIDriver of a volume. A driver without one needs its volumes attached."""
    return driver is None or bool(driver["spec"].get("attachRequired", True))


def attachment_name(volume: Obj, node: str) -> str:
    source = volume["spec"]["csi"]
    return "csi-" + hashlib.sha256(f"{source['volumeHandle']}{source['driver']}{node}".encode()).hexdigest()
