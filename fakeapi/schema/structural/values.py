"""Validation of a value against the OpenAPI keywords of its schema."""

from decimal import Decimal
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

from .. import formats, patterns
from .props import (
    ABSENT,
    INT_OR_STRING,
    NO_PATH,
    additional,
    child,
    identity,
    is_unchanged,
    items,
    old_field,
    old_items,
    properties,
)

_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def problems(
    props: Obj, value: Any, old: Any = ABSENT, base: str = "", *, any_format: bool = False
) -> list[FieldError]:
    """`base` leads the path of each error, but is not in its message.

    With `any_format`, as for a default, a wrong type is blamed on the format even if that is unknown.
    """
    check = _Check(base, any_format)
    check.value(props, value, old, "")
    return list(dict.fromkeys(check.errors))


def go_number(number: float) -> str:
    """Formats a float64 as Go's `%v` does."""
    exact = Decimal(repr(float(number))).normalize()
    if -4 <= exact.adjusted() < 6:
        return f"{exact:f}"
    digits, _, exponent = f"{exact:e}".partition("e")
    return f"{digits}e{int(exponent):+03d}"


def shown(value: Any) -> Any:
    return field.Verbatim(go_number(value)) if type(value) is float else value


def _format_of(props: Obj) -> str:
    """The format, if it is one that counts for the type."""
    name: str = props.get("format", "")
    return name if props.get("type", "string") == "string" and formats.check_of(name) else ""


