"""The endpoint of every resource that is simply stored."""

from fakeapi.meta.objects import Obj
from fakeapi.rest.call import Call
from fakeapi.rest.options import DeleteOptions, Edit, Page, Query, Storage
from fakeapi.store.watch import Watch

from . import apply, delete, reads, writes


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

    async def apply(self, call: Call, config: Obj, *, force: bool) -> Obj:
        return await writes.update(call, lambda old: apply.draft_of(call, config, old, force=force), may_create=True)

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        return await delete.delete(call, options)


STORED = Stored()
