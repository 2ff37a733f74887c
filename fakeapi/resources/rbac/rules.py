"""What a policy rule allows, and whether some rules hold all that others grant."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from fakeapi.meta.objects import Obj
from fakeapi.rest.authorizer import Attributes

GROUP = "rbac.authorization.k8s.io"
API_VERSION = f"{GROUP}/v1"


def allows(rule: Obj, wanted: Attributes) -> bool:
    if not _has(rule["verbs"], wanted.verb):
        return False
    if wanted.path:
        return any(_matches_url(url, wanted.path) for url in rule.get("nonResourceURLs", ()))
    resources = rule.get("resources", ())
    return (
        _has(rule.get("apiGroups", ()), wanted.group)
        and (
            _has(resources, wanted.full_resource) or bool(wanted.subresource and f"*/{wanted.subresource}" in resources)
        )
        and ("resourceNames" not in rule or wanted.name in rule["resourceNames"])
    )


def _has(values: Sequence[str], value: str) -> bool:
    return value in values or "*" in values


def _matches_url(pattern: str, path: str) -> bool:
    return path.startswith(pattern.rstrip("*")) if pattern.endswith("*") else path == pattern


def not_held(held: Sequence[Obj], granted: Iterable[Obj]) -> list[Attributes]:
    """The single permissions in `granted` that no rule in `held` has. Only a wildcard holds a wildcard."""
    return [each for rule in granted for each in permissions(rule) if not any(allows(own, each) for own in held)]


def permissions(rule: Obj) -> Iterator[Attributes]:
    verbs, names = rule["verbs"] or (), rule.get("resourceNames", ("",))
    for group, full_resource, verb, name in product(rule.get("apiGroups", ()), rule.get("resources", ()), verbs, names):
        resource, _, subresource = full_resource.partition("/")
        yield Attributes(verb, group, resource, subresource, name=name)
    for path, verb in product(rule.get("nonResourceURLs", ()), verbs):
        yield Attributes(verb, path=path)
