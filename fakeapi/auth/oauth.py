"""Logins to OpenShift: their users, their tokens, and the authenticator that knows those.

Upstream: pkg/userregistry/identitymapper in openshift/oauth-server, and tokenvalidation in openshift/oauth-apiserver.
"""

import secrets

from fakeapi.meta.field import quote
from fakeapi.meta.identity import AUTHENTICATED, User, controller_user
from fakeapi.meta.objects import Obj, dig, name_of, uid_of
from fakeapi.resources.openshift.config.singletons import OAUTHS, spec_of, text
from fakeapi.resources.openshift.oauth import tokens
from fakeapi.resources.openshift.user.user import IDENTITIES, USERS, groups_of
from fakeapi.rest.authenticator import Authenticated, Authenticator, Credentials, InvalidToken
from fakeapi.rest.interfaces import Call, Registry, Resource
from fakeapi.rest.options import DeleteOptions

LOGGED_IN = "system:authenticated:oauth"
CLIENT = "openshift-challenging-client"
_SERVER = controller_user("oauth-server", "openshift-authentication", "oauth-openshift")
_DAY = 86400


class OAuthTokens(Authenticator):
    """Knows the tokens of logins, and asks `others` about the rest. Whoever has logged in is in their Groups."""

    def __init__(self, registry: Registry, others: Authenticator) -> None:
        self._registry, self._others = registry, others

    def authenticate(self, credentials: Credentials) -> Authenticated | None:
        if credentials.token.startswith(tokens.PREFIX):
            found: Authenticated | None = Authenticated(self._user_of(credentials.token))
        else:
            found = self._others.authenticate(credentials)
        if found is None or LOGGED_IN not in found.user.groups:
            return found
        if set(found.audiences).isdisjoint(credentials.audiences):
            raise InvalidToken
        groups = dict.fromkeys([*groups_of(self._registry, found.user.name), *found.user.groups])
        return found._replace(user=found.user._replace(groups=tuple(groups)))

    def _user_of(self, bearer: str) -> User:
        registry = self._registry
        token = registry.find(tokens.ACCESS_TOKENS, ("", tokens.object_name(bearer)))
        if token is None or tokens.has_expired(token, registry.clock.now()) or tokens.FULL_SCOPE not in token["scopes"]:
            raise InvalidToken
        if dig(registry.find(USERS, ("", token["userName"])), "metadata", "uid") != token["userUID"]:
            raise InvalidToken
        extra = {"scopes.authorization.openshift.io": token["scopes"]}
        return User(token["userName"], (LOGGED_IN, AUTHENTICATED), token["userUID"], extra)


def _call(registry: Registry, verb: str, resource: Resource, name: str = "") -> Call:
    return Call(registry, verb, resource, name=name, user=_SERVER, manager="oauth-server")


async def user_for(registry: Registry, provider: Obj, name: str) -> Obj:
    """Returns the User of a provider's identity. The first login makes both. Raises ValueError or ApiError."""
    identity_name, method = f"{text(provider, 'name')}:{name}", text(provider, "mappingMethod") or "claim"
    if (identity := registry.find(IDENTITIES, ("", identity_name))) is not None:
        user = registry.find(USERS, ("", identity["user"].get("name", "")))
        if user is None or uid_of(user) != identity["user"].get("uid"):
            raise ValueError(f"the user of the identity {quote(identity_name)} no longer exists; delete the identity")
        return user
    if method == "lookup":
        raise ValueError(f"the identity {quote(identity_name)} is mapped to no user")
    if (user := registry.find(USERS, ("", name))) is None:
        user = await registry.create(_call(registry, "create", USERS), {"metadata": {"name": name}})
    if (others := [each for each in user.get("identities", ()) if each != identity_name]) and method != "add":
        raise ValueError(f"user {quote(name)} cannot be claimed by identity {quote(identity_name)}")
    user = await registry.update(
        _call(registry, "update", USERS, name), user | {"identities": [*others, identity_name]}
    )
    mapped = {
        "providerName": text(provider, "name"),
        "providerUserName": name,
        "user": {"name": name, "uid": uid_of(user)},
    }
    await registry.create(_call(registry, "create", IDENTITIES), mapped)
    return user


def lifetime(registry: Registry) -> int:
    """Returns the seconds for which an access token is good."""
    seconds = dig(spec_of(registry, OAUTHS), "tokenConfig", "accessTokenMaxAgeSeconds")
    return seconds if type(seconds) is int and seconds > 0 else _DAY


def grant(user: Obj) -> Obj:
    """Returns what a token of this user says."""
    return {"userName": name_of(user), "userUID": uid_of(user), "clientName": CLIENT, "scopes": [tokens.FULL_SCOPE]}


async def issue(registry: Registry, resource: Resource, fields: Obj) -> str:
    """Stores an access token or an authorization code, and returns the secret that stands for it."""
    secret = tokens.PREFIX + secrets.token_urlsafe(32)
    await registry.create(
        _call(registry, "create", resource), fields | {"metadata": {"name": tokens.object_name(secret)}}
    )
    return secret


async def redeem(registry: Registry, code: str) -> Obj | None:
    """Returns what an authorization code stands for, which it does only once."""
    name = tokens.object_name(code)
    if (found := registry.find(tokens.AUTHORIZE_TOKENS, ("", name))) is not None:
        await registry.delete(_call(registry, "delete", tokens.AUTHORIZE_TOKENS, name), DeleteOptions())
    return None if found is None or tokens.has_expired(found, registry.clock.now()) else found