class _Check:
    """One walk over a value."""

    def __init__(self, base: str, any_format: bool) -> None:
        self.base, self.any_format = base, any_format
        self.errors: list[FieldError] = []
        self.score = 0
        """How much was looked at. Of several failed alternatives, the one that got furthest is reported."""

    def value(self, props: Obj, value: Any, old: Any, name: str) -> None:
        if old is not ABSENT and is_unchanged(value, old):
            return
        kind = _TYPES.get(type(value)) or ("object" if isinstance(value, dict) else "array")
        if kind != props.get("type"):
            self._type(props, kind, name)
        if value is not None:
            self.score += 1
            if "anyOf" in props or "oneOf" in props or "allOf" in props or "not" in props:
                self._junctions(props, value, name)
            if kind == "string":
                self._string(props, value, name)
            elif kind in ("integer", "number"):
                self._number(props, value, name)
            elif kind == "array":
                self._list(props, value, old, name)
        if "enum" in props and not _is_among(value, props["enum"]):
            listed = [each if isinstance(each, str) else field.show(each) for each in props["enum"]]
            self.errors.append(field.unsupported(self._path(name), shown(value), listed))
        if kind == "object":
            self._object(props, value, old, name)

    def _path(self, name: str) -> str:
        return (child(self.base, name) if name else self.base) or NO_PATH

    def _invalid(self, name: str, value: Any, detail: str) -> None:
        self.errors.append(field.invalid(self._path(name), shown(value), f"{name} in body {detail}"))

    def _wrong_type(self, name: str, wanted: str, found: str) -> None:
        detail = f"{name} in body must be of type {wanted}: {field.quote(found)}"
        self.errors.append(field.wrong_type(self._path(name), found, detail))

    def _unplaced(self, detail: str) -> None:
        self.errors.append(field.invalid(self._path(""), "", detail))

    def _type(self, props: Obj, kind: str, name: str) -> None:
        wanted = "integer,string" if INT_OR_STRING in props else props.get("type", "")
        if not wanted or kind in wanted or (kind, wanted) == ("integer", "number"):
            return
        if kind == "null" and "nullable" in props:
            return
        form = props.get("format", "") if self.any_format else _format_of(props)
        if form and kind not in ("string", "array", "null"):
            self._wrong_type(name, form, {"integer": "int64", "number": "float64"}.get(kind, ""))
        elif not (form and kind != "null" and wanted in ("string", "object", "array", "boolean")):
            self._wrong_type(name, wanted, kind)

    def _junctions(self, props: Obj, value: Any, name: str) -> None:
        def tried(inner: Obj) -> _Check:
            check = _Check(self.base, self.any_format)
            check.value(inner, value, ABSENT, name)
            return check

        def fail(detail: str, closest: list[_Check]) -> None:
            self._unplaced(f"{field.quote(name)} must {detail}")
            if closest:
                self.errors += max(closest, key=lambda check: check.score).errors

        if (checks := [tried(inner) for inner in props.get("anyOf", ())]) and all(each.errors for each in checks):
            fail("validate at least one schema (anyOf)", checks)
        checks = [tried(inner) for inner in props.get("oneOf", ())]
        if checks and (valid := sum(not each.errors for each in checks)) != 1:
            found = f"{valid} valid alternatives" if valid else "none valid"
            fail(f"validate one and only one schema (oneOf). Found {found}", [] if valid else checks)
        checks = [tried(inner) for inner in props.get("allOf", ())]
        if failed := [each for each in checks if each.errors]:
            self.errors += [error for each in failed for error in each.errors]
            fail("validate all the schemas (allOf)" + ". None validated" * (len(failed) == len(checks)), [])
        if "not" in props and not tried(props["not"]).errors:
            fail("not validate the schema (not)", [])

    def _string(self, props: Obj, value: str, name: str) -> None:
        if len(value) > props.get("maxLength", len(value)):
            self.errors.append(field.too_long(self._path(name), props["maxLength"]))
        elif len(value) < props.get("minLength", 0):
            self._invalid(name, value, f"should be at least {props['minLength']} chars long")
        elif "pattern" in props and not patterns.compiled(props["pattern"]).search(value):
            self._invalid(name, value, f"should match '{props['pattern']}'")
        if "format" in props and (is_valid := formats.check_of(_format_of(props))) and not is_valid(value):
            self._wrong_type(name, props["format"], value)

    def _number(self, props: Obj, value: float, name: str) -> None:
        def limit(keyword: str) -> tuple[float, str]:
            """An integer is compared with the whole part of a limit."""
            bound = props[keyword]
            return (int(bound), str(int(bound))) if type(value) is int else (bound, go_number(bound))

        if "multipleOf" in props:
            factor, text = limit("multipleOf")
            if factor <= 0:
                detail = f"factor MultipleOf declared for {name} must be positive: {text}"
                self.errors.append(field.invalid(self._path(name), field.Verbatim(text), detail))
            elif not _is_multiple(value, factor):
                self._invalid(name, value, f"should be a multiple of {text}")
        for keyword, sign, word in (("minimum", -1, "greater"), ("maximum", 1, "less")):
            if keyword in props:
                (bound, text), exclusive = limit(keyword), f"exclusive{keyword.title()}" in props
                if sign * value > sign * bound or (exclusive and value == bound):
                    self._invalid(name, value, f"should be {word} than {'' if exclusive else 'or equal to '}{text}")

    def _list(self, props: Obj, value: list[Any], old: Any, name: str) -> None:
        if (inner := items(props)) is not None:
            for index, (item, before) in enumerate(zip(value, old_items(props, value, old), strict=True)):
                self.value(inner, item, before, f"{name}[{index}]")
        self._count(props, "Items", len(value), name)

    def _object(self, props: Obj, value: Obj, old: Any, name: str) -> None:
        self._count(props, "Properties", len(value), name)
        named, other = properties(props), additional(props)
        for key, part in value.items():
            if (inner := named.get(key, other)) is not None:
                self.value(inner, part, old_field(old, key), child(name, key))
            elif props.get("additionalProperties") is False:
                self.errors.append(
                    field.invalid(self._path(name), key, f"{name}.{key} in body is a forbidden property")
                )
        for key in props.get("required", ()):
            if key not in value:
                self.errors.append(field.required(self._path(child(name, key))))

    def _count(self, props: Obj, what: str, count: int, name: str) -> None:
        if count < (least := props.get("min" + what, 0)):
            self._invalid(name, count, f"should have at least {least} {what.lower()}")
        if count > (most := props.get("max" + what, count)):
            self.errors.append(field.too_many(self._path(name), count, most))


def _is_among(value: Any, allowed: list[Any]) -> bool:
    """A fraction is cut off before it is compared with an integer."""
    if type(value) is str:
        return value in allowed
    spellings = (
        {identity(value), identity(int(value))} if type(value) is float and abs(value) < 2**63 else {identity(value)}
    )
    return not spellings.isdisjoint(map(identity, allowed))


def _is_multiple(value: float, factor: float) -> bool:
    if type(value) is int and type(factor) is int:
        return value % factor == 0
    times = value / factor
    return abs(times) < 2**53 and abs(times - round(times)) <= 1e-9 * abs(times)
