"""Runs the `x-kubernetes-validations` of a schema on a value."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from ..cel import engine
from . import cel_values, declared_rules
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

# After one of these, a value may be of a type or size that no rule was written for.
_BLOCKING = {f"FieldValue{what}" for what in ("NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid")}
_NOT_CHECKED = (
    "some validation rules were not checked because the object was invalid; "
    "correct the existing errors to complete validation"
)
_MAX_MESSAGE = 5 * 1024


class Rules:
    def __init__(self, props: Obj) -> None:
        self._props = props
        self._rules: list[Obj] = []
        self._ruled: set[int] = set()
        """The schemas that have rules in or below them, by id."""
        self._gather(props)

    def _gather(self, props: Obj) -> bool:
        self._rules += props.get(RULES, ())
        below = [self._gather(inner) for _, inner in children("", props)]
        if ruled := RULES in props or any(below):
            self._ruled.add(id(props))
        return ruled

    @cached_property
    def unenforced(self) -> list[str]:
        """Grows when a rule proves too long to run."""
        return list(dict.fromkeys(self._unavailable()))

    def _unavailable(self) -> Iterator[str]:
        for rule in self._rules:
            try:
                _program(rule, "rule")
            except (engine.Unavailable, engine.CelError) as why:
                yield _warning(rule, why)

    def problems(self, new: Obj, old: Any, found: list[FieldError]) -> Errors:
        """`found` is what is known to be wrong already."""
        if self._rules and any(error.reason in _BLOCKING for error in found):
            yield field.invalid(NO_PATH, None, _NOT_CHECKED)
        else:
            yield from self.failures(new, old, "")

    def failures(self, value: Any, old: Any, path: str, *, ratchet: bool = True) -> Errors:
        """With `ratchet`, what did not change may go on breaking a rule that does not look at `oldSelf`."""
        return self._within(self._props, value, old, path, ratchet=ratchet)

    def _within(self, props: Obj | None, value: Any, old: Any, path: str, *, ratchet: bool) -> Errors:
        if props is None or value is None or id(props) not in self._ruled:
            return
        excused = ratchet and is_unchanged(value, old)
        if RULES in props:
            yield from self._at(props, value, ABSENT if old is None else old, path, excused=excused)
        if isinstance(value, dict):
            named, other = properties(props), additional(props)
            for name, part in value.items():
                at = child(path, name) if name in named else f"{path}[{name}]"
                yield from self._within(named.get(name, other), part, old_field(old, name), at, ratchet=ratchet)
        elif isinstance(value, list):
            earlier = value if excused else old_items(props, value, old)
            for index, (item, before) in enumerate(zip(value, earlier, strict=True)):
                yield from self._within(items(props), item, before, f"{path}[{index}]", ratchet=ratchet)

    def _at(self, props: Obj, value: Any, old: Any, path: str, *, excused: bool) -> Errors:
        seen = ABSENT
        for rule in props[RULES]:
            optional, is_transition = rule.get("optionalOldSelf"), engine.mentions(rule["rule"], "oldSelf")
            if (old is ABSENT and not optional) if is_transition else excused:
                continue
            try:
                run = _program(rule, "rule")
            except (engine.Unavailable, engine.CelError):
                continue
            seen = cel_values.converted(props, value) if seen is ABSENT else seen
            variables = {"self": seen, "oldSelf": []} if optional else {"self": seen}
            if old is not ABSENT and (is_transition or "messageExpression" in rule):
                before = cel_values.converted(props, cel_values.in_order_of(props, old, value))
                variables["oldSelf"] = [before] if optional else before
            try:
                if run(variables) is not True:
                    yield _failure(props, rule, path, _message(rule, variables))
            except engine.CelError as error:
                yield field.invalid(path or NO_PATH, props.get("type", ""), _breakdown(rule, str(error)))
            except engine.Unavailable as why:
                if (warning := _warning(rule, why)) not in self.unenforced:
                    self.unenforced.append(warning)


def _program(rule: Obj, part: str) -> Any:
    return engine.program(rule[part], "oldSelf" if rule.get("optionalOldSelf") else "")


def _warning(rule: Obj, why: Exception) -> str:
    reason = str(why).partition("\n")[0]
    return f"fakeapi does not enforce the rule {field.quote(' '.join(rule['rule'].split()))}: {reason}"


def _message(rule: Obj, variables: Obj) -> str:
    if "messageExpression" in rule:
        with suppress(engine.CelError, engine.Unavailable):
            text = _program(rule, "messageExpression")(variables)
            if isinstance(text, str) and 0 < len(text := text.strip()) <= _MAX_MESSAGE and "\n" not in text:
                return text
    return str(rule.get("message", "").strip() or f"failed rule: {rule['rule'].strip()}")


def _breakdown(rule: Obj, error: str) -> str:
    name = (rule.get("message") or rule["rule"]).strip()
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
