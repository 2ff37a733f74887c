"""`'%s'.format([...])`, as version 2 of CEL's string extensions has it."""

import math
import re
from collections.abc import Iterator
from typing import Any

from fakeapi.meta.field import quote

from ..errors import CelError
from ..functions import declare, scans_first
from ..syntax import Node
from ..values import Duration, Timestamp, TypeName, check_size, type_name
from .standard import shown
from .times import duration_text, timestamp_text

_CLAUSE = re.compile(r"%%|%(?:\.([0-9]{0,9}))?(.?)", re.DOTALL)
_WHOLE = ("int", "uint")
_HEX = (*_WHOLE, "string", "bytes"), "only integers, byte buffers, and strings can be formatted as hex"
_TAKES = {
    "s": (
        (
            *_WHOLE,
            "string",
            "bool",
            "bytes",
            "double",
            "list",
            "map",
            "type",
            "null_type",
            Duration.TYPE,
            Timestamp.TYPE,
        ),
        "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, durations, and "
        "timestamps",
    ),
    "d": (_WHOLE, "decimal clause can only be used on integers"),
    "f": (("double", "string"), "fixed-point clause can only be used on doubles"),
    "e": (("double", "string"), "scientific clause can only be used on doubles"),
    "b": ((*_WHOLE, "bool"), "only integers and bools can be formatted as binary"),
    "o": (_WHOLE, "octal clause can only be used on integers"),
    "x": _HEX,
    "X": _HEX,
}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+")


def _clauses(template: str) -> list[re.Match[str]]:
    return [clause for clause in _CLAUSE.finditer(template) if clause[0] != "%%"]


def _fault(clause: re.Match[str], position: int, given: list[str]) -> str:
    """Says why a clause cannot format its argument. `given` holds the names of the arguments' types."""
    if position >= len(given):
        return f"index {position} out of range"
    if not clause[2]:
        return "unexpected end of string"
    if clause[2] not in _TAKES:
        return f'could not parse formatting clause: unrecognized formatting clause "{clause[2]}"'
    takes, complaint = _TAKES[clause[2]]
    if given[position] in (*takes, "dyn"):
        return ""
    return f"error during formatting: {complaint}, was given {given[position]}"


def issues(call: Node) -> Iterator[tuple[int, str]]:
    """Checks a call whose template and list are both literals."""
    template, items = call.children
    if template.kind != "literal" or items.kind != "list":
        return
    clauses, given = _clauses(template.value), [item.type.name for item in items.children]
    for position, clause in enumerate(clauses):
        if fault := _fault(clause, position, given):
            yield (items.children[position] if fault.startswith("error") else call).offset, fault
            return
    if len(given) > len(clauses):
        yield call.offset, f"too many arguments supplied to string.format (expected {len(clauses)}, got {len(given)})"


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_nested, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{_nested(key)}:{_nested(part)}" for key, part in value.items())) + "}"
    if isinstance(value, Timestamp):
        return timestamp_text(value)
    if isinstance(value, Duration):
        return duration_text(value)
    if isinstance(value, TypeName):
        return value.name
    return "null" if value is None else value.decode(errors="replace") if isinstance(value, bytes) else shown(value)


def _nested(value: Any) -> str:
    """Within a list or map, a value is written as a literal."""
    if isinstance(value, Timestamp | Duration):
        return f'{type(value).__name__.lower()}("{_text(value)}")'
    if isinstance(value, float):
        return f"{value:.6f}" if math.isfinite(value) else f'"{shown(value)}"'
    if isinstance(value, str | bytes):
        return "b" * isinstance(value, bytes) + quote(_text(value))
    return _text(value)


def _formatted(verb: str, precision: int, value: Any) -> str:
    if verb == "s":
        return _text(value)
    if verb in "fe":
        if isinstance(value, str) and value not in ("NaN", "Infinity", "-Infinity"):
            raise CelError(f"error during formatting: {_TAKES[verb][1]}, was given string")
        if not math.isfinite(number := float(value)):
            return shown(number).replace("Inf", "∞").removeprefix("+")
        check_size(precision)
        mantissa, _, exponent = f"{number:.6e}".partition("e")
        return f"{number:,.{precision}f}" if verb == "f" else f"{mantissa}\xd710{exponent.translate(_RAISED)}"
    if isinstance(value, str | bytes):
        digits = (value.encode() if isinstance(value, str) else value).hex()
        return digits.upper() if verb == "X" else digits
    return format(value, verb)


def _format(template: str, values: list[Any]) -> str:
    given, positions = list(map(type_name, values)), iter(range(len(template)))

    def fill(clause: re.Match[str]) -> str:
        if clause[0] == "%%":
            return "%"
        if fault := _fault(clause, position := next(positions), given):
            raise CelError(fault)
        return _formatted(clause[2], int(clause[1] or 6), values[position])

    return _CLAUSE.sub(fill, template)


OVERLOADS = declare({"string .format string list<dyn>": _format}, scans_first)
