"""The printer columns of a custom kind."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import orjson

from fakeapi.meta import field, times
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import NAME, Column

_AGE = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}
_STEP = re.compile(r"""(?P<dots>\.\.?)(?P<name>(?:\\.|[^.\[\\])*)|\[(?:"[^"]*"|'[^']*'|\[[^\]]*\]|[^\]\["'])*\]""")
Finder = Callable[[Obj], Any]


def columns_of(version: Obj) -> tuple[Column, ...]:
    """As on the real server, the table ends before a column whose path cannot be read."""
    columns = [NAME]
    for declared in version.get("additionalPrinterColumns") or [_AGE]:
        try:
            cell = partial(_cell, declared["type"], _finder(declared["jsonPath"]))
        except ValueError:
            break
        priority, form = declared.get("priority", 0), declared.get("format", "")
        columns.append(Column(declared["name"], cell, declared["type"], priority, form))
    return tuple(columns)


def _finder(path: str) -> Finder:
    """What gives the first match of a JSONPath in Kubernetes' dialect, or None. Raises ValueError."""
    if re.fullmatch(r"(\.[\w/-]+)+", path):
        steps = path.split(".")[1:]
        return lambda obj: dig(obj, *steps)
    import jsonpath

    try:
        compiled = jsonpath.compile("$" + _STEP.sub(_standard_step, path))
    except jsonpath.JSONPathError as error:
        raise ValueError(str(error)) from None

    def find(obj: Obj) -> Any:
        try:
            return next((match.obj for match in compiled.finditer(obj)), None)
        except jsonpath.JSONPathError:
            return None

    return find


def _standard_step(step: re.Match[str]) -> str:
    """Kubernetes escapes a dot in a name with a backslash, also between quotes."""
    if not step["dots"]:
        return step[0].replace("\\.", ".")
    name, descent = step["name"].replace("\\", ""), ".." if step["dots"] == ".." else ""
    return descent + ("[*]" if name == "*" else f"[{orjson.dumps(name).decode()}]" if name else "")


def _cell(kind: str, find: Finder, obj: Obj, now: float) -> Any:
    match kind, value := find(obj):
        case (_, None):
            return None
        case ("string", str()) | ("boolean", bool()):
            return value
        case ("string", _):
            return field.show(orjson.loads(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)))
        case ("integer" | "number", int() | float()) if not isinstance(value, bool):
            return int(value) if kind == "integer" else value
        case ("date", str()):
            try:
                return times.age(value, now)
            except ValueError:
                return "<invalid>"
    return None
