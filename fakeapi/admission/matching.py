"""Whether a write concerns a webhook, an admission policy or its binding."""

from collections.abc import Iterator, Mapping, Sequence

from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, labels_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Call, Resource

from .attributes import Attributes


def matched_resource(criteria: Obj, rules: Sequence[Obj], attributes: Attributes) -> Resource | None:
    """Returns the resource, in the version that the rules know, if one of them and the criteria's selectors match."""
    found = covered_resource(criteria, rules, attributes)
    return found if found and selects(criteria, attributes) else None


def covered_resource(criteria: Obj, rules: Sequence[Obj], attributes: Attributes) -> Resource | None:
    call, operation = attributes.call, attributes.operation
    for resource, rule in _candidates(criteria, rules, call):
        if _covers(rule, operation, resource, call.subresource) and call.name in rule.get(
            "resourceNames", (call.name,)
        ):
            return resource
    return None


def _candidates(criteria: Obj, rules: Sequence[Obj], call: Call) -> Iterator[tuple[Resource, Obj]]:
    yield from ((call.resource, rule) for rule in rules)
    if criteria["matchPolicy"] == "Equivalent":
        for rule in rules:
            if any(entry.partition("/")[0] in ("*", call.resource.plural) for entry in rule["resources"]):
                yield from ((other, rule) for other in _equivalents(call))


def _equivalents(call: Call) -> Iterator[Resource]:
    """The other versions and groups under which the same objects are served."""
    asked = call.resource
    for other in call.registry.resources:
        is_same = other.plural == asked.plural and other.table == asked.table
        if is_same and (not call.subresource or call.subresource in other.subresource):
            yield other


def _covers(rule: Obj, operation: str, resource: Resource, subresource: str) -> bool:
    targets = (entry.partition("/") for entry in rule["resources"])
    return (
        rule["scope"] in ("*", "Namespaced" if resource.namespaced else "Cluster")
        and _lists(rule["operations"], operation)
        and _lists(rule["apiGroups"], resource.group)
        and _lists(rule["apiVersions"], resource.version)
        and any(plural in ("*", resource.plural) and sub in ("*", subresource) for plural, _, sub in targets)
    )


def _lists(values: Sequence[str], value: str) -> bool:
    return value in values or "*" in values


def selects(criteria: Obj, attributes: Attributes) -> bool:
    by_namespace = selectors.of_label_selector(criteria["namespaceSelector"])
    if by_namespace and (labels := _namespace_labels(attributes)) is not None and not by_namespace.matches(labels):
        return False
    by_object = selectors.of_label_selector(criteria["objectSelector"])
    return not by_object or any(by_object.matches(labels_of(obj)) for obj in attributes.labelled)


def _namespace_labels(attributes: Attributes) -> Mapping[str, str] | None:
    """None for what is in no namespace, which no namespace selector keeps from a webhook."""
    call = attributes.call
    if call.resource.name == NAMESPACES.name:
        namespace = attributes.old if call.subresource else attributes.new or attributes.old
    elif call.namespace:
        namespace = call.registry.find(NAMESPACES, ("", call.namespace))
    else:
        return None
    return labels_of(namespace) if namespace else {}
