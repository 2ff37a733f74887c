"""Whether the `x-kubernetes-validations` of a schema are well formed, and compile."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from ..cel import engine
from .props import RULES, additional, child, properties
from .structure import unreadable

if TYPE_CHECKING:
    from .cel_types import Checker

_REASONS = ("FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired")
_STEP = re.compile(r"\.([^.\[\]]+)|\['((?:[^'\\]|\\.)*)'\]")


def resolve(props: Obj, field_path: str, base: str) -> str | None:
    """The path that a rule's `fieldPath` names, if the schema has it."""
    position = 0
    while position < len(field_path):
        if (step := _STEP.match(field_path, position)) is None:
            return None
        position, name = step.end(), step[1] or re.sub(r"\\(.)", r"\1", step[2])
        if name in properties(props):
            props, base = properties(props)[name], child(base, name)
        elif (other := additional(props)) is not None:
            props, base = other, f"{base}[{name}]"
        else:
            return None
    return base


def _has_line_breaks(text: str) -> bool:
    return "\n" in text or "\r" in text


def problems(path: str, props: Obj) -> Errors:
    for index, rule in enumerate(props[RULES]):
        at, message = f"{path}.{RULES}[{index}]", rule.get("message", "")
        if not rule["rule"].strip():
            yield field.required(f"{at}.rule", "rule is not specified")
        elif message.isspace():
            yield field.invalid(f"{at}.message", message, "must be non-empty if specified")
        elif _has_line_breaks(message.strip()):
            yield field.invalid(f"{at}.message", message, "must not contain line breaks")
        elif _has_line_breaks(rule["rule"].strip()) and not message:
            yield field.required(f"{at}.message", "message must be specified if rule contains line breaks")
        if rule.get("messageExpression", "").isspace():
            yield field.required(f"{at}.messageExpression", "messageExpression must be non-empty if specified")
        if "reason" in rule:
            yield from checks.one_of(f"{at}.reason", rule["reason"], _REASONS)
        if (field_path := rule.get("fieldPath", "")).isspace():
            yield field.invalid(f"{at}.fieldPath", field_path, "must be non-empty if specified")
        if _has_line_breaks(field_path):
            yield field.invalid(f"{at}.fieldPath", field_path, "must not contain line breaks")
        if resolve(props, field_path, "") is None and not unreadable(path, props):
            yield field.invalid(f"{at}.fieldPath", field_path, "must be a valid path")


class Compiler:
    """For the rules of one schema. What cannot be compiled here is taken to be right."""

    @cached_property
    def _checker(self) -> "Checker":
        from .cel_types import Checker

        return Checker()

    def problems(self, path: str, props: Obj, unkeyed_list: str) -> Errors:
        declared = self._checker.declare(props)
        for index, rule in enumerate(props[RULES]):
            at = f"{path}.{RULES}[{index}]"
            if fault := self._fault(rule, "rule", declared):
                yield field.invalid(f"{at}.rule", _as_declared(rule), fault)
            elif "messageExpression" in rule and (detail := self._fault(rule, "messageExpression", declared)):
                yield field.invalid(f"{at}.messageExpression", _as_declared(rule), detail)
            if not fault and engine.mentions(rule["rule"], "oldSelf"):
                if unkeyed_list:
                    detail = f"oldSelf cannot be used on the uncorrelatable portion of the schema within {unkeyed_list}"
                    yield field.invalid(f"{at}.rule", rule["rule"], detail)
            elif "optionalOldSelf" in rule:
                detail = "may not be set if oldSelf is not used in rule"
                yield field.invalid(f"{at}.optionalOldSelf", rule["optionalOldSelf"], detail)

    def _fault(self, rule: Obj, part: str, declared: str) -> str:
        wanted, subject = ("bool", "cel expression") if part == "rule" else ("string", part)
        try:
            result = self._checker.result_type(rule[part], declared, optional_old=rule.get("optionalOldSelf", False))
        except engine.Unavailable:
            return ""
        except engine.CelError as error:
            return f"{'' if part == 'rule' else part + ' '}compilation failed: {error}"
        return "" if result in (wanted, "dyn", "") else f"{subject} must evaluate to a {wanted}"


def _as_declared(rule: Obj) -> Obj:
    unset = {
        "rule": "",
        "message": "",
        "messageExpression": "",
        "reason": None,
        "fieldPath": "",
        "optionalOldSelf": None,
    }
    return {name[0].upper() + name[1:]: rule.get(name, zero) for name, zero in unset.items()}
