"""Parses an expression with cel-expr-python, and reads the tree out of the `cel.expr.ParsedExpr` that it returns."""

import re
import struct
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from google.protobuf import empty_pb2, unknown_fields

from .errors import CompileError, Unavailable
from .functions import Overload
from .types import DYN, Type
from .values import UInt

_MAX_LENGTH = 100_000
# By name and number of arguments: how many of those name variables. Of the others, the first of two is a filter.
_MACROS = {
    **{(name, 2): 1 for name in ("all", "exists", "exists_one", "map", "filter")},
    ("map", 3): 1,
    **{(name, 3): 2 for name in ("all", "exists", "exists_one", "existsOne")},
    **{(name, count): 2 for name in ("transformList", "transformMap", "transformMapEntry") for count in (3, 4)},
}


@dataclass(eq=False)
class Node:
    kind: str
    """literal, name, select, has, call, method, list, map, struct, macro or bind."""
    offset: int
    name: str = ""
    """Of the variable, field, function or macro. An operator is a function, such as `_+_`."""
    children: list["Node"] = field(default_factory=list)
    """A method's or macro's receiver comes first. A map has keys and values in turn."""
    value: Any = None
    variables: tuple[str, ...] = ()
    """The names that a macro binds."""
    is_optional: bool = False
    """As an item or value in a literal, it is written with `?`."""
    type: Type = DYN
    """The checker sets this and `overloads`."""
    overloads: tuple[Overload, ...] = ()

    def walk(self) -> list["Node"]:
        found = [self]
        for node in found:
            found += node.children
        return found


@cache
def _parser() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_optional

    # The ANTLR parser has the grammar of Go's, and so its messages.
    return cel.NewEnv(
        config=cel.NewEnvConfigFromYaml("stdlib: {disable_macros: true}"),
        extensions=[ext_optional.ExtOptional()],
        options=cel.Options(enable_pratt_parser=False),
    )


def parse(text: str) -> Node:
    """Raises CompileError or Unavailable."""
    if len(text) > _MAX_LENGTH:
        limit = f"size: {len(text)}, limit {_MAX_LENGTH}"
        raise CompileError(f"ERROR: <input>:-1:0: expression code point size exceeds limit: {limit}")
    try:
        serialized = _parser().compile(text, disable_check=True).serialize()
    except ImportError:
        raise Unavailable("CEL needs the extra kube-fakeapi[cel]") from None
    except RuntimeError as error:
        raise _refusal(text, str(error)) from None
    parsed = _fields(_fields(serialized)[2][0])
    positions = (_fields(entry) for entry in _fields(parsed[3][0])[4])
    reader = _Reader({entry[1][0]: sum(entry[2]) for entry in positions})
    tree = reader.node(parsed[2][0])
    if reader.issues:
        raise CompileError.at(text, reader.issues)
    return tree


def _refusal(text: str, report: str) -> Exception:
    issues = re.findall(r"(?m)ERROR: <input>:(\d{1,6}):(\d+): (.*?)(?: \[[A-Z_]+\])?$", report)
    if not issues and "recursion" in report:
        return Unavailable("it nests more than 32 levels deep")
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    found = [(starts[min(int(line), len(starts)) - 1] + int(column) - 1, what) for line, column, what in issues]
    return CompileError.at(text, found or [(0, report)])


def _fields(message: bytes) -> dict[int, list[Any]]:
    """Returns the values of a protobuf message by field number."""
    found = defaultdict(list)
    unknown: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    for each in unknown:
        found[each.field_number].append(each.data)
    return found


def _text(values: list[bytes]) -> str:
    return b"".join(values).decode()


def _constant(message: bytes) -> Any:
    [(number, [data])] = _fields(message).items()
    readers: dict[int, Any] = {
        1: lambda _: None,
        2: bool,
        3: lambda bits: bits - (bits >> 63 << 64),
        4: UInt,
        5: lambda bits: struct.unpack("<d", bits.to_bytes(8, "little"))[0],
        6: bytes.decode,
        7: bytes,
    }
    return readers[number](data)


class _Reader:
    """The numbers are those of the fields in CEL's syntax.proto."""

    def __init__(self, offsets: dict[int, int]) -> None:
        self._offsets = offsets
        self.issues: list[tuple[int, str]] = []

    def node(self, message: bytes) -> Node:
        expr = _fields(message)
        offset = self._offsets.get(sum(expr.pop(2, ())), 0)
        [(number, [body])] = expr.items()
        if number == 3:
            return Node("literal", offset, value=_constant(body))
        parts = _fields(body)
        if number == 4:
            return Node("name", offset, _text(parts[1]).removeprefix("."))
        if number == 5:
            return Node("select", offset, _text(parts[2]), [self.node(parts[1][0])])
        if number == 6:
            children = [self.node(each) for each in (*parts[1], *parts[3])]
            return self._call(Node("method" if parts[1] else "call", offset, _text(parts[2]), children))
        if number == 7:
            made = Node("list", offset, children=[self.node(each) for each in parts[1]])
            for index in _varints(b"".join(parts[2])):
                made.children[index].is_optional = True
            return made
        if number == 9:  # the parser spells `optMap` out, with a loop over nothing that only binds a name
            return Node("bind", offset, _text(parts[3]), [self.node(parts[4][0]), self.node(parts[7][0])])
        if name := _text(parts[1]):
            return Node("struct", offset + len(name), name)
        made = Node("map", offset)
        for entry in map(_fields, parts[2]):
            made.children += self.node(entry[3][0]), self.node(entry[4][0])
            made.children[-1].is_optional = bool(entry[5])
        return made

    def _call(self, call: Node) -> Node:
        if (call.kind, call.name, len(call.children)) == ("call", "has", 1):
            if (field := call.children[0]).kind != "select":
                self.issues.append((field.offset, "invalid argument to has() macro"))
            return Node("has", call.offset, field.name, field.children)
        if call.kind != "method" or (count := _MACROS.get((call.name, len(call.children) - 1))) is None:
            return call
        names = call.children[1 : 1 + count]
        if wrong := next((each for each in names if each.kind != "name"), None):
            what = (
                "argument is not an identifier" if call.name in ("map", "filter") else "argument must be a simple name"
            )
            self.issues.append((wrong.offset, what))
        elif count == 2 and names[0].name == names[1].name:
            self.issues.append((names[1].offset, f"duplicate variable name: {names[0].name}"))
        children = [call.children[0], *call.children[1 + count :]]
        name = call.name.replace("existsOne", "exists_one")
        return Node("macro", call.offset, name, children, variables=tuple(each.name for each in names))


def _varints(packed: bytes) -> list[int]:
    numbers = re.findall(rb"[\x80-\xff]*[\x00-\x7f]", packed)
    return [sum((byte & 0x7F) << 7 * place for place, byte in enumerate(number)) for number in numbers]
