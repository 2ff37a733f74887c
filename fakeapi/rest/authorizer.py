"""What the authorizer is asked, and what it answers. Upstream: k8s.io/apiserver/pkg/authorization/authorizer."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj


class Attributes(NamedTuple):
    """What someone wants to do: to a resource, or, if there is a `path`, to a URL that is no resource."""

    verb: str
    group: str = ""
    resource: str = ""
    subresource: str = ""
    namespace: str = ""
    name: str = ""
    path: str = ""

    @property
    def plural(self) -> str:
        return self.resource

    @property
    def full_resource(self) -> str:
        return f"{self.resource}/{self.subresource}" if self.subresource else self.resource


class Decision(NamedTuple):
    allowed: bool
    reason: str = ""


class Rules(NamedTuple):
    rules: list[Obj]
    errors: list[str]
    """One for each binding whose role does not exist."""


class Subjects(NamedTuple):
    users: list[str]
    groups: list[str]
    errors: list[str]


class Authorizer(ABC):
    @abstractmethod
    def decide(self, user: User, attributes: Attributes) -> Decision: ...

    @abstractmethod
    def rules_for(self, user: User, namespace: str) -> Rules:
        """Returns all that the user's bindings grant in a namespace, or with none at the cluster scope."""

    @abstractmethod
    def rules_of(self, binding: Obj) -> list[Obj] | None:
        """Returns the rules of the role that a binding refers to, or None if there is no such role."""

    @abstractmethod
    def who_can(self, attributes: Attributes) -> Subjects:
        """Returns the users, service accounts among them, and the groups that may do something. Both are sorted."""

    def note(self, user: User, attributes: Attributes) -> None:  # noqa: B027
        """Tells an authorizer that keeps a record that a request needed this right, although it did not ask for it."""

    def only_asking(self) -> AbstractContextManager[None]:
        """Keeps the decisions within the block out of that record, as those for an access review must be."""
        return nullcontext()

    def require(self, user: User, attributes: Attributes) -> None:
        """Raises the 403 of a request that is not allowed."""
        allowed, reason = self.decide(user, attributes)
        if not allowed:
            raise _forbidden(user, attributes, reason)


def _forbidden(user: User, wanted: Attributes, reason: str) -> ApiError:
    if wanted.path:
        what = f"path {quote(wanted.path)}"
    else:
        where = f"in the namespace {quote(wanted.namespace)}" if wanted.namespace else "at the cluster scope"
        what = f"resource {quote(wanted.full_resource)} in API group {quote(wanted.group)} {where}"
    why = f"User {quote(user.name)} cannot {wanted.verb} {what}"
    why = why.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") + (f": {reason}" if reason else "")
    if wanted.path:
        return ApiError(403, "Forbidden", f"forbidden: {why}", {})
    return errors.forbidden(wanted, wanted.name, why)
