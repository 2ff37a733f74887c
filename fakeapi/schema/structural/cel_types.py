"""The CEL type of a schema, and its compiled rules. Upstream: k8s.io/apiserver/pkg/cel/common/schemas.go."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import orjson

from fakeapi.meta.objects import Obj, without

from ..cel import CelError, Unavailable, types
from ..cel.types import Type
from .cel_values import names_of
from .props import EMBEDDED, INT_OR_STRING, RULES, additional, items, properties

if TYPE_CHECKING:
    from ..cel.program import Program

MAX_REQUEST = 3 << 20
_MAX_CONTENT = MAX_REQUEST - 2
_SCALARS = {"integer": types.INT, "number": types.DOUBLE, "boolean": replace(types.BOOL, min_json=4)}
_FORMATS = {
    "duration": replace(types.DURATION, max_size=32, min_json=3),
    "date": replace(types.TIMESTAMP, max_size=12, min_json=12),
    "date-time": replace(types.TIMESTAMP, max_size=32, min_json=21),
}
_STRING = {"type": "string"}
_META_FIELDS: dict[str, Obj] = {
    "apiVersion": _STRING,
    "kind": _STRING,
    "metadata": {"type": "object", "properties": {"name": _STRING, "generateName": _STRING}},
}


def type_of(props: Obj | None, name: str) -> Type | None:
    """Returns None for a schema that says too little. What has no bound is as large as fits into a request."""
    if props is None:
        return None
    longest = 4 * max(props["maxLength"], 0) if "maxLength" in props else None
    if props.get(INT_OR_STRING):
        return replace(types.DYN, max_size=_MAX_CONTENT if longest is None else longest)
    kind = props.get("type", "")
    if kind == "string":
        if props.get("format") == "byte":
            return replace(types.BYTES, max_size=max(props.get("maxLength", _MAX_CONTENT), 0), min_json=2)
        if longest is None:
            longest = max((len(str(each).encode()) for each in props.get("enum", ())), default=_MAX_CONTENT)
        return _FORMATS.get(props.get("format", "")) or replace(types.STRING, max_size=longest, min_json=2)
    if kind == "array":
        if (item := type_of(items(props), f"{name}.@idx")) is None:
            return None
        count = props.get("maxItems", _MAX_CONTENT // (item.min_json + 1))
        return replace(types.list_of(item), max_size=max(count, 0), min_json=2)
    if kind == "object" and additional(props) is not None:
        if (value := type_of(additional(props), f"{name}.@elem")) is None:
            return None
        count = props.get("maxProperties", _MAX_CONTENT // (value.min_json + 6))
        return replace(types.map_of(types.STRING, value), max_size=max(count, 0), min_json=2)
    return _object(props, name) if kind == "object" else _SCALARS.get(kind)


def _object(props: Obj, name: str) -> Type:
    named, min_json = properties(props), 2
    fields: dict[str, Type] = {}
    if props.get(EMBEDDED) and not _declares_metadata(named):
        named = named | _META_FIELDS
    for key, inner in named.items():
        spellings = names_of(key)
        if (found := type_of(inner, f"{name}.{spellings[0] if spellings else key}")) is not None:
            fields |= dict.fromkeys(spellings[:1], found)
            if key in props.get("required", ()) and inner.get("default") is None:
                min_json += len(key) + found.min_json + 4
    return Type(name, fields=fields, min_json=min_json)


def _declares_metadata(named: dict[str, Obj]) -> bool:
    return {"apiVersion", "kind"} <= named.keys() and {"name", "generateName"} <= properties(
        named.get("metadata", {})
    ).keys()


class Scope:
    """What the rules of one schema are compiled against."""

    def __init__(self, props: Obj) -> None:
        self.type = type_of(props, "selfType")
        self._programs: dict[tuple[str, bool], Program | CelError] = {}

    def compiled(self, rule: Obj, part: str = "rule") -> "Program | CelError | Unavailable":
        """Returns the program of a `rule` or a `messageExpression`, or why there is none."""
        from ..cel.program import Program

        key = text, is_optional = rule[part], bool(rule.get("optionalOldSelf"))
        if key not in self._programs:
            own = self.type or types.DYN
            try:
                self._programs[key] = Program(
                    text, {"self": own, "oldSelf": types.optional_of(own) if is_optional else own}
                )
            except CelError as error:
                self._programs[key] = error.with_traceback(None)
            except Unavailable as why:
                return why
        return self._programs[key]


def scope_of(props: Obj) -> Scope:
    """Equal schemas share their programs, so a CRD's rules are compiled once for all clusters of a process."""
    return _scope_of(orjson.dumps(without(props, RULES, "description")))


@lru_cache(maxsize=2048)
def _scope_of(props: bytes) -> Scope:
    return Scope(orjson.loads(props))
