"""A claim that names no StorageClass gets the default one.

Upstream: plugin/pkg/admission/storage/storageclass/setdefault.
"""

from fakeapi.helpers.volume import names_a_class
from fakeapi.meta.objects import Obj, name_of
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS
from fakeapi.resources.storage.storageclass import default_class
from fakeapi.rest.interfaces import Admission, Call


class DefaultStorageClass(Admission):
    resources = (PERSISTENT_VOLUME_CLAIMS.name,)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        if not names_a_class(draft) and (chosen := default_class(call.registry)):
            draft["spec"]["storageClassName"] = name_of(chosen)
