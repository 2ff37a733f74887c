"""Runs the CEL expressions of admission on one request. Upstream: k8s.io/apiserver/pkg/admission/plugin/cel.

This module imports the interpreter, so its users import it only once there is an expression to run.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj
from fakeapi.resources.admissionregistration.expressions import Compiled
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call
from fakeapi.schema.cel.errors import CelError, CostExceeded, OutOfBudget, Unavailable
from fakeapi.schema.cel.library.authorizer import Authorizer, ResourceCheck
from fakeapi.schema.cel.program import Budget

_CONDITIONS_BUDGET = 2_500_000


def variables_of(call: Call, request: Obj) -> Obj:
    """Returns the variables of a match condition. `request` is the AdmissionRequest, with the objects in it."""

    def decide(user: User, **attributes: str) -> tuple[bool, str]:
        return call.registry.authorizer.decide(user, Attributes(**attributes))

    own = {"group": call.resource.group, "resource": call.resource.plural, "subresource": call.subresource}
    own |= {name: request.get(name, "") for name in ("namespace", "name")}
    return {
        "object": request["object"],
        "oldObject": request["oldObject"],
        "request": request | {"uid": "", "object": None, "oldObject": None},
        "namespaceObject": None,
        "params": None,
        "authorizer": Authorizer(decide, call.user),
        "authorizer.requestResource": ResourceCheck(decide, call.user, own),
    }


class _Variables(dict[str, Any]):
    """A policy's `variables`. Each is computed when it is first read, and at most once."""

    def __init__(self, programs: Iterable[tuple[str, Compiled]], others: Obj, budget: Budget) -> None:
        super().__init__(programs)
        self._scope, self._budget = others | {"variables": self}, budget
        self._results: Obj = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._results:
            self._results[name] = CelError(f"composited variable {field.quote(name)} fails to evaluate: it uses itself")
            self._results[name] = self._computed(name, super().__getitem__(name))
        if isinstance(result := self._results[name], Exception):
            raise result
        return result

    def _computed(self, name: str, program: Compiled) -> Any:
        if isinstance(program, Unavailable):
            return Unavailable(*program.args)
        if isinstance(program, CelError):
            return CelError(f"composited variable {field.quote(name)} fails to compile: {program}")
        try:
            return program.run(self._scope, self._budget)
        except (CelError, CostExceeded) as error:
            return CelError(f"composited variable {field.quote(name)} fails to evaluate: {error}")


def results(
    programs: Iterable["Compiled | None"], scope: Obj, budget: Budget, variables: Iterable[tuple[str, Compiled]] = ()
) -> list[Any]:
    """Returns each program's result, or its CelError or Unavailable. Raises OutOfBudget."""
    scope = scope | {"variables": _Variables(variables, scope, budget)}
    return [program and _result(program, scope, budget) for program in programs]


def _result(program: Compiled, scope: Obj, budget: Budget) -> Any:
    if isinstance(program, Exception):
        return CelError(f"compilation error: {program}") if isinstance(program, CelError) else program
    try:
        return program.run(scope, budget)
    except (CelError, CostExceeded) as error:
        return CelError(f"expression '{program.text}' resulted in error: {error}")
    except Unavailable as why:
        return why


def conditions_hold(conditions: Sequence[Compiled], scope: Obj) -> bool:
    """Raises CelError if one fails and none is false. One that fakeapi cannot run counts as true."""
    try:
        found = results(conditions, scope, Budget(_CONDITIONS_BUDGET))
    except OutOfBudget as error:
        raise CelError(str(error)) from None
    if any(each is False for each in found):
        return False
    if failures := [each for each in found if isinstance(each, CelError)]:
        raise CelError(field.summary(failures))
    return True
