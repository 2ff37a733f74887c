"""Writes an OpenAPI v2 document as protobuf, which is the only form in which client-go reads it.

The field numbers are those of OpenAPIv2.proto in github.com/google/gnostic-models.
"""

from collections.abc import Callable, Iterator
from typing import Any

import orjson

from fakeapi.meta.objects import Obj
from fakeapi.schema.protobuf_writer import double, integer, nested, text

_METHODS = {"get": 2, "post": 4, "patch": 8}


def dump(document: Obj) -> bytes:
    info = document["info"]
    paths = (_named(2, path, _path(item)) for path, item in document["paths"].items())
    head = text(1, document["swagger"]) + nested(2, text(1, info["title"]), text(2, info["version"]))
    return head + nested(8, *paths) + _schemas(9, document["definitions"])


def _named(number: int, name: str, value: bytes) -> bytes:
    return nested(number, text(1, name), nested(2, value))


def _yaml(value: Any) -> bytes:
    return nested(2, orjson.dumps(value))


def _extensions(number: int, holder: Obj) -> Iterator[bytes]:
    return (_named(number, name, _yaml(value)) for name, value in holder.items() if name.startswith("x-"))


def _path(item: Obj) -> bytes:
    return b"".join(nested(_METHODS[method], *_operation(operation)) for method, operation in item.items())


def _operation(operation: Obj) -> Iterator[bytes]:
    yield from (text(7, media_type) for media_type in operation.get("consumes", ()))
    for each in operation.get("parameters", ()):
        in_query = nested(3, text(2, each["in"]), text(4, each["name"]), text(6, each["type"]))
        yield nested(8, nested(1, nested(2, in_query)))
    responses = operation["responses"].items()
    yield nested(9, *(_named(1, code, nested(1, text(1, each["description"]))) for code, each in responses))
    yield from _extensions(13, operation)


def _schemas(number: int, by_name: Obj) -> bytes:
    return nested(number, *(_named(1, name, _schema(schema)) for name, schema in by_name.items()))


def _schema(schema: Obj) -> bytes:
    parts = [write(number, schema[name]) for name, (number, write) in _KEYWORDS.items() if name in schema]
    return b"".join([*parts, *_extensions(31, schema)])


def _schema_or_flag(number: int, value: Obj | bool) -> bytes:
    return nested(number, integer(2, value) if isinstance(value, bool) else nested(1, _schema(value)))


_KEYWORDS: dict[str, tuple[int, Callable[[int, Any], bytes]]] = {
    "$ref": (1, text),
    "format": (2, text),
    "title": (3, text),
    "description": (4, text),
    "multipleOf": (6, double),
    "maximum": (7, double),
    "exclusiveMaximum": (8, integer),
    "minimum": (9, double),
    "exclusiveMinimum": (10, integer),
    "maxLength": (11, integer),
    "minLength": (12, integer),
    "pattern": (13, text),
    "maxItems": (14, integer),
    "minItems": (15, integer),
    "uniqueItems": (16, integer),
    "maxProperties": (17, integer),
    "minProperties": (18, integer),
    "required": (19, lambda number, names: b"".join(text(number, name) for name in names)),
    "enum": (20, lambda number, values: b"".join(nested(number, _yaml(value)) for value in values)),
    "additionalProperties": (21, _schema_or_flag),
    "type": (22, lambda number, name: nested(number, text(1, name))),
    "items": (23, _schema_or_flag),
    "properties": (25, _schemas),
    "example": (30, lambda number, value: nested(number, _yaml(value))),
}
