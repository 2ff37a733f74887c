"""What other pods mean for a pod's place: topology spread, pod affinity and anti-affinity."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fakeapi.helpers.node_affinity import matches_node
from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, labels_of, name_of, namespace_of
from fakeapi.meta.selectors import Selector

from .affinity_cache import Census, Label, selector_in, terms_of
from .cache import Placement
from .filters import Check, Objection, repels

_SKEWED = Objection(("node(s) didn't match pod topology spread constraints",), lasting=False)
_UNLABELLED = Objection(("node(s) didn't match pod topology spread constraints (missing required label)",))
_ALONE = Objection(("node(s) didn't match pod affinity rules",))
_CROWDED = Objection(("node(s) didn't match pod anti-affinity rules",), lasting=False)
_UNWELCOME = Objection(("node(s) didn't satisfy existing pods anti-affinity rules",), lasting=False)


class _Spread(NamedTuple):
    key: str
    max_skew: int
    counts: Counter[str]
    """The pods in each domain that counts."""
    headroom: int
    """The most pods that a domain may have, if it is to take this one."""


def _spread_selector(pod: Obj, constraint: Obj) -> Selector | None:
    selector, labels = selector_in(constraint, "labelSelector"), labels_of(pod)
    own = {key: labels[key] for key in constraint.get("matchLabelKeys", ()) if key in labels}
    return None if selector is None else Selector(selector + selectors.of_labels(own))


def _constraints(pod: Obj, action: str) -> list[Obj]:
    return [each for each in pod["spec"].get("topologySpreadConstraints", ()) if each["whenUnsatisfiable"] == action]


def awaited_by(pod: Obj) -> list[Selector]:
    """The pods whose arrival on a node may let this one in."""
    found = [term.selector for term in terms_of(pod) if term.sign > 0 and not term.weight]
    found += [_spread_selector(pod, each) for each in _constraints(pod, "DoNotSchedule")]
    return [selector for selector in found if selector is not None]


class Neighbours:
    """The counts behind one decision. A domain is a label of nodes, such as a zone."""

    def __init__(self, pod: Obj, census: Census, placement: Placement) -> None:
        self._pod, self._census, self._sites = pod, census, placement.sites
        self._own = list(terms_of(pod)) if "affinity" in pod["spec"] else []
        self._theirs = census.terms_about(pod)

    def _by_domain(self, key: str, by_node: Mapping[str, int]) -> Counter[Label]:
        found: Counter[Label] = Counter()
        for name, count in by_node.items():
            if (node := self._sites[name].node) and key in (labels := labels_of(node)):
                found[key, labels[key]] += count
        return found

    def _spreads(self, action: str) -> list[_Spread]:
        pod, constraints, found = self._pod, _constraints(self._pod, action), []
        keys = {constraint["topologyKey"] for constraint in constraints}
        for constraint in constraints:
            key, selector = constraint["topologyKey"], _spread_selector(pod, constraint)
            by_node = self._census.staying(selector, namespace_of(pod)) if selector else {}
            counts: Counter[str] = Counter()
            for node in (site.node for site in self._sites.values()):
                if node and keys <= labels_of(node).keys() and _counts_for(constraint, pod["spec"], node):
                    counts[labels_of(node)[key]] += by_node.get(name_of(node), 0)
            fewest = min(counts.values()) if len(counts) >= constraint.get("minDomains", 1) else 0
            itself = selector is not None and selector.matches(labels_of(pod))
            found.append(_Spread(key, constraint["maxSkew"], counts, fewest + constraint["maxSkew"] - itself))
        return found

    def checks(self) -> Iterator[Check]:
        if "topologySpreadConstraints" in self._pod["spec"]:
            yield from map(_within_skew, self._spreads("DoNotSchedule"))
        if not self._own and not self._theirs:
            return
        if drawing := [term for term in self._own if term.sign > 0 and not term.weight]:
            by_node = self._census.picked_by(*drawing)
            keys = [term.topology_key for term in drawing]
            near = {domain for key in keys for domain in self._by_domain(key, by_node)}
            # The first of a group of pods that are drawn to each other may go anywhere.
            is_first = not near and all(self._census.picks(term, self._pod) for term in drawing)
            yield _inside(keys, None if is_first else near)
        for term in self._own:
            if term.sign < 0 and not term.weight:
                yield _outside(self._by_domain(term.topology_key, self._census.picked_by(term)), _CROWDED)
        closed: Counter[Label] = Counter()
        for term, node, count in self._theirs:
            if term.sign < 0 and not term.weight:
                closed.update(self._by_domain(term.topology_key, {node: count}))
        yield _outside(closed, _UNWELCOME)

    def has_preferences(self) -> bool:
        return bool(
            any(term.weight for term in self._own)
            or any(term.weight or term.sign > 0 for term, _, _ in self._theirs)
            or _constraints(self._pod, "ScheduleAnyway")
        )

    def attraction(self, nodes: Sequence[Obj]) -> list[int]:
        """For each node, the sum of the weights that draw the pod there, less those that push it away."""
        counted = [(term, self._census.picked_by(term)) for term in self._own if term.weight]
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


def _counts_for(constraint: Obj, spec: Obj, node: Obj) -> bool:
    if constraint.get("nodeTaintsPolicy") == "Honor" and repels(node, spec):
        return False
    return constraint.get("nodeAffinityPolicy") == "Ignore" or matches_node(spec, node)


def _within_skew(spread: _Spread) -> Check:
    def check(node: Obj) -> Objection | None:
        if (domain := labels_of(node).get(spread.key)) is None:
            return _UNLABELLED
        return _SKEWED if spread.counts[domain] > spread.headroom else None

    return check


def _inside(keys: list[str], domains: set[Label] | None) -> Check:
    def check(node: Obj) -> Objection | None:
        labels = labels_of(node)
        return None if all(k in labels and (domains is None or (k, labels[k]) in domains) for k in keys) else _ALONE

    return check


def _outside(domains: Counter[Label], objection: Objection) -> Check:
    return lambda node: objection if any(label in domains for label in labels_of(node).items()) else None
