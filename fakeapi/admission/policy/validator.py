"""Runs one policy on one request with one parameter."""

from typing import NamedTuple

from fakeapi.meta.objects import Obj, without
from fakeapi.resources.admissionregistration.expressions import Policy
from fakeapi.schema.cel.errors import CelError, OutOfBudget, Unavailable
from fakeapi.schema.cel.program import Budget, as_message

from ..activation import conditions_hold, results


class Failure(NamedTuple):
    message: str
    reason: str = "Invalid"
    is_error: bool = True
    """An expression failed to run, which `failurePolicy: Ignore` forgives. Otherwise a validation was false."""
    always_denies: bool = False
    """It denies the request whatever the binding's actions are, as an error in an audit annotation does."""


def failures(spec: Obj, compiled: Policy, scope: Obj, namespace: Obj | None) -> list[Failure]:
    try:
        holds = conditions_hold(compiled.conditions, scope)
        is_certain = not any(isinstance(each, Unavailable) for each in compiled.conditions)
        found = _validate(spec, compiled, scope | {"namespaceObject": namespace}) if holds and is_certain else []
    except (CelError, OutOfBudget) as error:
        found = [Failure(str(error))]
    return [each for each in found if not each.is_error or spec["failurePolicy"] == "Fail"]


def _validate(spec: Obj, compiled: Policy, scope: Obj) -> list[Failure]:
    budget, found, breakdown = Budget(), [], ""
    verdicts = results((test for test, _ in compiled.validations), scope, budget, compiled.variables)
    scope = without(scope, "authorizer", "authorizer.requestResource")
    try:
        messages = results((message for _, message in compiled.validations), scope, budget, compiled.variables)
    except OutOfBudget as error:
        messages, breakdown = verdicts, f"failed messageExpression: {error}"
    for validation, verdict, message in zip(spec.get("validations", ()), verdicts, messages, strict=True):
        if isinstance(verdict, CelError):
            found.append(Failure(str(verdict)))
        elif breakdown:
            found.append(Failure(breakdown))
        elif verdict is not True and not isinstance(verdict, Unavailable):
            fallback = validation.get("message", "").strip() or f"failed expression: {validation['expression'].strip()}"
            found.append(Failure(as_message(message) or fallback, validation.get("reason", "Invalid"), is_error=False))
    # fakeapi keeps no audit log, so of an annotation only its errors show.
    annotations = results(compiled.audit_annotations, scope, Budget(), compiled.variables)
    return found + [Failure(str(each), always_denies=True) for each in annotations if isinstance(each, CelError)]
