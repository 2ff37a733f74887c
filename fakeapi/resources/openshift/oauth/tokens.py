"""The tokens that a login leaves, and the clients that may ask for one. A token's object is named after its hash."""

import base64
import hashlib
from collections.abc import Sequence

from fakeapi.meta import errors, field, names, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.meta.selectors import Requirement, Selector
from fakeapi.registry.stored import Stored
from fakeapi.resources.stand_in import LastInDiscovery
from fakeapi.rest.columns import NAME, Column, selectable
from fakeapi.rest.interfaces import Call, Conversion, Resource
from fakeapi.rest.options import DeleteOptions, Page, Query
from fakeapi.rest.strategy import Strategy
from fakeapi.store.watch import Watch

API_VERSION = "oauth.openshift.io/v1"
PREFIX = "sha256~"
FULL_SCOPE = "user:full"


def digest(text: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode(errors="replace")).digest()).rstrip(b"=").decode()


def object_name(token: str) -> str:
    return PREFIX + digest(token.removeprefix(PREFIX))


def expiry(token: Obj) -> float | None:
    seconds: int = token.get("expiresIn", 0)
    return times.parse(token["metadata"]["creationTimestamp"]) + seconds if seconds else None


def has_expired(token: Obj, now: float) -> bool:
    return (end := expiry(token)) is not None and end < now


class TokenStrategy(Strategy):
    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name) if name.startswith(PREFIX) else [f'must start with "{PREFIX}"']

    def validate(self, obj: Obj) -> Errors:
        yield from (field.required(name) for name in ("clientName", "userName", "userUID", "scopes") if name not in obj)
        if not 0 <= (seconds := obj.get("expiresIn", 0)) < 2**31:
            yield field.invalid("expiresIn", seconds, "must be between 0 and 2147483647")

    def warnings(self, new: Obj, old: Obj | None) -> list[str]:
        return [] if FULL_SCOPE in new["scopes"] else [f"fakeapi honours only tokens with the scope {FULL_SCOPE}"]


class ClientStrategy(Strategy):
    def warnings(self, new: Obj, old: Obj | None) -> list[str]:
        return ["fakeapi stores this OAuthClient, but only openshift-challenging-client can log in"]


_FIELDS = selectable("clientName", "userName", "userUID")
_COLUMNS = (
    NAME,
    Column("User Name", lambda obj, now: obj["userName"]),
    Column("Client Name", lambda obj, now: obj["clientName"]),
    Column("Created", lambda obj, now: times.age(obj["metadata"]["creationTimestamp"], now)),
    Column("Expires", lambda obj, now: "never" if (end := expiry(obj)) is None else times.stamp(end)),
    Column("Redirect URI", lambda obj, now: obj.get("redirectURI", "")),
    Column("Scopes", lambda obj, now: ",".join(obj["scopes"])),
)


def _tokens(kind: str) -> Resource:
    return LastInDiscovery(
        api_version=API_VERSION,
        kind=kind,
        plural=f"{kind.lower()}s",
        namespaced=False,
        strategy=TokenStrategy(),
        fields=_FIELDS,
        columns=_COLUMNS,
    )


ACCESS_TOKENS = _tokens("OAuthAccessToken")
AUTHORIZE_TOKENS = _tokens("OAuthAuthorizeToken")
CLIENTS = LastInDiscovery(
    api_version=API_VERSION, kind="OAuthClient", plural="oauthclients", namespaced=False, strategy=ClientStrategy()
)


class _AsOwn(Conversion):
    async def outward(self, call: Call, stored: Sequence[Obj]) -> Sequence[Obj]:
        return [token | {"kind": "UserOAuthAccessToken"} for token in stored]


def _only_own(call: Call, query: Query) -> Query:
    return query._replace(fields=Selector((*query.fields, Requirement("userName", "=", (call.user.name,)))))


class OwnTokens(Stored):
    """Shows callers their own tokens, as if there were no others."""

    async def get(self, call: Call) -> Obj:
        if (token := await super().get(call))["userName"] != call.user.name:
            raise errors.not_found(call.resource, call.name)
        return token

    async def list(self, call: Call, query: Query) -> Page:
        return await super().list(call, _only_own(call, query))

    def watch(self, call: Call, query: Query) -> Watch:
        return super().watch(call, _only_own(call, query))

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        await self.get(call)
        return await call.registry.delete(call.inner(resource=ACCESS_TOKENS), options)


OWN_ACCESS_TOKENS = LastInDiscovery(
    api_version=API_VERSION,
    kind="UserOAuthAccessToken",
    plural="useroauthaccesstokens",
    namespaced=False,
    verbs=("delete", "get", "list", "watch"),
    storage=OwnTokens(),
    conversion=_AsOwn(ACCESS_TOKENS.table),
    fields=_FIELDS,
    columns=_COLUMNS,
)
