"""The AdmissionReview that a webhook is sent, and the checks of the one it sends back."""

import base64
from typing import Any, NamedTuple

from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.resources.admissionregistration.configurations import REVIEW_VERSIONS
from fakeapi.rest.interfaces import Call
from fakeapi.rest.webhook_client import UnmappedService, UnusableConfig, WebhookError
from fakeapi.schema.scalars import json_type


class Verdict(NamedTuple):
    denial: ApiError | None
    warnings: list[str]
    patch: bytes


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
