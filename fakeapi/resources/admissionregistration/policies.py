"""ValidatingAdmissionPolicy and its Binding, which are stored and not enforced."""

from collections.abc import Iterable

from fakeapi.meta import checks, field, names, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy

from . import rules

_RULE_LISTS = ("resourceRules", "excludeResourceRules")
_REASONS = ("Forbidden", "Invalid", "RequestEntityTooLarge")


class _Unenforced(Strategy):
    counts_generations = True
    needs_resource_version = True

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return [f"fakeapi stores this {new['kind']}, but admission policies are not enforced"]


class PolicyStrategy(_Unenforced):
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")
    status_unowned = ("metadata",)

    def default(self, draft: Obj) -> None:
        draft["spec"].setdefault("failurePolicy", "Fail")
        if "matchConstraints" in draft["spec"]:
            rules.default_matching(draft["spec"]["matchConstraints"], *_RULE_LISTS)

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from checks.one_of("spec.failurePolicy", spec["failurePolicy"], rules.FAILURE_POLICIES)
        for name in ("apiVersion", "kind"):
            if "paramKind" in spec and name not in spec["paramKind"]:
                yield field.required(f"spec.paramKind.{name}")
        if (constraints := spec.get("matchConstraints")) is None:
            yield field.required("spec.matchConstraints")
        else:
            yield from _matching("spec.matchConstraints", constraints)
            if "resourceRules" not in constraints:
                yield field.required("spec.matchConstraints.resourceRules")
        yield from rules.validate_conditions("spec.matchConditions", spec.get("matchConditions", ()), compiles=False)
        if "validations" not in spec and "auditAnnotations" not in spec:
            for name in ("validations", "auditAnnotations"):
                yield field.required(f"spec.{name}", "validations or auditAnnotations must contain at least one item")
        for index, validation in enumerate(spec.get("validations", ())):
            if not validation["expression"].strip():
                yield field.required(f"spec.validations[{index}].expression", "expression is not specified")
            if "reason" in validation:
                yield from checks.one_of(f"spec.validations[{index}].reason", validation["reason"], _REASONS)


class BindingStrategy(_Unenforced):
    def default(self, draft: Obj) -> None:
        if "matchResources" in draft["spec"]:
            rules.default_matching(draft["spec"]["matchResources"], *_RULE_LISTS)

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        if "policyName" not in spec:
            yield field.required("spec.policyName")
        else:
            yield from checks.follows(names.dns_subdomain, "spec.policyName", spec["policyName"])
        if "paramRef" in spec:
            yield from _param_ref("spec.paramRef", spec["paramRef"])
        if "matchResources" in spec:
            yield from _matching("spec.matchResources", spec["matchResources"])
        yield from _actions("spec.validationActions", spec.get("validationActions", []))


def _matching(path: str, matching: Obj) -> Errors:
    yield from checks.one_of(f"{path}.matchPolicy", matching["matchPolicy"], rules.MATCH_POLICIES)
    yield from rules.validate_selectors(path, matching)
    for name in _RULE_LISTS:
        for index, rule in enumerate(matching.get(name, ())):
            yield from rules.validate_rule(f"{path}.{name}[{index}]", rule)


def _param_ref(path: str, ref: Obj) -> Errors:
    if "name" in ref and "selector" in ref:
        for name in ("name", "selector"):
            yield field.forbidden(f"{path}.{name}", "name and selector are mutually exclusive")
    elif "name" not in ref and "selector" not in ref:
        yield field.required(path, "one of name or selector must be specified")
    yield from checks.label_selector(f"{path}.selector", ref.get("selector"))
    if action := ref.get("parameterNotFoundAction"):
        yield from checks.one_of(f"{path}.parameterNotFoundAction", action, ("Deny", "Allow"))
    else:
        yield field.required(f"{path}.parameterNotFoundAction")


def _actions(path: str, actions: list[str]) -> Errors:
    for index, action in enumerate(actions):
        yield from checks.one_of(f"{path}[{index}]", action, ("Audit", "Deny", "Warn"))
        if action in actions[:index]:
            yield field.duplicate(f"{path}[{index}]", action)
    if "Deny" in actions and "Warn" in actions:
        why = "repeating the same validation failure information in the API response and headers serves no purpose"
        yield field.invalid(path, actions, f"must not contain both Deny and Warn ({why})")
    if not actions:
        yield field.required(path, "at least one validation action is required")


def _param_kind_cell(policy: Obj, now: float) -> str:
    kind = policy["spec"].get("paramKind")
    return f"{kind['apiVersion']}/{kind['kind']}" if kind else "<unset>"


def _param_ref_cell(binding: Obj, now: float) -> str:
    if (ref := binding["spec"].get("paramRef")) is None:
        return "<unset>"
    if "name" in ref:
        return f"{ref.get('namespace', '*')}/{ref['name']}"
    return str(selectors.of_label_selector(ref["selector"]))


VALIDATING_ADMISSION_POLICIES = Resource(
    api_version=f"{rules.GROUP}/v1",
    kind="ValidatingAdmissionPolicy",
    plural="validatingadmissionpolicies",
    namespaced=False,
    categories=("api-extensions",),
    strategy=PolicyStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Validations", lambda policy, now: len(dig(policy, "spec", "validations", default=())), "integer"),
        Column("ParamKind", _param_kind_cell),
        AGE,
    ),
)
VALIDATING_ADMISSION_POLICY_BINDINGS = Resource(
    api_version=f"{rules.GROUP}/v1",
    kind="ValidatingAdmissionPolicyBinding",
    plural="validatingadmissionpolicybindings",
    namespaced=False,
    categories=("api-extensions",),
    strategy=BindingStrategy(),
    columns=(
        NAME,
        Column("PolicyName", lambda binding, now: binding["spec"]["policyName"]),
        Column("ParamRef", _param_ref_cell),
        AGE,
    ),
)
