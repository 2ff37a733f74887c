"""The simulated kubelet. Upstream: pkg/kubelet."""

from collections.abc import Sequence

from fakeapi.runtime.controller import Controller
from fakeapi.runtime.program import Program

from .kubelet import ImageRegistry, Kubelet


def controllers(programs: Sequence[Program], registries: Sequence[ImageRegistry] = ()) -> tuple[type[Controller], ...]:
    """Returns the kubelet, which runs `programs` in the pods that they match, and asks `registries` at each pull."""
    kubelet = type("Kubelet", (Kubelet,), {"programs": tuple(programs), "registries": tuple(registries)})
    return (kubelet,)
