"""Why a pod cannot go to a node, in the real scheduler's words. The first filter that objects speaks for the node.

Upstream: pkg/scheduler/framework/plugins.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from fakeapi.helpers.node import UNSCHEDULABLE
from fakeapi.helpers.node_affinity import matches_node, required_node_terms, tolerates
from fakeapi.meta.objects import Obj

from .cache import ANY_ADDRESS, Demand, NodeInfo

_CORDON = {"key": UNSCHEDULABLE, "effect": "NoSchedule"}


class Objection(NamedTuple):
    reasons: tuple[str, ...]
    lasting: bool = True
    """It would stand even if the node's pods were gone."""


class Unplaceable(Exception):
    """Without objections, the pod was refused before any node was looked at."""

    def __init__(self, why: str, objections: Mapping[str, Objection] | None = None) -> None:
        super().__init__(why)
        self.objections = objections or {}


class SchedulerError(Exception):
    """A filter failed, and so has no opinion."""


Check = Callable[[Obj], Objection | None]
"""A filter that was made for one pod. Takes a node."""
Filter = Callable[[Obj, Demand, NodeInfo], Objection | None]
"""Takes the pod's spec."""

NOT_NAMED = Objection(("node(s) didn't satisfy plugin(s) [NodeAffinity]",))


def cordon(spec: Obj, demand: Demand, site: NodeInfo) -> Objection | None:
    if site.node["spec"].get("unschedulable") and not tolerates(spec, _CORDON):
        return Objection(("node(s) were unschedulable",))
    return None


def repels(node: Obj, spec: Obj) -> bool:
    return any(t["effect"] != "PreferNoSchedule" and not tolerates(spec, t) for t in node["spec"].get("taints", ()))


def taints(spec: Obj, demand: Demand, site: NodeInfo) -> Objection | None:
    return Objection(("node(s) had untolerated taint(s)",)) if repels(site.node, spec) else None


def node_affinity(spec: Obj, demand: Demand, site: NodeInfo) -> Objection | None:
    if matches_node(spec, site.node):
        return None
    return Objection(("node(s) didn't match Pod's node affinity/selector",))


def host_ports(spec: Obj, demand: Demand, site: NodeInfo) -> Objection | None:
    for *port, address in demand.ports:
        for *taken, holder in site.ports:
            if port == taken and (address == holder or ANY_ADDRESS in (address, holder)):
                return Objection(("node(s) didn't have free ports for the requested pod ports",), lasting=False)
    return None


def resources(spec: Obj, demand: Demand, site: NodeInfo) -> Objection | None:
    offered, wanted = site.allocatable, demand.requests
    short = [name for name, amount in wanted.items() if amount and site.used[name] + amount > offered.get(name, 0)]
    if not short:
        return None
    reasons = tuple("Too many pods" if name == "pods" else f"Insufficient {name}" for name in short)
    return Objection(reasons, lasting=any(name != "pods" and wanted[name] > offered.get(name, 0) for name in short))


FILTERS: list[Filter] = [cordon, taints, node_affinity, host_ports, resources]


def objection_to(spec: Obj, demand: Demand, site: NodeInfo, checks: Iterable[Check]) -> Objection | None:
    for each in FILTERS:
        if (objection := each(spec, demand, site)) is not None:
            return objection
    for check in checks:
        if (objection := check(site.node)) is not None:
            return objection
    return None


def named_nodes(spec: Obj) -> set[str] | None:
    """The only nodes worth trying, where the affinity names them, as that of a DaemonSet's pod does."""
    named: set[str] = set()
    for term in (terms := required_node_terms(spec)):
        choices = [set(field["values"]) for field in term.get("matchFields", ()) if field["operator"] == "In"]
        if not choices:
            return None
        named |= set.intersection(*choices)
    return named if terms else None


def summarize(objections: Iterable[Objection]) -> str:
    reasons = Counter(reason for each in objections for reason in each.reasons)
    return ", ".join(sorted(f"{count} {reason}" for reason, count in reasons.items()))
