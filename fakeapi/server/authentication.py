"""Who is asking, and whether they may."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from fakeapi.auth import tokens
from fakeapi.auth.openshift import as_authorized
from fakeapi.auth.rbac import Attributes, require
from fakeapi.auth.tokens import AUTHENTICATED, UNAUTHENTICATED
from fakeapi.meta import names, selectors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import ANONYMOUS, User
from fakeapi.registry.registry import Registry

from .request_info import Target

_ACCOUNT = re.compile(r"system:serviceaccount:([^:]+):([^:]+)")
_IMPERSONATE = "impersonate-"


class NobodyToImpersonate(Exception):
    """Groups or the like were asked for without a user. The real server answers with a 500 in plain text."""


def authenticate(registry: Registry, headers: Mapping[str, str]) -> User:
    """The bearer of the token, or whom they impersonate."""
    scheme, _, token = headers.get("Authorization", "").strip().partition(" ")
    user = ANONYMOUS
    if token and scheme.lower() == "bearer":
        try:
            user, _ = tokens.authenticate(registry, token.partition(" ")[0])
        except tokens.InvalidToken:
            raise ApiError(401, "Unauthorized", "Unauthorized") from None
    asked: dict[str, list[str]] = {}
    for name, value in headers.items():
        if (name := name.lower()).startswith(_IMPERSONATE):
            asked.setdefault(name.removeprefix(_IMPERSONATE), []).append(value)
    return _impersonate(registry, user, asked) if asked else user


def _impersonate(registry: Registry, user: User, asked: Mapping[str, list[str]]) -> User:
    name, uid, groups = asked.get("user", [""])[0], asked.get("uid", [""])[0], tuple(asked.get("group", ()))
    extra = {unquote(key.removeprefix("extra-")): values for key, values in asked.items() if key.startswith("extra-")}
    if not name:
        if references := _references(groups, extra, uid):
            raise NobodyToImpersonate(f"requested [{references}] without impersonating a user")
        return user

    def check(group: str, resource: str, value: str, subresource: str = "", namespace: str = "") -> None:
        require(registry, user, Attributes("impersonate", group, resource, subresource, namespace, value))

    account = _ACCOUNT.fullmatch(name)
    if account and not names.dns_label(account[1]) and not names.dns_subdomain(account[2]):
        check("", "serviceaccounts", account[2], namespace=account[1])
        implied = tokens.account_user(account[1], account[2]).groups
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


def authorize_path(registry: Registry, user: User, method: str, path: str) -> None:
    require(registry, user, Attributes(method.lower(), path=path))


def authorize(registry: Registry, user: User, target: Target, params: Mapping[str, str]) -> None:
    if user.is_admin:
        return
    verb, _, namespace, plural, name, subresource, _ = target
    if not namespace and (target.group, plural) == ("", "namespaces"):
        namespace = name  # so that a RoleBinding in it can allow the request
    if not name and verb in ("list", "watch"):
        name = selected_name(params.get("fieldSelector", ""))
    attributes = Attributes(verb, target.group, plural, subresource, namespace, name)
    require(registry, user, as_authorized(attributes) if registry.settings.openshift else attributes)


def selected_name(selector: str) -> str:
    """A list or watch of a single name is allowed by a rule with that among its `resourceNames`."""
    with suppress(ApiError):  # a malformed selector is reported only to those who may list
        for key, value in selectors.parse_fields(selector).equalities():
            if key == "metadata.name":
                return "" if names.path_segment(value) else value
    return ""
