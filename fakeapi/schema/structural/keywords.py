"""Which keywords a schema may use, and how its list and map types must fit together."""

from collections.abc import Iterator
from typing import NamedTuple

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from . import declared_rules
from .props import (
    EMBEDDED,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    META_FIELDS,
    PRESERVE,
    RULES,
    additional,
    alternatives,
    items,
    properties,
)
from .structure import UNSUPPORTED, must_be

_TYPES = ("array", "boolean", "integer", "number", "object", "string")


class _Place(NamedTuple):
    is_root: bool = False
    in_meta: bool = False
    no_defaults: str = ""
    """Why there may be none here."""
    unkeyed_list: str = ""
    """The path of a list above whose items have no earlier selves."""
    cardinality: int | None = 1
    """How many values of this schema an object can hold, if the lists and maps above are all bounded."""

    def within(self, bound: int | None) -> "_Place":
        return self._replace(
            cardinality=None if bound is None or self.cardinality is None else bound * self.cardinality
        )


def nullable_root(path: str) -> FieldError:
    return field.forbidden(f"{path}.nullable", "nullable cannot be true at the root")


def problems(path: str, props: Obj, *, compile_rules: bool, is_new: bool) -> list[FieldError]:
    found: list[FieldError] = []
    uncompiled: list[FieldError] = []
    compiler = declared_rules.Compiler(is_new=is_new)

    def visit(path: str, props: Obj, place: _Place) -> None:
        before = len(found)
        found.extend(_in_keywords(path, props, place))
        for at, inner, inner_place in _below(path, props, place):
            visit(at, inner, inner_place)
        found.extend(_in_extensions(path, props))
        if RULES in props:
            found.extend(declared_rules.problems(path, props))
            if compile_rules and len(found) == before:
                whole = props | {EMBEDDED: True} if place.is_root else props
                uncompiled.extend(compiler.problems(path, whole, place.unkeyed_list, place.cardinality))

    visit(path, props, _Place(is_root=True))
    return [*found, *uncompiled, *compiler.total_problems(path)]


def _below(path: str, props: Obj, place: _Place) -> list[tuple[str, Obj, _Place]]:
    plain = place._replace(is_root=False) if place.is_root else place
    found = []
    if (inner := additional(props)) is not None:
        why = "inside additionalProperties applying to object metadata" if place.in_meta else place.no_defaults
        found.append(
            (f"{path}.additionalProperties", inner, plain.within(props.get("maxProperties"))._replace(no_defaults=why))
        )
    for name, inner in properties(props).items():
        within = plain
        if name in META_FIELDS and (place.is_root or EMBEDDED in props):
            why = f"in top-level {name}" if place.is_root else place.no_defaults
            within = plain._replace(in_meta=True, no_defaults=why)
        found.append((f"{path}.properties[{name}]", inner, within))
    found += [(at, inner, plain) for at, inner in alternatives(path, props)]
    if (inner := items(props)) is not None:
        unkeyed = place.unkeyed_list or ("" if props.get(LIST_TYPE) == "map" else path)
        found.append((f"{path}.items", inner, plain.within(props.get("maxItems"))._replace(unkeyed_list=unkeyed)))
    return found + [(at, inner, plain) for at, inner in _within_unsupported(path, props)]


def _within_unsupported(path: str, props: Obj) -> Iterator[tuple[str, Obj]]:
    """The schemas below a refused keyword whose own faults the real server lists too."""
    if isinstance(props.get("items"), list):
        yield from ((f"{path}.items[{index}]", inner) for index, inner in enumerate(props["items"]))
    for keyword in ("definitions", "dependencies"):
        for name, inner in props.get(keyword, {}).items():
            if isinstance(inner, dict):
                yield f"{path}.{keyword}[{name}]", inner


