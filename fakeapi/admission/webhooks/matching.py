"""Whether a write concerns a webhook."""

from collections.abc import Iterator, Mapping, Sequence

from fakeapi.meta import selectors
from fakeapi.meta.objects import Obj, labels_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Call, Resource

from ..attributes import Attributes


def matched_resource(webhook: Obj, attributes: Attributes) -> Resource | None:
    """The resource, in the version that the webhook knows, if its rules and selectors match."""
    call, operation = attributes.call, attributes.operation
    for resource, rule in _candidates(webhook, attributes):
        if _covers(rule, operation, resource, call.subresource):
            return resource if _selects(webhook, attributes) else None
    return None


def _candidates(webhook: Obj, attributes: Attributes) -> Iterator[tuple[Resource, Obj]]:
    call, asked = attributes.call, attributes.call.resource
    yield from ((asked, rule) for rule in webhook.get("rules", ()))
    if webhook["matchPolicy"] == "Equivalent":
        for rule in webhook.get("rules", ()):
            if any(entry.partition("/")[0] in ("*", asked.plural) for entry in rule["resources"]):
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


def _selects(webhook: Obj, attributes: Attributes) -> bool:
    by_namespace = selectors.of_label_selector(webhook["namespaceSelector"])
    if by_namespace and (labels := _namespace_labels(attributes)) is not None and not by_namespace.matches(labels):
        return False
    by_object = selectors.of_label_selector(webhook["objectSelector"])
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
