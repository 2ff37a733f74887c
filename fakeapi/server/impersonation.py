"""The `Impersonate-*` headers. Upstream: k8s.io/apiserver/pkg/endpoints/filters/impersonation.go."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from fakeapi.meta import names
from fakeapi.meta.identity import ANONYMOUS, AUTHENTICATED, UNAUTHENTICATED, User, account_user
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Registry

_ACCOUNT = re.compile(r"system:serviceaccount:([^:]+):([^:]+)")


class NobodyToImpersonate(Exception):
    """Groups or the like were asked for without a user. The real server answers with a 500 in plain text."""


def impersonate(registry: Registry, user: User, asked: Mapping[str, list[str]]) -> User:
    name, uid, groups = asked.get("user", [""])[0], asked.get("uid", [""])[0], tuple(asked.get("group", ()))
    extra = {unquote(key.removeprefix("extra-")): values for key, values in asked.items() if key.startswith("extra-")}
    if not name:
        if references := _references(groups, extra, uid):
            raise NobodyToImpersonate(f"requested [{references}] without impersonating a user")
        return user

    def check(group: str, resource: str, value: str, subresource: str = "", namespace: str = "") -> None:
        registry.authorizer.require(user, Attributes("impersonate", group, resource, subresource, namespace, value))

    account = _ACCOUNT.fullmatch(name)
    if account and not names.dns_label(account[1]) and not names.dns_subdomain(account[2]):
        check("", "serviceaccounts", account[2], namespace=account[1])
        implied = account_user(account[1], account[2]).groups
    else:
        check("", "users", name)
        implied = ()
    for group in groups:
        check("", "groups", group)
    for key, values in extra.items():
        for value in values:
            check("authentication.k8s.io", "userextras", value, key)
    if uid:
        check("authentication.k8s.io", "uids", uid)
    groups, standing = groups or implied, UNAUTHENTICATED if name == ANONYMOUS.name else AUTHENTICATED
    if standing not in groups and UNAUTHENTICATED not in groups:
        groups += (standing,)
    return User(name, groups, uid, extra)


def _references(groups: tuple[str, ...], extra: Mapping[str, list[str]], uid: str) -> str:
    """As Go prints object references."""
    version = "authentication.k8s.io/v1"
    asked = [("Group", group, "", "") for group in groups]
    asked += [("UserExtra", value, version, key) for key, values in extra.items() for value in values]
    asked += [("UID", uid, version, "")] if uid else []
    return " ".join(f"{{{kind}  {name}  {api_version}  {key}}}" for kind, name, api_version, key in asked)
