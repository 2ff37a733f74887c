"""One look at an autoscaler: the size that it wants, and what it reports."""

import math
from dataclasses import dataclass, field

from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Obj

from .behavior import History, pace
from .metrics import Failure, Observed, Proposal, cpu_counts_from, propose

_MESSAGES = {
    "SucceededGetScale": "the HPA controller was able to get the target's current scale",
    "FailedGetScale": "the HPA controller was unable to get the target's current scale: {}",
    "SucceededRescale": "the HPA controller was able to update the target scale to {}",
    "FailedUpdateScale": "the HPA controller was unable to update the target scale: {}",
    "ScalingDisabled": "scaling is disabled since the replica count of the target is zero",
    "ValidMetricFound": "the HPA was able to successfully calculate a replica count from {}",
    "ReadyForNewScale": "recommended size matches current size",
    "ScaleDownStabilized": (
        "recent recommendations were higher than current one, applying the highest recent recommendation"
    ),
    "ScaleUpStabilized": (
        "recent recommendations were lower than current one, applying the lowest recent recommendation"
    ),
    "DesiredWithinRange": "the desired count is within the acceptable range",
    "TooFewReplicas": "the desired replica count is less than the minimum replica count",
    "TooManyReplicas": "the desired replica count is more than the maximum replica count",
    "ScaleUpLimit": "the desired replica count is increasing faster than the maximum scale rate",
    "ScaleDownLimit": "the desired replica count is decreasing faster than the maximum scale rate",
}


@dataclass
class Decision:
    status: Obj
    """A draft, which starts as the stored status."""
    history: History
    now: float
    replicas: int | None = None
    """None if no size could be worked out."""
    why: str = ""
    warnings: list[tuple[str, str]] = field(default_factory=list)
    again_at: float = math.inf

    def condition(self, kind: str, holds: bool, reason: str, detail: object = "") -> None:
        """`detail` completes the reason's message, or is the message if the reason has no fixed one."""
        message = _MESSAGES.get(reason, "{}").format(detail)
        condition = {"type": kind, "status": str(holds), "reason": reason, "message": message}
        self.status["conditions"] = conditions.replaced(self.status.get("conditions"), condition, times.stamp(self.now))

    def no_target(self, error: object) -> None:
        self.warnings.append(("FailedGetScale", str(error)))
        self.condition("AbleToScale", False, "FailedGetScale", error)

    def rescaled(self, change: int) -> None:
        self.condition("AbleToScale", True, "SucceededRescale", self.replicas)
        self.status |= {"desiredReplicas": self.replicas, "lastScaleTime": times.stamp(self.now)}
        self.history = self.history.scaled(change, self.now)

    def refused(self, error: object) -> None:
        self.warnings.append(("FailedRescale", f"New size: {self.replicas}; reason: {self.why}; error: {error}"))
        self.condition("AbleToScale", False, "FailedUpdateScale", error)


def keep_in_bounds(decision: Decision, spec: Obj, current: int) -> None:
    """Decides for a target that is switched off or out of bounds, where metrics play no part."""
    decision.condition("AbleToScale", True, "SucceededGetScale")
    decision.status |= {"currentReplicas": current, "currentMetrics": None}
    if current == 0:
        decision.replicas = 0
        decision.condition("ScalingActive", False, "ScalingDisabled")
    elif current > spec["maxReplicas"]:
        decision.replicas, decision.why = spec["maxReplicas"], "Current number of replicas above Spec.MaxReplicas"
    elif current < spec["minReplicas"]:
        decision.replicas, decision.why = spec["minReplicas"], "Current number of replicas below Spec.MinReplicas"


def reject_selector(decision: Decision, reason: str, problem: str) -> None:
    """`reason` is that of the Event."""
    decision.warnings += [(reason, problem), ("FailedComputeMetricsReplicas", problem)]
    if reason == "SelectorRequired":
        reason, problem = "InvalidSelector", "the HPA target's scale is missing a selector"
    decision.condition("ScalingActive", False, reason, problem)


def follow_metrics(decision: Decision, spec: Obj, seen: Observed) -> None:
    """The metric that asks for most wins. While any metric fails, the others may only add replicas."""
    results = [propose(metric, seen) for metric in spec["metrics"]]
    failures = [each for each in results if isinstance(each, Failure)]
    best = max((each for each in results if isinstance(each, Proposal)), key=lambda each: each.replicas, default=None)
    decision.status["currentMetrics"] = [
        each.status if isinstance(each, Proposal) else {"type": ""} for each in results
    ]
    decision.warnings += [(failure.reason, failure.cause) for failure in failures]
    decision.again_at = min((at for at in map(cpu_counts_from, seen.pods) if at > seen.now), default=math.inf)
    if best is None or (failures and best.replicas < seen.replicas):
        reason, cause, first = failures[0]
        decision.condition("ScalingActive", False, reason, f"the HPA was unable to compute the replica count: {cause}")
        summary = f"invalid metrics ({len(failures)} invalid out of {len(results)}), first error is: {first}"
        decision.warnings.append(("FailedComputeMetricsReplicas", summary))
        return
    paced = pace(spec, seen.replicas, best.replicas, decision.history, seen.now)
    decision.condition("ScalingActive", True, "ValidMetricFound", best.basis)
    decision.condition("AbleToScale", True, paced.stabilized)
    decision.condition("ScalingLimited", paced.limited != "DesiredWithinRange", paced.limited)
    decision.history = decision.history.recommending(best.replicas, seen.now)
    decision.replicas, decision.again_at = paced.replicas, min(decision.again_at, paced.again_at)
    if best.replicas != seen.replicas:
        decision.why = f"{best.basis} above target" if best.replicas > seen.replicas else "All metrics below target"
