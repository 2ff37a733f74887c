"""A draft is an object on its way through the write path. Unlike a stored object, it may be edited in place."""

from collections.abc import Hashable, Mapping
from typing import Any

from fakeapi.meta.objects import NOTHING, Obj


class Draft(dict[str, Any]):
    """A draft that was decoded from a request, and remembers what the client sent."""

    __slots__ = ("sent",)
    sent: Mapping[str, Any]


class Canonical(dict[str, Any]):
    """A body that decoding and defaulting would leave as it is, so they are skipped. The tests check every one.

    Only the busiest controllers write these. The stored object shares its parts, so they must never change.
    """

    shape: Hashable = None
    """New objects of one kind that have the same shape have the same fields to own, which are worked out once."""


def as_sent(draft: Obj) -> Mapping[str, Any]:
    """Returns the draft as it was before decoding, for the few rules that tell an empty field from a missing one."""
    return draft.sent if isinstance(draft, Draft) else NOTHING
