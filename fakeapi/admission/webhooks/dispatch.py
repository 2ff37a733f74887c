"""The two plugins that call webhooks: the mutating ones in turn, and then the validating ones at once.

Upstream: k8s.io/apiserver/pkg/admission/plugin/webhook.
"""

import asyncio

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.admissionregistration import rules
from fakeapi.resources.admissionregistration.configurations import (
    MUTATING_WEBHOOK_CONFIGURATIONS,
    VALIDATING_WEBHOOK_CONFIGURATIONS,
)
from fakeapi.rest.interfaces import Admission, Call, Resource
from fakeapi.rest.webhook_client import WebhookError

from .. import matching
from ..attributes import Attributes
from ..request import request_for
from . import conditions, patches, review
from .review import Verdict

_EXEMPT_GROUPS = (rules.GROUP, "fakeapi.test")
"""So that a broken webhook can always be removed, and the simulation always be steered."""


def _webhooks(call: Call, configurations: Resource) -> list[Obj]:
    """By the name of their configuration, and then as listed."""
    rows = call.registry.table(configurations).rows
    if not rows or call.resource.group in _EXEMPT_GROUPS:
        return []
    return [webhook for key in sorted(rows) for webhook in rows[key].obj.get("webhooks", ())]


async def _request(webhook: Obj, attributes: Attributes) -> tuple[Resource, Obj] | None:
    """None if the write does not concern the webhook."""
    if (resource := matching.matched_resource(webhook, webhook.get("rules", ()), attributes)) is None:
        return None
    request = await request_for(attributes, resource)
    return (resource, request) if conditions.hold(attributes.call, webhook, request) else None


def _failure(webhook: Obj, error: WebhookError) -> ApiError | None:
    if webhook["failurePolicy"] == "Ignore":
        return None
    return errors.internal(f"failed calling webhook {quote(webhook['name'])}: {error}")


async def _verdict(call: Call, webhook: Obj, request: Obj, *, mutating: bool) -> Verdict:
    try:
        return await review.ask(call, webhook, request, mutating=mutating)
    except WebhookError as error:
        return Verdict(_failure(webhook, error), [], b"")


def _heed(call: Call, *verdicts: Verdict) -> None:
    for verdict in verdicts:
        for warning in verdict.warnings:
            call.warn(warning)
    for verdict in verdicts:
        if verdict.denial:
            raise verdict.denial


class _Webhooks(Admission):
    operations = ("CREATE", "UPDATE", "DELETE", "CONNECT")


class MutatingWebhooks(_Webhooks):
    configured_by = MUTATING_WEBHOOK_CONFIGURATIONS

    def __init__(self, earlier: Admission) -> None:
        self._earlier = earlier

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        """If a webhook changes the draft, the built-in plugins get a second turn, and so does each `IfNeeded`
        webhook after whose turn anything changed."""
        if not (webhooks := _webhooks(call, MUTATING_WEBHOOK_CONFIGURATIONS)):
            return
        attributes, changes = Attributes(call, draft, old), 0
        changes_seen: dict[int, int] = {}
        for index, webhook in enumerate(webhooks):
            if (changed := await _mutate(webhook, attributes)) is not None:
                changes += changed
                if webhook["reinvocationPolicy"] == "IfNeeded":
                    changes_seen[index] = changes
        if not changes:
            return
        before = copy(draft)
        await self._earlier.mutate(call, draft, old)
        changes += draft != before
        for index, seen in changes_seen.items():
            if seen != changes:
                changes += bool(await _mutate(webhooks[index], attributes))


async def _mutate(webhook: Obj, attributes: Attributes) -> bool | None:
    """Whether the webhook changed the draft. None if it was not called."""
    if (wanted := await _request(webhook, attributes)) is None:
        return None
    call, (resource, request) = attributes.call, wanted
    _heed(call, verdict := await _verdict(call, webhook, request, mutating=True))
    try:
        operations = patches.operations_in(verdict.patch)
    except WebhookError as error:
        if failure := _failure(webhook, error):
            raise failure from None
        return False
    if not operations:
        return False
    if request["object"] is None:
        misdeed = "attempted to modify the object, which is not supported for this operation"
        raise errors.internal(f"admission webhook {quote(webhook['name'])} {misdeed}")
    patched = patches.applied(call.inner(resource=resource), request["object"], operations)
    if changed := bool(patched != request["object"]):
        await attributes.take(patched, resource)
    return changed


class ValidatingWebhooks(_Webhooks):
    configured_by = VALIDATING_WEBHOOK_CONFIGURATIONS

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if not (webhooks := _webhooks(call, VALIDATING_WEBHOOK_CONFIGURATIONS)):
            return
        attributes = Attributes(call, new, old)
        wanted = [(webhook, found[1]) for webhook in webhooks if (found := await _request(webhook, attributes))]
        if wanted:
            with call.registry.webhook_client.busy():
                _heed(call, *await asyncio.gather(*(_verdict(call, *each, mutating=False) for each in wanted)))
