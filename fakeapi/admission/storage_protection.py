"""Claims, volumes and attribute classes start with a finalizer, which keeps them while they are in use.

Upstream: plugin/pkg/admission/storage/storageobjectinuseprotection.
"""

from fakeapi.meta.objects import Obj
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES, VOLUME_PROTECTION
from fakeapi.resources.core.volume.persistentvolumeclaim import CLAIM_PROTECTION, PERSISTENT_VOLUME_CLAIMS
from fakeapi.resources.storage.storageclass import ATTRIBUTES_PROTECTION, VOLUME_ATTRIBUTES_CLASSES
from fakeapi.rest.interfaces import Admission, Call

FINALIZERS = {
    PERSISTENT_VOLUME_CLAIMS.name: CLAIM_PROTECTION,
    PERSISTENT_VOLUMES.name: VOLUME_PROTECTION,
    VOLUME_ATTRIBUTES_CLASSES.name: ATTRIBUTES_PROTECTION,
}


class StorageObjectInUseProtection(Admission):
    resources = tuple(FINALIZERS)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        finalizers = draft["metadata"].get("finalizers", [])
        if (finalizer := FINALIZERS[call.resource.name]) not in finalizers:
            draft["metadata"]["finalizers"] = [*finalizers, finalizer]
