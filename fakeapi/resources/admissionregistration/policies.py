"""ValidatingAdmissionPolicy and its Binding. The plugin in `fakeapi/admission/policy/` enforces them.

Upstream: pkg/apis/admissionregistration/validation and pkg/registry/admissionregistration.
"""

import re
from collections.abc import Iterable

from fakeapi.meta import checks, errors, field, names, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, name_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import expressions, param_access, rules

_RULE_LISTS = ("resourceRules", "excludeResourceRules")
_PATH_TOKEN = re.compile(
    r"""[ @$]|\.\.|(?P<number>[-+\d][\d.]*)|[.\w][^\s.,\[\]$@{]*|\[[^\]]*\]|"[^"]*"|'[^']*'|(?P<other>.)"""
)
_REASONS = ("Forbidden", "Invalid", "RequestEntityTooLarge")
_MAX_AUDIT_ANNOTATIONS = 20
_MAX_AUDIT_EXPRESSION = 5 * 1024


class PolicyStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True
    allows_bare_finalizers = True
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")
    status_unowned = ("metadata",)

    def default(self, draft: Obj) -> None:
        draft["spec"].setdefault("failurePolicy", "Fail")
        if "matchConstraints" in draft["spec"]:
            rules.default_matching(draft["spec"]["matchConstraints"], *_RULE_LISTS)

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from checks.one_of("spec.failurePolicy", spec["failurePolicy"], rules.FAILURE_POLICIES)
        if "paramKind" in spec:
            yield from _param_kind("spec.paramKind", spec["paramKind"])
        if (constraints := spec.get("matchConstraints")) is None:
            yield field.required("spec.matchConstraints")
        else:
            yield from _matching("spec.matchConstraints", constraints)
            if "resourceRules" not in constraints:
                yield field.required("spec.matchConstraints.resourceRules")
        conditions = spec.get("matchConditions", ())
        yield from rules.validate_conditions("spec.matchConditions", conditions, has_params="paramKind" in spec)
        compiled = expressions.of_policy(spec)
        for index, variable in enumerate(spec.get("variables", ())):
            yield from _variable(f"spec.variables[{index}]", variable, compiled.variables[index][1])
        if "validations" not in spec and "auditAnnotations" not in spec:
            for name in ("validations", "auditAnnotations"):
                yield field.required(f"spec.{name}", "validations or auditAnnotations must contain at least one item")
        for index, validation in enumerate(spec.get("validations", ())):
            yield from _validation(f"spec.validations[{index}]", validation, *compiled.validations[index])
        yield from _audit_annotations("spec.auditAnnotations", obj, compiled.audit_annotations)

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if "paramKind" in draft["spec"] and not any(self.validate(draft)):
            _refuse(call, "spec.paramKind", param_access.denied_for_policy(draft, call))

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if draft["spec"].get("paramKind") != old["spec"].get("paramKind"):
            self.prepare_create(draft, call)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for index, warning in enumerate(dig(new, "status", "typeChecking", "expressionWarnings", default=())):
            at, reference = f"status.typeChecking.expressionWarnings[{index}]", warning["fieldRef"].strip()
            if not warning["warning"]:
                yield field.required(f"{at}.warning")
            if not reference:
                yield field.required(f"{at}.fieldRef")
            elif problem := _path_problem(reference):
                yield field.invalid(f"{at}.fieldRef", reference, f"invalid JSONPath: {problem}")
        yield from checks.conditions("status.conditions", new["status"].get("conditions", []))

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return expressions.of_policy(new["spec"]).unenforced(name_of(new))


def _path_problem(path: str) -> str:
    """Says why client-go could not read a JSONPath. What stands between brackets is not looked at."""
    for token in _PATH_TOKEN.finditer(path.partition("}")[0]):
        if token["number"] and not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", token["number"]):
            return f"cannot parse number {token['number']}"
        if (other := token["other"]) == "[":
            return "unterminated array"
        if other:
            return f"unrecognized character in action: U+{ord(other):04X} '{other}'"
    return ""


def _refuse(call: WriteContext, path: str, why: str) -> None:
    if why:
        raise errors.invalid(call.resource.group, call.resource.kind, call.name, [field.forbidden(path, why)])


