"""Where a pod may run: affinity, tolerations and topology spread."""

from collections.abc import Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import NOTHING, Obj

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


def validate_tolerations(path: str, tolerations: Sequence[Obj]) -> Errors:
    for index, toleration in enumerate(tolerations):
        key, operator, effect = toleration.get("key"), toleration.get("operator", ""), toleration.get("effect", "")
        if key:
            for problem in names.qualified_name(key):
                yield field.invalid(f"{path}[{index}].key", key, problem)
        elif operator != "Exists":
            detail = 'operator must be Exists when `key` is empty, which means "match all values and all keys"'
            yield field.invalid(f"{path}[{index}].operator", operator, detail)
        if "tolerationSeconds" in toleration and effect != "NoExecute":
            detail = "effect must be 'NoExecute' when `tolerationSeconds` is set"
            yield field.invalid(f"{path}[{index}].effect", effect, detail)
        if operator in ("", "Equal"):
            if problems := names.label_value(toleration.get("value", "")):
                yield field.invalid(f"{path}[{index}].operator", toleration["value"], ";".join(problems))
        elif operator != "Exists":
            yield field.unsupported(f"{path}[{index}].operator", operator, ("Equal", "Exists"))
        elif "value" in toleration:
            detail = "value must be empty when `operator` is 'Exists'"
            yield field.invalid(f"{path}[{index}].operator", toleration["value"], detail)
        if effect and effect not in _EFFECTS:
            yield field.unsupported(f"{path}[{index}].effect", effect, _EFFECTS)


def validate_affinity(path: str, affinity: Obj) -> Errors:
    at, by_node = f"{path}.nodeAffinity", affinity.get("nodeAffinity", NOTHING)
    if REQUIRED in by_node:
        yield from validate_node_selector(f"{at}.{REQUIRED}", by_node[REQUIRED])
    for index, term in enumerate(by_node.get(PREFERRED, ())):
        yield from _validate_weight(f"{at}.{PREFERRED}[{index}]", term)
        yield from _validate_node_term(f"{at}.{PREFERRED}[{index}].preference", term["preference"], strict=False)
    for kind in ("podAffinity", "podAntiAffinity"):
        at, by_pod = f"{path}.{kind}", affinity.get(kind, NOTHING)
        for index, term in enumerate(by_pod.get(REQUIRED, ())):
            yield from _validate_pod_term(f"{at}.{REQUIRED}[{index}]", term)
        for index, term in enumerate(by_pod.get(PREFERRED, ())):
            yield from _validate_weight(f"{at}.{PREFERRED}[{index}]", term)
            yield from _validate_pod_term(f"{at}.{PREFERRED}[{index}].podAffinityTerm", term["podAffinityTerm"])


def _validate_weight(path: str, term: Obj) -> Errors:
    if not 1 <= term["weight"] <= 100:
        yield field.invalid(f"{path}.weight", term["weight"], "must be in the range 1-100")


def validate_node_selector(path: str, selector: Obj) -> Errors:
    if not selector["nodeSelectorTerms"]:
        yield field.required(f"{path}.nodeSelectorTerms", "must have at least one node selector term")
    for index, term in enumerate(selector["nodeSelectorTerms"] or ()):
        yield from _validate_node_term(f"{path}.nodeSelectorTerms[{index}]", term, strict=True)


