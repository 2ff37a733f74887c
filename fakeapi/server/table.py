"""The Table that `kubectl get` prints. Upstream: pkg/printers/storage."""

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import CREATED_AT, NAME, Column
from fakeapi.rest.interfaces import Call


def table_of(call: Call, api_version: str, objects: list[Obj], metadata: Obj, *, headers: bool = True) -> Obj:
    include = call.params.get("includeObject") or "Metadata"
    if include not in ("None", "Metadata", "Object"):
        problem = f"includeObject: Invalid value: \"{include}\": must be 'Metadata', 'Object', 'None', or empty"
        raise errors.bad_request(f"Unable to convert to Table as requested: {problem}")
    columns, now = call.resource.columns, call.registry.clock.now()
    if (sub := call.sub) is not None and not call.has_own_kind:
        columns = sub.columns or (NAME, CREATED_AT)
    conditions_of = call.resource.row_conditions if call.has_own_kind else None
    rows = []
    for obj in objects:
        row: Obj = {"cells": [column.cell(obj, now) for column in columns]}
        if conditions_of and (conditions := conditions_of(obj)):
            row["conditions"] = conditions
        row["object"] = None if include == "None" else obj if include == "Object" else partial_of(api_version, obj)
        rows.append(row)
    definitions = [_definition(column) for column in columns] if headers else None
    return {"kind": "Table", "apiVersion": api_version, "metadata": metadata} | {
        "columnDefinitions": definitions,
        "rows": rows,
    }


def _definition(column: Column) -> Obj:
    name, _, kind, priority, form = column
    return {"name": name, "type": kind, "format": form, "description": "", "priority": priority}


def partial_of(api_version: str, obj: Obj) -> Obj:
    return {"kind": "PartialObjectMetadata", "apiVersion": api_version, "metadata": obj.get("metadata", {})}
