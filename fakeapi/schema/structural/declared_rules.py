"""Whether the `x-kubernetes-validations` of a schema are well formed, and compile."""

import re

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from ..cel import CelError, Unavailable
from ..cel.types import BOOL, STRING
from . import cel_types
from .props import RULES, additional, child, properties
from .structure import unreadable

_RULE_LIMIT, _SCHEMA_LIMIT = 10_000_000, 100_000_000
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
    """Compiles the rules of one version's schema, and adds up their estimated costs.

    What fakeapi cannot compile is taken to be right. `is_new` is false if the version had this schema before.
    """

    def __init__(self, *, is_new: bool) -> None:
        self._is_new = is_new
        self._costs: dict[str, int] = {}

    def problems(self, path: str, props: Obj, unkeyed_list: str, cardinality: int | None) -> Errors:
        """`cardinality` is how many values of this schema an object can hold, if the schemas above bound that."""
        from ..cel import program

        scope = cel_types.scope_of(props)
        if (own := scope.type) is None:
            why = "failed to construct type information for x-kubernetes-validations rules"
            detail = f"Internal error: internal error: {why}: unable to convert structural schema to CEL declarations"
            yield FieldError("InternalError", f"{path}.{RULES}", detail)
            return
        if cardinality is None:
            cardinality = cel_types.MAX_REQUEST // (own.min_json + 1)
        for index, rule in enumerate(props[RULES]):
            at, names = f"{path}.{RULES}[{index}]", frozenset[str]()
            for part, wanted, runs in (("rule", BOOL, cardinality), ("messageExpression", STRING, 1)):
                if part not in rule:
                    break
                if isinstance(found := scope.compiled(rule, part), Unavailable):
                    names = frozenset(re.findall("oldSelf", rule["rule"]))
                    break
                if isinstance(found, CelError):
                    fault = f"{'' if part == 'rule' else part + ' '}{program.why_not_compiled(found)}"
                elif found.type != wanted:
                    fault = f"{'cel expression' if part == 'rule' else part} must evaluate to a {wanted}"
                else:
                    names = found.names if part == "rule" else names
                    yield from self._priced(f"{at}.{part}", f"estimated {part} cost", found.max_cost(own) * runs)
                    continue
                yield field.invalid(f"{at}.{part}", _as_declared(rule), fault)
                break
            if "oldSelf" not in names:
                if "optionalOldSelf" in rule:
                    detail = "may not be set if oldSelf is not used in rule"
                    yield field.invalid(f"{at}.optionalOldSelf", rule["optionalOldSelf"], detail)
            elif unkeyed_list:
                detail = f"oldSelf cannot be used on the uncorrelatable portion of the schema within {unkeyed_list}"
                yield field.invalid(f"{at}.rule", rule["rule"], detail)

    def _priced(self, path: str, what: str, cost: int) -> Errors:
        self._costs[path] = min(cost, 2**64 - 1)
        if cost > _RULE_LIMIT and self._is_new:
            yield field.forbidden(path, _too_costly(what, cost / _RULE_LIMIT))

    def total_problems(self, path: str) -> Errors:
        """Names the four dearest rules, if the schema as a whole costs too much."""
        if (total := sum(self._costs.values())) <= _SCHEMA_LIMIT:
            return
        whole = "for entire OpenAPIv3 schema"
        for at, cost in sorted(self._costs.items(), key=lambda entry: -entry[1])[:4]:
            if cost >= _SCHEMA_LIMIT // 100:
                yield field.forbidden(at, f"contributed to estimated rule cost total exceeding cost limit {whole}")
        yield field.forbidden(path, _too_costly(f"{RULES} estimated rule cost total {whole}", total / _SCHEMA_LIMIT))


def _too_costly(what: str, factor: float) -> str:
    shown = "more than 100" if factor > 100 else f"{factor:.{6 if factor < 1.5 else 1}f}"
    advice = "or adding maxItems, maxProperties, and maxLength where arrays, maps, and strings are declared"
    return f"{what} exceeds budget by factor of {shown}x (try simplifying the rule, {advice})"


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
