"""The chain of authenticators. Upstream: pkg/kubeapiserver/authenticator."""

import base64
import secrets

from fakeapi.meta import times
from fakeapi.meta.field import quote
from fakeapi.meta.identity import ADMIN, AUTHENTICATED, User, account_user
from fakeapi.meta.objects import Obj, dig, uid_of
from fakeapi.rest.authenticator import ISSUER, Authenticated, Authenticator, Credentials, InvalidToken
from fakeapi.rest.interfaces import Registry

from .keyring import Keyring
from .tokens import SECRET_CLAIM, SECRET_ISSUER, USER_ISSUER
from .x509 import ClientCertificate

_EXTRA = "authentication.kubernetes.io"
_LEEWAY = 60
"""For how many seconds a token outlasts its expiry, and the deletion time of an object that it is bound to."""


def chain(registry: Registry, keyring: Keyring) -> Authenticator:
    sorts = AdminToken, ServiceAccountToken, SecretToken, UserToken
    union = Union(ClientCertificate(), *(sort(registry, keyring) for sort in sorts))
    if not registry.settings.openshift:
        return union
    from .oauth import OAuthTokens

    return OAuthTokens(registry, union)


class Union(Authenticator):
    """Asks each authenticator in turn, until one knows the credentials. A token that none knows is invalid."""

    def __init__(self, *authenticators: Authenticator) -> None:
        self._authenticators = authenticators

    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        for authenticator in self._authenticators:
            if (found := authenticator.authenticate(credentials)) is not None:
                if set(found.audiences).isdisjoint(credentials.audiences):
                    raise InvalidToken
                return found
        if credentials.token:
            raise InvalidToken
        return None


class _BearerToken:
    def __init__(self, registry: Registry, keyring: Keyring) -> None:
        self._registry, self._keyring = registry, keyring

    def _claims(self, credentials: Credentials, issuer: str) -> Obj | None:
        if credentials.token.count(".") != 2:
            return None
        claims = self._keyring.for_tokens.claims_of(credentials.token)
        return claims if claims is not None and claims["iss"] == issuer else None


class AdminToken(_BearerToken):
    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        sent, own = credentials.token.encode(errors="replace"), self._keyring.token.encode()
        return Authenticated(ADMIN) if sent and secrets.compare_digest(sent, own) else None


class ServiceAccountToken(_BearerToken):
    """Knows the tokens that a TokenRequest returns."""

    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        if (claims := self._claims(credentials, ISSUER)) is None:
            return None
        if not (common := [audience for audience in credentials.audiences if audience in claims["aud"]]):
            own, wanted = (" ".join(map(quote, each)) for each in (claims["aud"], credentials.audiences))
            raise InvalidToken(f"token audiences [{own}] is invalid for the target audiences [{wanted}]")
        return Authenticated(_requested_user(self._registry, claims), common)


class SecretToken(_BearerToken):
    """Knows the tokens in Secrets of the type `kubernetes.io/service-account-token`."""

    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        claims = self._claims(credentials, SECRET_ISSUER)
        return None if claims is None else Authenticated(_secret_user(self._registry, claims, credentials.token))


class UserToken(_BearerToken):
    """Knows the tokens that `kubeconfig_for` hands out for a user."""

    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        if (claims := self._claims(credentials, USER_ISSUER)) is None:
            return None
        return Authenticated(User(claims["sub"], tuple(dict.fromkeys([*claims["groups"], AUTHENTICATED]))))


def _requested_user(registry: Registry, claims: Obj) -> User:
    if registry.clock.now() > claims["exp"] + _LEEWAY:
        raise InvalidToken("service account token has expired")
    about = claims["kubernetes.io"]
    namespace, account = about["namespace"], about["serviceaccount"]
    _check_living(registry, "serviceaccount", namespace, account)
    # The node in a pod's token only informs.
    if kind := next((kind for kind in ("secret", "pod", "node") if kind in about), None):
        _check_living(registry, kind, "" if kind == "node" else namespace, about[kind])
    extra = {f"{_EXTRA}/credential-id": [f"JTI={claims['jti']}"]} | {
        f"{_EXTRA}/{kind}-{part}": [value] for kind in ("pod", "node") for part, value in about.get(kind, {}).items()
    }
    return account_user(namespace, account["name"])._replace(uid=account["uid"], extra=extra)


def _check_living(registry: Registry, kind: str, namespace: str, wanted: Obj) -> None:
    is_account = kind == "serviceaccount"
    if (obj := registry.store.table(f"{kind}s").find((namespace, wanted["name"]))) is None:
        gone = f"serviceaccounts {quote(wanted['name'])} not found"
        raise InvalidToken(gone if is_account else "service account token has been invalidated")
    if uid_of(obj) != wanted["uid"]:
        what, claim = ("service account", "") if is_account else (kind, f"service account {kind} ref ")
        raise InvalidToken(f"{what} UID ({uid_of(obj)}) does not match {claim}claim ({wanted['uid']})")
    if (deleted := obj["metadata"].get("deletionTimestamp")) and times.parse(deleted) + _LEEWAY < registry.clock.now():
        gone = f"service account {namespace}/{wanted['name']} has been deleted"
        raise InvalidToken(gone if is_account else "service account token has been invalidated")


def _secret_user(registry: Registry, claims: Obj, token: str) -> User:
    parts = "namespace", "secret.name", "service-account.name", "service-account.uid"
    namespace, secret_name, name, uid = (claims[f"{SECRET_CLAIM}/{part}"] for part in parts)
    secret = registry.store.table("secrets").find((namespace, secret_name))
    if secret is None or "deletionTimestamp" in secret["metadata"]:
        raise InvalidToken("Token has been invalidated")
    if base64.b64decode(dig(secret, "data", "token", default="")) != token.encode():
        raise InvalidToken("Token does not match server's copy")
    _check_living(registry, "serviceaccount", namespace, {"name": name, "uid": uid})
    return account_user(namespace, name)._replace(uid=uid)
