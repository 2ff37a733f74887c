"""The interfaces of the API server. Upstream: k8s.io/apiserver/pkg/registry/rest and pkg/admission.

A `Resource` declares a kind, and a `Call` is one request about it. The `Registry` hands each call to the resource's
`Storage`, which asks `Admission` before it writes. A storage or a plugin may in turn make calls of its own. So these
types refer to each other, and they stand in one module. What needs less of them has narrower views: a strategy gets a
`WriteContext`, and code that only looks at objects gets a `Reader`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from fakeapi.meta import errors
from fakeapi.meta.clock import Clock
from fakeapi.meta.entropy import Entropy
from fakeapi.meta.identity import ADMIN, User
from fakeapi.meta.objects import NOTHING, Key, Obj
from fakeapi.meta.settings import Settings
from fakeapi.schema import types
from fakeapi.schema.model import Schema
from fakeapi.store.indexer import Indexer
from fakeapi.store.store import Store
from fakeapi.store.watch import Watch

from .assumptions import Assumptions
from .authenticator import Authenticator, TokenIssuer
from .authorizer import Authorizer
from .columns import CREATED_AT, NAME, Column
from .exec_handlers import ExecHandlers
from .options import DeleteOptions, Edit, Page, Query, RawReply, RawRequest, Response
from .reader import Reader
from .served import ServedResources, group_rank, version_rank
from .strategy import Strategy
from .streams import Session
from .webhook_client import WebhookClient

ALL_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "update", "watch")


class Conversion:
    """Serves the objects of another table, or of another version. Neither method may change what it is handed."""

    selects_served = False
    """The resource's own field selectors read the served form, and not the stored one."""
    storage_version = ""
    """The API version in which a custom kind is written."""
    since = 0
    """The resource version at which a custom kind came to be served as it is now. No watch can start earlier."""

    def __init__(self, table: str) -> None:
        self.table = table

    async def outward(self, call: Call, stored: Sequence[Obj]) -> Sequence[Obj]:
        raise NotImplementedError

    async def inward(self, call: Call, served: Obj) -> Obj:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Subresource:
    name: str
    verbs: tuple[str, ...] = ("get", "patch", "update")
    kind: str = ""
    """With `api_version`: what it reads and writes, where that is not its parent's kind."""
    api_version: str = ""
    storage: Storage | None = None
    """What answers it. With none, it is its parent's object, written under `strategy`."""
    strategy: Strategy | None = None
    raw: bool = False
    """Its requests go to `Storage.connect` undecoded, whatever their method and further path."""
    discards_body: bool = False
    """A raw request may be of any size: its body is read and dropped."""
    columns: tuple[Column, ...] = ()
    warning: str = ""


STATUS = Subresource("status")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool
    strategy: Strategy = field(default_factory=Strategy)
    short_names: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ALL_VERBS
    listed_verbs: tuple[str, ...] = ()
    """What discovery says, where that is not `verbs`."""
    subresources: tuple[Subresource, ...] = ()
    columns: tuple[Column, ...] = (NAME, CREATED_AT)
    row_conditions: Callable[[Obj], list[Obj]] | None = None
    rows_by_age: bool = False
    """Its table is in the order of creation, and not of names."""
    fields: Mapping[str, Callable[[Obj], str]] = field(default_factory=dict)
    """Field selectors beyond name and namespace. They read the stored form, unless the conversion says otherwise."""
    selects_namespace: bool = True
    """It takes the field selector `metadata.namespace`, as even most cluster-scoped kinds do."""
    unknown_field: str = "field label not supported: {}"
    warning: str = ""
    """Sent with every reply."""
    storage: Storage | None = None
    """What answers its calls, if its objects are not simply stored."""
    conversion: Conversion | None = None
    own_schema: Schema | None = None
    """For a kind that the catalog does not have."""
    own_openapi: Obj | None = None
    """What OpenAPI publishes, where that says more than the schema."""
    own_singular: str | None = None
    own_list_kind: str = ""

    def __repr__(self) -> str:
        return f"<{self.api_version} {self.plural}>"

    @cached_property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @cached_property
    def version(self) -> str:
        return self.api_version.rpartition("/")[2]

    @property
    def singular(self) -> str:
        return self.kind.lower() if self.own_singular is None else self.own_singular

    @property
    def list_kind(self) -> str:
        return self.own_list_kind or f"{self.kind}List"

    @cached_property
    def name(self) -> str:
        """`pods`, `deployments.apps`"""
        return errors.qualified(self.plural, self.group)

    @cached_property
    def table(self) -> str:
        return self.conversion.table if self.conversion else self.name

    @cached_property
    def schema(self) -> Schema:
        return self.own_schema or types.of_kind(self.api_version, self.kind)

    @cached_property
    def priority(self) -> tuple[object, ...]:
        """Sorts resources as discovery does: by group, with custom ones last, and then the preferred version first."""
        return group_rank(self.group), not self.strategy.built_in, self.group, version_rank(self.version)

    @cached_property
    def subresource(self) -> Mapping[str, Subresource]:
        return {sub.name: sub for sub in self.subresources}


