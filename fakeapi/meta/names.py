"""The syntax of names. A rule returns what is wrong with a name, usually nothing.

Upstream: k8s.io/apimachinery/pkg/util/validation.
"""

import re
from collections.abc import Callable, Sequence

Rule = Callable[[str], Sequence[str]]

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(\.{_LABEL})*"
_QUALIFIED = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_ENDS = "and must start and end with an alphanumeric character"
_REMEMBERED = 1024
_LOWER = "must consist of lower case alphanumeric characters"
_WORD = f"consist of alphanumeric characters, '-', '_' or '.', {_ENDS}"


def explain(message: str, pattern: str, *examples: str) -> str:
    shown = " or ".join(f"'{example}', " for example in examples)
    return f"{message} (e.g. {shown}regex used for validation is '{pattern}')"


def _remembering(check: Rule) -> Rule:
    """For texts that recur in many objects. Only valid ones are kept, and those are short."""
    valid: set[str] = set()

    def remembering(text: str) -> Sequence[str]:
        if text in valid:
            return ()
        if not (problems := check(text)):
            if len(valid) >= _REMEMBERED:
                valid.clear()
            valid.add(text)
        return problems

    return remembering


def rule(pattern: str, limit: int | None, message: str, *examples: str) -> Rule:
    compiled, mismatch = None, explain(message, pattern, *examples)

    def check(text: str) -> Sequence[str]:
        nonlocal compiled
        compiled = compiled or re.compile(pattern)  # a start would otherwise pay for every rule
        too_long = limit is not None and len(text if text.isascii() else text.encode()) > limit
        problems = (f"must be no more than {limit} characters",) if too_long else ()
        return problems if compiled.fullmatch(text) else (*problems, mismatch)

    return check


dns_subdomain = rule(_SUBDOMAIN, 253, f"a lowercase RFC 1123 subdomain {_LOWER}, '-' or '.', {_ENDS}", "example.com")
dns_1035_label = rule(
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    63,
    f"a DNS-1035 label {_LOWER} or '-', start with an alphabetic character, and end with an alphanumeric character",
    "my-name",
    "abc-123",
)
label_value = rule(
    f"({_QUALIFIED})?", 63, f"a valid label must be an empty string or {_WORD}", "MyValue", "my_value", "12345"
)
_dns_label = rule(_LABEL, 63, f"a lowercase RFC 1123 label {_LOWER} or '-', {_ENDS}", "my-name", "123-abc")
_NAME_PART = (f"must {_WORD}", "MyName", "my.name", "123-abc")
_name_part = rule(_QUALIFIED, 63, *_NAME_PART)
_data_key = rule(
    "[-._a-zA-Z0-9]+",
    253,
    "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
    "key.name",
    "KEY_NAME",
    "key-name",
)


@_remembering
def dns_label(text: str) -> Sequence[str]:
    problems = _dns_label(text)
    if problems and "." in text and re.fullmatch(_SUBDOMAIN, text):
        return (*problems[:-1], "must not contain dots")
    return problems


@_remembering
def qualified_name(text: str) -> Sequence[str]:
    """A label or annotation key, a finalizer and the like: `name` or `example.com/name`."""
    prefix, slash, name = text.rpartition("/")
    if "/" in prefix:
        form = explain(_NAME_PART[0], _QUALIFIED, *_NAME_PART[1:])
        return [f"a qualified name {form} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"]
    in_prefix = () if not slash else dns_subdomain(prefix) if prefix else ("must be non-empty",)
    in_name = _name_part(name) if name else ("must be non-empty", *_name_part(name))
    if not in_prefix and not in_name:
        return ()
    return [f"prefix part {problem}" for problem in in_prefix] + [f"name part {problem}" for problem in in_name]


def path_segment(text: str) -> Sequence[str]:
    """The least that any name must satisfy to appear in a URL."""
    if text in (".", ".."):
        return [f"may not be '{text}'"]
    if "/" not in text and "%" not in text:
        return ()
    return [f"may not contain '{char}'" for char in "/%" if char in text]


def data_key(text: str) -> Sequence[str]:
    """A key of a ConfigMap or Secret."""
    if text in (".", ".."):
        return [f"must not be '{text}'"]
    return (*_data_key(text), "must not start with '..'") if text.startswith("..") else _data_key(text)


def port_number(port: int) -> Sequence[str]:
    return () if 1 <= port <= 65535 else ["must be between 1 and 65535, inclusive"]


def port_name(text: str) -> Sequence[str]:
    faults = {
        "must be no more than 15 characters": len(text) > 15,
        "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)": not re.fullmatch("[-a-z0-9]+", text),
        "must contain at least one letter (a-z)": not re.search("[a-z]", text),
        "must not contain consecutive hyphens": "--" in text,
        "must not begin or end with a hyphen": text.startswith("-") or text.endswith("-"),
    }
    return [problem for problem, found in faults.items() if found]


def port_number_or_name(port: int | str) -> Sequence[str]:
    return port_number(port) if isinstance(port, int) else port_name(port)


percent = rule(
    "[0-9]+%", None, "a valid percent string must be a numeric string followed by an ending '%'", "1%", "93%"
)
