"""How far an autoscaler follows a recommendation: stabilization windows, rate policies and bounds.

Upstream: pkg/controller/podautoscaler/horizontal.go.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fakeapi.meta.objects import Obj

_DEFAULT_WINDOW = 300
_LONGEST_WINDOW = 3600
_LONGEST_PERIOD = 1800


class History(NamedTuple):
    """The real autoscaler notes a recommendation every 15 s. Here one stands until the next look."""

    recommended: Mapping[int, float]
    """Each recent size, and when it was last recommended."""
    changes: Sequence[tuple[float, int]] = ()
    """When the target was scaled, and by how much."""
    standing: int | None = None

    def at(self, now: float) -> "History":
        """At the start of a look."""
        recommended = {size: when for size, when in self.recommended.items() if when > now - _LONGEST_WINDOW}
        if self.standing is not None:
            recommended[self.standing] = now
        return History(recommended, [change for change in self.changes if change[0] > now - _LONGEST_PERIOD])

    def recommending(self, size: int, now: float) -> "History":
        return self._replace(recommended={**self.recommended, size: now}, standing=size)

    def scaled(self, change: int, now: float) -> "History":
        return History(self.recommended, [*self.changes, (now, change)])


class Paced(NamedTuple):
    replicas: int
    stabilized: str
    """The reason for the AbleToScale condition."""
    limited: str
    """The reason for the ScalingLimited condition."""
    again_at: float
    """When a window or policy that holds the change back next gives way. Infinite if none will."""


def pace(spec: Obj, current: int, recommended: int, history: History, now: float) -> Paced:
    behavior, up = spec.get("behavior"), recommended > current
    rules = behavior["scaleUp" if up else "scaleDown"] if behavior else {}
    window = rules.get("stabilizationWindowSeconds", _DEFAULT_WINDOW)
    recent = {size: when + window for size, when in history.recommended.items() if when + window > now}
    if behavior and up:
        stable = max(current, min([recommended, *recent]))
        ends = [end for size, end in recent.items() if size < recommended]
    else:
        stable = max([recommended, *recent])
        stable = min(stable, current) if behavior else stable
        ends = [end for size, end in recent.items() if size > recommended]
    if stable == recommended:
        stabilized, ends = "ReadyForNewScale", []
    else:
        stabilized = "ScaleUpStabilized" if stable < recommended else "ScaleDownStabilized"

    least, most = spec["minReplicas"], spec["maxReplicas"]
    if stable > current:
        reach = _reach(rules, current, 1, history, now) if behavior else max(2 * current, 4)
        replicas, limited = min(stable, reach, most), "ScaleUpLimit" if reach < most else "TooManyReplicas"
    else:
        reach = _reach(rules, current, -1, history, now) if behavior else 0
        replicas, limited = max(stable, reach, least), "ScaleDownLimit" if reach > least else "TooFewReplicas"
    if replicas == stable:
        limited = "DesiredWithinRange"
    elif limited.endswith("Limit"):
        ends += [when + policy["periodSeconds"] for policy in rules.get("policies", ()) for when, _ in history.changes]
    return Paced(replicas, stabilized, limited, min((end for end in ends if end > now), default=math.inf))


def _reach(rules: Obj, current: int, direction: int, history: History, now: float) -> int:
    """The furthest size that the policies allow at present."""
    if rules["selectPolicy"] == "Disabled":
        return current
    steps = [direction * (size - current) for size in _allowed(rules["policies"], current, direction, history, now)]
    return current + direction * max(0, max(steps) if rules["selectPolicy"] == "Max" else min(steps))


def _allowed(policies: Sequence[Obj], current: int, direction: int, history: History, now: float) -> Iterator[int]:
    """Each policy counts from the size at the start of its period."""
    for policy in policies:
        start = current - sum(change for when, change in history.changes if when + policy["periodSeconds"] > now)
        if policy["type"] == "Pods":
            yield start + direction * policy["value"]
        else:
            size = start * (1 + direction * policy["value"] / 100)
            yield math.ceil(size) if direction > 0 else int(size)
