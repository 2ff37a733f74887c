"""The columns that `kubectl get` shows of a kind, and the fields that it can be selected by."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig, name_of


class Column(NamedTuple):
    """A column of `kubectl get`. `cell` takes the object and the time. Priority 1 shows only with `-o wide`."""

    name: str
    cell: Callable[[Obj, float], Any]
    type: str = "string"
    priority: int = 0
    format: str = ""


NAME = Column("Name", lambda obj, now: name_of(obj), format="name")
AGE = Column("Age", lambda obj, now: times.age(obj["metadata"].get("creationTimestamp"), now))
CREATED_AT = Column("Created At", lambda obj, now: obj["metadata"].get("creationTimestamp"), "date")


def selectable(*paths: str, missing: str = "") -> dict[str, Callable[[Obj], str]]:
    """Field selectors that are named after the path of their field."""

    def getter(steps: list[str]) -> Callable[[Obj], str]:
        def get(obj: Obj) -> str:
            value = dig(obj, *steps, default=missing)
            return value if isinstance(value, str) else str(value).lower()

        return get

    return {path: getter(path.split(".")) for path in paths}
