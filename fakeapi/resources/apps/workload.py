"""What the kinds that keep copies of a pod template running have in common."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fakeapi.meta import checks, field, names, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, name_of, percentage
from fakeapi.meta.selectors import Selector
from fakeapi.resources.core import podspec
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.strategy import Strategy, WriteContext


class WorkloadStrategy(Strategy):
    counts_generations = True
    rechecks_name_prefix = False
    template_at: tuple[str, ...] = ("spec", "template")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self.drop_disabled(draft)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self.drop_disabled(draft)

    def drop_disabled(self, draft: Obj) -> None:
        if spec := dig(draft, *self.template_at, "spec"):
            podspec.drop_disabled(spec)

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["status"].pop("terminatingReplicas", None)  # behind a feature gate that is off

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if old is None:
            yield from self.name_warnings(name_of(new))
        if old is None or new["metadata"]["generation"] != old["metadata"]["generation"]:
            yield from self.spec_warnings(new["spec"])

    def spec_warnings(self, spec: Obj) -> Iterable[str]:
        return podspec.template_warnings("spec.template", spec["template"])

    def name_warnings(self, name: str) -> Iterable[str]:
        if problems := names.dns_label(name):
            yield (
                "metadata.name: this is used in Pod names and hostnames, which can result in surprising behavior; "
                f"a DNS label is recommended: [{' '.join(problems)}]"
            )


def shown_selector(selector: Obj | None) -> Obj | None:
    """A label selector with its fields in the order in which a message shows them."""
    if not selector:
        return selector
    terms = [
        {name: term[name] for name in ("key", "operator", "values") if name in term}
        for term in selector.get("matchExpressions", ())
    ]
    parts = {"matchLabels": selector.get("matchLabels"), "matchExpressions": terms}
    return {name: part for name, part in parts.items() if part}


def parsed_selector(selector: Obj | None) -> Selector | None:
    """None for a label selector that is missing or invalid."""
    return (
        None if selector is None or any(checks.label_selector("", selector)) else selectors.of_label_selector(selector)
    )


def validate_selector(selector: Obj | None, noun: str) -> Errors:
    if selector is None:
        yield field.required("spec.selector")
    elif not selector:
        yield field.invalid("spec.selector", selector, f"empty selector is invalid for {noun}")
    yield from checks.label_selector("spec.selector", selector)


def validate_selected_template(spec: Obj, kind: str, *, noun: str = "deployment") -> Errors:
    """`spec.selector`, a label selector, and the `spec.template` that it must select. The names are for messages."""
    selector = spec.get("selector")
    problems = list(validate_selector(selector, noun))
    yield from problems
    if selector and problems:
        yield field.invalid("spec.selector", shown_selector(selector), "invalid label selector")
    else:
        parsed = None if selector is None else selectors.of_label_selector(selector)
        yield from validate_template(spec["template"], parsed, kind)


def validate_selects(template: Obj, selector: Selector | None) -> Errors:
    """A selector of None selects nothing."""
    labels = template["metadata"].get("labels")
    if selector is None or not selector.matches(labels or {}):
        yield field.invalid("spec.template.metadata.labels", labels, "`selector` does not match template `labels`")


def validate_template(template: Obj, selector: Selector | None, kind: str) -> Errors:
    """A template of pods that run for ever."""
    yield from validate_selects(template, selector)
    yield from podspec.validate_template("spec.template", template)
    yield from validate_runs_for_ever(template["spec"], kind)


def validate_runs_for_ever(spec: Obj, kind: str) -> Errors:
    yield from checks.one_of("spec.template.spec.restartPolicy", spec["restartPolicy"], ("Always",))
    if "activeDeadlineSeconds" in spec:
        detail = f"activeDeadlineSeconds in {kind} is not Supported"
        yield field.forbidden("spec.template.spec.activeDeadlineSeconds", detail)


def validate_same_selector(new: Obj, old: Obj) -> Errors:
    if (selector := new["spec"].get("selector")) != old["spec"].get("selector"):
        yield field.immutable("spec.selector", shown_selector(selector))


def validate_int_or_percent(path: str, value: int | str) -> Sequence[field.FieldError]:
    return checks.non_negative(path, value) if isinstance(value, int) else checks.follows(names.percent, path, value)


def validate_at_most_all(path: str, value: int | str) -> Errors:
    if isinstance(value, str) and not names.percent(value) and percentage(value) > 100:
        yield field.invalid(path, value, "must not be greater than 100%")


def amount(value: int | str) -> int:
    """The number in a count or a percentage. Other text counts as the number that it spells, or else as 0."""
    if isinstance(value, int):
        return value
    if names.percent(value):
        return int(value) if re.fullmatch("[+-]?[0-9]{1,18}", value) else 0
    return percentage(value)


def validate_counts(
    status: Obj, counts: Sequence[str], parts: Sequence[str], *, ready: str = "readyReplicas"
) -> Errors:
    """No count is negative, none of the `parts` exceeds `replicas`, and no more are available than ready."""
    for name in counts:
        yield from checks.non_negative(f"status.{name}", status.get(name))
    for name in parts:
        if status.get(name, 0) > status.get("replicas", 0):
            yield field.invalid(f"status.{name}", status.get(name, 0), "cannot be greater than status.replicas")
    if (available := status.get("availableReplicas", 0)) > status.get("readyReplicas", 0):
        yield field.invalid("status.availableReplicas", available, f"cannot be greater than {ready}")


def validate_replica_status(status: Obj) -> Errors:
    """Checks the status of a ReplicaSet or ReplicationController."""
    parts = ("fullyLabeledReplicas", "readyReplicas", "availableReplicas")
    return validate_counts(status, ("replicas", *parts, "observedGeneration"), parts)


def validate_collision_count(new: Obj, old: Obj) -> Errors:
    count, before = new["status"].get("collisionCount"), old["status"].get("collisionCount")
    if before is not None and (count is None or count < before):
        yield field.invalid("status.collisionCount", count or 0, "cannot be decremented")


def count_column(name: str, *path: str, type: str = "integer") -> Column:
    return Column(name, lambda obj, now: dig(obj, *path, default=0), type)


def _container_column(name: str, part: str) -> Column:
    def cell(obj: Obj, now: float) -> str:
        return ",".join(each.get(part, "") for each in dig(obj, "spec", "template", "spec", "containers", default=()))

    return Column(name, cell, priority=1)


CONTAINERS = _container_column("Containers", "name")
IMAGES = _container_column("Images", "image")
SELECTOR = Column(
    "Selector",
    lambda obj, now: str(selectors.of_label_selector(obj["spec"].get("selector", {}))) or "<none>",
    priority=1,
)
READY = Column("Ready", lambda obj, now: f"{obj['status'].get('readyReplicas', 0)}/{obj['spec']['replicas']}")
REPLICA_COLUMNS = (
    NAME,
    count_column("Desired", "spec", "replicas"),
    count_column("Current", "status", "replicas"),
    count_column("Ready", "status", "readyReplicas"),
    AGE,
    CONTAINERS,
    IMAGES,
)
