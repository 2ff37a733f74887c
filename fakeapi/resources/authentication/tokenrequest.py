"""TokenRequest: the `token` subresource of a ServiceAccount."""

from dataclasses import replace

from fakeapi.meta import errors, field, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, name_of, uid_of
from fakeapi.rest.authenticator import ISSUER
from fakeapi.rest.interfaces import Call, Subresource

from .review import ReviewREST

_GROUP, _KIND = "authentication.k8s.io", "TokenRequest"


class TokenREST(ReviewREST):
    async def create(self, call: Call, draft: Obj) -> Obj:
        if draft["spec"]["expirationSeconds"] is None:
            draft["spec"]["expirationSeconds"] = times.HOUR
        return await super().create(call, draft)


def _issue(call: Call, request: Obj) -> Obj:
    registry, meta, spec = call.registry, request["metadata"], request["spec"]
    if meta.get("name", call.name) != call.name:
        mismatch = field.invalid("metadata.name", meta["name"], "must match the service account name if specified")
        raise errors.invalid(_GROUP, _KIND, call.name, [mismatch])
    if (account := call.table.find(call.key)) is None:
        raise errors.not_found(call.resource, call.name)
    if meta.get("uid", uid_of(account)) != uid_of(account):
        why = f"the UID in the token request ({meta['uid']}) does not match the UID of the service account"
        raise errors.conflict(_as_token_request(call), call.name, f"{why} ({uid_of(account)})")
    seconds, audiences = spec["expirationSeconds"], spec["audiences"] or [ISSUER]
    errors.refuse_invalid(_GROUP, _KIND, "", _validate_lifetime(seconds))
    bound_to = {} if spec["boundObjectRef"] is None else _bound_to(call, spec["boundObjectRef"])
    token = registry.tokens.for_account(account, seconds, audiences, bound_to)
    return request | {
        "metadata": meta | _reference(account) | {"creationTimestamp": registry.clock.stamp()},
        "spec": spec | {"audiences": audiences},
        "status": {"token": token, "expirationTimestamp": times.stamp(registry.clock.now() + seconds)},
    }


def _as_token_request(call: Call) -> errors.Named:
    return replace(call.resource, api_version=f"{_GROUP}/v1", plural=_KIND)


def _validate_lifetime(seconds: int) -> Errors:
    if seconds < 10 * times.MINUTE:
        yield field.invalid("spec.expirationSeconds", seconds, "may not specify a duration less than 10 minutes")
    if seconds > 2**32:
        yield field.invalid("spec.expirationSeconds", seconds, "may not specify a duration larger than 2^32 seconds")


def _bound_to(call: Call, wanted: Obj) -> dict[str, Obj]:
    """The claims that name the object."""
    registry, kind, name = call.registry, wanted.get("kind", ""), wanted.get("name", "")
    group, _, version = wanted.get("apiVersion", "").rpartition("/")
    resource = registry.resources.of_kind("v1", kind)
    if group or kind not in ("Pod", "Secret", "Node") or resource is None:
        raise errors.bad_request(f"cannot bind token to object of type {group}/{version}, Kind={kind}")
    if not name:
        raise errors.bad_request("Name parameter required.")
    if (obj := registry.find(resource, (call.namespace if resource.namespaced else "", name))) is None:
        raise errors.not_found(resource, name)
    claims = {kind.lower(): _reference(obj)}
    if kind == "Pod":
        claims |= _node_of(call, obj)
    if wanted.get("uid", uid_of(obj)) != uid_of(obj):
        why = f"the UID in the bound object reference ({wanted['uid']}) does not match the UID in record."
        why += " The object might have been deleted and then recreated"
        raise errors.conflict(replace(resource, plural=kind), name, why)
    return claims


def _node_of(call: Call, pod: Obj) -> dict[str, Obj]:
    if pod["spec"].get("serviceAccountName") != call.name:
        why = "to pod running with different serviceaccount name."
        raise errors.bad_request(f"cannot bind token for serviceaccount {quote(call.name)} {why}")
    if not (name := pod["spec"].get("nodeName")):
        return {}
    node = call.registry.store.table("nodes").find(("", name))
    return {"node": {"name": name} if node is None else _reference(node)}


TOKEN = Subresource("token", verbs=("create",), kind=_KIND, api_version=f"{_GROUP}/v1", storage=TokenREST(_issue))


def _reference(obj: Obj) -> Obj:
    return {"name": name_of(obj), "uid": uid_of(obj)}
