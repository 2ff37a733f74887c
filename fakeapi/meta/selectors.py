"""Label selectors and field selectors. Upstream: k8s.io/apimachinery/pkg/labels."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from . import checks, errors, field, names
from .objects import Obj

_TOKEN = re.compile(r"!=|==|[!=(),<>]|[^!=(),<> \t\r\n\0]+")
_SYMBOLS = frozenset(("!=", "==", "!", "=", "(", ")", ",", "<", ">", ""))
_OPERATORS = {"=": "=", "==": "=", "!=": "!=", "in": "In", "notin": "NotIn", ">": "Gt", "<": "Lt"}
_INTEGER = re.compile(r"[+-]?[0-9]{1,63}")


def _is_integer(text: str) -> bool:
    return _INTEGER.fullmatch(text) is not None and -(2**63) <= int(text) < 2**63


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        key, operator, values = self
        value = labels.get(key)
        if operator in ("=", "In"):
            return value in values
        if operator in ("!=", "NotIn"):
            return value not in values
        if operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (operator == "Exists")
        if value is None or len(values) != 1 or not _is_integer(value) or not _is_integer(values[0]):
            return False
        return int(value) > int(values[0]) if operator == "Gt" else operator == "Lt" and int(value) < int(values[0])

    def __str__(self) -> str:
        values = ",".join(sorted(self.values))
        forms = {"In": f" in ({values})", "NotIn": f" notin ({values})", "Gt": f">{values}", "Lt": f"<{values}"}
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        return self.key + forms.get(self.operator, self.operator + values)


class Selector(tuple[Requirement, ...]):
    """Requirements that must all hold. An empty selector matches everything."""

    def matches(self, labels: Mapping[str, str]) -> bool:
        for requirement in self:  # noqa: SIM110 (twice as fast as all(), on a hot path)
            if not requirement.matches(labels):
                return False
        return True

    def equalities(self) -> list[tuple[str, str]]:
        """The keys that must have one certain value: what an index can look up."""
        return [(key, values[0]) for key, operator, values in self if operator in ("=", "In") and len(values) == 1]

    def __str__(self) -> str:
        return ",".join(map(str, sorted(self, key=lambda requirement: requirement.key)))


EVERYTHING = Selector()


def of_labels(labels: Mapping[str, str]) -> Selector:
    """The selector of a Service or ReplicationController."""
    return Selector(Requirement(key, "=", (value,)) for key, value in labels.items())


def of_expressions(terms: list[Obj]) -> Selector:
    return Selector(Requirement(term["key"], term["operator"], tuple(term.get("values") or ())) for term in terms)


def of_label_selector(selector: Obj) -> Selector:
    """A selector with `matchLabels` and `matchExpressions`."""
    return Selector(of_labels(selector.get("matchLabels", {})) + of_expressions(selector.get("matchExpressions", [])))


def as_go_prints(selector: Obj | None) -> str:
    """A LabelSelector, as it stands in the messages of controllers."""
    if selector is None:
        return "nil"
    labels = "".join(f"{key}: {value}," for key, value in sorted(selector.get("matchLabels", {}).items()))
    terms = "".join(
        f"LabelSelectorRequirement{{Key:{term['key']},Operator:{term['operator']},"
        f"Values:[{' '.join(term.get('values', ()))}],}},"
        for term in selector.get("matchExpressions", ())
    )
    fields = f"MatchLabels:map[string]string{{{labels}}},MatchExpressions:[]LabelSelectorRequirement{{{terms}}},"
    return f"&LabelSelector{{{fields}}}"


def parse_labels(text: str) -> Selector:
    tokens = ["", *reversed(_TOKEN.findall(text))]  # a stack, with "" for the end
    found: list[Requirement] = []
    while tokens[-1]:
        if tokens[-1] in _SYMBOLS - {"!"}:
            raise errors.bad_request(f"found '{tokens[-1]}', expected: !, identifier, or 'end of string'")
        try:
            found.append(_requirement(tokens))
        except ValueError as error:
            raise errors.bad_request(f"unable to parse requirement: {error}") from None
        if tokens[-1]:
            if (separator := tokens.pop()) != ",":
                raise errors.bad_request(f"found '{separator}', expected: ',' or 'end of string'")
            if tokens[-1] in _SYMBOLS - {"!"}:
                raise errors.bad_request(f"found '{tokens[-1]}', expected: identifier after ','")
    return Selector(found)


def _requirement(tokens: list[str]) -> Requirement:
    if negated := tokens[-1] == "!":
        tokens.pop()
    if (key := tokens.pop()) in _SYMBOLS:
        raise ValueError(f"found '{key}', expected: identifier")
    if problems := names.qualified_name(key):
        raise ValueError(field.invalid("<nil>", key, "; ".join(problems)))
    if negated or tokens[-1] in ("", ","):
        return Requirement(key, "DoesNotExist" if negated else "Exists")
    if (operator := _OPERATORS.get(symbol := tokens.pop())) is None:
        raise ValueError(f"found '{symbol}', expected: in, notin, =, ==, !=, gt, lt")
    values = _value_list(tokens) if operator in ("In", "NotIn") else (_value(tokens),)
    faults = [
        error
        for n, value in enumerate(values)
        for error in checks.follows(names.label_value, f"values[{n}][{key}]", value)
    ]
    if operator in ("Gt", "Lt") and not _is_integer(values[0]):
        faults.insert(
            0, field.invalid("values[0]", values[0], "for 'Gt', 'Lt' operators, the value must be an integer")
        )
    if faults:
        raise ValueError(field.summary(faults))
    return Requirement(key, operator, values)


def _value(tokens: list[str]) -> str:
    if tokens[-1] in ("", ","):
        return ""
    if tokens[-1] in _SYMBOLS:
        raise ValueError(f"found '{tokens[-1]}', expected: identifier")
    return tokens.pop()


def _value_list(tokens: list[str]) -> tuple[str, ...]:
    if (token := tokens.pop()) != "(":
        raise ValueError(f"found '{token}' expected: '('")
    values: set[str] = set()
    while token != ")":
        if tokens[-1] in _SYMBOLS - {",", ")"}:
            expected = "',', or identifier" if values else "',', ')' or identifier"
            raise ValueError(f"found '{tokens[-1]}', expected: {expected}")
        values.add("" if tokens[-1] in _SYMBOLS else tokens.pop())
        if (token := tokens.pop()) not in (",", ")"):
            raise ValueError(f"found '{token}', expected: ',' or ')'")
    return tuple(sorted(values))


def parse_fields(text: str) -> Selector:
    """`a=b,c!=d`. In a value, a backslash escapes a comma, an equals sign or itself."""
    found = []
    for term in sorted(re.findall(r"(?:\\.?|[^,\\])+", text, re.DOTALL)):
        if (parts := re.fullmatch(r"(.*?)(!=|==|=)(.*)", term, re.DOTALL)) is None:
            raise errors.bad_request(f"invalid selector: '{text}'; can't understand '{term}'")
        value = re.sub(r"\\.?|=", _unescape, parts[3], flags=re.DOTALL)
        if parts[1] or value:
            found.append(Requirement(parts[1], _OPERATORS[parts[2]], (value,)))
    return Selector(found)


def _unescape(found: re.Match[str]) -> str:
    if found[0] == "=":
        raise errors.bad_request("invalid field selector: unescaped character in value: 61")
    if found[0] not in ("\\\\", "\\,", "\\="):
        raise errors.bad_request(f"invalid field selector: invalid escape sequence: {found[0]}")
    return found[0][1]
