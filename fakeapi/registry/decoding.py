"""The first steps of a write: from a raw body to a decoded, defaulted draft that agrees with the URL."""

from collections.abc import Sequence
from typing import Any

import orjson

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj
from fakeapi.rest.draft import Canonical, Draft, Repeated
from fakeapi.rest.interfaces import Call
from fakeapi.schema import types
from fakeapi.schema.decode import decode, unknown_fields
from fakeapi.schema.json import Located
from fakeapi.schema.scalars import DecodeError, Duplicate, Mismatch

_UNRECOGNIZED = "the object provided is unrecognized (must be of type {})"
TYPE_META = r'struct { APIVersion string "json:\"apiVersion,omitempty\""; Kind string "json:\"kind,omitempty\"" }'


class _Untyped(DecodeError):
    """The body of a kind that is not built in does not say what it is."""

    def __init__(self, raw: Any) -> None:
        super().__init__(f"Object 'Kind' is missing in '{orjson.dumps(raw).decode()}'")


def from_body(call: Call, raw: Any, old: Obj | None = None, duplicates: Sequence[str] = ()) -> Obj:
    if type(raw) is Canonical:
        return _undecoded(raw)
    try:
        if type(raw) is Repeated:
            return _decoded_once(call, raw)
        return decoded(call, {} if raw is None else raw, old, duplicates)
    except _Untyped:
        why = f"{_Untyped(raw)} ({excerpt(orjson.dumps(raw))})"
        raise errors.bad_request(f"{_UNRECOGNIZED.format(call.body_type[1])}: {why}") from None
    except DecodeError as error:
        api_version, kind = call.body_type
        if not isinstance(raw, dict):
            raise unrecognized(kind, f"{Mismatch(raw, TYPE_META)} ({excerpt(orjson.dumps(raw))})") from None
        sent_kind, sent_version = raw.get("kind") or kind, str(raw.get("apiVersion") or api_version).rpartition("/")[2]
        raise errors.bad_request(
            f'{sent_kind} in version "{sent_version}" cannot be handled as a {kind}: {error}'
        ) from None


def _undecoded(raw: Canonical) -> Obj:
    draft = Draft(raw)
    draft.sent, draft["metadata"] = raw, dict(raw["metadata"])
    if "status" in raw:
        draft["status"] = dict(raw["status"])
    return draft


def _decoded_once(call: Call, raw: Repeated) -> Obj:
    raw.decoded = raw.decoded or orjson.dumps(decoded(call, raw, None))
    draft = Draft(orjson.loads(raw.decoded))
    draft.sent = raw
    return draft


def unrecognized(kind: str, why: str) -> errors.ApiError:
    cause = f"couldn't get version/kind; json parse error: {why}"
    return errors.bad_request(f"{_UNRECOGNIZED.format(kind)}: {cause}")


def excerpt(data: bytes) -> str:
    """The start of a body, as a message about it shows it."""
    shown = data[:30].decode(errors="replace") if data.startswith(b"{") else data[:30].hex()
    return f"{shown} ..." if len(data) > 30 else shown or "<empty>"


def decoded(call: Call, raw: Any, old: Obj | None, duplicates: Sequence[str] = ()) -> Obj:
    """Raises DecodeError for a body that is not of its kind, which a patch reports in another way than a PUT."""
    if not isinstance(raw, dict):
        raise Mismatch(raw, "map[string]interface {}")
    draft = Draft()
    draft.sent = raw
    (api_version, kind), has_own_kind = call.body_type, call.has_own_kind
    if call.resource.strategy.built_in or not has_own_kind:
        _check_type(raw, api_version, kind)
    else:
        _check_declared_type(raw, api_version)
    shared: Obj = {}
    if old is not None:
        raw, shared = _set_aside_stored(call, raw, old)
    unknown: list[str] = []
    schema = call.body_schema
    draft["kind"], draft["apiVersion"], draft["metadata"] = kind, api_version, {}
    draft.update(decode(schema, raw, unknown))
    draft.update(shared)
    if unknown or duplicates:
        _report(call, duplicates, list(unknown_fields(schema, raw)))
    if has_own_kind:
        if call.subresource != "status":
            call.resource.strategy.default(draft)
        call.resource.strategy.default_status(draft)
    _check_place(call, draft["metadata"])
    return draft


