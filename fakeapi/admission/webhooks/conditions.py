"""A webhook's `matchConditions`."""

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.admissionregistration import expressions
from fakeapi.resources.admissionregistration.rules import assumed_true
from fakeapi.rest.interfaces import Call
from fakeapi.schema import cel


def hold(call: Call, webhook: Obj, request: Obj) -> bool:
    """A false condition wins over one that fails, and a failure is the failure policy's to decide."""
    if not (conditions := webhook.get("matchConditions")):
        return True
    from .. import activation

    compiled = [expressions.condition(condition["expression"]) for condition in conditions]
    for condition, found in zip(conditions, compiled, strict=True):
        if isinstance(found, cel.Unavailable):
            call.warn(assumed_true(webhook, condition, found))
    try:
        return activation.conditions_hold(compiled, activation.variables_of(call, request))
    except cel.CelError as error:
        if webhook["failurePolicy"] == "Fail":
            raise errors.forbidden(call.resource, call.name, str(error)) from None
        return False
