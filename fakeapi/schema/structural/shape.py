"""The `Schema` of a custom resource, by which it is merged and owned as built-in kinds are."""

from functools import partial

from fakeapi.meta.objects import Obj

from .. import types
from ..model import ANY, Field, Schema
from . import pruning
from .props import EMBEDDED, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, additional, items, properties

_SCALARS = {"string": "string", "integer": "int64", "number": "float", "boolean": "bool"}


def of_resource(props: Obj, name: str) -> Schema:
    schema = _object(props | {EMBEDDED: True}, tolerant=False)
    schema.name, schema.atomic, schema.decoder = name, False, partial(pruning.resource, props)
    return schema


def _of(props: Obj, *, tolerant: bool) -> Schema:
    """All that is below a schema that preserves unknown fields is `tolerant`."""
    kind = props.get("type", "")
    if kind in _SCALARS:
        is_untyped = kind == "string" and props.get("format", "byte") != "byte"
        return ANY if is_untyped else types.named(_SCALARS[kind])
    if kind == "array":
        inner = items(props) or {}
        item = _of(inner | {PRESERVE: True} if PRESERVE in props else inner, tolerant=tolerant)
        keys = tuple(sorted(props.get(LIST_KEYS, ())))
        return Schema("list", item=item, atomic=props.get(LIST_TYPE, "atomic") == "atomic", list_keys=keys)
    return _object(props, tolerant=tolerant) if kind == "object" else ANY


def _object(props: Obj, *, tolerant: bool) -> Schema:
    tolerant = tolerant or PRESERVE in props
    fields = {
        name: Field(name, _of(inner, tolerant=tolerant), omit="empty", pointer=True, default=inner.get("default"))
        for name, inner in properties(props).items()
    }
    if EMBEDDED in props:
        fields |= {name: Field(name, types.named("string"), omit="empty") for name in ("apiVersion", "kind")}
        fields["metadata"] = Field("metadata", types.named(f"{types.META}.ObjectMeta"), omit="empty")
    item = ANY if PRESERVE in props or "additionalProperties" in props else None
    if (other := additional(props)) is not None:
        item = _of(other, tolerant=tolerant)
    atomic = props.get(MAP_TYPE) == "atomic"
    return Schema("object", fields=fields, item=item, atomic=atomic, tolerant=tolerant or not fields)