def _param_kind(path: str, param_kind: Obj) -> Errors:
    api_version, kind, at = param_kind.get("apiVersion", ""), param_kind.get("kind", ""), f"{path}.apiVersion"
    group, _, version = api_version.rpartition("/")
    if not api_version:
        yield field.required(at)
    elif "/" in group:
        yield field.invalid(at, api_version, f"unexpected GroupVersion string: {api_version}")
    else:
        if group and (problems := names.dns_subdomain(group)):
            yield field.invalid(at, group, ",".join(problems))
        if not version:
            yield field.invalid(at, api_version, "version must be specified")
        elif problems := names.dns_1035_label(version):
            yield field.invalid(at, version, ",".join(problems))
    if not kind:
        yield field.required(f"{path}.kind")
    elif problems := names.dns_1035_label(kind.lower()):
        yield field.invalid(
            f"{path}.kind", kind, f"may have mixed case, but should otherwise match: {','.join(problems)}"
        )


def _variable(path: str, variable: Obj, compiled: expressions.Compiled) -> Errors:
    if not variable["name"].strip():
        yield field.required(f"{path}.name", "name is not specified")
    elif not expressions.is_identifier(variable["name"]):
        yield field.invalid(f"{path}.name", variable["name"], "must be a valid CEL identifier")
    yield from _expression(path, variable, "expression", compiled)


def _expression(path: str, holder: Obj, name: str, compiled: expressions.Compiled) -> Errors:
    if holder[name].strip():
        yield from expressions.problems(f"{path}.{name}", holder[name], compiled)
    else:
        yield field.required(f"{path}.{name}", f"{name} is not specified")


def _validation(
    path: str, validation: Obj, test: expressions.Compiled, message: "expressions.Compiled | None"
) -> Errors:
    yield from _expression(path, validation, "expression", test)
    for name in ("messageExpression", "message"):
        if (text := validation.get(name, "")).isspace():
            yield field.invalid(f"{path}.{name}", text, "must be non-empty if specified")
        elif name == "messageExpression" and message is not None:
            yield from expressions.problems(f"{path}.{name}", text, message)
        elif "\n" in text.strip() or "\r" in text.strip():
            yield field.invalid(f"{path}.{name}", text, "must not contain line breaks")
    if "reason" in validation:
        yield from checks.one_of(f"{path}.reason", validation["reason"], _REASONS)


def _audit_annotations(path: str, policy: Obj, compiled: list[expressions.Compiled]) -> Errors:
    annotations, name = policy["spec"].get("auditAnnotations", []), policy["metadata"].get("name")
    if len(annotations) > _MAX_AUDIT_ANNOTATIONS:
        yield field.invalid(path, annotations, f"must not have more than {_MAX_AUDIT_ANNOTATIONS} auditAnnotations")
    for index, annotation in enumerate(annotations):
        at, key = f"{path}[{index}]", annotation["key"]
        if name:
            yield from checks.follows(names.qualified_name, f"{at}.key", f"{name}/{key}")
        else:
            yield field.invalid(f"{at}.key", key, "requires metadata.name be non-empty")
        if len(annotation["valueExpression"].strip().encode()) > _MAX_AUDIT_EXPRESSION:
            yield field.required(f"{at}.valueExpression", f"must not exceed {_MAX_AUDIT_EXPRESSION} bytes in length")
        else:
            yield from _expression(at, annotation, "valueExpression", compiled[index])
        if any(earlier["key"] == key for earlier in annotations[:index]):
            yield field.duplicate(f"{at}.key", key)


class BindingStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True
    allows_bare_finalizers = True

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if "paramRef" in draft["spec"] and not any(self.validate(draft)):
            _refuse(call, "spec.paramRef", param_access.denied_for_binding(draft, call))

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if any(draft["spec"].get(name) != old["spec"].get(name) for name in ("paramRef", "policyName")):
            self.prepare_create(draft, call)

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
            at, listed = f"{path}.{name}[{index}]", rule.get("resourceNames", ())
            for place, each in enumerate(listed):
                yield from checks.follows(names.path_segment, f"{at}.resourceNames[{place}]", each)
                if each in listed[:place]:
                    yield field.duplicate(f"{at}.resourceNames[{place}]", each)
            yield from rules.validate_rule(at, rule)


def _param_ref(path: str, ref: Obj) -> Errors:
    yield from checks.follows(names.path_segment, f"{path}.name", ref.get("name", ""))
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
