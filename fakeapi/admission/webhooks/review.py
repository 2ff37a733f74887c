"""The AdmissionReview that a webhook is sent, and the checks of the one it sends back."""

import base64
import uuid
from typing import Any, NamedTuple

from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.resources.admissionregistration.configurations import REVIEW_VERSIONS
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Call, Resource
from fakeapi.rest.webhook_client import UnmappedService, UnusableConfig, WebhookError
from fakeapi.schema.scalars import json_type

from ..attributes import Attributes


class Verdict(NamedTuple):
    denial: ApiError | None
    warnings: list[str]
    patch: bytes


async def request_for(attributes: Attributes, resource: Resource) -> Obj:
    call, operation, user = attributes.call, attributes.operation, attributes.call.user
    new, old = await attributes.shown(resource)
    name = "" if call.verb == "deletecollection" else call.name
    extra = {key: list(values) for key, values in user.extra.items()}
    about = {
        "uid": str(uuid.uuid4()),
        "kind": _kind(call.inner(resource=resource), new),
        "resource": _resource(resource),
        "subResource": call.subresource,
        "requestKind": _kind(call, new),
        "requestResource": _resource(call.resource),
        "requestSubResource": call.subresource,
        "name": name,
        "namespace": name if resource.name == NAMESPACES.name else call.namespace,
        "operation": operation,
        "userInfo": _filled({"username": user.name, "uid": user.uid, "groups": list(user.groups), "extra": extra}),
    }
    options = None if operation == "CONNECT" else _options(attributes)
    return _filled(about) | {"object": new, "oldObject": old, "dryRun": call.dry_run, "options": options}


def _filled(fields: Obj) -> Obj:
    return {name: value for name, value in fields.items() if value or value == 0}


def _kind(call: Call, new: Obj | None) -> Obj:
    api_version, kind = (new["apiVersion"], new["kind"]) if new and call.verb == "connect" else call.body_type
    group, _, version = api_version.rpartition("/")
    return {"group": group, "version": version, "kind": kind}


def _resource(resource: Resource) -> Obj:
    return {"group": resource.group, "version": resource.version, "resource": resource.plural}


def _options(attributes: Attributes) -> Obj:
    """A patch has those of the create or update that it amounts to."""
    call, operation = attributes.call, attributes.operation
    options: Obj = {"kind": f"{operation.title()}Options", "apiVersion": "meta.k8s.io/v1"}
    options["dryRun"] = ["All"] if call.dry_run else None
    if operation != "DELETE":
        options |= {name: call.params.get(name) for name in ("fieldManager", "fieldValidation")}
    elif (chosen := call.delete_options) is not None:
        assert attributes.old is not None
        granted = call.strategy.grace_period(attributes.old, chosen.grace_period)
        options["gracePeriodSeconds"] = chosen.grace_period if granted is None else granted
        options["preconditions"] = _filled({"uid": chosen.uid, "resourceVersion": chosen.version})
        options["propagationPolicy"] = chosen.propagation
    return _filled(options)


async def ask(call: Call, webhook: Obj, request: Obj, *, mutating: bool) -> Verdict:
    """Raises OutboundError for all that the webhook's failure policy decides about."""
    version = next(version for version in webhook["admissionReviewVersions"] if version in REVIEW_VERSIONS)
    sent = {"kind": "AdmissionReview", "apiVersion": f"admission.k8s.io/{version}", "request": request}
    try:
        answer = await call.registry.webhook_client.post(webhook["clientConfig"], sent, webhook["timeoutSeconds"])
        verdict = _verdict(webhook["name"], _typed(answer, "response", dict) or {})
    except UnusableConfig as error:
        raise WebhookError(f"could not get REST client: {error}") from None
    except WebhookError as error:
        claim = f"the webhook {webhook['name']} allows {request['operation']} of {call.resource.name}"
        if isinstance(error, UnmappedService) and call.registry.assumptions.make("webhooks", claim):
            return Verdict(None, [], b"")
        raise WebhookError(f"failed to call webhook: {error}") from None
    if answer.get("response") is None:
        fault = "webhook response was absent"
    else:
        fault = _fault_in_v1(sent, answer, mutating=mutating) if version == "v1" else ""
    if fault:
        raise WebhookError(f"received invalid webhook response: {fault}")
    if (
        version == "v1"
        and verdict.patch
        and not verdict.denial
        and (form := answer["response"]["patchType"]) != "JSONPatch"
    ):
        raise WebhookError(f"unsupported patch type {quote(str(form))}")
    return verdict


def _typed(parent: Obj, name: str, wanted: type) -> Any:
    if (value := parent.get(name)) is not None and type(value) is not wanted:
        raise WebhookError(f"json: cannot unmarshal {json_type(value)} into the field {name} of an AdmissionReview")
    return value


def _verdict(name: str, response: Obj) -> Verdict:
    try:
        patch = base64.b64decode((_typed(response, "patch", str) or "").replace("\n", ""), validate=True)
    except ValueError:
        raise WebhookError("illegal base64 data in response.patch") from None
    warnings = [_typed({"warnings": each}, "warnings", str) for each in _typed(response, "warnings", list) or ()]
    denial = None if _typed(response, "allowed", bool) else _denial(name, _typed(response, "status", dict) or {})
    return Verdict(denial, [text for text in warnings if text and min(text) >= " " and "\x7f" not in text], patch)


def _denial(name: str, status: Obj) -> ApiError:
    code, reason = _typed(status, "code", int) or 0, _typed(status, "reason", str) or ""
    why = _typed(status, "message", str) or reason
    message = f"admission webhook {quote(name)} denied the request" + (f": {why}" if why else " without explanation")
    return ApiError(code if 400 <= code <= 999 else 400, reason, message, _typed(status, "details", dict))


def _fault_in_v1(sent: Obj, answer: Obj, *, mutating: bool) -> str:
    response, uid = answer["response"], sent["request"]["uid"]
    if (echoed := str(response.get("uid") or "")) != uid:
        return f"expected response.uid={quote(uid)}, got {quote(echoed)}"
    if _type_of(answer) != _type_of(sent):
        return f"expected webhook response of {_type_of(sent)}, got {_type_of(answer)}"
    patch, patch_type = response.get("patch"), response.get("patchType")
    if not mutating:
        unwanted = "patch" if patch else "" if patch_type is None else "patchType"
        return unwanted and f"validating webhook may not return response.{unwanted}"
    if patch_type is None:
        return "webhook returned response.patch but not response.patchType" if patch else ""
    return "" if patch else "webhook returned response.patchType but not response.patch"


def _type_of(review: Obj) -> str:
    group, _, version = str(review.get("apiVersion") or "").rpartition("/")
    return f"{group}/{version}, Kind={review.get('kind') or ''}"