def _validate_node_term(path: str, term: Obj, *, strict: bool) -> Errors:
    for index, requirement in enumerate(term.get("matchExpressions", ())):
        at, operator, values = (
            f"{path}.matchExpressions[{index}]",
            requirement["operator"],
            requirement.get("values", ()),
        )
        if operator not in ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"):
            yield field.invalid(f"{at}.operator", operator, "not a valid selector operator")
        elif operator in ("In", "NotIn") and not values:
            yield field.required(f"{at}.values", "must be specified when `operator` is 'In' or 'NotIn'")
        elif operator in ("Exists", "DoesNotExist") and values:
            yield field.forbidden(f"{at}.values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
        elif operator in ("Gt", "Lt") and len(values) != 1:
            yield field.required(f"{at}.values", "must be specified single value when `operator` is 'Lt' or 'Gt'")
        yield from checks.follows(names.qualified_name, f"{at}.key", requirement["key"])
        for position, value in enumerate(values if strict else ()):
            yield from checks.follows(names.label_value, f"{at}.values[{position}]", value)
    for index, requirement in enumerate(term.get("matchFields", ())):
        yield from _validate_node_field(f"{path}.matchFields[{index}]", requirement)


def _validate_node_field(path: str, requirement: Obj) -> Errors:
    values = requirement.get("values", ())
    if requirement["operator"] not in ("In", "NotIn"):
        yield field.invalid(f"{path}.operator", requirement["operator"], "not a valid selector operator")
    elif len(values) != 1:
        detail = "must be only one value when `operator` is 'In' or 'NotIn' for node field selector"
        yield field.required(f"{path}.values", detail)
    if requirement["key"] != "metadata.name":
        yield field.invalid(f"{path}.key", requirement["key"], "not a valid field selector key")
        return
    for position, value in enumerate(values):
        yield from checks.follows(names.dns_subdomain, f"{path}.values[{position}]", value)


def _validate_pod_term(path: str, term: Obj) -> Errors:
    for name in ("labelSelector", "namespaceSelector"):
        yield from checks.label_selector(f"{path}.{name}", term.get(name))
    for namespace in term.get("namespaces", ()):
        yield from checks.follows(names.dns_label, f"{path}.namespace", namespace)
    yield from _validate_label_keys(path, term)
    if not term["topologyKey"]:
        yield field.required(f"{path}.topologyKey", "can not be empty")
    yield from checks.follows(names.qualified_name, f"{path}.topologyKey", term["topologyKey"])


def _validate_label_keys(path: str, term: Obj) -> Errors:
    """In a pod the keys are merged into the selector by now, so a clash shows as a key that it names twice."""
    selector, matching = term.get("labelSelector"), term.get("matchLabelKeys", [])
    for name in ("matchLabelKeys", "mismatchLabelKeys"):
        if name in term and selector is None:
            yield field.forbidden(f"{path}.{name}", "must not be specified when labelSelector is not set")
            continue
        for index, key in enumerate(term.get(name, ())):
            yield from checks.follows(names.qualified_name, f"{path}.{name}[{index}]", key)
    if selector and matching:
        seen, last = set(selector.get("matchLabels", ())), {key: index for index, key in enumerate(matching)}
        for key in (expression["key"] for expression in selector.get("matchExpressions", ())):
            if key in seen and key in last:
                yield field.invalid(f"{path}[{last[key]}]", key, "exists in both matchLabelKeys and labelSelector")
            seen.add(key)
    for index, key in enumerate(matching):
        if key in term.get("mismatchLabelKeys", ()):
            detail = "exists in both matchLabelKeys and mismatchLabelKeys"
            yield field.invalid(f"{path}.matchLabelKeys[{index}]", key, detail)


def validate_spread(path: str, constraints: list[Obj]) -> Errors:
    pairs = [(constraint["topologyKey"], constraint["whenUnsatisfiable"]) for constraint in constraints]
    for index, constraint in enumerate(constraints):
        at, (key, action) = f"{path}[{index}]", pairs[index]
        if constraint["maxSkew"] <= 0:
            yield field.invalid(f"{at}.maxSkew", constraint["maxSkew"], "must be greater than zero")
        if not key:
            yield field.required(f"{at}.topologyKey", "can not be empty")
        yield from checks.one_of(f"{at}.whenUnsatisfiable", action, ("DoNotSchedule", "ScheduleAnyway"))
        if pairs[index] in pairs[index + 1 :]:
            yield field.duplicate(f"{at}.{{topologyKey, whenUnsatisfiable}}", f"{{{key}, {action}}}")
        if (domains := constraint.get("minDomains")) is not None:
            if domains <= 0:
                yield field.invalid(f"{at}.minDomains", domains, "must be greater than zero")
            if action != "DoNotSchedule":
                detail = f"can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {action}"
                yield field.invalid(f"{at}.minDomains", domains, detail)
        for name in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
            yield from checks.one_of(f"{at}.{name}", constraint.get(name, "Honor"), ("Honor", "Ignore"))
        yield from _validate_label_keys(at, constraint)
        yield from checks.label_selector(f"{at}.labelSelector", constraint.get("labelSelector"))


def pod_terms(spec: Obj) -> list[tuple[str, Obj]]:
    """Every term of pod affinity and anti-affinity, with its path in the spec."""
    found = []
    for kind in ("podAffinity", "podAntiAffinity"):
        at, by_pod = f"affinity.{kind}", spec.get("affinity", NOTHING).get(kind, NOTHING)
        found += [(f"{at}.{REQUIRED}[{index}]", term) for index, term in enumerate(by_pod.get(REQUIRED, ()))]
        for index, term in enumerate(by_pod.get(PREFERRED, ())):
            found.append((f"{at}.{PREFERRED}[{index}].podAffinityTerm", term["podAffinityTerm"]))
    return found
