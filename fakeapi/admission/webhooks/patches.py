"""What a mutating webhook's JSON patch does to a draft."""

from typing import Any

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, put
from fakeapi.registry import decoding, patch
from fakeapi.rest.interfaces import Call
from fakeapi.rest.webhook_client import WebhookError
from fakeapi.schema import json
from fakeapi.schema.fieldmanager import managed_fields
from fakeapi.schema.scalars import DecodeError, json_type


def operations_in(patch: bytes) -> list[Obj]:
    try:
        operations = (json.load(patch) if patch else None) or []
        if not isinstance(operations, list) or not all(isinstance(operation, dict) for operation in operations):
            raise ValueError(f"json: cannot unmarshal {json_type(operations)} into Go value of type jsonpatch.Patch")
    except ValueError as error:
        raise WebhookError(f"received undecodable patch in webhook response: {error}") from None
    return operations


def applied(call: Call, obj: Obj, operations: list[Obj]) -> Obj:
    """Decoded and defaulted again. A patch that does not fit fails the write, whatever the failure policy."""
    patched: Any = obj
    for operation in operations:
        try:
            patched = patch.json_patch(call, patched, [operation])
        except ApiError:
            raise errors.internal(_misfit(patched, operation)) from None
    if call.verb == "connect":
        return dict(patched)
    try:
        draft = decoding.decoded(call.inner(validation="Ignore"), patched, None)
    except DecodeError as error:
        raise errors.internal(str(error)) from None
    before, meta = obj["metadata"].get("managedFields", []), draft["metadata"]
    if meta.get("managedFields", before) != before:  # entries that a webhook spoiled give way to the earlier ones
        put(meta, "managedFields", managed_fields.starting_entries(meta["managedFields"], before))
    return draft


def _misfit(obj: Obj, operation: Obj) -> str:
    verb, path = operation.get("op"), str(operation.get("path"))
    if verb == "test":
        return f"testing value {path} failed: test failed"
    if verb not in ("add", "remove", "replace", "move", "copy"):
        return f"Unexpected kind: {verb}"
    parent, _, key = path.rpartition("/")
    if verb == "remove" and _exists(obj, parent):
        return f"error in remove for path: '{path}': Unable to remove nonexistent key: {key}: missing value"
    shown = path if verb == "replace" else quote(path)
    return f"{verb} operation does not apply: doc is missing path: {shown}: missing value"


def _exists(obj: Obj, pointer: str) -> bool:
    import jsonpointer

    try:
        return jsonpointer.resolve_pointer(obj, pointer, None) is not None
    except jsonpointer.JsonPointerException:
        return False
