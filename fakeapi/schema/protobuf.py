"""Reads Kubernetes' protobuf bodies into JSON data. The library reads the wire format; the catalog gives it meaning.

`protobuf_writer` does the reverse.
"""

import base64
import struct
from typing import Any

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from fakeapi.meta import times
from fakeapi.meta.objects import Obj

from . import json
from .model import ANY, Field, Schema
from .protobuf_writer import MAGIC

_VARINT, _FIXED64, _BYTES = 0, 1, 2


class _Message:
    """The values of a message by field number."""

    def __init__(self, data: bytes) -> None:
        self._values: dict[int, list[tuple[int, Any]]] = {}
        try:
            found: Any = UnknownFieldSet(Empty.FromString(data))
        except DecodeError:
            raise ValueError("unexpected EOF") from None
        for field in found:
            self._values.setdefault(field.field_number, []).append((field.wire_type, field.data))

    def __contains__(self, number: int) -> bool:
        return number in self._values

    def all(self, number: int, wire_type: int = _BYTES) -> list[Any]:
        values = self._values.get(number, [])
        for found, _ in values:
            if found != wire_type:
                raise ValueError(f"proto: wrong wireType = {found} for field {number}")
        return [value for _, value in values]

    def bytes(self, number: int) -> bytes:
        return b"".join(self.all(number)[-1:])

    def text(self, number: int) -> str:
        return self.bytes(number).decode(errors="replace")

    def integer(self, number: int) -> int:
        return _signed(sum(self.all(number, _VARINT)[-1:]))


def load(schema: Schema, body: bytes) -> Obj:
    """Raises ValueError. Fields that Go sends although they are unset come out as zeros, which decoding drops."""
    if not body.startswith(MAGIC):
        raise ValueError(
            "provided data does not appear to be a protobuf message, expected prefix [107 56 115 0]"
            if body
            else "empty data"
        )
    if body == MAGIC:
        raise ValueError("empty body")
    envelope = _Message(body[len(MAGIC) :])
    declared = _Message(envelope.bytes(1))
    return {"apiVersion": declared.text(1), "kind": declared.text(2)} | _object(schema, envelope.bytes(2), 0)


def _object(schema: Schema, data: bytes, depth: int) -> Obj:
    if depth > json.MAX_DEPTH // 3:
        raise ValueError("exceeded max depth")
    message = _Message(data)
    result: Obj = {}
    for field in schema.declared:
        if field.number in message:
            value = _field(field, message, depth + 1)
            result.update({field.name: value} if field.name else value)
    return result


def _field(field: Field, message: _Message, depth: int) -> Any:
    schema, number = field.schema, field.number
    if field.wrapped:
        message, number = _Message(message.bytes(number)), 1
    if schema.type != "map":
        return _repeated(schema, message, number, depth)
    entries = [_Message(entry) for entry in message.all(number)]
    item = schema.item or ANY
    if field.items_wrapped:
        return {entry.text(1): _repeated(item, _Message(entry.bytes(2)), 1, depth) for entry in entries}
    return {entry.text(1): _repeated(item, entry, 2, depth) for entry in entries}


def _repeated(schema: Schema, message: _Message, number: int, depth: int) -> Any:
    """A list of the values of a field, or the last one if it is no list."""
    item = schema.item or schema
    wire_type = _VARINT if item.type in ("bool", "int32", "int64") else _FIXED64 if item.type == "float" else _BYTES
    values = [_value(item, data, depth) for data in message.all(number, wire_type)]
    return values if schema.type == "list" else values[-1] if values else None


def _value(schema: Schema, data: Any, depth: int) -> Any:
    match schema.type:
        case "string":
            return data.decode(errors="replace")
        case "bool":
            return bool(data)
        case "int32" | "int64":
            return _signed(data)
        case "float":
            return struct.unpack("<d", struct.pack("<Q", data))[0]
        case "bytes":
            return base64.b64encode(data).decode()
        case "object" if schema.union:
            members = _object(schema, data, depth)
            return members.get("schema", next(iter(members.values()), None))
        case "object":
            return _object(schema, data, depth)
    return _wrapped_scalar(schema.type, _Message(data))


def _wrapped_scalar(kind: str, message: _Message) -> Any:
    match kind:
        case "time" | "microtime" if 1 in message:
            write = times.stamp if kind == "time" else times.micro_stamp
            try:
                return write(message.integer(1) + message.integer(2) / 1e9)
            except OverflowError:
                raise ValueError("time out of range") from None
        case "duration":
            return times.duration(message.integer(1) / 1e9)
        case "quantity":
            return message.text(1)
        case "intorstring":
            return message.text(3) if message.integer(1) else message.integer(2)
        case "any" if message.bytes(1):
            return json.load(message.bytes(1))
    return None


def _signed(value: int) -> int:
    return value - 2**64 if value >= 2**63 else value
