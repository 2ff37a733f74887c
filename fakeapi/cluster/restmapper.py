"""Finds what `deploy/web` or `deployments.v1.apps` names, as kubectl does. Upstream: k8s.io/client-go/restmapper."""

from collections.abc import Iterable, Mapping

from fakeapi.meta import selectors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, copy
from fakeapi.rest.interfaces import Call, Resource
from fakeapi.rest.options import Page, Query


def split(reference: str) -> tuple[str, str]:
    parts = reference.split("/") if isinstance(reference, str) else []
    if len(parts) != 2 or not all(parts):
        raise ValueError(f"expected a type and a name, such as 'deployment/web', not {reference!r}")
    return parts[0], parts[1]


def resolve(served: Iterable[Resource], text: str) -> Resource:
    """By plural, singular, kind or short name, which `.group` or `.version.group` may follow."""
    if not isinstance(text, str) or "/" in text:
        raise ValueError(f"expected a type, such as 'pods', not {text!r}")
    word, _, qualifier = text.lower().partition(".")
    within = [resource for resource in served if _is_within(resource, qualifier)]
    found = [resource for resource in within if word in (resource.plural, resource.singular, resource.kind.lower())]
    found = found or [resource for resource in within if word in resource.short_names]
    if not found:
        import difflib  # only a refusal needs it

        close = difflib.get_close_matches(word, [resource.plural for resource in within], n=1, cutoff=0.8)
        hint = f'; did you mean "{close[0]}"?' if close else ""
        raise ApiError(404, "NotFound", f'the server doesn\'t have a resource type "{text}"{hint}')
    return min(found, key=lambda resource: (resource.group != qualifier, resource.priority))


async def listed(call: Call, labels: str | Mapping[str, str], fields: str) -> list[Obj]:
    """Copies of the objects that the selectors pick."""
    selector = ",".join(f"{k}={v}" for k, v in labels.items()) if isinstance(labels, Mapping) else labels
    found = await call.registry.list(call, Query(selectors.parse_labels(selector), selectors.parse_fields(fields)))
    return copy([row.obj for row in found.items] if isinstance(found, Page) else found.get("items") or [])


def _is_within(resource: Resource, qualifier: str) -> bool:
    return resource.group.startswith(qualifier) or qualifier == f"{resource.version}.{resource.group}"
