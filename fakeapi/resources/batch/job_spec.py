"""The spec of a Job, also as a CronJob's template holds it: its validation and its warnings."""

from collections.abc import Iterator

from fakeapi.helpers import job_indexes
from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.resources.core import podspec
from fakeapi.resources.core.podspec.rules import as_struct
from fakeapi.resources.core.podspec.walk import all_containers

_MANY = 100_000
_SOME = 10_000
_MAX_RULES = 20
_COUNTS = (
    "parallelism",
    "completions",
    "activeDeadlineSeconds",
    "backoffLimit",
    "ttlSecondsAfterFinished",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
)
_ACTIONS = ("Count", "FailIndex", "FailJob", "Ignore")
_NEEDS_INDEXES = "requires indexed completion mode"


def is_indexed(spec: Obj) -> bool:
    return spec.get("completionMode") == "Indexed"


def invalid_whole(path: str, detail: str) -> field.FieldError:
    """An error that does not show the value."""
    return field.invalid(path, field.Verbatim(detail), "")


def validate_spec(path: str, spec: Obj) -> Errors:
    """All but the selector. A template's spec has no defaults, so any field may be missing."""
    for name in _COUNTS:
        yield from checks.non_negative(f"{path}.{name}", spec.get(name))
    if "maxFailedIndexes" in spec and "backoffLimitPerIndex" not in spec:
        yield field.required(f"{path}.backoffLimitPerIndex", "when maxFailedIndexes is specified")
    if "managedBy" in spec:
        yield from _validate_manager(f"{path}.managedBy", spec["managedBy"])
    if "completionMode" in spec:
        yield from checks.one_of(f"{path}.completionMode", spec["completionMode"], ("NonIndexed", "Indexed"))
    if is_indexed(spec):
        yield from _validate_indexed(path, spec)
    elif spec.get("completionMode", "NonIndexed") == "NonIndexed":
        for name in ("backoffLimitPerIndex", "maxFailedIndexes"):
            if name in spec:
                yield field.invalid(f"{path}.{name}", spec[name], _NEEDS_INDEXES)
    if "podFailurePolicy" in spec:
        yield from _validate_failure_rules(f"{path}.podFailurePolicy.rules", spec)
    if "successPolicy" in spec:
        yield from _validate_success_policy(f"{path}.successPolicy", spec)
    if "podReplacementPolicy" in spec:
        supported = ("Failed",) if "podFailurePolicy" in spec else ("Failed", "TerminatingOrFailed")
        yield from checks.one_of(f"{path}.podReplacementPolicy", spec["podReplacementPolicy"], supported)
    yield from podspec.validate_template(f"{path}.template", spec["template"])
    at, restart = f"{path}.template.spec.restartPolicy", spec["template"]["spec"]["restartPolicy"]
    if restart == "Always":
        yield field.required(at, 'valid values: "OnFailure", "Never"')
    elif restart == "OnFailure" and "podFailurePolicy" in spec:
        yield field.invalid(at, restart, 'only "Never" is supported when podFailurePolicy is specified')
    else:
        yield from checks.one_of(at, restart, ("OnFailure", "Never"))


def _validate_manager(path: str, manager: str) -> Errors:
    yield from checks.domain_prefixed_path(path, manager)
    if len(manager.encode()) > 63:
        yield field.too_long(path, 63)


def _validate_indexed(path: str, spec: Obj) -> Errors:
    def at_most(name: str, limit: int, when: str = "") -> Errors:
        if spec.get(name, 0) > limit:
            yield field.invalid(f"{path}.{name}", spec[name], f"must be less than or equal to {limit}{when}")

    if (completions := spec.get("completions")) is None:
        yield field.required(f"{path}.completions", "when completion mode is Indexed")
    yield from at_most("parallelism", _MANY, " when completion mode is Indexed")
    if completions is not None and spec.get("maxFailedIndexes", completions) > completions:
        detail = "must be less than or equal to completions"
        yield field.invalid(f"{path}.maxFailedIndexes", spec["maxFailedIndexes"], detail)
    yield from at_most("maxFailedIndexes", _MANY)
    if (completions or 0) > _MANY and "backoffLimitPerIndex" in spec:
        if "maxFailedIndexes" not in spec:
            yield field.required(f"{path}.maxFailedIndexes", f"must be specified when completions is above {_MANY}")
        for name in ("parallelism", "maxFailedIndexes"):
            yield from at_most(
                name, _SOME, f" when completions are above {_MANY} and used with backoff limit per index"
            )


def _validate_failure_rules(path: str, spec: Obj) -> Errors:
    rules = spec["podFailurePolicy"]["rules"] or ()
    if len(rules) > _MAX_RULES:
        yield field.too_many(path, len(rules), _MAX_RULES)
    containers = {container["name"] for container in all_containers(spec["template"]["spec"])}
    for index, rule in enumerate(rules):
        at = f"{path}[{index}]"
        if rule["action"] == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield field.invalid(f"{at}.action", "FailIndex", "requires the backoffLimitPerIndex to be set")
        yield from _chosen(f"{at}.action", rule["action"], _ACTIONS)
        if "onExitCodes" in rule:
            yield from _validate_exit_codes(f"{at}.onExitCodes", rule["onExitCodes"], containers)
        yield from _validate_patterns(f"{at}.onPodConditions", rule.get("onPodConditions", []))
        if "onExitCodes" in rule and "onPodConditions" in rule:
            yield invalid_whole(at, "specifying both OnExitCodes and OnPodConditions is not supported")
        elif "onExitCodes" not in rule and "onPodConditions" not in rule:
            yield invalid_whole(at, "specifying one of OnExitCodes and OnPodConditions is required")


