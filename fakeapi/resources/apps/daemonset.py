"""DaemonSet. Upstream: pkg/registry/apps/daemonset."""

import re

from fakeapi.meta import checks, errors, field, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.resources.core import podspec
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import WriteContext

from . import workload

TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"
_COUNTS = (
    "currentNumberScheduled",
    "numberMisscheduled",
    "desiredNumberScheduled",
    "numberReady",
    "observedGeneration",
    "updatedNumberScheduled",
    "numberAvailable",
    "numberUnavailable",
    "collisionCount",
)


def template_generation(daemon_set: Obj) -> int:
    """Counts the changes to the pod template."""
    text = annotations_of(daemon_set).get(TEMPLATE_GENERATION, "0")
    if not re.fullmatch("[+-]?[0-9]{1,18}", text):
        raise errors.bad_request(
            'DaemonSet in version "v1" cannot be handled as a DaemonSet: '
            f"strconv.ParseInt: parsing {field.quote(text)}: invalid syntax"
        )
    return int(text)


def _set_template_generation(draft: Obj, generation: int) -> None:
    draft["metadata"]["annotations"] = {**annotations_of(draft), TEMPLATE_GENERATION: str(generation)}


def _validate_update_strategy(path: str, strategy: Obj) -> Errors:
    rolling = strategy.get("rollingUpdate")
    if strategy["type"] == "RollingUpdate":
        yield from _validate_rolling(f"{path}.rollingUpdate", strategy["rollingUpdate"])
    elif strategy["type"] != "OnDelete":
        if rolling is not None:
            rolling = {"MaxUnavailable": rolling.get("maxUnavailable", 0), "MaxSurge": rolling.get("maxSurge", 0)}
        shown = {"Type": strategy["type"], "RollingUpdate": rolling}
        yield field.unsupported(path, shown, ("RollingUpdate", "OnDelete"))


def _validate_rolling(path: str, rolling: Obj) -> Errors:
    limits = ("maxUnavailable", "maxSurge")
    for check in (workload.validate_int_or_percent, workload.validate_at_most_all):
        for name in limits:
            yield from check(f"{path}.{name}", rolling[name])
    unavailable, surge = (workload.amount(rolling[name]) for name in limits)
    if unavailable and surge:
        yield field.invalid(f"{path}.maxSurge", rolling["maxSurge"], "may not be set when maxUnavailable is non-zero")
    elif not unavailable and not surge:
        yield field.required(f"{path}.maxUnavailable", "cannot be 0 when maxSurge is 0")


class DaemonSetStrategy(workload.WorkloadStrategy):
    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        strategy = spec["updateStrategy"]
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate" or "rollingUpdate" in strategy:
            unavailable = 1 if strategy["type"] == "RollingUpdate" else 0
            strategy["rollingUpdate"] = {"maxUnavailable": unavailable, "maxSurge": 0} | strategy.get(
                "rollingUpdate", {}
            )
        spec.setdefault("revisionHistoryLimit", 10)
        podspec.default_spec(spec["template"]["spec"])
        podspec.keep_refused_empties(draft, "spec", "template", "spec")
        _set_template_generation(draft, template_generation(draft))

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self.drop_disabled(draft)
        _set_template_generation(draft, max(1, template_generation(draft)))

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.drop_disabled(draft)
        changed = draft["spec"]["template"] != old["spec"]["template"]
        _set_template_generation(draft, template_generation(old) + changed)

    def before_commit(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        if old is not None and call.subresource:  # the annotation stands for a part of the spec
            _set_template_generation(draft, template_generation(old))

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        selector, template = spec["selector"], spec["template"]
        problems = list(checks.label_selector("spec.selector", selector))
        yield from problems
        if not problems:
            yield from workload.validate_selects(template, workload.parsed_selector(selector))
        if selector == {}:
            yield field.invalid("spec.selector", selector, "empty selector is invalid for daemonset")
        yield from workload.validate_template(template, selectors.EVERYTHING, "DaemonSet")
        yield from checks.non_negative("spec.minReadySeconds", spec.get("minReadySeconds"))
        yield from _validate_update_strategy("spec.updateStrategy", spec["updateStrategy"])
        yield from checks.non_negative("spec.revisionHistoryLimit", spec["revisionHistoryLimit"])

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from workload.validate_same_selector(new, old)
        yield from self.validate(new)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for name in _COUNTS:
            yield from checks.non_negative(f"status.{name}", new["status"].get(name))
        yield from workload.validate_collision_count(new, old)

    def name_warnings(self, name: str) -> tuple[str, ...]:
        return ()


def _node_selector(daemon_set: Obj, now: float) -> str:
    return str(selectors.of_labels(daemon_set["spec"]["template"]["spec"].get("nodeSelector", {}))) or "<none>"


DAEMON_SETS = Resource(
    api_version="apps/v1",
    kind="DaemonSet",
    plural="daemonsets",
    short_names=("ds",),
    categories=("all",),
    namespaced=True,
    strategy=DaemonSetStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        workload.count_column("Desired", "status", "desiredNumberScheduled"),
        workload.count_column("Current", "status", "currentNumberScheduled"),
        workload.count_column("Ready", "status", "numberReady"),
        workload.count_column("Up-to-date", "status", "updatedNumberScheduled"),
        workload.count_column("Available", "status", "numberAvailable"),
        Column("Node Selector", _node_selector),
        AGE,
        workload.CONTAINERS,
        workload.IMAGES,
        workload.SELECTOR,
    ),
)
