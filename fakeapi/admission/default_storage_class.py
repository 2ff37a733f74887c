"""A claim that names no StorageClass gets the default one."""

from fakeapi.helpers.volume import names_a_class
from fakeapi.meta.objects import Obj, name_of
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS
from fakeapi.resources.storage.storageclass import default_class
from fakeapi.rest.call import Call

from .chain import Admission


class DefaultStorageClass(Admission):
    order = 36
    resources = (PERSISTENT_VOLUME_CLAIMS.name,)
    operations = ("CREATE",)

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        assert draft is not None
        if not names_a_class(draft) and (chosen := default_class(call.registry)):
            draft["spec"]["storageClassName"] = name_of(chosen)


DEFAULT_STORAGE_CLASS = DefaultStorageClass()
