"""The types of this group, which the field catalog does not have."""

from typing import Any

from fakeapi.meta import field
from fakeapi.schema import types
from fakeapi.schema.decode import decoder_of
from fakeapi.schema.model import Schema
from fakeapi.schema.scalars import DecodeError

_NUMBERS = ("int32", "float", "quantity")


def closed(name: str, path: str, fields: dict[str, str | Schema], optional: tuple[str, ...] = ()) -> Schema:
    """A type that refuses unknown fields whatever `fieldValidation` says: a typo must not let a test pass."""
    described = [
        {"name": key, "type": kind, "omit": "empty", "pointer": kind in _NUMBERS or key in optional}
        for key, kind in fields.items()
    ]
    schema = types.build(f"test.fakeapi.v1.{name}", {"fields": described})
    decode = decoder_of(schema)

    def decode_closed(value: Any, unknown: list[str]) -> Any:
        for key in value if isinstance(value, dict) else ():
            if key not in fields:
                raise DecodeError(f"unknown field {field.quote(path + key)}; valid fields: {', '.join(fields)}")
        return decode(value, unknown)

    schema.decoder, schema.closed = decode_closed, True
    return schema


def closed_kind(kind: str, **parts: Schema) -> Schema:
    return closed(kind, "", {"apiVersion": "string", "kind": "string", "metadata": f"{types.META}.ObjectMeta", **parts})
