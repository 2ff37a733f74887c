"""What evictions and the disruption controller both ask of a PodDisruptionBudget."""

from fakeapi.meta import conditions, selectors
from fakeapi.meta.objects import Obj, labels_of, namespace_of
from fakeapi.rest.reader import Reader
from fakeapi.store import indexes

from .pdb import POD_DISRUPTION_BUDGETS


def budgets_of(registry: Reader, pod: Obj) -> list[Obj]:
    """An empty selector takes every pod of the namespace, and a missing one takes none."""
    return [
        budget
        for budget in registry.table(POD_DISRUPTION_BUDGETS).lookup(indexes.by_namespace, namespace_of(pod))
        if "selector" in budget["spec"]
        and selectors.of_label_selector(budget["spec"]["selector"]).matches(labels_of(pod))
    ]


def allowing(status: Obj, disruptions: int, now: str, failure: str = "") -> Obj:
    """The status with that many disruptions allowed, and the condition that says so."""
    reason = "SyncFailed" if failure else "SufficientPods" if disruptions else "InsufficientPods"
    condition: Obj = {"type": "DisruptionAllowed", "status": str(disruptions > 0), "reason": reason, "message": failure}
    if generation := status.get("observedGeneration"):
        condition["observedGeneration"] = generation
    listed = conditions.replaced(status.get("conditions"), condition, now)
    return status | {"disruptionsAllowed": disruptions, "conditions": listed}
