"""Tokens of service accounts."""

import base64
import itertools

import orjson

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import PODS, SECRETS, SERVICE_ACCOUNTS
from conformance.harness.manifests import parked_pod

from ._common import SELF_REVIEWS, acting_as, grant, rule, token_of

TOKEN_REVIEWS = Kind("authentication.k8s.io/v1", "TokenReview", "tokenreviews", namespaced=False)


def claims(token: str) -> Obj:
    """With times counted from its issue."""
    found: Obj = orjson.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
    return found | {name: found[name] - found["iat"] for name in ("iat", "nbf", "exp") if name in found}


def review(api: Recorder, token: str, **spec: object) -> None:
    api.create(TOKEN_REVIEWS, {"spec": {"token": token, **spec}})


def review_once_invalid(api: Recorder, token: str) -> None:
    """The real server goes on accepting a token for ten seconds after its last use, so hand this an unused one."""
    tries = itertools.count()

    def refused() -> bool:
        audiences = ["https://kubernetes.default.svc", str(next(tries))]  # a part of the cache's key
        reply = api.quiet.create(TOKEN_REVIEWS, {"spec": {"token": token, "audiences": audiences}})
        return "error" in reply.body["status"]

    api.wait_until(refused, "the token to be refused")
    review(api, token)


def token_secret(name: str, account: str) -> Obj:
    annotations = {"kubernetes.io/service-account.name": account}
    return SECRETS(name, type="kubernetes.io/service-account-token", metadata={"annotations": annotations})


@scenario()
def requested_token(api: Recorder) -> None:
    token = api.create(SERVICE_ACCOUNTS, {}, "default", sub="token").body["status"]["token"]
    api.note("claims", claims(token))
    review(api, token)
    api.create(SELF_REVIEWS, {}, token=token)
    api.create(SELF_REVIEWS, {})
    api.list(PODS, token=token)
    api.create(SERVICE_ACCOUNTS, {}, "default", sub="token", query={"dryRun": "All"})
    api.kubectl("create", "token", "default", "--duration=20m", "-o=json")


@scenario()
def audiences(api: Recorder) -> None:
    token = token_of(api, audiences=["vault", "mesh"], expirationSeconds=600)
    api.note("claims", claims(token))
    review(api, token)
    review(api, token, audiences=["other", "mesh"])
    api.list(PODS, token=token)
    review(api, "nonsense")
    review(api, "")


@scenario()
def refused_requests(api: Recorder) -> None:
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    api.quiet.create(PODS, parked_pod("web"))
    api.quiet.create(SECRETS, SECRETS("key"))
    api.create(SERVICE_ACCOUNTS, {}, "nobody", sub="token")
    for body in (
        {"metadata": {"name": "other"}},
        {"metadata": {"uid": "1"}},
        {"spec": {"expirationSeconds": 599}},
        {"spec": {"expirationSeconds": 2**32 + 1}},
        {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "ConfigMap", "name": "a"}}},
        {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": "gone"}}},
        {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": "web"}}},
        {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": "key", "uid": "1"}}},
    ):
        api.create(SERVICE_ACCOUNTS, body, "robot", sub="token")


@scenario()
def bound_tokens_end_with_their_object(api: Recorder) -> None:
    for kind, manifest in ((PODS, parked_pod("held")), (SECRETS, SECRETS("held"))):
        api.quiet.create(kind, manifest)
        used, unused = (token_of(api, boundObjectRef={"kind": kind.kind, "name": "held"}) for _ in range(2))
        api.note("claims", claims(used))
        review(api, used)
        api.quiet.delete(kind, "held", {"gracePeriodSeconds": 0})
        review_once_invalid(api, unused)
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    token = token_of(api, "robot")
    api.quiet.delete(SERVICE_ACCOUNTS, "robot")
    review_once_invalid(api, token)
    api.list(PODS, token=token)


@scenario()
def token_secrets(api: Recorder) -> None:
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    api.create(SECRETS, token_secret("key", "robot"))
    secret = api.wait(SECRETS, "key", lambda secret: secret["data"]["token"])
    data = {name: base64.b64decode(value).decode() for name, value in secret["data"].items()}
    api.note("filled", secret | {"data": data})
    api.note("claims", claims(data["token"]))
    asked = {"spec": {"token": data["token"]}}  # the real server compares it with a cached copy of the Secret
    api.wait_until(lambda: api.quiet.create(TOKEN_REVIEWS, asked).body["status"].get("authenticated"), "the token")
    review(api, data["token"])
    api.quiet.create(SECRETS, token_secret("orphan", "nobody"))
    api.wait_gone(SECRETS, "orphan")
    api.quiet.delete(SERVICE_ACCOUNTS, "robot")
    api.wait_gone(SECRETS, "key")


@scenario()
def impersonation_is_authorized(api: Recorder) -> None:
    token, account = token_of(api), f"system:serviceaccount:{api.namespace}"
    grant(api, f"{account}:default", rule("impersonate", "serviceaccounts", names="robot"))
    robot = acting_as(f"{account}:robot")
    for headers in (
        robot,
        acting_as(f"{account}:other"),
        acting_as("dana"),
        robot | {"Impersonate-Group": "system:masters"},
        robot | {"Impersonate-Uid": "1"},
        robot | {"Impersonate-Extra-Scopes": "all"},
    ):
        api.create(SELF_REVIEWS, {}, token=token, headers=headers)
