"""Writes JSON data as Kubernetes' protobuf, byte for byte as Go does.

Go writes the fields of a struct in the order of their numbers, and writes each that is no pointer even if it is unset.
The protobuf library cannot be told to do that. Upstream: k8s.io/apimachinery/pkg/runtime/serializer/protobuf.
"""

import base64
import struct
from collections.abc import Iterable
from functools import cache
from typing import Any

import orjson

from fakeapi.meta import times
from fakeapi.meta.objects import NOTHING, Obj

from . import types
from .model import ANY, Field, Schema

MAGIC = b"k8s\0"


def _varint(value: int) -> bytes:
    value &= 2**64 - 1
    encoded = bytearray()
    while value > 127:
        encoded.append(value & 127 | 128)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def integer(number: int, value: int) -> bytes:
    return _varint(number << 3) + _varint(value)


def double(number: int, value: float) -> bytes:
    return _varint(number << 3 | 1) + struct.pack("<d", value)


def nested(number: int, *parts: bytes) -> bytes:
    data = b"".join(parts)
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def text(number: int, value: str) -> bytes:
    return nested(number, value.encode())


def dump(obj: Obj) -> bytes:
    """Returns an object in its envelope. Raises KeyError for a kind that has no protobuf form."""
    api_version, kind = obj.get("apiVersion", ""), obj["kind"]
    declared = nested(1, text(1, api_version), text(2, kind))
    return MAGIC + declared + nested(2, _object(schema_of(api_version, kind), obj)) + text(3, "") + text(4, "")


def watch_event(kind: str, obj: Obj) -> bytes:
    """Returns one frame of a watch."""
    event = text(1, kind) + nested(2, nested(1, dump(obj)))
    return len(event).to_bytes(4) + event


def schema_of(api_version: str, kind: str) -> Schema:
    if api_version.rpartition("/")[0] in ("", "meta.k8s.io") and kind in _meta_kinds():
        return _meta_kinds()[kind]
    return types.of_kind(api_version, kind)


@cache
def _meta_kinds() -> dict[str, Schema]:
    """Returns the kinds that belong to no resource, which the catalog therefore does not index."""

    def message(**fields: str | Schema) -> Schema:
        described = [
            {"name": name, "type": kind, "number": number, "wrapped": name == "verbs"}
            for number, (name, kind) in enumerate(fields.items(), 1)
        ]
        return types.build("", {"fields": described})

    def many(item: Schema) -> Schema:
        return Schema("list", item=item)

    text, texts = "string", "[]string"
    version, address = message(groupVersion=text, version=text), message(clientCIDR=text, serverAddress=text)
    group = message(name=text, versions=many(version), preferredVersion=version)
    resource = message(
        name=text,
        namespaced="bool",
        kind=text,
        verbs=texts,
        shortNames=texts,
        singularName=text,
        categories=texts,
        group=text,
        version=text,
        storageVersionHash=text,
    )
    partial = message(metadata=f"{types.META}.ObjectMeta")
    return {
        "Status": types.named(f"{types.META}.Status"),
        "PartialObjectMetadata": partial,
        "PartialObjectMetadataList": message(metadata=f"{types.META}.ListMeta", items=many(partial)),
        "APIVersions": message(versions=texts, serverAddressByClientCIDRs=many(address)),
        "APIGroup": group,
        "APIGroupList": message(groups=many(group)),
        "APIResourceList": message(groupVersion=text, resources=many(resource)),
    }


@cache
def _numbered(schema: Schema) -> list[Field]:
    return sorted((field for field in schema.declared if field.number), key=lambda field: field.number)


def _object(schema: Schema, value: Any) -> bytes:
    if schema.union:
        value = _members(schema, value)
    return b"".join(
        part for field in _numbered(schema) for part in _field(field, value.get(field.name) if field.name else value)
    )


def _members(union: Schema, value: Any) -> Obj:
    """Returns the fields of a struct whose JSON is one of them alone. To have a schema is also to allow."""
    if isinstance(value, dict):
        return {"schema": value, "allows": True}
    return {name: value for name in union.fields if name != "schema"}


def _field(field: Field, value: Any) -> Iterable[bytes]:
    schema, number = field.schema, 1 if field.wrapped else field.number
    if value is None and (field.pointer or schema.type in ("list", "map", "bytes")):
        return ()
    item = schema.item or ANY
    if schema.type == "list":
        parts = [_value(number, item, each) for each in value]
    elif schema.type == "map":
        parts = [nested(number, text(1, key), _entry(item, value[key])) for key in sorted(value)]
    else:
        parts = [_value(number, schema, value)]
    return [nested(field.number, *parts)] if field.wrapped else parts


def _entry(schema: Schema, value: Any) -> bytes:
    if schema.type == "list":
        return nested(2, *(_value(1, schema.item or ANY, each) for each in value or ()))
    return _value(2, schema, value)


def _value(number: int, schema: Schema, value: Any) -> bytes:
    match schema.type:
        case "string":
            return text(number, value or "")
        case "bool" | "int32" | "int64":
            return integer(number, value or 0)
        case "float":
            return double(number, value or 0)
        case "bytes":
            return nested(number, base64.b64decode(value or ""))
        case "object":
            return nested(number, _object(schema, NOTHING if value is None else value))
    return nested(number, _wrapped_scalar(schema.type, value))


def _wrapped_scalar(kind: str, value: Any) -> bytes:
    match kind:
        case "time" | "microtime" if value:
            seconds, microseconds = divmod(round(times.parse(value) * 1e6), 10**6)
            return integer(1, seconds) + integer(2, microseconds * 1000)
        case "duration":
            return integer(1, round(times.parse_duration(value or "0s") * 1e9))
        case "quantity":
            return text(1, value or "0")
        case "intorstring" if isinstance(value, str):
            return integer(1, 1) + integer(2, 0) + text(3, value)
        case "intorstring":
            return integer(1, 0) + integer(2, value or 0) + text(3, "")
        case "any" if value is not None:
            return nested(1, orjson.dumps(value))
    return b""
