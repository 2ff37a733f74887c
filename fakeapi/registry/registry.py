"""The way in, for every caller: it decodes a body and hands the call to its endpoint."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from fakeapi.admission.chain import Admission, Chain
from fakeapi.auth.jwt import Keyring
from fakeapi.meta import errors
from fakeapi.meta.clock import Clock
from fakeapi.meta.entropy import Entropy
from fakeapi.meta.objects import Key, Obj, key_of
from fakeapi.meta.settings import Settings
from fakeapi.rest.call import Call
from fakeapi.rest.exec_handlers import ExecHandlers
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.options import DeleteOptions, Page, Query, Storage
from fakeapi.rest.served import ServedResources
from fakeapi.rest.webhook_client import Outbound
from fakeapi.store.indexer import Indexer
from fakeapi.store.store import Store

from . import decoding
from .stored import STORED


def storage_of(call: Call) -> Storage:
    sub = call.sub
    return (sub and sub.storage) or call.resource.storage or STORED


class Registry:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        resources: Iterable[Resource],
        admission: Iterable[Admission],
        ca_certificate: str,
        keyring: Keyring | None = None,
    ) -> None:
        self.settings = settings
        self.clock = clock
        self.store = Store()
        self.entropy = Entropy(settings.seed)
        self.resources = ServedResources(resources)
        self.admission = Chain(list(admission))
        self.outbound = Outbound()
        self.exec_handlers = ExecHandlers()
        self.ca_certificate = ca_certificate
        self.keyring = keyring or Keyring(ca_certificate=ca_certificate)

    def table(self, resource: Resource) -> Indexer:
        return self.store.table(resource.table)

    def find(self, resource: Resource, key: Key) -> Obj | None:
        """The stored object, for a strategy or plugin that looks at another."""
        return self.store.table(resource.table).find(key)

    async def get(self, call: Call) -> Obj:
        return await storage_of(call).get(call)

    async def list(self, call: Call, query: Query) -> Page | Obj:
        return await storage_of(call).list(call, query)

    async def create(self, call: Call, body: Any, duplicates: Sequence[str] = ()) -> Obj:
        call.code = 201
        return await storage_of(call).create(call, decoding.from_body(call, body, None, duplicates))

    async def update(self, call: Call, body: Any, duplicates: Sequence[str] = ()) -> Obj:
        if call.warnings is not None and call.key not in call.table.rows:
            decoding.from_body(call, body, None, duplicates)  # a bad body is reported before a missing object
        return await storage_of(call).update(call, lambda old: decoding.from_body(call, body, old, duplicates))

    async def modify(self, call: Call, change: Callable[[Obj], Obj]) -> Obj:
        """Updates to what `change` derives from the current object, so it meets no conflict."""

        def edit(old: Obj | None) -> Obj:
            if old is None:
                raise errors.not_found(call.resource, call.name)
            return decoding.from_body(call, change(old), old)

        return await storage_of(call).update(call, edit)

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        call.delete_options = options
        return await storage_of(call).delete(call, options)

    async def delete_collection(self, call: Call, query: Query, options: DeleteOptions) -> Page | Obj:
        page = await self.list(call, query)
        for revision in page.items if isinstance(page, Page) else ():
            namespace, name = key_of(revision.obj)
            try:
                await self.delete(replace(call, namespace=namespace, name=name), options)
            except errors.ApiError as error:
                if error.code != 404:
                    raise
        return page
