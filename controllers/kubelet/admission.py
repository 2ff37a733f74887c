"""Whether a pod, or its new size, fits its node. Upstream: pkg/kubelet/lifecycle and pkg/kubelet/allocation."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fakeapi.helpers.node_affinity import matches_node
from fakeapi.helpers.pod_state import is_finished, is_sidecar, requests_of
from fakeapi.meta import conditions, quantity
from fakeapi.meta.objects import Obj, dig, labels_of, uid_of

_ALWAYS_OFFERED = ("pods", "cpu", "memory", "ephemeral-storage")


class Refusal(NamedTuple):
    reason: str
    message: str


def _admitted(pod: Obj, neighbours: Iterable[Obj]) -> list[Obj]:
    return [
        other
        for other in neighbours
        if "startTime" in other["status"] and not is_finished(other) and uid_of(other) != uid_of(pod)
    ]


def _allocated(pod: Obj) -> Obj:
    """Returns the pod's spec with the resources that its containers have, which a pending resize has not changed."""
    held = {
        each["name"]: each["resources"] for each in pod["status"].get("containerStatuses", ()) if "resources" in each
    }
    containers = [each | {"resources": held.get(each["name"], each["resources"])} for each in pod["spec"]["containers"]]
    return {**pod["spec"], "containers": containers}


def _shortage(pod: Obj, node: Obj, others: list[Obj]) -> tuple[str, int, int, int] | None:
    """Returns a resource that is short, with what is requested, used and offered. One not stated is plentiful."""
    offered, wanted = dig(node, "status", "allocatable", default={}), {"pods": 1000, **requests_of(pod["spec"])}
    used = Counter({"pods": 1000 * len(others)})
    for other in others if len(wanted) > 1 else ():
        used.update(requests_of(_allocated(other)))
    for name in (*_ALWAYS_OFFERED, *sorted(wanted.keys() - _ALWAYS_OFFERED)):
        if wanted.get(name) and name in offered and wanted[name] + used[name] > quantity.millis(offered[name]):
            unit = 1 if name == "cpu" else 1000
            return name, wanted[name] // unit, used[name] // unit, quantity.millis(offered[name]) // unit
    return None


def _host_ports(pod: Obj) -> Iterator[tuple[str, int, str]]:
    for container in (*filter(is_sidecar, pod["spec"].get("initContainers", ())), *pod["spec"]["containers"]):
        for port in container.get("ports", ()):
            if port.get("hostPort"):
                yield port["protocol"], port["hostPort"], port.get("hostIP", "0.0.0.0")


def refusal(pod: Obj, node: Obj, neighbours: Callable[[], Iterable[Obj]]) -> Refusal | None:
    """What a scheduler has checked is not checked again."""
    system = dig(pod, "spec", "os", "name")
    if system is not None and system != labels_of(node).get("kubernetes.io/os", "linux"):
        return Refusal("PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS")
    if conditions.of(pod, "PodScheduled") is not None:
        return None
    others = _admitted(pod, neighbours())
    if short := _shortage(pod, node, others):
        return Refusal(f"OutOf{short[0]}", _not_enough(*short))
    if not matches_node(pod["spec"], node):
        return Refusal(
            "NodeAffinity", "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"
        )
    for *port, address in _host_ports(pod):
        for *taken, where in (each for other in others for each in _host_ports(other)):
            if port == taken and (address == where or "0.0.0.0" in (address, where)):
                why = "node(s) didn't have free ports for the requested pod ports"
                return Refusal("NodePorts", f"Predicate NodePorts failed: {why}")
    return None


def _not_enough(name: str, requested: int, used: int, capacity: int) -> str:
    return f"Node didn't have enough resource: {name}, requested: {requested}, used: {used}, capacity: {capacity}"


def resize_refusal(pod: Obj, node: Obj, neighbours: Iterable[Obj]) -> Refusal | None:
    if short := _shortage(pod, node, []):
        name, requested, _, capacity = short
        return Refusal(
            "Infeasible", f"Node didn't have enough capacity: {name}, requested: {requested}, capacity: {capacity}"
        )
    short = _shortage(pod, node, _admitted(pod, neighbours))
    return short and Refusal("Deferred", _not_enough(*short))
