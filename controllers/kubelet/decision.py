"""What goes into the kubelet's decision about a pod, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fakeapi.meta.objects import Obj

from .behaviors import Script
from .dependencies import Find


class Facts(NamedTuple):
    pod: Obj
    scripts: Mapping[str, Script]
    now: float
    last_look: float
    """When the pod was last decided on."""
    rested: bool
    """The pause that an earlier decision asked for is over."""
    exits: Mapping[str, int]
    """The exit codes of programs, by container ID."""
    find: Find
    host_ip: str
    free_ip: Callable[[], str]


class PodEvent(NamedTuple):
    """An Event about the pod, or about the container at `field_path`."""

    type: str
    reason: str
    message: str
    field_path: str = ""


@dataclass(slots=True)
class Decision:
    facts: Facts
    status: Obj = field(default_factory=dict)
    events: list[PodEvent] = field(default_factory=list)
    standing: list[PodEvent] = field(default_factory=list)
    """What every decision says for as long as it holds. It becomes an Event when it is new."""
    wake_at: float | None = None
    wants_pause: bool = False

    def reached(self, when: float) -> bool:
        """Whether a cluster time has come. If not, the pod gets another look then."""
        if when <= self.facts.now:
            return True
        self.wake_at = when if self.wake_at is None else min(self.wake_at, when)
        return False

    def paused(self) -> bool:
        """Whether a step that takes a moment may be taken now. If not, the pod gets another look after a pause."""
        self.wants_pause = self.wants_pause or not self.facts.rested
        return self.facts.rested
