"""Server-side apply, as a step of the write path. Upstream: k8s.io/apimachinery/pkg/util/managedfields."""

from itertools import chain
from typing import Any

from fakeapi.meta import errors, last_applied
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.last_applied import LAST_APPLIED
from fakeapi.meta.objects import Obj, annotations_of, dig, merged, put
from fakeapi.rest.interfaces import Call
from fakeapi.schema import json
from fakeapi.schema.decode import zero
from fakeapi.schema.fieldmanager import fieldset, managed_fields, merge, typed
from fakeapi.schema.fieldmanager.fieldset import FieldSet
from fakeapi.schema.fieldmanager.managed_fields import Manager
from fakeapi.schema.fieldmanager.merge import Applied, Conflict
from fakeapi.schema.scalars import DecodeError, json_type

from . import decoding, version_converter

_KUBECTL = "kubectl"


def read_config(call: Call, data: bytes) -> Obj:
    """The body of an apply: YAML, though nearly always in the form of JSON."""
    duplicates: list[str] = []
    try:
        config = json.load(data, duplicates)
        if duplicates:
            duplicates.clear()
            raise ValueError("the real server reads JSON as YAML here, and so reports duplicates by line")
    except ValueError:
        from fakeapi.schema import yaml

        try:
            config = yaml.load_first(data, duplicates)
        except ValueError as error:
            raise errors.bad_request(f"error decoding YAML: error converting YAML to JSON: {error}") from None
    if config is not None and not isinstance(config, dict):
        problem = f"json: cannot unmarshal {json_type(config)} into Go value of type map[string]interface {{}}"
        raise errors.bad_request(f"error decoding YAML: error unmarshaling JSON: while decoding JSON: {problem}")
    if duplicates and call.validation == "Strict":
        why = f"error converting YAML to JSON: {decoding.yaml_errors(duplicates)}"
        raise errors.bad_request(f"error strict decoding YAML: {why}")
    for problem in duplicates[:100] if call.validation == "Warn" else ():
        call.warn(problem)
    return config or {}


def check(call: Call, config: Obj) -> None:
    sent = config.get("apiVersion") or "", config.get("kind") or ""
    if sent != call.body_type:
        raise errors.bad_request(f"invalid object type: {_type_name(*sent)}")
    if dig(config, "metadata", "managedFields") is not None:
        raise errors.bad_request("metadata.managedFields must be nil")
    if found := list(typed.problems(call.body_schema, config)):
        listed = found[0] if len(found) == 1 else "\n  ".join(["errors:", *found])
        raise errors.failure(f"failed to create typed patch object ({_subject(config)}): {listed}")


def _type_name(api_version: Any, kind: Any) -> str:
    group, _, version = str(api_version).rpartition("/")
    return f"{group}/{version}, Kind={kind}"


def _subject(config: Obj) -> str:
    namespace, name = (dig(config, "metadata", part, default="") for part in ("namespace", "name"))
    return f"{namespace}/{name}; {_type_name(config['apiVersion'], config['kind'])}"


def draft_of(call: Call, config: Obj, old: Obj | None, *, force: bool, dated: bool = True) -> Obj:
    """`config` is of the resource's own kind. The draft's `managedFields` are final."""
    config = config | {"metadata": config.get("metadata") or {}}
    live, ignored = _tracked(call, old), call.strategy.unowned(call, config)
    manager = Manager(call.manager, "Apply", call.resource.api_version, call.subresource)
    now = call.registry.clock.stamp() if dated else ""
    entries = version_converter.readable(call, live["metadata"].get("managedFields", []))
    live, others = (
        live | {"metadata": live["metadata"] | {"managedFields": entries}},
        version_converter.others(call, entries),
    )
    try:
        applied = merge.apply(call.resource.schema, live, config, manager, ignored, now, others)
    except DecodeError as error:
        raise _unconvertible(call, "", error) from None
    if not force and (conflicts := _standing_conflicts(call, applied, live)):
        raise _refusal(conflicts)
    body = merged(applied.obj, {"metadata": {"managedFields": None}})
    if call.manager == _KUBECTL and annotations_of(live).get(LAST_APPLIED):
        body = merged(body, {"metadata": {"annotations": {LAST_APPLIED: last_applied.encode(config)}}})
    try:
        draft = decoding.decoded(call if call.has_own_kind else call.inner(subresource=""), body, old)
    except DecodeError as error:
        raise _unconvertible(call, f" ({_subject(config)}) to proper version", error) from None
    if old is None and (uid := config["metadata"].get("uid")):
        mismatch = f"uid mismatch: the provided object specified uid {uid}, and no existing object was found"
        raise errors.conflict(call.resource, call.name, mismatch)
    put(draft["metadata"], "managedFields", applied.entries)
    return draft


