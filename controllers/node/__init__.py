"""The scheduler and the simulated kubelet."""

from collections.abc import Sequence

from fakeapi.runtime.controller import Controller
from fakeapi.runtime.program import Program

from .kubelet import Kubelet
from .podgc import PodGarbageCollector
from .scheduler import Scheduler


def controllers(programs: Sequence[Program]) -> tuple[type[Controller], ...]:
    """The kubelet among them runs `programs` in the pods that they match."""
    return Scheduler, type("Kubelet", (Kubelet,), {"programs": tuple(programs)}), PodGarbageCollector
