"""Finds out who a request is from. Upstream: k8s.io/apiserver/pkg/endpoints/filters/authentication.go."""

import base64
import re

from aiohttp import web

from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import ANONYMOUS, User
from fakeapi.rest.authenticator import Credentials, InvalidToken
from fakeapi.rest.interfaces import Registry

from . import websocket
from .impersonation import impersonate

_IMPERSONATE = "impersonate-"
_TOKEN_PROTOCOL = "base64url.bearer.authorization.k8s.io."


def authenticate(registry: Registry, request: web.BaseRequest) -> User:
    """Returns the user whom the credentials stand for, or whom that user impersonates."""
    try:
        token = _token_in_protocol(request) if _has_token_in_protocol(registry, request) else ""
        user = _user_of(registry, Credentials(token) if token else _credentials(request))
    except InvalidToken:
        raise ApiError(401, "Unauthorized", "Unauthorized") from None
    if _IMPERSONATE not in "".join(request.headers).lower():
        return user
    asked: dict[str, list[str]] = {}
    for name, value in request.headers.items():
        if (name := name.lower()).startswith(_IMPERSONATE):
            asked.setdefault(name.removeprefix(_IMPERSONATE), []).append(value)
    return impersonate(registry, user, asked) if asked else user


def protocols_left(registry: Registry, request: web.BaseRequest) -> list[str]:
    """Returns the subprotocols of a WebSocket, without the one that served as its token."""
    is_used = _has_token_in_protocol(registry, request)
    return [name for name in websocket.offered(request) if not (is_used and name.startswith(_TOKEN_PROTOCOL))]


def _user_of(registry: Registry, credentials: Credentials) -> User:
    found = registry.authenticator.authenticate(credentials)
    return ANONYMOUS if found is None else found.user


def _credentials(request: web.BaseRequest) -> Credentials:
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    token = token.partition(" ")[0] if scheme.lower() == "bearer" else ""
    return Credentials(token, connection=request.get_extra_info("ssl_object"))


def _has_token_in_protocol(registry: Registry, request: web.BaseRequest) -> bool:
    """A browser can set no header on a WebSocket, so it names its token as a subprotocol. Other credentials win."""
    if not websocket.is_asked_for(request):
        return False
    if not any(name.startswith(_TOKEN_PROTOCOL) for name in websocket.offered(request)):
        return False
    try:
        return _user_of(registry, _credentials(request)) is ANONYMOUS
    except InvalidToken:
        return True


def _token_in_protocol(request: web.BaseRequest) -> str:
    """There must be just one, and beside it another subprotocol, so that the reply need not repeat the token."""
    offered = websocket.offered(request)
    encoded = [name.removeprefix(_TOKEN_PROTOCOL) for name in offered if name.startswith(_TOKEN_PROTOCOL)]
    if len(encoded) > 1 or len(offered) == 1 or not re.fullmatch("[A-Za-z0-9_-]*", encoded[0]):
        raise InvalidToken
    try:
        return base64.urlsafe_b64decode(encoded[0] + "==").decode()
    except ValueError:
        raise InvalidToken from None
