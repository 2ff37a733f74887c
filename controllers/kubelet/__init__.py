"""The simulated kubelet. Upstream: pkg/kubelet."""

from collections.abc import Sequence

from fakeapi.runtime.controller import Controller
from fakeapi.runtime.program import Program

from .kubelet import Kubelet


def controllers(programs: Sequence[Program]) -> tuple[type[Controller], ...]:
    """Returns the kubelet, which runs `programs` in the pods that they match."""
    kubelet = type("Kubelet", (Kubelet,), {"programs": tuple(programs)})
    return (kubelet,)
