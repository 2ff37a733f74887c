"""Whether a schema is structural: each field has one declared type, and junctions only restrict values."""

from collections.abc import Iterator

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from .. import patterns
from .props import (
    EMBEDDED,
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    PRESERVE,
    RULES,
    alternatives,
    children,
    items,
    properties,
)

UNSUPPORTED = ("id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref")
_INT_OR_STRING = [{"type": "integer"}, {"type": "string"}]
_NOT_IN_JUNCTIONS = (
    dict.fromkeys(("type", "title", "description", LIST_KEYS, RULES), "empty")
    | dict.fromkeys(("additionalProperties", "default", LIST_TYPE, MAP_TYPE), "undefined")
    | dict.fromkeys(("nullable", PRESERVE, EMBEDDED, INT_OR_STRING), "false")
)


def unreadable(path: str, props: Obj) -> list[FieldError]:
    """The first thing that keeps the schema from being judged at all."""
    fault = next(_unreadable(props), None)
    return [field.invalid(path, "", fault)] if fault else []


def _unreadable(props: Obj) -> Iterator[str]:
    for keyword in ("id", "$schema", "$ref", "patternProperties", "dependencies", "additionalItems", "definitions"):
        if props.get(keyword) or (keyword == "additionalItems" and keyword in props):
            yield f"OpenAPIV3Schema '{keyword.replace('$schema', 'schema')}' is not supported"
    for _, inner in alternatives("", props):
        yield from _unreadable(inner)
    if props.get(PRESERVE) is False:
        yield f"internal error: '{PRESERVE}' must be true or undefined"
    if isinstance(props.get("items"), list) and props["items"]:
        yield "OpenAPIV3Schema 'items' must be a schema, but is an array"
    for _, inner in children("", props):
        yield from _unreadable(inner)


def problems(path: str, props: Obj) -> list[FieldError]:
    found = [*_at_root(path, props), *_in_schema(path, props, "at the root")]
    for at, inner in alternatives(path, props):
        found += _undeclared(at, inner, path, props)
    return sorted(found, key=str)


def must_be(path: str, props: Obj, detail: str) -> FieldError:
    """About a type that is wrong or missing."""
    kind = props.get("type")
    return field.invalid(f"{path}.type", kind, detail) if kind else field.required(f"{path}.type", detail)


def _at_root(path: str, props: Obj) -> Errors:
    if "additionalProperties" in props:
        yield field.forbidden(f"{path}.additionalProperties", "must not be used at the root")
    if props.get("type", "object") != "object":
        yield must_be(path, props, "must be object at the root")
    if EMBEDDED not in props:
        yield from _in_meta_fields(path, props)
    metadata = properties(props).get("metadata", {})
    said = metadata.keys() - {"type", "default", "properties", "example", "externalDocs"}
    if said or properties(metadata).keys() - {"name", "generateName"}:
        detail = "must not specify anything other than name and generateName, but metadata is implicitly specified"
        yield field.forbidden(f"{path}.properties[metadata]", detail)


def _in_meta_fields(path: str, props: Obj) -> Errors:
    for name, wanted in (("kind", "string"), ("apiVersion", "string"), ("metadata", "object")):
        if (inner := properties(props).get(name)) is not None and (kind := inner.get("type", "")) != wanted:
            yield field.invalid(f"{path}.properties[{name}].type", kind, f"must be {wanted}")


def _in_schema(path: str, props: Obj, place: str) -> Errors:
    if props.get("type") == "array" and items(props) is None:
        yield field.required(f"{path}.items", "must be specified")
    for at, inner in children(path, props):
        yield from _in_schema(at, inner, f"for specified {'array items' if at.endswith('.items') else 'object fields'}")
    if INT_OR_STRING in props:
        for keyword in props.keys() & {PRESERVE, EMBEDDED}:
            yield field.invalid(f"{path}.{keyword}", True, f"must be false if {INT_OR_STRING} is true")
    yield from _in_restrictions(path, _without_int_or_string(props))
    if EMBEDDED in props:
        yield from _in_embedded(path, props)
    elif "type" not in props and INT_OR_STRING not in props and PRESERVE not in props:
        yield must_be(path, props, f"must not be empty {place}")


def _in_embedded(path: str, props: Obj) -> Errors:
    if props.get("type") != "object":
        yield must_be(path, props, f"must be object if {EMBEDDED} is true")
    if "additionalProperties" in props:
        yield field.forbidden(f"{path}.additionalProperties", f"must not be used if {EMBEDDED} is set")
    if PRESERVE not in props and not properties(props):
        yield field.required(f"{path}.properties", f"must not be empty if {EMBEDDED} is true without {PRESERVE}")
    yield from _in_meta_fields(path, props)


def _without_int_or_string(props: Obj) -> Obj:
    """A junction may name types only to say `integer or string`."""
    if props.get("anyOf") == _INT_OR_STRING:
        props = props | {"anyOf": []}
    if (every := props.get("allOf")) and every[0].get("anyOf") == _INT_OR_STRING:
        props = props | {"allOf": [every[0] | {"anyOf": []}, *every[1:]]}
    return props


def _in_restrictions(path: str, props: Obj) -> Errors:
    for at, inner in alternatives(path, props):
        yield from _in_junction(at, inner)
    if "pattern" in props:
        try:
            patterns.compiled(props["pattern"])
        except ValueError as error:
            detail = f"must be a valid regular expression, but isn't: {error}"
            yield field.invalid(f"{path}.pattern", props["pattern"], detail)


def _in_junction(path: str, props: Obj) -> Errors:
    yield from _in_restrictions(path, props)
    for at, inner in children(path, props | {"additionalProperties": None}):
        yield from _in_junction(at, inner)
    for keyword in props.keys() & _NOT_IN_JUNCTIONS.keys():
        if keyword != "additionalProperties" or props[keyword] is not False:
            yield field.forbidden(f"{path}.{keyword}", f"must be {_NOT_IN_JUNCTIONS[keyword]} to be structural")
    if "metadata" in properties(props):
        yield field.forbidden(f"{path}.properties[metadata]", "must not be specified in a nested context")


def _undeclared(path: str, props: Obj, declared_path: str, declared: Obj | None) -> Errors:
    """What a junction speaks of must be declared outside it."""
    if declared is None:
        yield field.required(declared_path, f"because it is defined in {path}")
        return
    for at, inner in alternatives(path, props):
        yield from _undeclared(at, inner, declared_path, declared)
    known = dict(children("", declared))
    for step, inner in children("", props | {"additionalProperties": None}):
        yield from _undeclared(path + step, inner, declared_path + step, known.get(step))
