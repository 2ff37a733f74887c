"""Issues tokens, and tells whom a token stands for."""

import base64
import secrets
import uuid
from collections.abc import Mapping, Sequence

from fakeapi.meta import times
from fakeapi.meta.field import quote
from fakeapi.meta.identity import ADMIN, User
from fakeapi.meta.objects import NOTHING, Obj, dig, name_of, namespace_of, uid_of
from fakeapi.registry.registry import Registry

ISSUER = "https://kubernetes.default.svc"
"""Also the audience of the API server."""
AUTHENTICATED, UNAUTHENTICATED = "system:authenticated", "system:unauthenticated"
_SECRET_ISSUER, _SECRET_CLAIM = "kubernetes/serviceaccount", "kubernetes.io/serviceaccount"
_USER_ISSUER = "fakeapi.test"
_EXTRA = "authentication.kubernetes.io"
_LEEWAY = 60
"""For how many seconds a token outlasts its expiry, and the deletion time of an object that it is bound to."""


class InvalidToken(Exception):
    """Its text, if any, says why a token that this cluster signed is not good."""


def account_user(namespace: str, name: str) -> User:
    groups = "system:serviceaccounts", f"system:serviceaccounts:{namespace}", AUTHENTICATED
    return User(f"system:serviceaccount:{namespace}:{name}", groups)


def reference(obj: Obj) -> Obj:
    return {"name": name_of(obj), "uid": uid_of(obj)}


def for_account(
    registry: Registry,
    account: Obj,
    seconds: int,
    audiences: Sequence[str] = (ISSUER,),
    bound_to: Mapping[str, Obj] = NOTHING,
) -> str:
    """`bound_to` has a `reference` under `pod`, `secret` or `node`."""
    now, namespace = int(registry.clock.now()), namespace_of(account)
    return registry.keyring.sign(
        {"iss": ISSUER, "sub": account_user(namespace, name_of(account)).name, "aud": list(audiences)}
        | {"iat": now, "nbf": now, "exp": now + seconds, "jti": str(uuid.uuid4())}
        | {"kubernetes.io": {"namespace": namespace, "serviceaccount": reference(account), **bound_to}}
    )


def for_secret(registry: Registry, account: Obj, secret: Obj) -> str:
    """It is good for as long as the Secret holds it."""
    about = {
        "namespace": namespace_of(account),
        "secret.name": name_of(secret),
        "service-account.name": name_of(account),
        "service-account.uid": uid_of(account),
    }
    claims = {f"{_SECRET_CLAIM}/{name}": value for name, value in about.items()}
    subject = account_user(namespace_of(account), name_of(account)).name
    return registry.keyring.sign(claims | {"iss": _SECRET_ISSUER, "sub": subject})


def for_user(registry: Registry, name: str, groups: Sequence[str] = ()) -> str:
    """What an identity provider would issue. It does not expire."""
    if registry.settings.openshift:
        groups = [*groups, "system:authenticated:oauth"]  # as after `oc login`
    return registry.keyring.sign({"iss": _USER_ISSUER, "sub": name, "groups": list(groups)})


def authenticate(registry: Registry, token: str, audiences: Sequence[str] = (ISSUER,)) -> tuple[User, list[str]]:
    """The user, and those of the audiences that the token is for. Raises InvalidToken."""
    keyring = registry.keyring
    if secrets.compare_digest(token.encode(errors="replace"), keyring.token.encode()):
        user = ADMIN
    elif (claims := keyring.claims_of(token)) is None:
        raise InvalidToken
    elif claims["iss"] == ISSUER:
        if not (common := [audience for audience in audiences if audience in claims["aud"]]):
            own, wanted = (" ".join(map(quote, each)) for each in (claims["aud"], audiences))
            raise InvalidToken(f"token audiences [{own}] is invalid for the target audiences [{wanted}]")
        return _requested_user(registry, claims), common
    elif claims["iss"] == _SECRET_ISSUER:
        user = _secret_user(registry, claims, token)
    else:
        user = User(claims["sub"], tuple(dict.fromkeys([*claims["groups"], AUTHENTICATED])))
    if ISSUER not in audiences:
        raise InvalidToken
    return user, [ISSUER]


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
    namespace, secret_name, name, uid = (claims[f"{_SECRET_CLAIM}/{part}"] for part in parts)
    secret = registry.store.table("secrets").find((namespace, secret_name))
    if secret is None or "deletionTimestamp" in secret["metadata"]:
        raise InvalidToken("Token has been invalidated")
    if base64.b64decode(dig(secret, "data", "token", default="")) != token.encode():
        raise InvalidToken("Token does not match server's copy")
    _check_living(registry, "serviceaccount", namespace, {"name": name, "uid": uid})
    return account_user(namespace, name)._replace(uid=uid)
