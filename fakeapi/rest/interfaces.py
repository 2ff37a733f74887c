"""What declares a kind to the generic code."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from fakeapi.meta import errors, times
from fakeapi.meta.objects import Obj, dig, name_of
from fakeapi.schema import types
from fakeapi.schema.model import Schema

from .strategy import Strategy

if TYPE_CHECKING:
    from .call import Call
    from .options import Storage

ALL_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "update", "watch")


class Column(NamedTuple):
    """A column of `kubectl get`. `cell` takes the object and the time. Priority 1 shows only with `-o wide`."""

    name: str
    cell: Callable[[Obj, float], Any]
    type: str = "string"
    priority: int = 0
    format: str = ""


NAME = Column("Name", lambda obj, now: name_of(obj), format="name")
AGE = Column("Age", lambda obj, now: times.age(obj["metadata"].get("creationTimestamp"), now))
CREATED_AT = Column("Created At", lambda obj, now: obj["metadata"].get("creationTimestamp"), "date")


def selectable(*paths: str, missing: str = "") -> dict[str, Callable[[Obj], str]]:
    """Field selectors that are named after the path of their field."""

    def getter(steps: list[str]) -> Callable[[Obj], str]:
        def get(obj: Obj) -> str:
            value = dig(obj, *steps, default=missing)
            return value if isinstance(value, str) else str(value).lower()

        return get

    return {path: getter(path.split(".")) for path in paths}


class Conversion:
    """Serves the objects of another table, or of another version. Neither method may change what it is handed."""

    selects_served = False
    """The resource's own field selectors read the served form, and not the stored one."""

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
    """What answers it, if it is not simply stored."""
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
    def subresource(self) -> Mapping[str, Subresource]:
        return {sub.name: sub for sub in self.subresources}
