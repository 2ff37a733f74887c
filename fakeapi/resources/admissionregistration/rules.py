"""What webhooks and admission policies share: rules, selectors and match conditions."""

from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from . import expressions

GROUP = "admissionregistration.k8s.io"
FAILURE_POLICIES = ("Fail", "Ignore")
MATCH_POLICIES = ("Equivalent", "Exact")
_MAX_CONDITIONS = 64


def default_matching(draft: Obj, *rule_lists: str) -> None:
    draft.setdefault("matchPolicy", "Equivalent")
    draft.setdefault("namespaceSelector", {})
    draft.setdefault("objectSelector", {})
    for name in rule_lists:
        for rule in draft.get(name, ()):
            rule.setdefault("scope", "*")


def validate_selectors(path: str, matching: Obj) -> Errors:
    for name in ("namespaceSelector", "objectSelector"):
        yield from checks.label_selector(f"{path}.{name}", matching[name])


def validate_rule(path: str, rule: Obj) -> Errors:
    yield from _wildcard_alone(path, rule, "operations", "operations")
    for index, operation in enumerate(rule.get("operations", ())):
        yield from checks.one_of(
            f"{path}.operations[{index}]", operation, ("*", "CONNECT", "CREATE", "DELETE", "UPDATE")
        )
    yield from _wildcard_alone(path, rule, "apiGroups", "API groups")
    yield from _wildcard_alone(path, rule, "apiVersions", "API versions")
    for index, version in enumerate(rule.get("apiVersions", ())):
        if not version:
            yield field.required(f"{path}.apiVersions[{index}]")
    yield from _resources(f"{path}.resources", rule.get("resources", ()))
    yield from checks.one_of(f"{path}.scope", rule["scope"], ("*", "Cluster", "Namespaced"))


def _wildcard_alone(path: str, rule: Obj, name: str, described: str) -> Errors:
    if not (values := rule.get(name)):
        yield field.required(f"{path}.{name}")
    elif len(values) > 1 and "*" in values:
        yield field.invalid(f"{path}.{name}", values, f"if '*' is present, must not specify other {described}")


def _resources(path: str, resources: Sequence[str]) -> Errors:
    if not resources:
        yield field.required(path)
    for index, entry in enumerate(resources):
        resource, slash, sub = entry.partition("/")
        if not entry:
            yield field.required(f"{path}[{index}]")
        for wider in (f"{resource}/*", f"*/{sub}") if slash else ():
            if wider in resources[:index]:
                yield field.invalid(f"{path}[{index}]", entry, f"if '{wider}' is present, must not specify {entry}")
    if len(resources) > 1 and "*/*" in resources:
        yield field.invalid(path, resources, "if '*/*' is present, must not specify other resources")
    plain = [entry for entry in resources if entry and "/" not in entry]
    if "*" in plain and plain[-1] != "*":  # the real server lets a list pass that ends with the wildcard
        yield field.invalid(path, resources, "if '*' is present, must not specify other resources without subresources")


def validate_conditions(path: str, conditions: Sequence[Obj], *, has_params: bool = False) -> Errors:
    if len(conditions) > _MAX_CONDITIONS:
        yield field.too_many(path, len(conditions), _MAX_CONDITIONS)
    seen = set()
    for index, condition in enumerate(conditions):
        at, name = f"{path}[{index}]", condition["name"]
        if text := condition["expression"].strip():
            yield from expressions.problems(
                f"{at}.expression", text, expressions.condition(text, has_params=has_params)
            )
        else:
            yield field.required(f"{at}.expression")
        if not name:
            yield field.required(f"{at}.name")
            continue
        yield from checks.follows(names.qualified_name, f"{at}.name", name)
        if name in seen:
            yield field.duplicate(f"{at}.name", name)
        seen.add(name)


def assumed_true(webhook: Obj, condition: Obj, why: Exception) -> str:
    return f"fakeapi takes the match condition {condition['name']} of the webhook {webhook['name']} for true: {why}"
