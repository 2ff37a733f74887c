"""Runs the `x-kubernetes-validations` of a schema on a value."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from ..cel.errors import CelError, CostExceeded, OutOfBudget
from ..cel.values import NONE, Optional
from . import cel_types, cel_values, declared_rules
from .props import (
    ABSENT,
    NO_PATH,
    RULES,
    additional,
    child,
    children,
    is_unchanged,
    items,
    old_field,
    old_items,
    properties,
)

if TYPE_CHECKING:
    from ..cel.program import Budget

# After one of these, a value may be of a type or size that no rule was written for.
_BLOCKING = {f"FieldValue{what}" for what in ("NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid")}
_NOT_CHECKED = (
    "some validation rules were not checked because the object was invalid; "
    "correct the existing errors to complete validation"
)
_NO_FURTHER = "no further validation rules will be run"


class _Stop(Exception):
    """The cost of the rules has passed a limit, so no further rule is run."""


class Rules:
    def __init__(self, props: Obj) -> None:
        self._props = props
        self._with_rules: dict[int, Obj] = {}
        self._ruled: set[int] = set()
        """The schemas that have rules in or below them, by id."""
        self.ratcheted: list[str] = []
        self._gather(props)

    def _gather(self, props: Obj) -> bool:
        if RULES in props:
            self._with_rules[id(props)] = props
        below = [self._gather(inner) for _, inner in children("", props)]
        if ruled := RULES in props or any(below):
            self._ruled.add(id(props))
        return ruled

    @cached_property
    def _scopes(self) -> dict[int, cel_types.Scope]:
        return {key: cel_types.scope_of(props) for key, props in self._with_rules.items()}

    @cached_property
    def unenforced(self) -> list[str]:
        """Apart from those that need the extra, these are rules that a state file holds and that no longer compile."""
        found = (
            (rule, scope.compiled(rule)) for key, scope in self._scopes.items() for rule in self._with_rules[key][RULES]
        )
        return list(dict.fromkeys(_warning(rule, why) for rule, why in found if isinstance(why, Exception)))

    def problems(self, new: Obj, old: Any, found: list[FieldError]) -> Errors:
        """`found` is what is known to be wrong already."""
        if self._ruled and any(error.reason in _BLOCKING for error in found):
            yield field.invalid(NO_PATH, None, _NOT_CHECKED)
        else:
            yield from self.failures(new, old, "")

    def failures(self, value: Any, old: Any, path: str, *, ratchet: bool = True) -> Errors:
        """With `ratchet`, what did not change may go on breaking a rule that does not look at `oldSelf`."""
        if not self._ruled:
            return
        from ..cel.program import Budget

        self.ratcheted = []
        try:
            yield from self._within(self._props, value, old, path, Budget(), ratchet=ratchet)
        except _Stop as stop:
            yield stop.args[0]

    def _within(self, props: Obj | None, value: Any, old: Any, path: str, budget: "Budget", *, ratchet: bool) -> Errors:
        if props is None or value is None or id(props) not in self._ruled:
            return
        excused = ratchet and is_unchanged(value, old)
        if RULES in props:
            yield from self._at(props, value, ABSENT if old is None else old, path, budget, excused=excused)
        if isinstance(value, dict):
            named, other = properties(props), additional(props)
            for name, part in value.items():
                at = child(path, name) if name in named else f"{path}[{name}]"
                yield from self._within(named.get(name, other), part, old_field(old, name), at, budget, ratchet=ratchet)
        elif isinstance(value, list):
            earlier = value if excused else old_items(props, value, old)
            for index, (item, before) in enumerate(zip(value, earlier, strict=True)):
                yield from self._within(items(props), item, before, f"{path}[{index}]", budget, ratchet=ratchet)

    def _at(self, props: Obj, value: Any, old: Any, path: str, budget: "Budget", *, excused: bool) -> Errors:
        scope, seen = self._scopes[id(props)], cel_values.converted(props, value)
        before = cache(lambda: seen if old is value else cel_values.converted(props, old))
        invalid = partial(field.invalid, path or NO_PATH, props.get("type", ""))
        for rule in props[RULES]:
            if isinstance(program := scope.compiled(rule), Exception):
                continue
            variables, is_transition = {"self": seen}, "oldSelf" in program.names
            if rule.get("optionalOldSelf"):
                variables["oldSelf"] = NONE if old is ABSENT else Optional(before())
            elif old is ABSENT and is_transition:
                continue
            elif old is not ABSENT and (is_transition or "messageExpression" in rule):
                variables["oldSelf"] = before()
            name = (rule.get("message") or rule["rule"]).strip()
            try:
                if program.run(variables, budget) is True:
                    continue
            except CelError as error:
                yield invalid(_breakdown(name, str(error)))
                continue
            except CostExceeded as error:
                raise _Stop(
                    invalid(f"'{error}': {_NO_FURTHER} due to call cost exceeds limit for rule: {name}")
                ) from None
            except OutOfBudget as error:
                raise _Stop(invalid(str(error))) from None
            failure = _failure(props, rule, path, _message(scope, rule, variables, budget, invalid))
            if excused and not is_transition:
                self.ratcheted.append(str(failure))
            else:
                yield failure


def _warning(rule: Obj, why: Exception) -> str:
    reason = str(why).partition("\n")[0]
    return f"fakeapi does not enforce the rule {field.quote(' '.join(rule['rule'].split()))}: {reason}"


def _message(
    scope: cel_types.Scope, rule: Obj, variables: Obj, budget: "Budget", invalid: Callable[[str], FieldError]
) -> str:
    from ..cel.program import as_message

    if "messageExpression" in rule and not isinstance(program := scope.compiled(rule, "messageExpression"), Exception):
        try:
            with suppress(CelError):
                if text := as_message(program.run(variables, budget)):
                    return text
        except CostExceeded:
            why = f"due to call cost exceeds limit for messageExpression: {field.quote(program.text)}"
            raise _Stop(invalid(f"{_NO_FURTHER} {why}")) from None
        except OutOfBudget as error:
            raise _Stop(invalid(str(error).replace("validation", "messageExpression evaluation", 1))) from None
    return str(rule.get("message", "").strip() or f"failed rule: {rule['rule'].strip()}")


def _breakdown(name: str, error: str) -> str:
    if error.startswith("no such overload"):
        mismatch = "call arguments did not match a supported operator, function or macro signature"
        return f"'{error}': {mismatch} for rule: {name}"
    return f"{error} evaluating rule: {name}"


def _failure(props: Obj, rule: Obj, path: str, message: str) -> FieldError:
    at = declared_rules.resolve(props, rule.get("fieldPath", ""), path) or NO_PATH
    reason = rule.get("reason", "FieldValueInvalid")
    if reason == "FieldValueRequired":
        return field.required(at, message)
    if reason == "FieldValueForbidden":
        return field.forbidden(at, message)
    kind = props.get("type", "")
    return field.duplicate(at, kind) if reason == "FieldValueDuplicate" else field.invalid(at, kind, message)
