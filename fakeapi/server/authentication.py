"""Finds out who a request is from. Upstream: k8s.io/apiserver/pkg/endpoints/filters/authentication.go."""

from aiohttp import web

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import ANONYMOUS, User
from fakeapi.rest.authenticator import Credentials, InvalidToken
from fakeapi.rest.interfaces import Registry

from .impersonation import impersonate

_IMPERSONATE = "impersonate-"


def authenticate(registry: Registry, request: web.BaseRequest) -> User:
    """Returns the user whom the credentials stand for, or whom that user impersonates."""
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    token = token.partition(" ")[0] if scheme.lower() == "bearer" else ""
    try:
        found = registry.authenticator.authenticate(Credentials(token, connection=request.get_extra_info("ssl_object")))
    except InvalidToken:
        raise ApiError(401, "Unauthorized", "Unauthorized") from None
    user = ANONYMOUS if found is None else found.user
    if _IMPERSONATE not in "".join(request.headers).lower():
        return user
    asked: dict[str, list[str]] = {}
    for name, value in request.headers.items():
        if (name := name.lower()).startswith(_IMPERSONATE):
            asked.setdefault(name.removeprefix(_IMPERSONATE), []).append(value)
    return impersonate(registry, user, asked) if asked else user
