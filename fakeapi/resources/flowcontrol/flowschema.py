"""FlowSchema. Upstream: pkg/registry/flowcontrol/flowschema."""

from fakeapi.meta import checks, conditions, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import WriteContext

from ..install import Bootstrap
from .common import API_VERSION, FlowControlStrategy, mandatory

_SUBJECTS = {"Group": "group", "ServiceAccount": "serviceAccount", "User": "user"}
_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch")


class FlowSchemaStrategy(FlowControlStrategy):
    def default(self, draft: Obj) -> None:
        draft["spec"]["matchingPrecedence"] = draft["spec"]["matchingPrecedence"] or 1000

    def validate(self, obj: Obj) -> Errors:
        spec, at = obj["spec"], "spec.matchingPrecedence"
        if (precedence := spec["matchingPrecedence"]) <= 0:
            yield field.invalid(at, precedence, "must be a positive value")
        elif precedence > 10000:
            yield field.invalid(at, precedence, "must not be greater than 10000")
        elif precedence == 1 and obj["metadata"].get("name") != "exempt":
            yield field.invalid(at, precedence, "only the schema named 'exempt' may have matchingPrecedence 1")
        if (method := spec.get("distinguisherMethod")) and method["type"] not in (methods := ("ByNamespace", "ByUser")):
            yield field.unsupported("spec.distinguisherMethod.type", {"Type": method["type"]}, methods)
        if level := spec["priorityLevelConfiguration"]["name"]:
            yield from checks.follows(names.dns_subdomain, "spec.priorityLevelConfiguration.name", level)
        else:
            yield field.required("spec.priorityLevelConfiguration.name", "must reference a priority level")
        for index, rule in enumerate(spec.get("rules", ())):
            yield from _validate_rule(f"spec.rules[{index}]", rule)
        if spec != _FIXED.get(name := obj["metadata"].get("name"), spec):
            yield field.invalid("spec", spec, f"spec of '{name}' must equal the fixed value")

    def before_commit(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        for rule in draft["spec"].get("rules", ()):
            for each in rule.get("resourceRules", ()):
                if each["namespaces"] == []:  # storage keeps no empty list
                    each["namespaces"] = None


def _validate_rule(path: str, rule: Obj) -> Errors:
    if not rule["subjects"]:
        yield field.required(f"{path}.subjects", "subjects must contain at least one value")
    for index, subject in enumerate(rule["subjects"] or ()):
        yield from _validate_subject(f"{path}.subjects[{index}]", subject)
    if "resourceRules" not in rule and "nonResourceRules" not in rule:
        yield field.required(path, "at least one of resourceRules and nonResourceRules has to be non-empty")
    for index, each in enumerate(rule.get("resourceRules", ())):
        at = f"{path}.resourceRules[{index}]"
        yield from _validate_verbs(at, each)
        yield from _validate_listed(
            at, each, "apiGroups", "resource rules must supply at least one api group", "api groups"
        )
        yield from _validate_listed(
            at, each, "resources", "resource rules must supply at least one resource", "resources"
        )
        if each["namespaces"] or not each.get("clusterScope"):
            missing = "resource rules that are not cluster scoped must supply at least one namespace"
            yield from _validate_listed(at, each, "namespaces", missing, "namespaces")
        for position, namespace in enumerate(_unless_all(each["namespaces"])):
            for problem in names.dns_label(namespace):
                detail = f"each member of this list must be '*' or a DNS-1123 label; {problem}"
                yield field.invalid(f"{at}.namespaces[{position}]", namespace, detail)
    for index, each in enumerate(rule.get("nonResourceRules", ())):
        at, missing = f"{path}.nonResourceRules[{index}]", "nonResourceURLs must contain at least one value"
        yield from _validate_verbs(at, each)
        yield from _validate_listed(at, each, "nonResourceURLs", missing, "non-resource URLs")
        for position, url in enumerate(_unless_all(each["nonResourceURLs"])):
            if problem := _url_problem(url):
                yield field.invalid(f"{at}.nonResourceURLs[{position}]", url, problem)


def _unless_all(values: list[str] | None) -> list[str]:
    """The members of a list that holds `*` are not checked one by one."""
    return [] if values is None or "*" in values else values


def _url_problem(url: str) -> str:
    rules = (
        (not url, "must not be empty"),
        (not url.startswith("/"), "must start with slash"),
        (" " in url, "must not contain white-space"),
        ("//" in url, "must not contain double slash"),
        ("*" in url.removesuffix("/*"), "wildcard can only do suffix matching"),
    )
    return next((problem for is_broken, problem in rules if is_broken), "")


def _validate_subject(path: str, subject: Obj) -> Errors:
    if (own := _SUBJECTS.get(kind := subject["kind"])) is None:
        yield field.unsupported(f"{path}.kind", kind, _SUBJECTS)
        return
    if own not in subject:
        yield field.required(f"{path}.{own}", f"{own} is required when subject kind is '{kind}'")
    elif not subject[own]["name"]:
        yield field.required(f"{path}.{own}.name")
    elif own == "serviceAccount" and subject[own]["name"] != "*":
        yield from checks.follows(names.dns_subdomain, f"{path}.{own}.name", subject[own]["name"])
    if own == "serviceAccount" and own in subject:
        at, namespace = f"{path}.{own}.namespace", subject[own]["namespace"]
        missing = field.required(at, "must specify namespace for service account")
        yield from checks.follows(names.dns_label, at, namespace) if namespace else [missing]
    for other_kind, other in _SUBJECTS.items():
        if other != own and other in subject:
            yield field.forbidden(f"{path}.{other}", f"{other} is forbidden when subject kind is not '{other_kind}'")


def _validate_verbs(path: str, rule: Obj) -> Errors:
    yield from _validate_listed(path, rule, "verbs", "verbs must contain at least one value", "verbs")
    if "*" not in (verbs := rule["verbs"] or []) and not set(verbs) <= set(_VERBS):
        yield field.unsupported(f"{path}.verbs", verbs, _VERBS)


def _validate_listed(path: str, rule: Obj, name: str, missing: str, others: str) -> Errors:
    if not (values := rule[name]):
        yield field.required(f"{path}.{name}", missing)
    elif "*" in values and len(values) > 1:
        yield field.invalid(f"{path}.{name}", values, f"if '*' is present, must not specify other {others}")


FLOW_SCHEMAS = Resource(
    api_version=API_VERSION,
    kind="FlowSchema",
    plural="flowschemas",
    namespaced=False,
    strategy=FlowSchemaStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("PriorityLevel", lambda obj, now: obj["spec"]["priorityLevelConfiguration"]["name"]),
        Column("MatchingPrecedence", lambda obj, now: obj["spec"]["matchingPrecedence"]),
        Column(
            "DistinguisherMethod", lambda obj, now: dig(obj, "spec", "distinguisherMethod", "type", default="<none>")
        ),
        AGE,
        Column("MissingPL", lambda obj, now: (conditions.of(obj, "Dangling") or {}).get("status", "?")),
    ),
)


def _fixed_spec(name: str, precedence: int, groups: tuple[str, ...], **spec: Obj) -> Obj:
    rule = {
        "subjects": [{"kind": "Group", "group": {"name": group}} for group in groups],
        "resourceRules": [
            {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "clusterScope": True, "namespaces": ["*"]}
        ],
        "nonResourceRules": [{"verbs": ["*"], "nonResourceURLs": ["*"]}],
    }
    head = {"priorityLevelConfiguration": {"name": name}, "matchingPrecedence": precedence}
    return {**head, **spec, "rules": [rule]}


_EVERYONE = ("system:unauthenticated", "system:authenticated")
_FIXED = {
    "catch-all": _fixed_spec("catch-all", 10000, _EVERYONE, distinguisherMethod={"type": "ByUser"}),
    "exempt": _fixed_spec("exempt", 1, ("system:masters",)),
}
MANDATORY_SCHEMAS = Bootstrap(
    90, lambda settings: [mandatory("FlowSchema", *each) for each in _FIXED.items()], ready_made=True
)