def _set_aside_stored(call: Call, raw: Obj, old: Obj) -> tuple[Obj, Obj]:
    """Splits off what is taken over from the stored object and will not be edited, which needs no decoding."""
    shared: Obj = {}
    if call.subresource == "status":
        shared = {name: part for name, part in raw.items() if name != "status" and old.get(name) is part}
        raw = {name: part for name, part in raw.items() if name not in shared}
        if "metadata" in shared:
            shared["metadata"] = dict(shared["metadata"])
    meta = raw.get("metadata")
    if isinstance(meta, dict) and meta.get("managedFields", ()) in (old["metadata"].get("managedFields"), []):
        # An empty list asks to clear the entries, as `[{}]` does, but decoding would drop it.
        raw = raw | {"metadata": meta | {"managedFields": [{}] if meta["managedFields"] == [] else None}}
    return raw, shared


def _check_type(raw: Obj, api_version: str, kind: str) -> None:
    sent = raw.get("apiVersion") or api_version, raw.get("kind") or kind
    if sent == (api_version, kind) or not all(isinstance(part, str) for part in sent):
        return
    if types.exists(*sent):
        internal = api_version.rpartition("/")[0].partition(".")[0] or "core"
        source = sent[0].rpartition("/")[2]
        raise DecodeError(f"converting ({source}.{sent[1]}) to ({internal}.{kind}): unknown conversion")
    scheme = "pkg/api/legacyscheme/scheme.go:30"
    raise DecodeError(f'no kind "{sent[1]}" is registered for version "{sent[0]}" in scheme "{scheme}"')


def _check_declared_type(raw: Obj, api_version: str) -> None:
    """That the kind is another one is left to validation."""
    if not raw.get("kind") or not isinstance(raw["kind"], str):
        raise _Untyped(raw)
    if (sent := raw.get("apiVersion") or "") != api_version:
        raise errors.bad_request(
            f"the API version in the data ({sent}) does not match the expected API version ({api_version})"
        )


def yaml_errors(duplicates: Sequence[str]) -> str:
    return "\n  ".join(["yaml: unmarshal errors:", *duplicates]) if duplicates else ""


def _report(call: Call, duplicates: Sequence[str], unknown: Sequence[Located]) -> None:
    """Duplicates come first, unless Go finds both sorts in one pass: in a JSON body of a built-in kind."""
    in_yaml = [each for each in duplicates if isinstance(each, Duplicate)]
    found = [("duplicate", path) for path in duplicates if not in_yaml] + [("unknown", path) for path in unknown]
    if duplicates and not in_yaml and call.verb != "patch" and call.resource.strategy.built_in:
        skipped = tuple(f"{path}{more}" for path in unknown for more in ".[")  # Go reads nothing of an unknown field
        found = [(sort, path) for sort, path in found if sort == "unknown" or not f"{path}.".startswith(skipped)]
        found.sort(key=lambda entry: getattr(entry[1], "position", ()))
    problems = [f"{sort} field {quote(path)}" for sort, path in found]
    if (in_yaml or problems) and call.validation == "Strict":
        raise DecodeError(f"strict decoding error: {', '.join([*filter(None, [yaml_errors(in_yaml)]), *problems])}")
    problems = [*in_yaml, *problems]
    if call.validation == "Warn":
        for problem in problems[:100]:
            call.warn(problem)


def _check_place(call: Call, meta: Obj) -> None:
    if not call.resource.namespaced:
        meta.pop("namespace", None)
    elif meta.setdefault("namespace", call.namespace) != call.namespace:
        raise errors.bad_request(
            "the namespace of the provided object does not match the namespace sent on the request"
        )
    if call.verb != "create" and (name := meta.get("name")) != call.name:
        if name:
            raise errors.bad_request(
                f"the name of the object ({name}) does not match the name on the URL ({call.name})"
            )
        raise errors.bad_request(
            f"the name of the object ({call.name} based on URL) was undeterminable: name must be provided"
        )