class Storage:
    """Answers the calls to a resource or subresource, as upstream's rest.Storage does.

    This class refuses every verb. A subclass answers those that its resource declares; patches arrive at `update`.
    """

    async def get(self, call: Call) -> Obj:
        raise errors.method_not_allowed()

    async def list(self, call: Call, query: Query) -> Page | Obj:
        raise errors.method_not_allowed()

    def watch(self, call: Call, query: Query) -> Watch:
        raise errors.method_not_allowed()

    async def create(self, call: Call, draft: Obj) -> Obj:
        raise errors.method_not_allowed()

    async def update(self, call: Call, edit: Edit) -> Obj:
        raise errors.method_not_allowed()

    async def apply(self, call: Call, config: Obj, edit: Edit, *, force: bool) -> Obj:
        """Answers a server-side apply. `edit` merges `config` into the object that it is given."""
        return await self.update(call, edit)

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        raise errors.method_not_allowed()

    async def connect(self, call: Call, request: RawRequest) -> RawReply | Session:
        raise errors.method_not_allowed()


class Admission:
    """An admission plugin, or a chain of them. It refuses a write by raising ApiError.

    On a create, `old` is None. On a delete, the new object is None.
    """

    resources: tuple[str, ...] | None = None
    """Such as `pods`, `pods/status` or `deployments.apps`. None stands for all, subresources included."""
    operations: tuple[str, ...] = ("CREATE", "UPDATE")
    configured_by: Resource | None = None
    """It is passed over while the cluster has no object of this resource."""

    def handles(self, call: Call) -> bool:
        """Narrows `resources` and `operations`. The answer is kept for the call's verb, resource and subresource."""
        return True

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        """Edits the draft in place. In a write to `status`, its other parts may be the stored ones."""

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        pass

    async def connect(self, call: Call, options: Obj) -> None:
        """Admits a stream, such as an exec. `options` has its `apiVersion` and `kind`, and may be edited."""
        connecting = call.inner(verb="connect")
        await self.mutate(connecting, options, None)
        await self.validate(connecting, options, None)


class Registry(Reader, Protocol):
    """The API server of one cluster, without its HTTP. Every write goes through one of these methods."""

    settings: Settings
    clock: Clock
    entropy: Entropy
    store: Store
    resources: ServedResources[Resource]
    admission: Admission
    authenticator: Authenticator
    authorizer: Authorizer
    tokens: TokenIssuer
    webhook_client: WebhookClient
    exec_handlers: ExecHandlers
    assumptions: Assumptions
    ca_certificate: str

    async def get(self, call: Call) -> Obj: ...
    async def list(self, call: Call, query: Query) -> Page | Obj: ...
    async def create(self, call: Call, body: Any, duplicates: Sequence[str] = ()) -> Obj: ...
    async def update(self, call: Call, body: Any, duplicates: Sequence[str] = ()) -> Obj: ...
    async def modify(self, call: Call, change: Callable[[Obj], Obj]) -> Obj:
        """Updates to what `change` derives from the current object, so it meets no conflict."""

    async def delete(self, call: Call, options: DeleteOptions) -> Obj: ...
    async def delete_collection(self, call: Call, query: Query, options: DeleteOptions) -> Page | Obj: ...


class Call(NamedTuple):
    """One request to the API, from HTTP, from `Cluster` or from a controller. It never changes."""

    registry: Registry
    verb: str
    resource: Resource
    namespace: str = ""
    name: str = ""
    subresource: str = ""
    user: User = ADMIN
    manager: str = "fakeapi"
    """The field manager. A client chooses this freely, so no decision about rights may rest on it."""
    dry_run: bool = False
    validation: str = "Warn"
    """What unknown and duplicate fields bring: Ignore, Warn or Strict."""
    params: Mapping[str, str] = NOTHING
    """The query string."""
    delete_options: DeleteOptions | None = None
    """The options of a delete, which webhooks are shown."""
    keeps_managed_fields: bool = False
    """The new object comes with its final `managedFields`, as it does in an apply."""
    response: Response | None = None
    """Where warnings and the status code go. It is None if the caller would not read them."""

    def inner(self, **changes: Any) -> Call:
        """Returns a further call on behalf of this one. Its warnings reach the caller, but its status code does not."""
        return self._replace(response=self.response and Response(self.response.warnings), **changes)

    def warn(self, message: str) -> None:
        if self.response is not None and message not in self.response.warnings:
            self.response.warnings.append(message)

    def reply_with(self, code: int) -> None:
        if self.response is not None:
            self.response.code = code

    def named(self, name: str) -> Call:
        """Returns this call with the name that its body has, or that was generated for it."""
        if self.response is not None:
            self.response.name = name
        return self if name == self.name else tuple.__new__(Call, (*self[:4], name, *self[5:]))  # a fast `_replace`

    @property
    def key(self) -> Key:
        return self.namespace, self.name

    @property
    def table(self) -> Indexer:
        return self.registry.store.table(self.resource.table)

    @property
    def sub(self) -> Subresource | None:
        return self.resource.subresource.get(self.subresource)

    @property
    def strategy(self) -> Strategy:
        return (self.subresource and self.resource.subresource[self.subresource].strategy) or self.resource.strategy

    @property
    def body_type(self) -> tuple[str, str]:
        """The API version and kind of what this call reads and writes."""
        if self.subresource and (sub := self.resource.subresource[self.subresource]).kind:
            return sub.api_version or self.resource.api_version, sub.kind
        return self.resource.api_version, self.resource.kind

    @property
    def has_own_kind(self) -> bool:
        """Whether the body is of the resource's kind, and not a Scale or the like."""
        return not self.subresource or self.resource.subresource[self.subresource].kind in ("", self.resource.kind)

    @property
    def body_schema(self) -> Schema:
        return self.resource.schema if self.has_own_kind else types.of_kind(*self.body_type)
