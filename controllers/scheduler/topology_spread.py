"""A pod's topology spread constraints. Upstream: pkg/scheduler/framework/plugins/podtopologyspread."""

from collections import Counter
from typing import NamedTuple

from fakeapi.helpers.node_affinity import matches_node
from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, labels_of
from fakeapi.meta.selectors import Selector

from .affinity_cache import selector_in
from .filters import Check, Objection, repels

_SKEWED = Objection(("node(s) didn't match pod topology spread constraints",), lasting=False)
_UNLABELLED = Objection(("node(s) didn't match pod topology spread constraints (missing required label)",))


class Spread(NamedTuple):
    key: str
    max_skew: int
    counts: Counter[str]
    """The pods in each domain that counts."""
    headroom: int
    """The most pods that a domain may have, if it is to take this one."""


def spread_selector(pod: Obj, constraint: Obj) -> Selector | None:
    selector, labels = selector_in(constraint, "labelSelector"), labels_of(pod)
    own = {key: labels[key] for key in constraint.get("matchLabelKeys", ()) if key in labels}
    return None if selector is None else Selector(selector + selectors.of_labels(own))


def constraints_of(pod: Obj, action: str) -> list[Obj]:
    return [each for each in pod["spec"].get("topologySpreadConstraints", ()) if each["whenUnsatisfiable"] == action]


def counts_for(constraint: Obj, spec: Obj, node: Obj) -> bool:
    if constraint.get("nodeTaintsPolicy") == "Honor" and repels(node, spec):
        return False
    return constraint.get("nodeAffinityPolicy") == "Ignore" or matches_node(spec, node)


def within_skew(spread: Spread) -> Check:
    def check(node: Obj) -> Objection | None:
        if (domain := labels_of(node).get(spread.key)) is None:
            return _UNLABELLED
        return _SKEWED if spread.counts[domain] > spread.headroom else None

    return check
