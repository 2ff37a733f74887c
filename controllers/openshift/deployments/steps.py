"""The arithmetic of a rolling update. `old` and `new` are the sizes of the two ReplicationControllers."""

from typing import NamedTuple

from fakeapi.helpers.rolling import resolve_fenceposts
from fakeapi.meta.objects import Obj


class Bounds(NamedTuple):
    desired: int
    floor: int
    """So many pods must stay available."""
    ceiling: int
    """No more pods than this may be asked for."""


def bounds_of(params: Obj, desired: int) -> Bounds:
    surge, unavailable = resolve_fenceposts(params, desired)
    return Bounds(desired, desired - unavailable, desired + surge)


def scaled_up(bounds: Bounds, old: int, new: int) -> int:
    """The next size of the new one: all the room that the old one leaves."""
    return min(bounds.desired, max(new, bounds.ceiling - old))


def scaled_down(bounds: Bounds, old: int, available: int) -> int:
    """The next size of the old one, given the available new pods. Old pods count whether they are healthy or not."""
    return min(old, max(0, bounds.floor - available))
