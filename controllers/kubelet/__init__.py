"""The scheduler, the simulated kubelet, and what follows when a node fails."""

from collections.abc import Sequence

from fakeapi.runtime.controller import Controller
from fakeapi.runtime.program import Program

from .health import NodeLifecycleController
from .kubelet import Kubelet
from .podgc import PodGarbageCollector
from .scheduler import Scheduler
from .taint_eviction import TaintEvictionController


def controllers(programs: Sequence[Program]) -> tuple[type[Controller], ...]:
    """The kubelet among them runs `programs` in the pods that they match."""
    kubelet = type("Kubelet", (Kubelet,), {"programs": tuple(programs)})
    return Scheduler, kubelet, PodGarbageCollector, NodeLifecycleController, TaintEvictionController
