"""An object as a flat list of paths and values, which is how reports compare and show objects."""

import hashlib
from typing import Any

import orjson

from fakeapi.meta.last_applied import LAST_APPLIED
from fakeapi.meta.objects import Obj

Fields = dict[str, str]
"""Values as JSON, by paths such as `spec.containers[web].image`."""

HIDDEN = "<hidden"
_SECRET_NAMES = frozenset(("secret", "password", "token", "authorizeToken", "refreshToken"))
_ITEM_NAMES = ("name", "type")


def flattened(obj: Obj, salt: bytes) -> Fields:
    """Leaves out `managedFields`. A secret value becomes a salted digest, which shows only whether it has changed."""
    fields: Fields = {}
    is_secret = obj.get("kind") == "Secret"

    def walk(path: str, name: str, value: Any) -> None:
        if isinstance(value, dict) and value:
            for key, part in value.items():
                if key not in ("managedFields", LAST_APPLIED):  # the annotation repeats the object, secrets included
                    walk(f"{path}.{key}" if path else key, key, part)
        elif isinstance(value, list) and value:
            for label, item in zip(_labels(value), value, strict=True):
                walk(f"{path}[{label}]", name, item)
        elif isinstance(value, str) and (name in _SECRET_NAMES or (is_secret and path.startswith("data."))):
            fields[path] = f"{HIDDEN} {hashlib.blake2s(value.encode(), key=salt, digest_size=3).hexdigest()}>"
        elif value != {} and value != []:
            fields[path] = orjson.dumps(value).decode()

    walk("", "", obj)
    return fields


def _labels(items: list[Any]) -> list[Any]:
    """An item goes by its name or type where that tells it from the others, and otherwise by its position."""
    for name in _ITEM_NAMES:
        labels = [item.get(name) if isinstance(item, dict) else None for item in items]
        if all(isinstance(label, str) for label in labels) and len(set(labels)) == len(labels):
            return labels
    return list(range(len(items)))


def differing(before: Fields, after: Fields) -> list[tuple[str, str | None, str | None]]:
    """Returns each path whose value differs, with both values. None stands for a field that is absent."""
    return [(path, before.get(path), after.get(path)) for path in before | after if before.get(path) != after.get(path)]
