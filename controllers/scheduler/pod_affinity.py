"""What other pods mean for a pod's place: topology spread, pod affinity and anti-affinity.

Upstream: pkg/scheduler/framework/plugins/interpodaffinity.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from fakeapi.meta.objects import Obj, labels_of, name_of, namespace_of
from fakeapi.meta.selectors import Selector

from .affinity_cache import AffinityCache, Label, terms_of
from .cache import NodeCache
from .filters import Check, Objection
from .topology_spread import Spread, constraints_of, counts_for, spread_selector, within_skew

_ALONE = Objection(("node(s) didn't match pod affinity rules",))
_CROWDED = Objection(("node(s) didn't match pod anti-affinity rules",), lasting=False)
_UNWELCOME = Objection(("node(s) didn't satisfy existing pods anti-affinity rules",), lasting=False)


def awaited_by(pod: Obj) -> list[Selector]:
    """The pods whose arrival on a node may let this one in."""
    found = [term.selector for term in terms_of(pod) if term.sign > 0 and not term.weight]
    found += [spread_selector(pod, each) for each in constraints_of(pod, "DoNotSchedule")]
    return [selector for selector in found if selector is not None]


class PodAffinity:
    """The counts behind one decision. A domain is a label of nodes, such as a zone."""

    def __init__(self, pod: Obj, affinities: AffinityCache, placement: NodeCache) -> None:
        self._pod, self._affinities, self._sites = pod, affinities, placement.sites
        self._own = list(terms_of(pod)) if "affinity" in pod["spec"] else []
        self._theirs = affinities.terms_about(pod)

    def _by_domain(self, key: str, by_node: Mapping[str, int]) -> Counter[Label]:
        found: Counter[Label] = Counter()
        for name, count in by_node.items():
            if (node := self._sites[name].node) and key in (labels := labels_of(node)):
                found[key, labels[key]] += count
        return found

    def _spreads(self, action: str) -> list[Spread]:
        pod, constraints, found = self._pod, constraints_of(self._pod, action), []
        keys = {constraint["topologyKey"] for constraint in constraints}
        for constraint in constraints:
            key, selector = constraint["topologyKey"], spread_selector(pod, constraint)
            by_node = self._affinities.staying(selector, namespace_of(pod)) if selector else {}
            counts: Counter[str] = Counter()
            for node in (site.node for site in self._sites.values()):
                if node and keys <= labels_of(node).keys() and counts_for(constraint, pod["spec"], node):
                    counts[labels_of(node)[key]] += by_node.get(name_of(node), 0)
            fewest = min(counts.values()) if len(counts) >= constraint.get("minDomains", 1) else 0
            itself = selector is not None and selector.matches(labels_of(pod))
            found.append(Spread(key, constraint["maxSkew"], counts, fewest + constraint["maxSkew"] - itself))
        return found

    def attractions(self) -> Iterator[Check]:
        """The check of the pod's required affinity, if it has one."""
        if drawing := [term for term in self._own if term.sign > 0 and not term.weight]:
            by_node = self._affinities.picked_by(*drawing)
            keys = [term.topology_key for term in drawing]
            near = {domain for key in keys for domain in self._by_domain(key, by_node)}
            # The first of a group of pods that are drawn to each other may go anywhere.
            is_first = not near and all(self._affinities.picks(term, self._pod) for term in drawing)
            yield _inside(keys, None if is_first else near)

    def checks(self) -> Iterator[Check]:
        if "topologySpreadConstraints" in self._pod["spec"]:
            yield from map(within_skew, self._spreads("DoNotSchedule"))
        if not self._own and not self._theirs:
            return
        yield from self.attractions()
        for term in self._own:
            if term.sign < 0 and not term.weight:
                yield _outside(self._by_domain(term.topology_key, self._affinities.picked_by(term)), _CROWDED)
        closed: Counter[Label] = Counter()
        for term, node, count in self._theirs:
            if term.sign < 0 and not term.weight:
                closed.update(self._by_domain(term.topology_key, {node: count}))
        yield _outside(closed, _UNWELCOME)

    def has_preferences(self) -> bool:
        return bool(
            any(term.weight for term in self._own)
            or any(term.weight or term.sign > 0 for term, _, _ in self._theirs)
            or constraints_of(self._pod, "ScheduleAnyway")
        )

    def attraction(self, nodes: Sequence[Obj]) -> list[int]:
        """For each node, the sum of the weights that draw the pod there, less those that push it away."""
        counted = [(term, self._affinities.picked_by(term)) for term in self._own if term.weight]
        counted += [(term, Counter({node: n})) for term, node, n in self._theirs if term.weight or term.sign > 0]
        pull: Counter[Label] = Counter()
        for term, by_node in counted:
            for domain, count in self._by_domain(term.topology_key, by_node).items():
                pull[domain] += term.sign * (term.weight or 1) * count
        return [sum(pull[label] for label in labels_of(node).items()) for node in nodes]

    def crowding(self, nodes: Sequence[Obj]) -> list[float | None]:
        """For each node, how full its domains are under `ScheduleAnyway`. None if it lacks a topology's label."""
        spreads = self._spreads("ScheduleAnyway")
        return [
            sum(s.counts[labels[s.key]] * math.log(len(s.counts) + 2) + s.max_skew - 1 for s in spreads)
            if all(spread.key in labels for spread in spreads)
            else None
            for labels in map(labels_of, nodes)
        ]


def _inside(keys: list[str], domains: set[Label] | None) -> Check:
    def check(node: Obj) -> Objection | None:
        labels = labels_of(node)
        return None if all(k in labels and (domains is None or (k, labels[k]) in domains) for k in keys) else _ALONE

    return check


def _outside(domains: Counter[Label], objection: Objection) -> Check:
    return lambda node: objection if any(label in domains for label in labels_of(node).items()) else None
