"""Who a request is from. Upstream: k8s.io/apiserver/pkg/authentication/authenticator."""

from collections.abc import Mapping, Sequence
from ssl import SSLObject
from typing import NamedTuple, Protocol

from fakeapi.meta.identity import User
from fakeapi.meta.objects import NOTHING, Obj

ISSUER = "https://kubernetes.default.svc"
"""The issuer of service account tokens, which is also the audience of the API server."""


class InvalidToken(Exception):
    """Credentials were presented and are not good. The text, if there is any, says why."""


class Credentials(NamedTuple):
    """What a request or a TokenReview presents."""

    token: str = ""
    audiences: Sequence[str] = (ISSUER,)
    connection: SSLObject | None = None
    """The TLS connection that the request came on. A TokenReview has none."""


class Authenticated(NamedTuple):
    user: User
    audiences: Sequence[str] = (ISSUER,)
    """Those of the wanted audiences that the credentials are good for."""


class Authenticator(Protocol):
    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        """Returns None for credentials that are not of its sort, and raises InvalidToken for bad ones that are."""


class TokenIssuer(Protocol):
    def for_account(
        self, account: Obj, seconds: int, audiences: Sequence[str] = (ISSUER,), bound_to: Mapping[str, Obj] = NOTHING
    ) -> str:
        """Signs a service account's token. `bound_to` has a name and a UID under `pod`, `secret` or `node`."""

    def for_secret(self, account: Obj, secret: Obj) -> str:
        """Signs a token that is good for as long as the Secret holds it."""

    def for_user(self, name: str, groups: Sequence[str] = ()) -> str:
        """Signs what an identity provider would issue. It does not expire."""

    def certificate_for(self, request: bytes, usages: Sequence[str], seconds: int) -> str:
        """Signs a certificate request. Both are PEM, and the lifetime is in real time."""
