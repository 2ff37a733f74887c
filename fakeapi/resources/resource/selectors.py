"""The CEL expressions that select devices. Upstream: k8s.io/dynamic-resource-allocation/cel."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.schema.cel import CelError, Unavailable

from ..admissionregistration import expressions

_MAX_BYTES = 10 * 1024


class _Domains(dict[str, Obj]):
    """An unknown domain has nothing in it, and is no error."""

    def __missing__(self, domain: str) -> Obj:
        return {}


@lru_cache(maxsize=1024)
def _compiled(text: str) -> expressions.Compiled:
    from fakeapi.schema.cel.library.quantities import Quantity
    from fakeapi.schema.cel.types import DYN, HIDDEN, STRING, Type, map_of, object_of

    if "cel.bind" in text:
        return Unavailable("it lacks the macro cel.bind")
    attributes, capacity = (map_of(STRING, map_of(STRING, of)) for of in (DYN, Type(Quantity.TYPE, fields=HIDDEN)))
    device = object_of("kubernetes.DRADevice", driver=STRING, attributes=attributes, capacity=capacity)
    found = expressions.compiled(text, {"device": device})
    if isinstance(found, Exception) or found.type.name in ("bool", "dyn"):
        return found
    return CelError(f"must evaluate to bool or the unknown type, not {found.type.full_name}")


def validate(path: str, selector: Obj) -> Errors:
    if "cel" not in selector:
        yield field.required(f"{path}.cel")
    elif len((text := selector["cel"]["expression"]).encode()) > _MAX_BYTES:
        yield field.too_long(f"{path}.cel.expression", _MAX_BYTES)
    else:
        yield from expressions.problems(f"{path}.cel.expression", text, _compiled(text))


def warnings(holder: Obj) -> Iterator[str]:
    for text in (selector["cel"]["expression"] for selector in holder.get("selectors", ())):
        if isinstance(why := _compiled(text), Unavailable):
            yield f"fakeapi takes every device to match the selector {field.quote(text)}: {why}"


def matches(text: str, driver: str, device: Obj) -> bool:
    """Raises CelError if the expression fails for this device."""
    from fakeapi.schema.cel.errors import CostExceeded
    from fakeapi.schema.cel.library import quantities, semver
    from fakeapi.schema.cel.program import Budget
    from fakeapi.schema.cel.values import type_name

    def by_domain(section: str, convert: Callable[[Obj], Any]) -> _Domains:
        found = _Domains()
        for name, value in device.get(section, {}).items():
            domain, _, short = name.rpartition("/")
            found.setdefault(domain or driver, {})[short] = convert(value)
        return found

    def attribute(value: Obj) -> Any:
        return semver.parse(value["version"]) if "version" in value else next(iter(value.values()))

    if isinstance(program := _compiled(text), Unavailable):
        return True
    if isinstance(program, CelError):
        raise CelError(str(program))
    attributes = by_domain("attributes", attribute)
    capacity = by_domain("capacity", lambda each: quantities.parse(each["value"]))
    try:
        result = program.run({"device": {"driver": driver, "attributes": attributes, "capacity": capacity}}, Budget())
    except CostExceeded:
        raise CelError("operation cancelled: actual cost limit exceeded") from None
    if not isinstance(result, bool):
        raise CelError(f"CEL result of type {type_name(result)} could not be converted to bool")
    return result
