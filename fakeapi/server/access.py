"""Who is asking, and whether they may."""

import secrets
from collections.abc import Mapping

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import ADMIN, ANONYMOUS, User

from .routing import Target

_PUBLIC = ("/healthz", "/livez", "/readyz", "/version", "/version/")


class Access:
    """The admin may do everything, and anyone may ask for the version and health."""

    def __init__(self, admin_token: str) -> None:
        self._admin_token = admin_token.encode()

    def authenticate(self, headers: Mapping[str, str]) -> User:
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token:
            return ANONYMOUS
        if not secrets.compare_digest(token.encode(errors="replace"), self._admin_token):
            raise ApiError(401, "Unauthorized", "Unauthorized")
        if "Impersonate-User" in headers:
            raise errors.not_simulated("impersonation")
        return ADMIN

    def authorize_path(self, user: User, method: str, path: str) -> None:
        if not user.is_admin and (method != "GET" or path not in _PUBLIC):
            raise ApiError(403, "Forbidden", f'forbidden: User "{user.name}" cannot {method.lower()} path "{path}"', {})

    def authorize(self, user: User, target: Target) -> None:
        if not user.is_admin:
            what = f"{target.plural}/{target.subresource}".removesuffix("/")
            where = f'in the namespace "{target.namespace}"' if target.namespace else "at the cluster scope"
            why = f'User "{user.name}" cannot {target.verb} resource "{what}" in API group "{target.group}" {where}'
            raise errors.forbidden(target, target.name, why)
