"""Changes to a manifest as plain data, so that they can be replayed on either side, shrunk and pasted."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from conformance.client import Obj

Path = tuple[str | int, ...]
Edit = tuple[Path] | tuple[Path, Any]
"""Sets the value at a path, or without one removes it. An index past the end of a list appends."""


def edited(manifest: Obj, edits: Sequence[Edit]) -> Obj:
    """A changed copy. An edit whose parent is gone does nothing."""
    result: Obj = _copy(manifest)
    for path, *value in edits:
        parent, key = find(result, path[:-1]), path[-1]
        if isinstance(parent, list) and isinstance(key, int):
            parent[key : key + 1] = _copy(value)
        elif isinstance(parent, dict) and isinstance(key, str):
            if value:
                parent[key] = _copy(value[0])
            else:
                parent.pop(key, None)
    return result


def find(value: Any, path: Path) -> Any:
    for key in path:
        if isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def simpler(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    """The lists that lack one edit, then those that lack one part of an edit's value."""
    for index in range(len(edits)):
        yield [*edits[:index], *edits[index + 1 :]]
    for index, (path, *value) in enumerate(edits):
        for smaller in _parts_removed(value[0] if value else None):
            yield [*edits[:index], (path, smaller), *edits[index + 1 :]]


def _parts_removed(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        yield from ({name: child for name, child in value.items() if name != key} for key in value)
        for key, child in value.items():
            yield from (value | {key: smaller} for smaller in _parts_removed(child))
    elif isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)))
        for index, child in enumerate(value):
            yield from ([*value[:index], smaller, *value[index + 1 :]] for smaller in _parts_removed(child))


def _copy(value: Any) -> Any:
    return orjson.loads(orjson.dumps(value))