def _in_keywords(path: str, props: Obj, place: _Place) -> Errors:
    if "type" in props:
        yield from checks.one_of(f"{path}.type", props["type"], _TYPES)
    if "default" in props and place.no_defaults:
        yield field.forbidden(f"{path}.default", f"must not be set {place.no_defaults}")
    for keyword in UNSUPPORTED:
        if keyword in props:
            yield field.forbidden(f"{path}.{keyword}", f"{keyword} is not supported")
    if props.get("type") == "null":
        yield field.forbidden(f"{path}.type", "type cannot be set to null, use nullable as an alternative")
    if isinstance(props.get("items"), list) and props["items"]:
        yield field.forbidden(f"{path}.items", "items must be a schema object and not an array")
    if place.in_meta and EMBEDDED in props:
        yield field.forbidden(f"{path}.{EMBEDDED}", "must not be used inside of resource meta")
    if "uniqueItems" in props:
        detail = "uniqueItems cannot be set to true since the runtime complexity becomes quadratic"
        yield field.forbidden(f"{path}.uniqueItems", detail)
    if properties(props) and props.get("additionalProperties", True) is not True:
        yield field.forbidden(
            f"{path}.additionalProperties", "additionalProperties and properties are mutual exclusive"
        )


def _in_extensions(path: str, props: Obj) -> Errors:
    if props.get(PRESERVE) is False:
        yield field.invalid(f"{path}.{PRESERVE}", False, "must be true or undefined")
    if MAP_TYPE in props:
        if props.get("type") != "object":
            yield must_be(path, props, f"must be object if {MAP_TYPE} is specified")
        yield from checks.one_of(f"{path}.{MAP_TYPE}", props[MAP_TYPE], ("atomic", "granular"))
    list_type, item = props.get(LIST_TYPE), items(props)
    if list_type is not None:
        if props.get("type") != "array":
            yield must_be(path, props, f"must be array if {LIST_TYPE} is specified")
        elif list_type == "set" and item is not None:
            yield from _in_set_item(f"{path}.items", item)
        yield from checks.one_of(f"{path}.{LIST_TYPE}", list_type, ("atomic", "set", "map"))
    if LIST_KEYS in props and list_type != "map":
        at, detail = f"{path}.{LIST_TYPE}", f"must be map if {LIST_KEYS} is non-empty"
        yield field.required(at, detail) if list_type is None else field.invalid(at, list_type, detail)
    if list_type == "map":
        yield from _in_keyed_list(path, props.get(LIST_KEYS, []), item)
    if item is not None and list_type in ("set", "map"):
        if "nullable" in item:
            yield field.forbidden(f"{path}.items.nullable", f"cannot be nullable when {LIST_TYPE} is {list_type}")
        if list_type == "map":
            yield from _in_keys(f"{path}.items", props.get(LIST_KEYS, []), item)


def _in_set_item(path: str, item: Obj) -> Errors:
    detail = f"must be atomic as item of a list with {LIST_TYPE}=set"
    if item.get("type") == "array" and item.get(LIST_TYPE, "atomic") != "atomic":
        yield field.invalid(f"{path}.{LIST_TYPE}", item[LIST_TYPE], detail)
    if item.get("type") == "object" and item.get(MAP_TYPE) != "atomic":
        yield field.invalid(f"{path}.{MAP_TYPE}", item.get(LIST_TYPE), detail)


def _in_keyed_list(path: str, keys: list[str], item: Obj | None) -> Errors:
    because = f"if parent array's {LIST_TYPE} is map"
    if not keys:
        yield field.required(f"{path}.{LIST_KEYS}", f"must not be empty if {LIST_TYPE} is map")
    if item is None:
        yield field.required(f"{path}.items", f"must have a schema if {LIST_TYPE} is map")
    elif item.get("type") != "object":
        yield field.invalid(f"{path}.items.type", item.get("type", ""), f"must be object {because}")
    else:
        for index, key in enumerate(keys):
            if key not in properties(item):
                yield field.invalid(f"{path}.{LIST_KEYS}", keys, "entries must all be names of item properties")
            elif properties(item)[key].get("type") in ("array", "object"):
                yield field.invalid(
                    f"{path}.items.properties[{key}].type", "object", f"must be a scalar type {because}"
                )
            if key in keys[:index]:
                yield field.invalid(f"{path}.{LIST_KEYS}", keys, "must not contain duplicate entries")


def _in_keys(path: str, keys: list[str], item: Obj) -> Errors:
    because = f"this property is in {LIST_KEYS}, so it"
    for key in filter(properties(item).__contains__, keys):
        at, inner = f"{path}.properties[{key}]", properties(item)[key]
        if key not in item.get("required", ()) and "default" not in inner:
            yield field.required(f"{at}.default", f"{because} must have a default or be a required property")
        if "nullable" in inner:
            yield field.forbidden(f"{at}.nullable", f"{because} cannot be nullable")
