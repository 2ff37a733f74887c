"""A draft is an object on its way through the write path. Unlike a stored object, it may be edited in place."""

from collections.abc import Mapping
from typing import Any

from fakeapi.meta.objects import NOTHING, Obj


class Draft(dict[str, Any]):
    """A draft that was decoded from a request, and remembers what the client sent."""

    __slots__ = ("sent",)
    sent: Mapping[str, Any]


class Shape:
    """Stands for new objects that have the same fields to own. It keeps the `managedFields` of the latest."""

    entries: list[Obj] | None = None


class Canonical(dict[str, Any]):
    """A body that decoding and defaulting would leave as it is, so they are skipped. The tests check every one.

    Only the busiest controllers write these. The stored object shares its parts, so they must never change. In an
    update, it is a stored pod with another status.
    """

    shape: Shape | None = None


class Repeated(dict[str, Any]):
    """A body from which a controller creates several objects in one namespace. It is decoded and defaulted once."""

    def __init__(self, body: Obj) -> None:
        super().__init__(body)
        self.shape = Shape()
        self.decoded = b""


def as_sent(draft: Obj) -> Mapping[str, Any]:
    """Returns the draft as it was before decoding, for the few rules that tell an empty field from a missing one."""
    return draft.sent if isinstance(draft, Draft) else NOTHING
