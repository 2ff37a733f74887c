"""A Job's podFailurePolicy and successPolicy. In both, the first rule that matches decides.

Upstream: pkg/controller/job/pod_failure_policy.go.
"""

from typing import NamedTuple

from fakeapi.helpers.job_indexes import Intervals
from fakeapi.meta.objects import Obj, dig, key_of

from . import pods


class Ruling(NamedTuple):
    action: str = "Count"
    message: str = ""


def ruling(spec: Obj, pod: Obj) -> Ruling:
    """What the failure of this pod means."""
    for position, rule in enumerate(dig(spec, "podFailurePolicy", "rules", default=())):
        if cause := _exit_code(rule, pod) if "onExitCodes" in rule else _condition(rule, pod):
            return Ruling(rule["action"], f"{cause} matching {rule['action']} rule at index {position}")
    return Ruling()


def counts(spec: Obj, pod: Obj) -> bool:
    return ruling(spec, pod).action != "Ignore"


def fails_its_index(spec: Obj, pod: Obj) -> bool:
    action = ruling(spec, pod).action
    exhausted: bool = pods.number(pod, pods.FAILURES) >= spec["backoffLimitPerIndex"]
    return action == "FailIndex" or (action != "Ignore" and exhausted)


def failure_annotations(spec: Obj, replaced: Obj | None) -> dict[str, str]:
    """Under backoffLimitPerIndex, each pod carries its index's record on from the one that it replaces."""
    counted = ignored = 0
    if replaced is not None:
        counted = pods.number(replaced, pods.FAILURES) + counts(spec, replaced)
        ignored = pods.earlier_failures(replaced) + 1 - counted
    return {pods.FAILURES: str(counted)} | ({pods.IGNORED_FAILURES: str(ignored)} if ignored else {})


def _exit_code(rule: Obj, pod: Obj) -> str | None:
    wanted = rule["onExitCodes"]
    for status in pods.container_statuses(pod):
        code, name = dig(status, "state", "terminated", "exitCode"), status["name"]
        listed = code in wanted["values"]
        if code and wanted.get("containerName") in (None, name) and listed == (wanted["operator"] == "In"):
            return f"Container {name} for pod {'/'.join(key_of(pod))} failed with exit code {code}"
    return None


def _condition(rule: Obj, pod: Obj) -> str | None:
    patterns = {(each["type"], each["status"]) for each in rule.get("onPodConditions") or ()}
    for condition in pod["status"].get("conditions", ()):
        if (condition["type"], condition["status"]) in patterns:
            return f"Pod {'/'.join(key_of(pod))} has condition {condition['type']}"
    return None


def met_success_rule(spec: Obj, completed: Intervals) -> int | None:
    """The position of the rule."""
    for position, rule in enumerate(dig(spec, "successPolicy", "rules", default=()) if completed else ()):
        have, need = len(completed), rule.get("succeededCount")
        if "succeededIndexes" in rule:
            if not (named := Intervals.parse(rule["succeededIndexes"], spec["completions"])):
                continue
            have += len(named) - len(named | completed)
            need = len(named) if need is None else min(need, len(named))
        if need is not None and have >= need:
            return position
    return None
