"""A webhook's `matchConditions`."""

from fakeapi.meta import errors, field
from fakeapi.meta.objects import Obj
from fakeapi.resources.admissionregistration.rules import assumed_true
from fakeapi.rest.interfaces import Call
from fakeapi.schema import cel


def hold(call: Call, webhook: Obj, request: Obj) -> bool:
    """A false condition wins over one that fails, and a failure is the failure policy's to decide."""
    variables = {"object": request["object"], "oldObject": request["oldObject"], "request": request}
    failures = []
    for condition in webhook.get("matchConditions", ()):
        try:
            if not cel.condition(condition["expression"].strip())(variables):
                return False
        except cel.Unavailable as error:
            call.warn(assumed_true(webhook, condition, error))
        except cel.CelError as error:
            failures.append(f"expression '{condition['expression']}' resulted in error: {error}")
    if failures and webhook["failurePolicy"] == "Fail":
        raise errors.forbidden(call.resource, call.name, field.summary(failures))
    return not failures
