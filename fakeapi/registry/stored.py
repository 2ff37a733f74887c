"""The storage of every resource that is simply stored. Upstream: Store in k8s.io/apiserver/pkg/registry/generic."""

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Call, Storage
from fakeapi.rest.options import DeleteOptions, Edit, Page, Query
from fakeapi.store.watch import Watch

from . import delete, reads, writes


class Stored(Storage):
    async def get(self, call: Call) -> Obj:
        return await reads.get(call)

    async def list(self, call: Call, query: Query) -> Page:
        return await reads.page(call, query)

    def watch(self, call: Call, query: Query) -> Watch:
        return reads.watch(call, query)

    async def create(self, call: Call, draft: Obj) -> Obj:
        return await writes.create(call, draft)

    async def update(self, call: Call, edit: Edit) -> Obj:
        return await writes.update(call, edit)

    async def apply(self, call: Call, config: Obj, edit: Edit, *, force: bool) -> Obj:
        return await writes.update(call, edit, may_create=True)

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        return await delete.delete(call, options)


STORED = Stored()


def storage_of(call: Call) -> Storage:
    sub = call.sub
    return (sub and sub.storage) or call.resource.storage or STORED
