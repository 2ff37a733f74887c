"""Reading objects, and deriving changed ones without touching the original."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeVar

import orjson

Obj = dict[str, Any]
Key = tuple[str, str]
"""Namespace and name. The namespace of a cluster-scoped object is empty."""

NOTHING: Mapping[str, Any] = MappingProxyType({})
T = TypeVar("T")


def copy(value: T) -> T:
    """An independent copy of JSON data."""
    copied: T = orjson.loads(orjson.dumps(value))
    return copied


def json_to_keep(value: Any) -> bytes:
    """What orjson returns holds on to its whole buffer, which is many times the size of the text."""
    return bytes(memoryview(orjson.dumps(value)))


def dig(value: Any, *path: str, default: Any = None) -> Any:
    for step in path:
        if not isinstance(value, dict):
            return default
        value = value.get(step)
    return default if value is None else value


def key_of(obj: Obj) -> Key:
    meta = obj["metadata"]
    return meta.get("namespace", ""), meta["name"]


def name_of(obj: Obj) -> str:
    name: str = obj["metadata"].get("name", "")
    return name


def namespace_of(obj: Obj) -> str:
    namespace: str = obj["metadata"].get("namespace", "")
    return namespace


def uid_of(obj: Obj) -> str:
    uid: str = obj["metadata"]["uid"]
    return uid


def labels_of(obj: Obj) -> Mapping[str, str]:
    labels: Mapping[str, str] = obj["metadata"].get("labels", NOTHING)
    return labels


def annotations_of(obj: Obj) -> Mapping[str, str]:
    annotations: Mapping[str, str] = obj["metadata"].get("annotations", NOTHING)
    return annotations


def is_terminating(obj: Obj) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def controller_of(obj: Obj) -> Obj | None:
    """The owner reference that is marked as the controller."""
    references: Sequence[Obj] = obj["metadata"].get("ownerReferences", ())
    for reference in references:
        if reference.get("controller"):
            return reference
    return None


def owner_reference(owner: Obj, *, controller: bool = True) -> Obj:
    reference: Obj = {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": name_of(owner),
        "uid": uid_of(owner),
    }
    return reference | {"controller": True, "blockOwnerDeletion": True} if controller else reference


def merged(obj: Any, patch: Any) -> Any:
    """`obj` after a JSON merge patch, in which None removes a key. Shares all that is unchanged."""
    if not isinstance(patch, dict):
        return patch
    result = dict(obj) if isinstance(obj, dict) else {}
    for name, value in patch.items():
        if value is None:
            result.pop(name, None)
        else:
            result[name] = merged(result.get(name), value)
    return result


def picked(values: Mapping[str, T], *names: str) -> dict[str, T]:
    return {name: values[name] for name in names if name in values}


def without(values: Mapping[str, T], *names: str) -> dict[str, T]:
    return {name: value for name, value in values.items() if name not in names}


def put(draft: Obj, name: str, value: Any) -> None:
    """Sets a field that the wire format leaves out when it is empty or zero."""
    if value:
        draft[name] = value
    else:
        draft.pop(name, None)


def percentage(text: str) -> int:
    """The number in a valid percentage, which may have any number of digits. A huge one stays huge."""
    return int(text.removesuffix("%").lstrip("0")[:18] or 0)


def scaled(value: int | str, total: int, *, round_up: bool) -> int:
    """A number, or a percentage of `total` such as `25%`."""
    if isinstance(value, int):
        return value
    hundredths = percentage(value) * total
    return -(-hundredths // 100) if round_up else hundredths // 100
