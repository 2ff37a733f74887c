"""The four kinds of patch. Each derives a body from the current object.

Upstream: k8s.io/apiserver/pkg/endpoints/handlers/patch.go.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import orjson

from fakeapi.meta import errors, field
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, copy, merged
from fakeapi.rest.interfaces import Call
from fakeapi.rest.strategy import Strategy
from fakeapi.schema import json
from fakeapi.schema.patch import strategic
from fakeapi.schema.scalars import DecodeError, Mismatch, json_type

from . import apply, decoding
from .stored import storage_of

JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
APPLY_PATCH = "application/apply-patch+yaml"
MAX_OPERATIONS = 10_000
MAX_COPIED_BYTES = 3 * 1024 * 1024


def accepted_types(strategy: Strategy) -> tuple[str, ...]:
    return (JSON_PATCH, MERGE_PATCH, *[STRATEGIC_PATCH] * strategy.built_in, APPLY_PATCH)


async def patch(call: Call, media_type: str, data: bytes, *, force: bool = False) -> Obj:
    if media_type == APPLY_PATCH:
        config = apply.read_config(call, data)
        apply.check(call, config)
        call = call._replace(keeps_managed_fields=True)
        merge = partial(apply.draft_of, call, config, force=force)
        return await storage_of(call).apply(call, config, merge, force=force)

    def edit(old: Obj | None) -> Obj:
        if old is None:
            raise errors.not_found(call.resource, call.name)
        duplicates: list[str] = []
        sent = _parse(media_type, data, duplicates)
        patched = _PATCHERS[media_type](call, old, sent)
        try:
            if media_type == JSON_PATCH:
                _report_operations(call, sent, duplicates)
                duplicates = []
            return decoding.decoded(call, patched, old, duplicates)
        except DecodeError as error:
            is_strategic = media_type == STRATEGIC_PATCH
            shown = strategic.go_value(sent) if is_strategic else orjson.dumps(patched).decode()
            why = error.as_converted() if is_strategic and isinstance(error, Mismatch) else str(error)
            raise errors.invalid("", "", "", [field.invalid("patch", shown, why)]) from None

    return await storage_of(call).update(call, edit)


def _parse(media_type: str, data: bytes, duplicates: list[str]) -> Any:
    shape, go_type = (list, "[]handlers.jsonPatchOp") if media_type == JSON_PATCH else (dict, "map[string]interface {}")
    try:
        sent = json.load(data, duplicates)
        if sent is not None and not isinstance(sent, shape):
            raise ValueError(f"json: cannot unmarshal {json_type(sent)} into Go value of type {go_type}")
        for operation in sent if isinstance(sent, list) else ():
            _check_shape(operation)
    except ValueError as error:
        raise errors.bad_request(
            str(error) if media_type == STRATEGIC_PATCH else f"error decoding patch: {error}"
        ) from None
    if sent is None and media_type == MERGE_PATCH:
        raise errors.bad_request("Invalid JSON Patch")
    return sent or shape()


def _check_shape(operation: Any) -> None:
    if not isinstance(operation, dict | None):
        raise ValueError(f"json: cannot unmarshal {json_type(operation)} into Go value of type handlers.jsonPatchOp")
    for name in ("op", "path", "from"):
        if not isinstance(value := (operation or {}).get(name), str | None):
            found = json_type(value)
            raise ValueError(f"json: cannot unmarshal {found} into Go struct field jsonPatchOp.{name} of type string")


def _report_operations(call: Call, operations: list[Obj], duplicates: list[str]) -> None:
    """Holds the patch itself to `fieldValidation`."""
    problems = [f"json patch duplicate field {quote(path)}" for path in duplicates]
    for index, operation in enumerate(operations):
        unknown = (name for name in operation if name not in ("op", "path", "from", "value"))
        problems += [f"json patch unknown field {quote(f'[{index}].{name}')}" for name in unknown]
    if problems and call.validation == "Strict":
        raise DecodeError(f"strict decoding error: {', '.join(problems[:100])}")
    for problem in problems[:100] if call.validation == "Warn" else ():
        call.warn(problem)


def _strategic(call: Call, old: Obj, sent: Obj) -> Obj:
    try:
        patched = strategic.apply_patch(call.body_schema, old, sent)
        return patched | dict(zip(("apiVersion", "kind"), call.body_type, strict=True))
    except strategic.MalformedDirective as error:
        raise errors.bad_request(str(error)) from None
    except strategic.PatchError as error:
        raise errors.failure(str(error)) from None


def json_patch(call: Call, old: Obj, operations: list[Any]) -> Any:
    import jsonpatch
    import jsonpointer

    if len(operations) > MAX_OPERATIONS:
        raise errors.too_large(
            f"The allowed maximum operations in a JSON patch is {MAX_OPERATIONS}, got {len(operations)}"
        )
    document, copied = copy(old), 0
    try:
        for sent in operations:
            operation = {"value": None} | sent
            operation |= {
                name: _with_plain_indexes(document, sent, name) for name in ("path", "from") if sent.get(name)
            }
            parent, step = jsonpointer.JsonPointer(operation["path"]).to_last(document)
            # Go's library takes a missing key for null.
            if isinstance(parent, dict) and step is not None and operation["op"] == "replace":
                parent.setdefault(step, None)
            if operation["op"] == "test":
                # Without a value, a test of a missing key crashes the real handler. So it must not pass here.
                if _spelling(_value_at(document, operation["path"])) != _spelling(sent["value"]):
                    raise ValueError("the test fails")
                continue
            if operation["op"] == "copy":
                operation |= {"op": "add", "value": copy(_value_at(document, operation["from"]))}
                copied += len(orjson.dumps(operation["value"]))
            if copied > MAX_COPIED_BYTES:
                raise ValueError("too much is copied")
            document = jsonpatch.apply_patch(document, [operation], in_place=True)
        return json.load(orjson.dumps(document))
    except (
        jsonpatch.JsonPatchException,
        jsonpointer.JsonPointerException,
        LookupError,
        AttributeError,
        TypeError,
        ValueError,
    ):
        raise ApiError(422, "Invalid", "the server rejected our request due to an error in our request", {}) from None


def _spelling(value: Any) -> bytes:
    """Go's library compares scalars as text, so 1.0 is not 1."""
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def _value_at(document: Any, pointer: str) -> Any:
    import jsonpointer

    parent, step = jsonpointer.JsonPointer(pointer).to_last(document)
    if step is None:
        return document
    if not isinstance(parent, dict | list):
        raise TypeError("a scalar has no parts")
    return parent.get(step) if isinstance(parent, dict) else parent[int(step)]


def _with_plain_indexes(document: Any, operation: Obj, name: str) -> str:
    """Go's library reads `01` and `+1` as 1, and counts a negative index from the end of the list."""
    import jsonpointer

    steps: list[str] = operation[name].split("/")
    inserts = name == "path" and operation["op"] in ("add", "copy", "move")
    for at, step in enumerate(steps):
        if at and re.fullmatch("[-+0][0-9]{1,18}", step):
            items = jsonpointer.resolve_pointer(document, "/".join(steps[:at]))
            if isinstance(items, list):
                steps[at] = str(int(step) + (len(items) + (inserts and at == len(steps) - 1) if int(step) < 0 else 0))
    return "/".join(steps)


_PATCHERS: dict[str, Callable[[Call, Obj, Any], Any]] = {
    JSON_PATCH: json_patch,
    MERGE_PATCH: lambda call, old, sent: merged(old, sent),
    STRATEGIC_PATCH: _strategic,
}
