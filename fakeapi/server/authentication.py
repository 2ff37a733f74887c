"""Who is asking, and whether they may."""

from collections.abc import Mapping

from fakeapi.auth import tokens
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import ANONYMOUS, User
from fakeapi.registry.registry import Registry

from .impersonation import _impersonate

_IMPERSONATE = "impersonate-"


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
