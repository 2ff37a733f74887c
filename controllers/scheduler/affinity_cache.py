"""Where the pods that a selector picks are, and where the pods with rules about others are, kept change by change."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_finished
from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, is_terminating, labels_of, namespace_of
from fakeapi.meta.selectors import Selector

Label = tuple[str, str]
Matches = dict[str, Counter[tuple[str, bool]]]
"""By namespace, the number of pods for each node, those that are terminating apart."""
_REMEMBERED = 512


class Term(NamedTuple):
    """A term of a pod affinity or anti-affinity."""

    sign: int
    """1 draws pods together and -1 keeps them apart."""
    weight: int
    """0 for a required term."""
    topology_key: str
    selector: Selector | None
    namespaces: tuple[str, ...]
    namespace_selector: Selector | None


def selector_in(holder: Obj, name: str) -> Selector | None:
    """None picks nothing, and an empty selector everything."""
    return selectors.of_label_selector(holder[name]) if name in holder else None


def terms_of(pod: Obj) -> Iterator[Term]:
    """The server has merged `matchLabelKeys` into the selectors already."""
    for kind, sign in (("podAffinity", 1), ("podAntiAffinity", -1)):
        rules = pod["spec"].get("affinity", {}).get(kind, {})
        required = [(0, term) for term in rules.get("requiredDuringSchedulingIgnoredDuringExecution", ())]
        preferred = rules.get("preferredDuringSchedulingIgnoredDuringExecution", ())
        for weight, term in required + [(each["weight"], each["podAffinityTerm"]) for each in preferred]:
            picked = selector_in(term, "namespaceSelector")
            named = tuple(term.get("namespaces") or ([namespace_of(pod)] if picked is None else []))
            yield Term(sign, weight, term["topologyKey"], selector_in(term, "labelSelector"), named, picked)


def takes_room(pod: Obj) -> bool:
    return "nodeName" in pod["spec"] and not is_finished(pod)


def placed_by_label(pod: Obj) -> Collection[Hashable]:
    """An index of the pods that take room: under each label, and under None."""
    return _anchors(pod) if takes_room(pod) else ()


def _anchors(pod: Obj) -> list[Label | None]:
    return [None, *labels_of(pod).items()]


def _anchor(selector: Selector) -> Label | None:
    """A label that every pod which it picks has, if there is one."""
    return next(iter(selector.equalities()), None)


def _add(matches: Matches, pod: Obj, sign: int) -> None:
    counts = matches.setdefault(namespace_of(pod), Counter())
    counts[place := (pod["spec"]["nodeName"], is_terminating(pod))] += sign
    if not counts[place]:
        del counts[place]
        if not counts:
            del matches[namespace_of(pod)]


class AffinityCache:
    """A selector is counted when it is first asked about, and is then kept up for as long as it is in use."""

    def __init__(
        self, placed: Callable[[Label | None], Iterable[Obj]], namespace_labels: Callable[[str], Mapping[str, str]]
    ) -> None:
        self._placed, self._namespace_labels = placed, namespace_labels
        self._matches: dict[Label | None, dict[Selector, Matches]] = {}
        self._recent: OrderedDict[Selector, None] = OrderedDict()
        self._held: dict[tuple[str | None, Label | None], Counter[tuple[Term, str]]] = {}

    def count(self, pod: Obj, sign: int) -> None:
        """Adds a pod that takes room, or with a sign of -1 takes it away."""
        for anchor in _anchors(pod) if self._matches else ():
            for selector, matches in self._matches.get(anchor, {}).items():
                if selector.matches(labels_of(pod)):
                    _add(matches, pod, sign)
        for term in terms_of(pod) if "affinity" in pod["spec"] else ():
            if term.selector is not None:
                only = term.namespaces[0] if len(term.namespaces) == 1 and term.namespace_selector is None else None
                held = self._held.setdefault(shelf := (only, _anchor(term.selector)), Counter())
                held[place := (term, pod["spec"]["nodeName"])] += sign
                if not held[place]:
                    del held[place]
                    if not held:
                        del self._held[shelf]

    def _matches_of(self, selector: Selector) -> Matches:
        by_selector = self._matches.setdefault(anchor := _anchor(selector), {})
        if (matches := by_selector.get(selector)) is None:
            matches = by_selector[selector] = {}
            for pod in self._placed(anchor):
                if selector.matches(labels_of(pod)):
                    _add(matches, pod, 1)
        self._recent[selector] = None
        self._recent.move_to_end(selector)
        if len(self._recent) > _REMEMBERED:
            stale, _ = self._recent.popitem(last=False)
            del self._matches[_anchor(stale)][stale]
            if not self._matches[_anchor(stale)]:
                del self._matches[_anchor(stale)]
        return matches

    def _spans(self, term: Term, namespace: str) -> bool:
        picked = term.namespace_selector
        return namespace in term.namespaces or (
            picked is not None and picked.matches(self._namespace_labels(namespace))
        )

    def picks(self, term: Term, pod: Obj) -> bool:
        matches = term.selector is not None and term.selector.matches(labels_of(pod))
        return matches and self._spans(term, namespace_of(pod))

    def picked_by(self, *terms: Term) -> Counter[str]:
        """For each node, its number of pods that all the terms pick."""
        found: Counter[str] = Counter()
        if any(term.selector is None for term in terms):
            return found
        matches = self._matches_of(Selector(requirement for term in terms for requirement in term.selector or ()))
        for namespace in dict.fromkeys(terms[0].namespaces) if terms[0].namespace_selector is None else matches:
            if all(self._spans(term, namespace) for term in terms):
                for (node, _), count in matches.get(namespace, {}).items():
                    found[node] += count
        return found

    def staying(self, selector: Selector, namespace: str) -> dict[str, int]:
        """For each node, its number of such pods that are not terminating."""
        counts = self._matches_of(selector).get(namespace, Counter())
        return {node: count for (node, terminating), count in counts.items() if not terminating}

    def terms_about(self, pod: Obj) -> list[tuple[Term, str, int]]:
        """The terms of placed pods that pick this one, each with a node and the number of pods there that have it."""
        if not self._held:
            return []
        return [
            (term, node, count)
            for namespace in (None, namespace_of(pod))
            for anchor in _anchors(pod)
            for (term, node), count in self._held.get((namespace, anchor), {}).items()
            if self.picks(term, pod)
        ]
