"""Asks a definition's webhook to convert objects, and holds its answer to the rules."""

from typing import Any

from fakeapi.meta import checks, errors, field
from fakeapi.meta.objects import Obj, dig, put
from fakeapi.rest.interfaces import Call
from fakeapi.rest.webhook_client import WebhookError

from .validation import REVIEW_VERSIONS

TIMEOUT = 30


class _BadAnswer(Exception):
    """Its text follows the name of the webhook in the message."""


async def convert(call: Call, webhook: Obj, objects: list[Obj], api_version: str) -> list[Obj]:
    version = next(each for each in webhook["conversionReviewVersions"] if each in REVIEW_VERSIONS)
    request = {"uid": call.registry.entropy.uid(), "desiredAPIVersion": api_version, "objects": objects}
    review = {"kind": "ConversionReview", "apiVersion": f"apiextensions.k8s.io/{version}", "request": request}
    try:
        try:
            answer = await call.registry.webhook_client.post(webhook["clientConfig"], review, TIMEOUT)
        except WebhookError as error:
            raise _BadAnswer(f"failed: {error}") from None
        converted = _objects_of(answer, review)
        if len(converted) != len(objects):
            raise _BadAnswer(f"returned {len(converted)} objects, expected {len(objects)}")
        return [_accepted(new, old, api_version) for new, old in zip(converted, objects, strict=True)]
    except _BadAnswer as error:
        raise errors.failure(f"conversion webhook for {_type_of(objects[0])} {error}") from None


def _type_of(obj: Obj) -> str:
    return f"{obj.get('apiVersion') or '/'}, Kind={obj.get('kind', '')}"


def _objects_of(answer: Obj, review: Obj) -> list[Any]:
    is_strict = review["apiVersion"].endswith("/v1")
    if is_strict and _type_of(answer) != _type_of(review):
        raise _BadAnswer(f"failed: expected webhook response of {_type_of(review)}, got {_type_of(answer)}")
    if not isinstance(response := answer.get("response"), dict):
        raise _BadAnswer("failed: no response provided")
    if is_strict and (uid := str(response.get("uid", ""))) != review["request"]["uid"]:
        raise _BadAnswer(f'failed: expected response.uid="{review["request"]["uid"]}", got {field.quote(uid)}')
    if (status := dig(response, "result", "status", default="")) != "Success":
        fallback = f"response.result.status was '{status}', not 'Success'"
        raise _BadAnswer(f"failed: {dig(response, 'result', 'message') or fallback}")
    converted = response.get("convertedObjects")
    return converted if isinstance(converted, list) else []


def _accepted(new: Any, old: Obj, api_version: str) -> Obj:
    """Of the metadata, a webhook may change only labels and annotations."""
    if not isinstance(new, dict):
        raise _BadAnswer("returned invalid object at index 0: not an object")
    for label, wanted, found in (("groupVersion", api_version, "apiVersion"), ("kind", old["kind"], "kind")):
        if new.get(found) != wanted:
            mismatch = f"invalid {label} (expected {wanted}, received {new.get(found, '')})"
            raise _BadAnswer(f"returned invalid object at index 0: {mismatch}")
    for name, label in (("name", "name"), ("namespace", "namespace"), ("uid", "UID")):
        if (sent := dig(new, "metadata", name, default="")) != (held := old["metadata"].get(name, "")):
            raise _BadAnswer(f"returned invalid object: must have the same {label}: {held} != {sent}")
    meta = dict(old["metadata"])
    for name, check in (("labels", checks.labels), ("annotations", checks.annotations)):
        values = dig(new, "metadata", name, default={})
        if not isinstance(values, dict) or not all(isinstance(value, str) for value in values.values()):
            raise _BadAnswer(f"returned invalid metadata: metadata.{name} must be a map of strings")
        if values != meta.get(name) and (problems := list(check(f"metadata.{name}", values))):
            raise _BadAnswer(f"returned invalid metadata: {field.summary(problems)}")
        put(meta, name, values)
    return new | {"metadata": meta}
