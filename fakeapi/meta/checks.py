"""Checks that the fields of many kinds share. Each returns its errors, usually none."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from . import field, names
from .field import FieldError
from .objects import Obj

Errors = Iterator[FieldError]
MAX_ANNOTATION_BYTES = 256 * 1024
_HTTP_PATH = r"[A-Za-z0-9/\-._~%!$&'()*+,;=:]+"
_reason = names.rule(
    "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?",
    None,
    "a condition reason must start with alphabetic character, optionally followed by a string of alphanumeric "
    "characters or '_,:', and must end with an alphanumeric character or '_'",
    "my_name",
    "MY_NAME",
    "MyName",
    "ReasonA,ReasonB",
    "ReasonA:ReasonB",
)


def follows(rule: Callable[[Any], Sequence[str]], path: str, value: Any) -> Sequence[FieldError]:
    """Holds a value against a rule from `names`."""
    problems = rule(value)
    return [field.invalid(path, value, problem) for problem in problems] if problems else ()


def non_negative(path: str, value: int | None) -> Sequence[FieldError]:
    return [field.invalid(path, value, "must be greater than or equal to 0")] if value and value < 0 else ()


def one_of(path: str, value: Any, supported: Collection[str]) -> Sequence[FieldError]:
    return () if value in supported else [field.unsupported(path, value, supported)]


def unchanged(path: str, new: Any, old: Any) -> Sequence[FieldError]:
    return () if new == old else [field.immutable(path, new)]


def dry_run(values: Sequence[str]) -> Sequence[FieldError]:
    return [field.unsupported("dryRun", values, ["All"])] if any(value != "All" for value in values) else ()


def domain_prefixed_path(path: str, value: str) -> Errors:
    """Such as `acme.io/foo`, the form of a controller's name."""
    domain, _, rest = value.partition("/")
    if not value:
        yield field.required(path)
    elif not domain or not rest:
        yield field.invalid(path, value, 'must be a domain-prefixed path (such as "acme.io/foo")')
    else:
        yield from follows(names.dns_subdomain, path, domain)
        if not re.fullmatch(_HTTP_PATH, rest):
            yield field.invalid(path, rest, f"Invalid path (regex used for validation is '{_HTTP_PATH}')")


def labels(path: str, values: Mapping[str, str]) -> Errors:
    for key, value in values.items():
        yield from follows(names.qualified_name, path, key)
        yield from follows(names.label_value, path, value)


def annotations(path: str, values: Mapping[str, str]) -> Errors:
    size = 0
    for key, value in values.items():
        size += len(key.encode()) + len(value.encode())
        for problem in names.qualified_name(key.lower()):
            yield field.invalid(path, key, problem)
    if size > MAX_ANNOTATION_BYTES:
        yield field.too_long(path, MAX_ANNOTATION_BYTES)


def template_metadata(path: str, meta: Obj) -> Errors:
    """The template of a claim may have only labels and annotations."""
    yield from annotations(f"{path}.annotations", meta.get("annotations", {}))
    yield from labels(f"{path}.labels", meta.get("labels", {}))
    for name, value in meta.items():
        if value is not None and name not in ("annotations", "labels"):
            yield field.forbidden(f"{path}.{'uID' if name == 'uid' else name}", "cannot be set")


def label_selector(path: str, selector: Obj | None) -> Errors:
    if not selector:
        return
    yield from labels(f"{path}.matchLabels", selector.get("matchLabels", {}))
    for index, term in enumerate(selector.get("matchExpressions", ())):
        at, values = f"{path}.matchExpressions[{index}]", term.get("values", ())
        if term["operator"] in ("In", "NotIn"):
            if not values:
                yield field.required(f"{at}.values", "must be specified when `operator` is 'In' or 'NotIn'")
        elif term["operator"] not in ("Exists", "DoesNotExist"):
            yield field.invalid(f"{at}.operator", term["operator"], "not a valid selector operator")
        elif values:
            yield field.forbidden(f"{at}.values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
        yield from follows(names.qualified_name, f"{at}.key", term["key"])
        for position, value in enumerate(values):
            yield from follows(names.label_value, f"{at}.values[{position}]", value)


def conditions(path: str, listed: list[Obj]) -> Errors:
    seen: set[str] = set()
    for index, condition in enumerate(listed):
        at, kind, reason = f"{path}[{index}]", condition["type"], condition["reason"]
        if kind in seen:
            yield field.duplicate(f"{at}.type", kind)
        seen.add(kind)
        yield from follows(names.qualified_name, f"{at}.type", kind)
        yield from one_of(f"{at}.status", condition["status"], ("False", "True", "Unknown"))
        if (generation := condition.get("observedGeneration", 0)) < 0:
            yield field.invalid(f"{at}.observedGeneration", generation, "must be greater than or equal to zero")
        if not condition.get("lastTransitionTime"):
            yield field.required(f"{at}.lastTransitionTime")
        yield from follows(_reason, f"{at}.reason", reason) if reason else [field.required(f"{at}.reason")]
        for name, limit in (("reason", 1024), ("message", 32768)):
            if len(condition[name].encode()) > limit:
                yield field.too_long(f"{at}.{name}", limit)
