"""The options of a request, from its query string or, for a delete, its body."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from multidict import MultiMapping

from fakeapi.meta import checks, errors, field, selectors, times
from fakeapi.meta.checks import Errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import FieldError, quote
from fakeapi.meta.objects import Obj
from fakeapi.registry import delete, reads
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import DeleteOptions, Query

Params = MultiMapping[str]
_MAX_MANAGER = 128


def flag(params: Params, name: str) -> bool | None:
    return None if name not in params else params[name].lower() not in ("false", "0")


def integer(params: Params, name: str) -> int | None:
    if (text := params.get(name)) is None:
        return None
    if not re.fullmatch("[+-]?[0-9]+", text):
        raise errors.bad_request(f"strconv.ParseInt: parsing {quote(text)}: invalid syntax")
    digits = text.lstrip("+-0") or "0"
    if len(digits) > 19 or int(digits) >= 2**63 + text.startswith("-"):
        raise errors.bad_request(f"strconv.ParseInt: parsing {quote(text)}: value out of range")
    return -int(digits) if text.startswith("-") else int(digits)


def timeout(params: Params) -> float | None:
    """The real seconds that the client gives a request."""
    try:
        seconds = times.parse_duration(text) if (text := params.get("timeout")) else 0
    except ValueError as error:
        raise errors.bad_request(f"invalid timeout specified in the request URL - {error}") from None
    return seconds if seconds > 0 else None


def is_pretty(params: Params, user_agent: str) -> bool:
    """Whether to indent JSON: on request, and for the programs that people use by hand."""
    if text := params.get("pretty"):
        return text in ("1", "t", "T", "true", "True", "TRUE")
    return user_agent.startswith(("curl", "Wget", "Mozilla"))


def manager_of(user_agent: str) -> str:
    return "".join(filter(str.isprintable, user_agent.partition("/")[0]))[:_MAX_MANAGER] or "unknown"


def _refuse(kind: str, problems: Iterable[FieldError]) -> None:
    errors.refuse_invalid("meta.k8s.io", kind, "", problems)


def with_write_options(call: Call, params: Params, *, applies: bool = False) -> Call:
    _refuse(f"{call.verb.title()}Options", _check_write_options(call, params, applies=applies))
    manager, validation = params.get("fieldManager") or call.manager, params.get("fieldValidation") or "Warn"
    return call._replace(manager=manager, dry_run="dryRun" in params, validation=validation)


def _check_write_options(call: Call, params: Params, *, applies: bool) -> Errors:
    if applies and not params.get("fieldManager"):
        yield field.required("fieldManager", "is required for apply patch")
    if call.verb == "patch" and not applies and "force" in params:
        yield field.forbidden("force", "may not be specified for non-apply patch")
    manager = params.get("fieldManager", "")
    if len(manager.encode(errors="replace")) > _MAX_MANAGER:
        yield field.too_long("fieldManager", _MAX_MANAGER)
    position = 0
    for char in manager:
        if not char.isprintable():
            detail = f"invalid character U+{ord(char):04X} (at position {position})"
            yield field.invalid("fieldManager", manager, detail)
        position += len(char.encode())
    yield from checks.dry_run(params.getall("dryRun", []))
    yield from checks.one_of("fieldValidation", params.get("fieldValidation", ""), ("", "Ignore", "Strict", "Warn"))


def delete_options(params: Params, body: Obj | None) -> tuple[DeleteOptions, bool]:
    """Returns the options, and whether it is a dry run. A decoded body takes the place of the query."""
    given: dict[str, Any] = body or {}
    if body is None:
        given = {
            "gracePeriodSeconds": integer(params, "gracePeriodSeconds"),
            "propagationPolicy": params.get("propagationPolicy"),
            "orphanDependents": flag(params, "orphanDependents"),
            "dryRun": params.getall("dryRun", []),
            "preconditions": {name: params.get(name) for name in ("uid", "resourceVersion")},
        }
    return delete.options_of(given), bool(given.get("dryRun"))


def query(call: Call, params: Params) -> Query:
    labels = selectors.parse_labels(params.get("labelSelector", ""))
    fields = selectors.parse_fields(params.get("fieldSelector", ""))
    if call.name:
        fields = selectors.Selector((*fields, selectors.Requirement("metadata.name", "=", (call.name,))))
    limit, _ = integer(params, "limit"), integer(params, "timeoutSeconds")
    _refuse("ListOptions", _check_watch_options(params) if call.verb == "watch" else _check_list_options(params))
    exact = params.get("resourceVersionMatch") == "Exact"
    version, token = resource_version(call, params), params.get("continue", "")
    return Query(labels, fields, version, exact, limit or 0, token, flag(params, "sendInitialEvents"))


def allows_an_old_list(params: Mapping[str, str]) -> bool:
    """Whether a list may be answered from a cache that is behind, as long as that has reached the version it names."""
    is_paged = params.get("limit", "0") != "0" and params.get("resourceVersion") != "0"
    match = params.get("resourceVersionMatch", "Exact" if is_paged else "NotOlderThan")
    return bool(params.get("resourceVersion")) and match == "NotOlderThan" and not params.get("continue")


def resource_version(call: Call, params: Params) -> int | None:
    if not (text := params.get("resourceVersion")):
        return None
    try:
        version = reads.parse_version(text)
    except ValueError as error:
        problem = field.invalid("resourceVersion", text, str(error))
        if call.verb in ("get", "watch"):
            raise errors.failure(str(problem)) from None
        raise errors.bad_request(f"invalid resource version: {problem}") from None
    current = call.registry.store.version
    if version > current and (call.verb != "watch" or flag(params, "sendInitialEvents")):
        cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
        message = f"Timeout: Too large resource version: {version}, current: {current}"
        raise ApiError(504, "Timeout", message, {"causes": [cause], "retryAfterSeconds": 1})
    return version


def _check_list_options(params: Params) -> Errors:
    name, version = "resourceVersionMatch", params.get("resourceVersion")
    if match := params.get(name):
        if not version:
            yield field.forbidden(name, f"{name} is forbidden unless resourceVersion is provided")
        if params.get("continue"):
            yield field.forbidden(name, f"{name} is forbidden when continue is provided")
        yield from checks.one_of(name, match, ("Exact", "NotOlderThan", ""))
        if match == "Exact" and version == "0":
            yield field.forbidden(name, f'{name} "exact" is forbidden for resourceVersion "0"')
    if "sendInitialEvents" in params:
        yield field.forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list")


def _check_watch_options(params: Params) -> Errors:
    name = "resourceVersionMatch"
    match = params.get(name)
    if "sendInitialEvents" in params and match != "NotOlderThan":
        yield field.forbidden(name, f"sendInitialEvents requires setting {name} to NotOlderThan")
    if match:
        if "sendInitialEvents" not in params:
            yield field.forbidden(name, f"{name} is forbidden for watch unless sendInitialEvents is provided")
        yield from checks.one_of(name, match, ("NotOlderThan",))
        if params.get("continue"):
            yield field.forbidden(name, f"{name} is forbidden when continue is provided")
