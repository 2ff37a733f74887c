"""Loads the catalog: a file for each API group, on first use."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any

import orjson

from .model import Field, Schema

META = "io.k8s.apimachinery.pkg.apis.meta.v1"
_FOLDER = Path(__file__).with_name("catalog")
# Types are facts that all clusters of a process share, each on its own thread. They refer to each other in cycles,
# so one is entered here before it is complete; the lock keeps other threads out until then.
_loaded: dict[str, Schema] = {}
_lock = RLock()


@cache
def _file(name: str) -> dict[str, Any]:
    path = _FOLDER / f"{name}.json"
    entries: dict[str, Any] = orjson.loads(path.read_bytes())
    return entries


def exists(api_version: str, kind: str) -> bool:
    package = _file("index").get(api_version)
    return package is not None and kind in _file(package)


def of_kind(api_version: str, kind: str) -> Schema:
    return named(f"{_file('index')[api_version]}.{kind}")


def named(name: str) -> Schema:
    """A type of the catalog, such as `io.k8s.api.core.v1.PodSpec`, `[]string` or `{}quantity`."""
    with _lock:
        if name not in _loaded:
            if name.startswith(("[]", "{}")):
                is_list = name.startswith("[]")
                _loaded[name] = Schema("list" if is_list else "map", item=named(name[2:]), atomic=is_list)
            elif "." in name:
                package, _, short = name.rpartition(".")
                complete = len(_loaded)
                _loaded[name] = Schema("object", name)
                try:
                    _fill(_loaded[name], _file(package)[short])
                except BaseException:  # any type that was entered since may refer to this incomplete one
                    while len(_loaded) > complete:
                        _loaded.popitem()
                    raise
            else:
                _loaded[name] = Schema(name)
        return _loaded[name]


def build(name: str, entry: dict[str, Any]) -> Schema:
    """A type that is described as the catalog describes its own."""
    schema = Schema("object", name)
    _fill(schema, entry)
    return schema


def _fill(schema: Schema, entry: dict[str, Any]) -> None:
    schema.atomic, schema.union = entry.get("atomic", False), entry.get("union", False)
    for described in entry["fields"]:
        field = Field(
            described["name"],
            _schema_of(described),
            number=described.get("number", 0),
            pointer=described.get("pointer", False),
            omit=described.get("omit", ""),
            required=described.get("required", False),
            default=described.get("default"),
            wrapped=described.get("wrapped", False),
            items_wrapped=described.get("itemsWrapped", False),
        )
        schema.declared.append(field)
        schema.fields.update({field.name: field} if field.name else field.schema.fields)


def _schema_of(described: dict[str, Any]) -> Schema:
    """The field's type, with what the field says about merging it."""
    schema = described["type"] if isinstance(described["type"], Schema) else named(described["type"])
    marks: dict[str, Any] = {}
    if described.get("listType", "atomic") != "atomic" or "granular" in described:
        marks |= {"atomic": False, "list_keys": tuple(described.get("listKeys", ()))}
    if "atomic" in described or described["type"] == "any":
        marks["atomic"] = True
    if "patch" in described:
        marks |= {"patch": tuple(described["patch"].split(",")), "merge_key": described.get("mergeKey", "")}
    return replace(schema, **marks) if marks else schema
