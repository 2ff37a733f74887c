"""Chooses the pods of lower priority that have to leave a node, so that a pod which fits nowhere can have it.

Upstream: pkg/scheduler/framework/preemption and plugins/defaultpreemption.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fakeapi.meta import conditions, selectors
from fakeapi.meta.objects import Obj, dig, is_terminating, labels_of, name_of, namespace_of

REASON = "PreemptionByScheduler"
MOST_CANDIDATES = 100
"""The search ends at this many nodes, if one of them breaks no disruption budget."""


class Candidate(NamedTuple):
    node: str
    victims: list[Obj]
    """The most important comes first."""
    violations: int
    """How many of the victims a disruption budget would have kept."""


def priority_of(pod: Obj) -> int:
    priority: int = pod["spec"].get("priority", 0)
    return priority


def _start(pod: Obj) -> str:
    """A pod that has not started counts as the youngest."""
    started: str = pod["status"].get("startTime", "9999")
    return started


def by_importance(pods: Iterable[Obj]) -> list[Obj]:
    return sorted(pods, key=lambda pod: (-priority_of(pod), _start(pod)))


def is_making_room(pod: Obj) -> bool:
    return is_terminating(pod) and dig(conditions.of(pod, "DisruptionTarget"), "reason") == REASON


def guarded(pods: Sequence[Obj], budgets_in: Callable[[str], Iterable[Obj]]) -> list[bool]:
    """Says of each pod whether a budget is used up by the time that it goes. An empty selector guards nothing here."""
    allowed: dict[tuple[str, str], int] = {}
    found = []
    for pod in pods:
        exceeded = False
        for budget in budgets_in(namespace_of(pod)) if labels_of(pod) else ():
            selector, status = selectors.of_label_selector(budget["spec"].get("selector", {})), budget["status"]
            if selector and selector.matches(labels_of(pod)) and name_of(pod) not in status.get("disruptedPods", ()):
                key = namespace_of(pod), name_of(budget)
                allowed[key] = allowed.get(key, status["disruptionsAllowed"]) - 1
                exceeded |= allowed[key] < 0
        found.append(exceeded)
    return found


def candidate(node: str, pods: Sequence[Obj], guards: Sequence[bool], spare: Callable[[Obj], bool]) -> Candidate:
    """Starts from a node without `pods`. `spare` puts one back if there is room. Guarded pods go back first."""
    turns = sorted(zip(pods, guards, strict=True), key=lambda turn: not turn[1])
    lost = [(pod, guard) for pod, guard in turns if not spare(pod)]
    return Candidate(node, by_importance(pod for pod, _ in lost), sum(guard for _, guard in lost))


def least_harmful(candidates: Sequence[Candidate]) -> Candidate:
    """Spares budgets, then high priorities, then the most pods, and then the pods that have run for longest."""

    def harm(each: Candidate) -> tuple[int, int, int]:
        # The offset makes every priority positive, so that one more victim always adds to the sum.
        return each.violations, priority_of(each.victims[0]), sum(priority_of(pod) + 2**31 for pod in each.victims)

    least = min(map(harm, candidates))
    return max((each for each in candidates if harm(each) == least), key=lambda each: _start(each.victims[0]))
