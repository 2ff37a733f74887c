"""PodDisruptionBudgets."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.scenarios.apps.kinds import BAD_SELECTORS

from .trials import STAMP, note_patched, show_table, try_creates, try_statuses

BUDGETS = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
BUDGET = BUDGETS("web", spec={"selector": {"matchLabels": {"app": "web"}}})


@scenario()
def budget_is_validated(api: Recorder) -> None:
    specs: list[Obj] = [
        *({name: value} for name in ("minAvailable", "maxUnavailable") for value in (0, -1, "5", "50%", "101%")),
        {"minAvailable": 1, "maxUnavailable": "1%"},
        *({"selector": each} for each in BAD_SELECTORS),
        *({"unhealthyPodEvictionPolicy": policy} for policy in ("AlwaysAllow", "Never", "")),
    ]
    try_creates(api, BUDGETS, BUDGET, specs, names=["a%b"])


@scenario()
def budget_at_rest(api: Recorder) -> None:
    api.kubectl("create", "pdb", "half", "--selector=app=web", "--max-unavailable=50%")
    api.create(BUDGETS, BUDGET | {"status": {"disruptionsAllowed": 3}})
    note_patched(api, BUDGETS, "web", {"spec": {"minAvailable": 2}})
    note_patched(api, BUDGETS, "web", {"spec": {"selector": {"matchLabels": {"a": "b"}}}}, type="strategic")
    show_table(api, BUDGETS)
    api.replace(BUDGETS, BUDGET)
    odd = {"type": "A", "status": "Maybe", "reason": "a b", "observedGeneration": -1, "lastTransitionTime": STAMP}
    counts = ("disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods")
    try_statuses(api, BUDGETS, "web", [dict.fromkeys(counts, -1), {"conditions": [{}, odd, odd]}])
    api.delete(BUDGETS, "web")
