"""The `authorizer` of admission policies and match conditions. Upstream: k8s.io/apiserver/pkg/cel/library/authz.go.

Each method adds to a question, until `check` asks it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from fakeapi.meta import names
from fakeapi.meta.identity import User, account_user

from .. import types
from ..errors import CelError
from ..functions import declare, scan

AUTHORIZER = types.opaque("authorizer", "kubernetes.authorization.Authorizer")
RESOURCE_CHECK = types.opaque("resourceCheck", "kubernetes.authorization.ResourceCheck")
_CHECK_COST = 350_000
"""So one expression may make two checks."""


@dataclass(frozen=True)
class Authorizer:
    TYPE: ClassVar[str] = AUTHORIZER.name
    decide: Callable[..., tuple[bool, str]]
    """Takes the user, and the attributes as keywords. Returns whether that is allowed, and why."""
    user: User
    attributes: Mapping[str, str] = field(default_factory=dict)


class PathCheck(Authorizer):
    TYPE = types.opaque("pathCheck", "kubernetes.authorization.PathCheck").name


class GroupCheck(Authorizer):
    TYPE = types.opaque("groupCheck", "kubernetes.authorization.GroupCheck").name


class ResourceCheck(Authorizer):
    TYPE = RESOURCE_CHECK.name


@dataclass(frozen=True)
class Decision:
    TYPE: ClassVar = types.opaque("decision", "kubernetes.authorization.Decision").name
    allowed: bool
    reason: str


def _adding(attribute: str, result: type[Authorizer]) -> Callable[[Authorizer, str], Any]:
    def add(question: Authorizer, value: str) -> Authorizer:
        if attribute in ("path", "resource") and not value.strip():
            raise CelError(f"{attribute} must not be empty")
        return result(question.decide, question.user, {**question.attributes, attribute: value})

    return add


def _as_account(authorizer: Authorizer, namespace: str, name: str) -> Authorizer:
    if names.dns_subdomain(name):
        raise CelError("Invalid service account name")
    if names.dns_label(namespace):
        raise CelError("Invalid service account namespace")
    user = account_user(namespace, name)
    return replace(authorizer, user=user._replace(groups=user.groups[:2]))  # it has not authenticated


def _check(question: Authorizer, verb: str) -> Decision:
    return Decision(*question.decide(question.user, verb=verb, **question.attributes))


OVERLOADS = [
    *declare({"decision .check pathCheck|resourceCheck string": _check}, lambda question, verb: _CHECK_COST),
    # RBAC does not look at selectors.
    *declare(
        {f"resourceCheck .{kind}Selector resourceCheck string": lambda check, _: check for kind in ("field", "label")},
        lambda check, selector: 10 + scan(len(selector)) + 50 * -(-len(selector) // 2),
    ),
    *declare(
        {
            "authorizer .serviceAccount authorizer string string": _as_account,
            "pathCheck .path authorizer string": _adding("path", PathCheck),
            "groupCheck .group authorizer string": _adding("group", GroupCheck),
            "resourceCheck .resource groupCheck string": _adding("resource", ResourceCheck),
            **{
                f"resourceCheck .{name} resourceCheck string": _adding(name, ResourceCheck)
                for name in ("subresource", "namespace", "name")
            },
            "bool .allowed decision": lambda decision: decision.allowed,
            "string .reason decision": lambda decision: decision.reason,
            "bool .errored decision": lambda decision: False,
            "string .error decision": lambda decision: "",
        }
    ),
]
