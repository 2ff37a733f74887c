"""From the usage of pods to a number of replicas. Amounts are thousandths; ratios are floats, and round as Go's do.

Upstream: pkg/controller/podautoscaler/replica_calculator.go.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

TOLERANCE = 0.1


class Sample(NamedTuple):
    """One resource, by pod name."""

    usage: Mapping[str, int]
    """Of the ready pods. Never empty."""
    unready: Collection[str] = ()
    missing: Collection[str] = ()
    """Pods that should have a reading, and have none."""


def average(usage: Mapping[str, int]) -> int:
    return sum(usage.values()) // len(usage)


def utilization(usage: Mapping[str, int], requests: Mapping[str, int]) -> int:
    """Returns the pods' usage in percent of what they request."""
    return sum(usage.values()) * 100 // sum(requests[name] for name in usage)


class AverageTarget(NamedTuple):
    amount: int

    def ratio(self, usage: Mapping[str, int]) -> float:
        return average(usage) / self.amount

    def busy(self, pod: str) -> int:
        return self.amount


class UtilizationTarget(NamedTuple):
    percent: int
    requests: Mapping[str, int]

    def ratio(self, usage: Mapping[str, int]) -> float:
        return utilization(usage, self.requests) / self.percent

    def busy(self, pod: str) -> int:
        return self.requests[pod] * max(100, self.percent) // 100


def replicas_for(current: int, sample: Sample, target: AverageTarget | UtilizationTarget) -> int:
    """Pods without a usable reading damp the change: they count as idle on the way up, and as busy on the way down."""
    ratio = target.ratio(sample.usage)
    if ratio > 1:
        assumed = dict.fromkeys([*sample.missing, *sample.unready], 0)
    else:
        assumed = {pod: target.busy(pod) for pod in sample.missing} if ratio < 1 else {}
    usage = {**sample.usage, **assumed}
    damped = target.ratio(usage)
    if 1 - TOLERANCE <= damped <= 1 + TOLERANCE or (damped > 1) != (ratio > 1):
        return current
    wanted = math.ceil(damped * len(usage))
    if not assumed:
        return wanted
    return max(wanted, current) if damped > 1 else min(wanted, current)