def _unconvertible(call: Call, step: str, error: DecodeError) -> ApiError:
    target = _type_name(call.resource.api_version, call.resource.kind)
    cause = f"unable to convert unstructured object to {target}: {error}"
    return errors.failure(f"failed to convert new object{step}: {cause}")


def _tracked(call: Call, old: Obj | None) -> Obj:
    """What to apply to. If no manager owns its fields, one is made up for them."""
    schema = call.resource.schema
    empty: Obj = {"metadata": {}} | zero(schema)
    if old is None:
        return empty
    if entries := old["metadata"].get("managedFields"):
        # An item loses its key when that was applied as an empty string, which decoding drops.
        if fieldset.has_empty_key(entries) and (fault := next(typed.keyless_items(schema, old), None)):
            raise errors.failure(f"failed to create typed live object ({_subject(old)}): {fault}")
        return old
    if fault := next(chain(typed.keyless_items(schema, old), typed.wrong_field_sets(schema, old)), None):
        cause = f"failed to convert new object ({_subject(old)}) to smd typed: {fault}"
        raise errors.failure(f"failed to create manager for existing fields: {cause}")
    manager, now = Manager("before-first-apply", "Update", call.resource.api_version), call.registry.clock.stamp()
    ignored = call.strategy.unowned(call, old)
    before, after = managed_fields.ownable(empty, ignored), managed_fields.ownable(old, ignored)
    entries = managed_fields.after_update(schema, before, after, [], manager, now)
    return old | {"metadata": old["metadata"] | {"managedFields": entries}}


def _standing_conflicts(call: Call, applied: Applied, live: Obj) -> list[Conflict]:
    if not applied.conflicts or call.manager != _KUBECTL:
        return applied.conflicts
    own = _applied_by_client(call, live)
    return [Conflict(entry, rest) for entry, fields in applied.conflicts if (rest := fieldset.difference(fields, own))]


def _applied_by_client(call: Call, live: Obj) -> FieldSet:
    """The fields that are still as client-side apply left them, which kubectl may take over without a conflict."""
    schema = call.resource.schema
    try:
        last = json.load(annotations_of(live).get(LAST_APPLIED, "").encode())
    except ValueError:
        return {}
    if dig(last, "apiVersion") != call.resource.api_version or any(typed.problems(schema, last)):
        return {}
    changed, removed = fieldset.compare(schema, last, live)
    return fieldset.difference(fieldset.difference(merge.owned_fields(schema, last), changed), removed)


def _refusal(conflicts: list[Conflict]) -> ApiError:
    paths = {_owner(entry): list(merge.paths(fields)) for entry, fields in conflicts}
    causes = [
        {"reason": "FieldManagerConflict", "message": f"conflict with {owner}", "field": path}
        for owner in sorted(paths)
        for path in paths[owner]
    ]
    if len(causes) == 1:
        message = f"1 conflict: {causes[0]['message']}: {causes[0]['field']}"
    else:
        lines = ["\n- ".join([f"conflicts with {owner}:", *paths[owner]]) for owner in sorted(paths)]
        message = f"{len(causes)} conflicts: " + "\n".join(lines)
    return ApiError(409, "Conflict", f"Apply failed with {message}", {"causes": causes})


def _owner(entry: Obj) -> str:
    owner = quote(entry.get("manager", ""))
    if "subresource" in entry:
        owner += f" with subresource {quote(entry['subresource'])}"
    return f"{owner} using {entry['apiVersion']}" if entry["operation"] == "Update" else owner
