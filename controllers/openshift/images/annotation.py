"""The annotation by which a Kubernetes workload asks for the images of stream tags."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import orjson

from fakeapi.meta.objects import Obj, annotations_of, copy, dig

TRIGGERS = "image.openshift.io/triggers"
_FIELD_PATH = re.compile(
    r"(spec(?:\.jobTemplate\.spec)?\.template\.spec\.(?:containers|initContainers))"
    r'\[(?:([0-9]{1,9})|\?\(@\.name=="([^"]*)"\))\]\.image'
)


class Trigger(NamedTuple):
    source: Obj
    containers: tuple[str, ...]
    """The path of the list."""
    which: int | str
    """A position in it, or a name."""


def triggers_of(workload: Obj) -> tuple[Trigger, ...]:
    """Those that are not paused. As on a real cluster, what cannot be read is passed over."""
    text = annotations_of(workload).get(TRIGGERS)
    return _parsed(text) if text else ()


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[Trigger, ...]:
    try:
        entries = orjson.loads(text)
    except ValueError:
        return ()
    return tuple(_usable(entries)) if isinstance(entries, list) else ()


def _usable(entries: list[object]) -> Iterator[Trigger]:
    for entry in entries:
        match entry:
            case {"paused": True}:
                pass
            case {"from": {"kind": "ImageStreamTag", "name": str()} as source, "fieldPath": str(path)}:
                if isinstance(source.get("namespace"), str | None) and (parts := _FIELD_PATH.fullmatch(path)):
                    yield Trigger(dict(source), tuple(parts[1].split(".")), int(parts[2]) if parts[2] else parts[3])


def with_images(workload: Obj, resolve: Callable[[Obj], str | None]) -> Obj:
    """The workload with the present image of each tag that has one."""
    changed = workload | {"spec": copy(workload["spec"])}
    for source, containers, which in triggers_of(workload):
        if image := resolve(source):
            for index, container in enumerate(dig(changed, *containers, default=())):
                if which in (index, container["name"]):
                    container["image"] = image
    return changed
