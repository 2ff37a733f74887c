"""Makes a draft of raw JSON: what Go would hold after reading it, written out as Go would write it.

Types are checked, unknown fields dropped, and zero values appear and vanish. So in a draft a struct that is not a
pointer is always present, as is a field without `omitempty` (a missing list or map is then None).
"""

from collections.abc import Iterator
from typing import Any

from fakeapi.meta.objects import Obj, copy

from . import scalars
from .json import Located
from .model import ANY, Decoder, Field, Schema
from .scalars import DecodeError, Mismatch

_SELF_DECODING = frozenset(("time", "microtime", "duration", "quantity", "intorstring"))
# Go's `omitempty` never omits a struct, and these are structs.
_STRUCTS = _SELF_DECODING | {"object", "any"}
_GO_NAMES = {"float": "float64", "bytes": "[]uint8", "quantity": "resource.Quantity", "time": "v1.Time"}


def decode(schema: Schema, value: Any, unknown: list[str] | None = None) -> Any:
    """Raises DecodeError. If there are unknown fields, `unknown` gains entries, and `unknown_fields` names them."""
    try:
        return decoder_of(schema)(value, [] if unknown is None else unknown)
    except Mismatch:
        if schema.declared:
            _raise_fatal(schema, value)
        raise


def _raise_fatal(schema: Schema, value: Any) -> None:
    """Go reads on past a wrong type, but stops at a fault in a type with a decoder of its own, and reports that."""
    if value is not None and (schema.union or schema.type in _SELF_DECODING):
        decoder_of(schema)(value, [])
    elif schema.item is not None and isinstance(value, list if schema.type == "list" else dict):
        for entry in value.values() if isinstance(value, dict) else value:
            _raise_fatal(schema.item, entry)
    elif isinstance(value, dict):
        for name in filter(schema.fields.__contains__, value):
            try:
                _raise_fatal(schema.fields[name].schema, value[name])
            except Mismatch as error:
                _locate(error, schema, name)
                raise


def _locate(error: Mismatch, schema: Schema, name: str) -> None:
    error.path.insert(0, name)
    error.struct = error.struct or schema.name.rpartition(".")[2]


def zero(schema: Schema) -> Any:
    return decode(schema, {}) if schema.type == "object" and not schema.union else scalars.ZEROS.get(schema.type)


def decoder_of(schema: Schema) -> Decoder:
    if schema.decoder is None:
        make = {"object": _union if schema.union else _object, "list": _list, "map": _map, "any": _any}.get(schema.type)
        schema.decoder = make(schema) if make else scalars.DECODERS[schema.type]
    return schema.decoder


def _is_always_written(field: Field) -> bool:
    return not field.omit or (field.omit == "empty" and not field.pointer and field.schema.type in _STRUCTS)


def _absent(field: Field) -> tuple[str, Any, Schema | None]:
    """A field's name, and what stands for it when it is not sent: a constant, or a fresh zero value of a struct."""
    if field.pointer:
        return field.name, None, None
    if field.schema.type == "object" and not field.schema.union:
        return field.name, None, field.schema
    return field.name, zero(field.schema), None


def _object(schema: Schema) -> Decoder:
    # For each field: the type that needs no decoding, the decoder, and whether an empty value is kept.
    plan: dict[str, tuple[type | None, Decoder, bool]] = {}
    always = [_absent(field) for field in schema.fields.values() if _is_always_written(field)]

    def learn(name: str) -> tuple[type | None, Decoder, bool]:
        field = schema.fields[name]
        plain = {"string": str, "bool": bool}.get(field.schema.type)
        plan[name] = plain, decoder_of(field.schema), field.pointer or _is_always_written(field)
        return plan[name]

    def decode_object(value: Any, unknown: list[str]) -> Any:
        if not isinstance(value, dict):
            raise Mismatch(value, _go_name(schema))
        result = {}
        try:
            for name, item in value.items():
                if name in plan:
                    plain, decoder, keep_empty = plan[name]
                elif name in schema.fields:
                    plain, decoder, keep_empty = learn(name)
                else:
                    unknown.append(name)
                    continue
                if type(item) is not plain and (item is None or (item := decoder(item, unknown)) is None):
                    continue
                if item or keep_empty:
                    result[name] = item
        except Mismatch as error:
            _locate(error, schema, name)
            raise
        for name, scalar, struct in always:
            if name not in result:
                result[name] = scalar if struct is None else (struct.decoder or decoder_of(struct))({}, unknown)
        return result

    return decode_object


def _list(schema: Schema) -> Decoder:
    item = _item(schema)

    def decode_list(value: Any, unknown: list[str]) -> Any:
        if not isinstance(value, list):
            raise Mismatch(value, _go_name(schema))
        decoder = item.decoder or decoder_of(item)
        return [_for_null(item) if entry is None else decoder(entry, unknown) for entry in value]

    return decode_list


