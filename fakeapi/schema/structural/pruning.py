"""Decoding of custom objects: unknown fields and stray nulls go, defaults come. Types are validated later."""

from typing import Any

from fakeapi.meta import field
from fakeapi.meta.objects import Obj

from .. import decode, types
from ..scalars import DecodeError, Mismatch
from .props import EMBEDDED, META_FIELDS, PRESERVE, additional, child, items, properties

_INT64 = 2**63
_NOTHING: Obj = {}
_ANYTHING: Obj = {PRESERVE: True}


def resource(props: Obj, value: Any, unknown: list[str]) -> Obj:
    """The empty object stays empty: it is what a first write is compared with."""
    if not isinstance(value, dict):
        raise Mismatch(value, "map[string]interface {}")
    if not value:
        return {"metadata": {}}
    return _object(props, value | {"metadata": value.get("metadata") or {}}, unknown, "", keep=False, is_resource=True)


def pruned(props: Obj, value: Any, unknown: list[str], path: str = "", *, keep: bool = False) -> Any:
    """`keep` is for the items of a list that preserves unknown fields."""
    if isinstance(value, dict):
        return _object(props, value, unknown, path, keep=keep, is_resource=EMBEDDED in props)
    if isinstance(value, list):
        inner, keep = items(props) or _NOTHING, keep or PRESERVE in props
        default = None if "nullable" in inner else inner.get("default")
        return [
            pruned(inner, default if item is None else item, unknown, f"{path}[{index}]", keep=keep)
            for index, item in enumerate(value)
        ]
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < _INT64 else value
    if type(value) is int and not -_INT64 <= value < _INT64:
        return float(value)
    return value


def _object(props: Obj, value: Obj, unknown: list[str], path: str, *, keep: bool, is_resource: bool) -> Obj:
    named, other = properties(props), additional(props)
    result = {}
    for name, part in value.items():
        inner = named.get(name, other)
        if is_resource and name in META_FIELDS:
            result[name] = _meta_field(inner or _NOTHING, name, part, unknown, path)
        elif inner is None:
            if "additionalProperties" in props:
                result[name] = pruned(_NOTHING, part, unknown)
            elif keep or PRESERVE in props:
                result[name] = pruned(_ANYTHING, part, unknown)
            else:
                unknown.append(name)
        elif type(part) is str:
            result[name] = part
        elif part is not None or "nullable" in inner:
            result[name] = pruned(inner, part, unknown, child(path, name))
        elif inner.get("default") is not None:
            result[name] = pruned(inner, inner["default"], [])
    for name, inner in named.items():
        if "default" in inner and name not in result and (default := inner["default"]) is not None:
            is_meta = is_resource and name in META_FIELDS
            result[name] = _meta_field(inner, name, default, [], path) if is_meta else pruned(inner, default, [])
    return dict(sorted(result.items()))


def _meta_field(props: Obj, name: str, value: Any, unknown: list[str], path: str) -> Any:
    if name != "metadata":
        if not isinstance(value, str):
            raise DecodeError(field.invalid(child(path, name), value, "must be a string"))
        return value
    if path and isinstance(value, dict):
        given = {key: inner["default"] for key, inner in properties(props).items() if "default" in inner}
        value = given | value
    try:
        return decode.decode(types.named(f"{types.META}.ObjectMeta"), {} if value is None else value, unknown)
    except DecodeError as error:
        if not path:
            raise
        raise DecodeError(field.invalid(child(path, name), value, str(error))) from None
