"""One request to the API, from HTTP, from `Cluster` or from a controller."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from fakeapi.meta.identity import ADMIN, User
from fakeapi.meta.objects import NOTHING, Key
from fakeapi.schema import types
from fakeapi.schema.model import Schema
from fakeapi.store.indexer import Indexer

from .interfaces import Resource, Subresource
from .strategy import Strategy

if TYPE_CHECKING:
    from fakeapi.registry.registry import Registry

    from .options import DeleteOptions


@dataclass(slots=True)
class Call:
    registry: Registry
    verb: str
    resource: Resource
    namespace: str = ""
    name: str = ""
    subresource: str = ""
    user: User = ADMIN
    manager: str = "fakeapi"
    dry_run: bool = False
    validation: str = "Warn"
    """What unknown and duplicate fields bring: Ignore, Warn or Strict."""
    params: Mapping[str, str] = field(default_factory=lambda: NOTHING)
    """The query string."""
    warnings: list[str] | None = None
    """For the reply's `Warning` headers. None where no one would read them."""
    ownership_recorded: bool = False
    """The draft comes with its final `managedFields`, as in an apply."""
    code: int = 200
    """The HTTP status of a successful reply."""
    sent: Mapping[str, Any] = field(default_factory=lambda: NOTHING)
    """The object before decoding, for the few rules that tell an empty field from a missing one."""
    delete_options: DeleteOptions | None = None
    """For admission to see."""

    def warn(self, message: str) -> None:
        if self.warnings is not None and message not in self.warnings:
            self.warnings.append(message)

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
