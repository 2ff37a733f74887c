"""The best of the nodes that fit. Each kind of preference gives a mark from 0 to 1, and has its real weight.

Upstream: pkg/scheduler/framework/plugins.
"""

from collections.abc import Sequence

from fakeapi.helpers.node_affinity import term_matches, tolerates
from fakeapi.meta.objects import Obj, dig

from .pod_affinity import PodAffinity


def preferred_node_terms(spec: Obj) -> Sequence[Obj]:
    terms: Sequence[Obj] = dig(spec, "affinity", "nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution")
    return terms or ()


def best(spec: Obj, affinity: PodAffinity, nodes: Sequence[Obj]) -> Obj:
    """Returns the node with the highest score, and the first of them in a tie."""
    terms = preferred_node_terms(spec)
    reluctance = _shares([_reluctance(node, spec) for node in nodes])
    liking = _shares([sum(t["weight"] for t in terms if term_matches(t["preference"], node)) for node in nodes])
    pulls = affinity.attraction(nodes)
    weakest = min(pulls)
    attraction = _shares([pull - weakest for pull in pulls])
    room = _room(affinity.crowding(nodes))
    return nodes[max(range(len(nodes)), key=lambda n: 2 * (liking[n] + attraction[n] + room[n]) - 3 * reluctance[n])]


def _reluctance(node: Obj, spec: Obj) -> int:
    taints = node["spec"].get("taints", ())
    return sum(taint["effect"] == "PreferNoSchedule" and not tolerates(spec, taint) for taint in taints)


def _shares(amounts: Sequence[int]) -> list[float]:
    most = max(amounts) or 1
    return [amount / most for amount in amounts]


def _room(crowding: Sequence[float | None]) -> list[float]:
    known = [each for each in crowding if each is not None] or [0]
    least, most = min(known), max(known)
    return [0 if each is None else 1 - (each - least) / (most or 1) for each in crowding]
