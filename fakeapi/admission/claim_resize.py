"""A claim may grow only if its StorageClass allows that.

Upstream: plugin/pkg/admission/storage/persistentvolume/resize.
"""

from fakeapi.helpers.volume import class_of, requested
from fakeapi.meta.objects import Obj
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS
from fakeapi.resources.storage.storageclass import STORAGE_CLASSES
from fakeapi.rest.interfaces import Admission, Call

from .errors import forbidden


class PersistentVolumeClaimResize(Admission):
    resources = (PERSISTENT_VOLUME_CLAIMS.name,)
    operations = ("UPDATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        assert old is not None
        if requested(new) <= requested(old):
            return
        storage_class = call.registry.find(STORAGE_CLASSES, ("", class_of(old))) or {}
        if not storage_class.get("allowVolumeExpansion"):
            rule = "the storageclass that provisions the pvc must support resize"
            raise forbidden(call, new, f"only dynamically provisioned pvc can be resized and {rule}")
