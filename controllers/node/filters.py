"""Why a pod cannot go to a node, in the real scheduler's words. The first filter that objects speaks for the node."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fakeapi.meta.objects import Obj
from fakeapi.resources.core.node_fit import matches_node, required_node_terms, tolerates

from .placement import ANY_ADDRESS, Demand, Site

_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


class Objection(NamedTuple):
    reasons: tuple[str, ...]
    lasting: bool = True
    """It would stand even if the node's pods were gone."""


Filter = Callable[[Obj, Demand, Site], Objection | None]
"""Takes the pod's spec."""

NOT_NAMED = Objection(("node(s) didn't satisfy plugin(s) [NodeAffinity]",))


def cordon(spec: Obj, demand: Demand, site: Site) -> Objection | None:
    if site.node["spec"].get("unschedulable") and not tolerates(spec, _CORDON):
        return Objection(("node(s) were unschedulable",))
    return None


def taints(spec: Obj, demand: Demand, site: Site) -> Objection | None:
    for taint in site.node["spec"].get("taints", ()):
        if taint["effect"] != "PreferNoSchedule" and not tolerates(spec, taint):
            return Objection(("node(s) had untolerated taint(s)",))
    return None


def node_affinity(spec: Obj, demand: Demand, site: Site) -> Objection | None:
    if matches_node(spec, site.node):
        return None
    return Objection(("node(s) didn't match Pod's node affinity/selector",))


def host_ports(spec: Obj, demand: Demand, site: Site) -> Objection | None:
    for *port, address in demand.ports:
        for *taken, holder in site.ports:
            if port == taken and (address == holder or ANY_ADDRESS in (address, holder)):
                return Objection(("node(s) didn't have free ports for the requested pod ports",), lasting=False)
    return None


def resources(spec: Obj, demand: Demand, site: Site) -> Objection | None:
    offered, wanted = site.allocatable, demand.requests
    short = [name for name, amount in wanted.items() if amount and site.used[name] + amount > offered.get(name, 0)]
    if not short:
        return None
    reasons = tuple("Too many pods" if name == "pods" else f"Insufficient {name}" for name in short)
    return Objection(reasons, lasting=any(name != "pods" and wanted[name] > offered.get(name, 0) for name in short))


FILTERS: list[Filter] = [cordon, taints, node_affinity, host_ports, resources]


def objection_to(spec: Obj, demand: Demand, site: Site) -> Objection | None:
    for check in FILTERS:
        if (objection := check(spec, demand, site)) is not None:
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


def explain(spec: Obj, objections: list[Objection]) -> str:
    """The message for a pod to which every node objects."""
    if not objections:
        return "no nodes available to schedule pods"

    def tally(reasons: Iterable[str]) -> str:
        counted = sorted(f"{count} {reason}" for reason, count in Counter(reasons).items())
        return f"0/{len(objections)} nodes are available: {', '.join(counted)}."

    preemption = "not eligible due to preemptionPolicy=Never."
    if spec.get("preemptionPolicy") != "Never":
        preemption = tally(
            "Preemption is not helpful for scheduling" if lasting else "No preemption victims found for incoming pod"
            for _, lasting in objections
        )
    refusals = tally(reason for objection in objections for reason in objection.reasons)
    return f"{refusals} no new claims to deallocate, preemption: {preemption}"
