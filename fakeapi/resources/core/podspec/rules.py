"""Small checks that several parts of a pod spec share."""

from collections.abc import Collection, Sequence
from typing import Any

import orjson

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj

MAX_INT32 = 2**31 - 1


def required(path: str, holder: Obj, *fields: str) -> list[FieldError]:
    return [field.required(f"{path}.{name}") for name in fields if not holder.get(name)]


def chosen(path: str, value: str | None, supported: Collection[str]) -> Sequence[FieldError]:
    """One of `supported`, and not left empty."""
    return checks.one_of(path, value, supported) if value else [field.required(path)]


def between(path: str, value: int, low: int, high: int) -> Sequence[FieldError]:
    return () if low <= value <= high else [field.invalid(path, value, f"must be between {low} and {high}, inclusive")]


def no_backsteps(path: str, value: str) -> Sequence[FieldError]:
    return [field.invalid(path, value, "must not contain '..'")] if ".." in value.split("/") else ()


def descending_path(path: str, value: str) -> Errors:
    if value.startswith("/"):
        yield field.invalid(path, value, "must be a relative path")
    yield from no_backsteps(path, value)


def as_struct(value: Obj, /, **zeros: Any) -> Obj:
    """As a message shows the server's own form of a struct: capitalised names, in order, none left out."""
    return {name[0].upper() + name[1:]: value.get(name, zero) for name, zero in zeros.items()}


def diff(old: Obj, new: Obj) -> str:
    """What ends the message about a change that is not allowed."""
    import difflib  # only a refusal needs it

    layout = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS
    before, after = (orjson.dumps(each, option=layout).decode().splitlines() for each in (old, new))
    return "".join(f"{line}\n" for line in list(difflib.unified_diff(before, after, lineterm=""))[2:])
