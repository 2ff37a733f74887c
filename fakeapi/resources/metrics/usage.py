"""What a pod uses. Nothing is measured or stored."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from fakeapi.meta import quantity
from fakeapi.meta.objects import Obj

from ..simulation import matching

IDLE = {"cpu": "1m", "memory": "8Mi"}
_CONTAINERS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}

Usage = dict[str, str]


def of_containers(pod: Obj, behaviors: Sequence[Obj]) -> dict[str, Usage]:
    """By name, for the running containers of a running pod. `behaviors` are all of the cluster's, newest first."""
    status = pod["status"]
    if status.get("phase") != "Running":
        return {}
    running = {
        each["name"] for name in _CONTAINERS.values() for each in status.get(name, ()) if "running" in each["state"]
    }
    return {
        container["name"]: IDLE | (matching.answer(matching.among(behaviors, pod, container), "usage") or {})
        for name in _CONTAINERS
        for container in pod["spec"].get(name, ())
        if container["name"] in running
    }


def total(usages: Iterable[Usage]) -> Usage:
    sums = dict.fromkeys(IDLE, Fraction(0))
    for usage in usages:
        for name in sums:
            sums[name] += quantity.parse(usage[name])
    return {name: quantity.render(amount, like=IDLE[name]) for name, amount in sums.items()}