def _map(schema: Schema) -> Decoder:
    item = _item(schema)
    plain = str if item.type == "string" else None

    def decode_map(value: Any, unknown: list[str]) -> Any:
        if not isinstance(value, dict):
            raise Mismatch(value, _go_name(schema))
        decoder = item.decoder or decoder_of(item)
        result = {  # in the order sent, since the first fault is the one that is reported
            key: entry if type(entry) is plain else _for_null(item) if entry is None else decoder(entry, unknown)
            for key, entry in value.items()
        }
        return dict(sorted(result.items())) if len(result) > 1 else result

    return decode_map


def _for_null(item: Schema) -> Any:
    """Null bytes come back from storage as empty ones."""
    return "" if item.type == "bytes" else zero(item)


def _union(schema: Schema) -> Decoder:
    """Go reads a union with a decoder of its own, which tells of no unknown field and of no path within."""

    def decode_union(value: Any, unknown: list[str]) -> Any:
        member = _member(schema, value)
        if member.type == "list" and not (value and isinstance(value, list)):
            return None
        if member.type == "bool" and not isinstance(value, bool):
            raise DecodeError("boolean or JSON schema expected")
        try:
            return decoder_of(member)(value, [])
        except Mismatch as error:
            error.path.clear()
            raise

    return decode_union


def _member(union: Schema, value: Any) -> Schema:
    """A union has an object, and one thing that is not."""
    return next(field.schema for field in union.declared if (field.schema.type == "object") == isinstance(value, dict))


def _any(schema: Schema) -> Decoder:
    return lambda value, unknown: copy(value)


def _item(schema: Schema) -> Schema:
    return schema.item or ANY


def _go_name(schema: Schema) -> str:
    if schema.item is not None:
        return ("[]" if schema.type == "list" else "map[string]") + _go_name(schema.item)
    return ".".join(schema.name.split(".")[-2:]) or _GO_NAMES.get(schema.type, schema.type)


def dropped_empties(schema: Schema, sent: Any, decoded: Any) -> Iterator[tuple[Obj, str]]:
    """Each empty list, map or bytes that decoding left out: the decoded object that would hold it, and its name."""
    if schema.union:
        schema = _member(schema, sent)
    if isinstance(sent, dict) and isinstance(decoded, dict):
        for name, part in sent.items():
            inner = schema.fields[name].schema if name in schema.fields else schema.item
            if inner is None or not (isinstance(part, dict | list) or (part == "" and inner.type == "bytes")):
                continue
            if decoded.get(name) is not None:
                yield from dropped_empties(inner, part, decoded[name])
            elif not part:
                yield decoded, name
    elif isinstance(sent, list) and isinstance(decoded, list) and schema.item is not None:
        for pair in zip(sent, decoded, strict=False):
            yield from dropped_empties(schema.item, *pair)


def with_empties_marked(schema: Schema, sent: Any, decoded: Any) -> Any:
    """Returns `decoded`, with each atomic list that lost an empty list or map in decoding replaced by another value.

    The real server compares such lists as Go values, in which an empty list differs from none.
    """
    if sent is decoded or schema.union or not isinstance(sent, dict | list) or sent == decoded:
        return decoded
    if schema.atomic and schema.type == "list":
        return [decoded, "and empties"] if any(dropped_empties(schema, sent, decoded)) else decoded
    if isinstance(sent, dict) and isinstance(decoded, dict):
        inner = {name: schema.fields[name].schema if name in schema.fields else _item(schema) for name in decoded}
        return {name: with_empties_marked(inner[name], sent.get(name), part) for name, part in decoded.items()}
    if isinstance(sent, list) and isinstance(decoded, list) and len(sent) == len(decoded):
        return [with_empties_marked(_item(schema), *pair) for pair in zip(sent, decoded, strict=True)]
    return decoded


def unknown_fields(schema: Schema, value: Any, path: str = "", position: tuple[int, ...] = ()) -> Iterator[Located]:
    """The paths of the fields that decoding drops."""
    if schema.union:
        return
    if isinstance(value, list) and schema.item is not None:
        for index, entry in enumerate(value):
            yield from unknown_fields(schema.item, entry, f"{path}[{index}]", (*position, index))
    elif isinstance(value, dict) and schema.type in ("object", "map"):
        for index, (name, entry) in enumerate(value.items()):
            at = f"{path}.{name:.256}" if path else name  # a long key may have many fields below it
            if inner := (schema.fields[name].schema if name in schema.fields else schema.item):
                yield from unknown_fields(inner, entry, at, (*position, index))
            else:
                yield Located.at(at, (*position, index))
