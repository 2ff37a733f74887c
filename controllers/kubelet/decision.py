"""What goes into the kubelet's decision about a pod, and what comes out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fakeapi.meta.objects import Obj

from .admission import Refusal
from .behaviors import Script
from .run import Run
from .sandbox import Sandbox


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
    sandbox: Sandbox
    runs: dict[str, Run]
    """The latest run of each container that is under way. A decision starts and ends them."""
    skips_waits: bool
    """The pace is instant."""
    resize_refusal: Callable[[], Refusal | None]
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
    wants_echo: bool = True
    """Once `status` is written, the next step may be due at once."""
    is_resizing: bool = False
    resize_refusal: Refusal | None = None

    def take_address(self) -> None:
        facts = self.facts
        if not facts.sandbox.address:
            facts.sandbox.address = facts.host_ip if facts.pod["spec"].get("hostNetwork") else facts.free_ip()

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
