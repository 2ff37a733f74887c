"""Decoding of the values that have no parts."""

import base64
import binascii
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from fakeapi.meta import quantity, times
from fakeapi.meta.field import quote

from .model import Decoder

ZERO_TIME = "0001-01-01T00:00:00Z"


class DecodeError(ValueError):
    """A value that its field cannot hold."""


class Duplicate(str):
    """Says that a key is twice in a YAML mapping, in the words of Go's YAML library."""


class Mismatch(DecodeError):
    """A value of the wrong type. It learns its path on the way out, so that decoding keeps none."""

    def __init__(self, value: Any, wanted: str) -> None:
        self.value, self.wanted = value, wanted
        self.path: list[str] = []
        self.struct = ""

    def __str__(self) -> str:
        found = json_type(self.value)
        if found == "number" and self.wanted.startswith(("int", "uint")):
            found = f"number {self.value}"
        place = f"struct field {'.'.join([self.struct, *self.path])}" if self.path else "value"
        return f"json: cannot unmarshal {found} into Go {place} of type {self.wanted}"

    def as_converted(self) -> str:
        """Returns the words of Go's converter from maps to structs, which a strategic merge patch goes through."""
        kinds = {str: "string", bool: "bool", int: "int64", float: "float64", list: "slice"}
        found = next((kind for cls, kind in kinds.items() if isinstance(self.value, cls)), "map")
        if self.wanted.startswith(("[]", "map[")):
            return f"cannot restore {'slice' if self.wanted[0] == '[' else 'map'} from {found}"
        if "." in self.wanted:
            return f"cannot restore struct from: {found}"
        if (found, self.wanted.rstrip("2346")) in (("int64", "string"), ("float64", "int")):
            return f"cannot convert {found} to {self.wanted}"
        return f"unrecognized type: {self.wanted}"


def json_type(value: Any) -> str:
    for python, name in ((bool, "bool"), (str, "string"), (dict, "object"), (list, "array"), (int | float, "number")):
        if isinstance(value, python):
            return name
    return "null"


def _exactly(python: type, wanted: str) -> Decoder:
    def decode(value: Any, unknown: list[str]) -> Any:
        if type(value) is not python:
            raise Mismatch(value, wanted)
        return value

    return decode


def _integer(bits: int) -> Decoder:
    bound = 1 << (bits - 1)

    def decode(value: Any, unknown: list[str]) -> Any:
        if type(value) is not int or not -bound <= value < bound:
            raise Mismatch(value, f"int{bits}")
        return value

    return decode


_string, _int32 = _exactly(str, "string"), _integer(32)


def _float(value: Any, unknown: list[str]) -> Any:
    if type(value) not in (int, float):
        raise Mismatch(value, "float64")
    return int(value) if abs(value) < 2**63 and value == int(value) else value


def _bytes(value: Any, unknown: list[str]) -> str:
    if isinstance(value, list):
        for byte in value:
            if byte is not None and not (type(byte) is int and 0 <= byte < 256):
                raise Mismatch(byte, "uint8")
        return base64.b64encode(bytes(byte or 0 for byte in value)).decode()
    if type(value) is not str:
        raise Mismatch(value, "[]uint8")
    text = value.replace("\n", "").replace("\r", "")
    try:
        if len(text) % 4 == 0:
            return base64.b64encode(binascii.a2b_base64(text, strict_mode=True)).decode()
    except ValueError:
        pass
    raise DecodeError(f"illegal base64 data at input byte {_first_illegal(value, len(text))}")


def _first_illegal(value: str, significant: int) -> int:
    if (illegal := re.search(r"[^A-Za-z0-9+/\r\n]", value)) is None:
        return len(value) - significant % 4
    start = illegal.start()
    padding = {2: "==", 3: "="}.get(len(re.sub("[\r\n]", "", value[:start])) % 4)
    if padding and value.startswith(padding, start):
        return start + len(padding)
    return len(value) if padding and value[start:] == "=" else start


def _time(write: Callable[[float], str], layout: str, pattern: str) -> Decoder:
    has_form = re.compile(pattern).search

    def decode(value: Any, unknown: list[str]) -> str | None:
        return canonical(value if type(value) is str else _string(value, unknown))

    @lru_cache(maxsize=256)  # most are of the last few seconds
    def canonical(value: str) -> str | None:
        try:
            if has_form(value):
                return None if value == ZERO_TIME else write(times.parse(value))
        except (ValueError, OverflowError):
            pass
        rest, wanted = (value[10:], "T") if re.match(r"\d{4}-\d\d-\d\d(?!T)", value) else (value, "2006")
        if pattern and (whole := re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?!\.\d{6})(.*)", value)):
            rest, wanted = whole[1], ".000000"
        raise DecodeError(f'parsing time {quote(value)} as "{layout}": cannot parse {quote(rest)} as "{wanted}"')

    return decode


def _duration(value: Any, unknown: list[str]) -> str:
    text = _string(value, unknown)
    try:
        return times.duration(times.parse_duration(text))
    except ValueError as error:
        raise DecodeError(error) from None


def _quantity(value: Any, unknown: list[str]) -> str:
    try:
        return quantity.canonical(str(value).strip() if type(value) in (str, int, float) else "")
    except ValueError as error:
        raise DecodeError(error) from None


def _int_or_string(value: Any, unknown: list[str]) -> Any:
    return value if type(value) is str else _int32(value, unknown)


DECODERS: dict[str, Decoder] = {
    "string": _string,
    "bool": _exactly(bool, "bool"),
    "int32": _int32,
    "int64": _integer(64),
    "float": _float,
    "bytes": _bytes,
    "time": _time(times.stamp, "2006-01-02T15:04:05Z07:00", ""),
    "microtime": _time(times.micro_stamp, "2006-01-02T15:04:05.000000Z07:00", r"\.\d{6}\D"),
    "duration": _duration,
    "quantity": _quantity,
    "intorstring": _int_or_string,
}
ZEROS: dict[str, Any] = {
    "string": "",
    "bool": False,
    "int32": 0,
    "int64": 0,
    "float": 0,
    "duration": "0s",
    "quantity": "0",
    "intorstring": 0,
}
"""The zero value of every other scalar is null."""
