"""Decodes the body of a call, and hands the call to its storage. Upstream: k8s.io/apiserver/pkg/endpoints/handlers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from fakeapi.meta import errors
from fakeapi.meta.clock import Clock
from fakeapi.meta.entropy import Entropy
from fakeapi.meta.objects import Key, Obj, key_of
from fakeapi.meta.settings import Settings
from fakeapi.rest.assumptions import Assumptions
from fakeapi.rest.authenticator import Authenticator, TokenIssuer
from fakeapi.rest.authorizer import Authorizer
from fakeapi.rest.exec_handlers import ExecHandlers
from fakeapi.rest.interfaces import Admission, Call, Resource
from fakeapi.rest.options import DeleteOptions, Page, Query
from fakeapi.rest.reader import APIResource
from fakeapi.rest.served import ServedResources
from fakeapi.rest.webhook_client import WebhookClient
from fakeapi.store.indexer import Indexer
from fakeapi.store.store import Store

from . import decoding
from .stored import storage_of


class GenericRegistry:
    """Whoever assembles a cluster also sets the admission chain, the authenticator, the authorizer and the issuer."""

    authenticator: Authenticator
    authorizer: Authorizer
    tokens: TokenIssuer
    ca_certificate: str

    def __init__(self, settings: Settings, clock: Clock, resources: Iterable[Resource]) -> None:
        self.settings = settings
        self.clock = clock
        self.store = Store(clock.now)
        self.entropy = Entropy(settings.seed)
        self.resources = ServedResources(resources)
        self.admission = Admission()
        self.webhook_client = WebhookClient()
        self.exec_handlers = ExecHandlers()
        self.assumptions = Assumptions(settings.assumed)

    def table(self, resource: APIResource) -> Indexer:
        return self.store.tables.get(resource.table) or self.store.table(resource.table)

    def find(self, resource: APIResource, key: Key) -> Obj | None:
        """The stored object, for a strategy or plugin that looks at another."""
        row = (self.store.tables.get(resource.table) or self.store.table(resource.table)).rows.get(key)
        return None if row is None else row.obj

    async def get(self, call: Call) -> Obj:
        return await storage_of(call).get(call)

    async def list(self, call: Call, query: Query) -> Page | Obj:
        return await storage_of(call).list(call, query)

    async def create(self, call: Call, body: Any, duplicates: Sequence[str] = ()) -> Obj:
        call.reply_with(201)
        return await storage_of(call).create(call, decoding.from_body(call, body, None, duplicates))

    async def update(self, call: Call, body: Any, duplicates: Sequence[str] = ()) -> Obj:
        if call.response is not None and call.key not in call.table.rows:
            decoding.from_body(call, body, None, duplicates)  # a bad body is reported before a missing object
        return await storage_of(call).update(call, lambda old: decoding.from_body(call, body, old, duplicates))

    async def modify(self, call: Call, change: Callable[[Obj], Obj]) -> Obj:

        def edit(old: Obj | None) -> Obj:
            if old is None:
                raise errors.not_found(call.resource, call.name)
            return decoding.from_body(call, change(old), old)

        return await storage_of(call).update(call, edit)

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        return await storage_of(call).delete(call._replace(delete_options=options), options)

    async def delete_collection(self, call: Call, query: Query, options: DeleteOptions) -> Page | Obj:
        page = await self.list(call, query)
        for revision in page.items if isinstance(page, Page) else ():
            namespace, name = key_of(revision.obj)
            try:
                await self.delete(call.inner(namespace=namespace, name=name), options)
            except errors.ApiError as error:
                if error.code != 404:
                    raise
        return page