def _chosen(path: str, value: str, supported: tuple[str, ...]) -> Errors:
    if value:
        yield from checks.one_of(path, value, supported)
    else:
        yield field.required(path, f"valid values: [{' '.join(map(field.quote, supported))}]")


def _validate_exit_codes(path: str, wanted: Obj, containers: set[str]) -> Errors:
    yield from _chosen(f"{path}.operator", wanted["operator"], ("In", "NotIn"))
    if "containerName" in wanted and wanted["containerName"] not in containers:
        detail = "must be one of the container or initContainer names in the pod template"
        yield field.invalid(f"{path}.containerName", wanted["containerName"], detail)
    at, codes = f"{path}.values", wanted["values"] or []
    if not codes:
        yield field.invalid(at, wanted["values"], "at least one value is required")
    elif len(codes) > 255:
        yield field.too_many(at, len(codes), 255)
    seen: set[int] = set()
    for index, code in enumerate(codes):
        if code == 0 and wanted["operator"] == "In":
            yield field.invalid(f"{at}[{index}]", code, "must not be 0 for the In operator")
        if code in seen:
            yield field.duplicate(f"{at}[{index}]", code)
        seen.add(code)
    if codes != sorted(codes):
        yield field.invalid(at, codes, "must be ordered")


def _validate_patterns(path: str, patterns: list[Obj]) -> Errors:
    if len(patterns) > _MAX_RULES:
        yield field.too_many(path, len(patterns), _MAX_RULES)
    for index, pattern in enumerate(patterns):
        yield from checks.follows(names.qualified_name, f"{path}[{index}].type", pattern["type"])
        yield from _chosen(f"{path}[{index}].status", pattern["status"], ("False", "True", "Unknown"))


def _validate_success_policy(path: str, spec: Obj) -> Errors:
    rules = spec["successPolicy"]["rules"] or ()
    if not is_indexed(spec):
        yield field.invalid(path, shown(spec["successPolicy"]), _NEEDS_INDEXES)
        return
    if not rules:
        yield field.required(
            f"{path}.rules", "at least one rules must be specified when the successPolicy is specified"
        )
    if len(rules) > _MAX_RULES:
        yield field.too_many(f"{path}.rules", len(rules), _MAX_RULES)
    for index, rule in enumerate(rules):
        yield from _validate_success_rule(f"{path}.rules[{index}]", rule, spec.get("completions", 0))


def _validate_success_rule(path: str, rule: Obj, completions: int) -> Errors:
    if not rule:
        yield field.required(path, "at least one of succeededCount or succeededIndexes must be specified")
    listed, text = 0, rule.get("succeededIndexes", "")
    if len(text.encode()) > 65536:
        yield field.too_long(f"{path}.succeededIndexes", 65536)
    try:
        listed = sum(map(len, job_indexes.parse(text, completions)))
    except ValueError as error:
        yield field.invalid(f"{path}.succeededIndexes", text, f"error parsing succeededIndexes: {error}")
    if (count := rule.get("succeededCount")) is not None:
        at, detail = f"{path}.succeededCount", "must be less than or equal to"
        yield from checks.non_negative(at, count)
        if count > completions:
            yield field.invalid(at, count, f"{detail} {completions} (the number of specified completions)")
        if "succeededIndexes" in rule and count > listed:
            what = "the number of indexes in the specified succeededIndexes field"
            yield field.invalid(at, count, f"{detail} {listed} ({what})")


def shown(policy: Obj | None) -> Obj | None:
    """A success or failure policy as the real server's messages show it: with every field, under its Go name."""

    def struct(value: Obj | None, *fields: str) -> Obj | None:
        return None if value is None else as_struct(value, **dict.fromkeys(fields))

    def rule(value: Obj) -> Obj | None:
        if "action" not in value:
            return struct(value, "succeededIndexes", "succeededCount")
        return {
            "Action": value["action"],
            "OnExitCodes": struct(value.get("onExitCodes"), "containerName", "operator", "values"),
            "OnPodConditions": [struct(each, "type", "status") for each in value.get("onPodConditions", ())] or None,
        }

    return policy and {"Rules": policy["rules"] and [rule(each) for each in policy["rules"]]}


def spec_warnings(path: str, spec: Obj) -> Iterator[str]:
    if is_indexed(spec) and spec.get("completions", 0) > _MANY and spec.get("parallelism", 0) > _SOME:
        yield (
            f"{path}: In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than "
            "10^4, Kubernetes might not be able to track completedIndexes when a big number of indexes fail"
        )
    yield from podspec.template_warnings(f"{path}.template", spec["template"])


def default_spec(spec: Obj) -> None:
    """The defaults that a template's spec gets too."""
    podspec.default_spec(spec["template"]["spec"])
    if dig(spec, "podFailurePolicy", "rules") == []:
        spec["podFailurePolicy"]["rules"] = None
    for rule in dig(spec, "podFailurePolicy", "rules") or ():
        for pattern in rule.get("onPodConditions", ()):
            if not pattern["status"]:
                pattern["status"] = "True"
