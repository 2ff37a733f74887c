"""A cluster's state at one moment. It shares the stored objects, which never change."""

from dataclasses import dataclass
from typing import Any

from fakeapi.meta import realtime, times
from fakeapi.rest.interfaces import Registry
from fakeapi.store.store import Contents


@dataclass(frozen=True, repr=False, eq=False)
class Snapshot:
    """A cluster's state, for `restore()` on any cluster, any number of times. Its fields are internal."""

    contents: Contents
    time: float
    ahead: float
    """By how many seconds cluster time was ahead of the wall clock."""
    entropy: tuple[Any, ...]
    openshift: bool
    profile: str | None

    def __repr__(self) -> str:
        return f"<Snapshot of {sum(map(len, self.contents.tables.values()))} objects at {times.stamp(self.time)}>"

    def time_by_now(self) -> float:
        """What its clock would show, had it kept running."""
        return max(self.time, realtime.wall() + self.ahead)


def take(registry: Registry) -> Snapshot:
    now, settings = registry.clock.now(), registry.settings
    return Snapshot(
        registry.store.contents(),
        now,
        now - realtime.wall(),
        registry.entropy.getstate(),
        settings.openshift,
        settings.profile,
    )
