"""What a URL asks for. Upstream: k8s.io/apiserver/pkg/endpoints/request/requestinfo.go."""

from typing import NamedTuple

from fakeapi.meta import errors, names
from fakeapi.meta.field import quote
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.served import ServedResources

_VERBS = {"GET": "get", "HEAD": "get", "POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_OF_COLLECTIONS = ("list", "watch", "deletecollection")


class RequestInfo(NamedTuple):
    """A request for a resource, which need not exist: authorization comes first."""

    verb: str
    api_version: str
    namespace: str
    plural: str
    name: str
    subresource: str
    rest: tuple[str, ...]

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]


def parse(method: str, parts: list[str], *, watch: bool) -> RequestInfo | None:
    """None for a path that is not a resource's."""
    if len(parts) > 2 and parts[0] == "api":
        api_version, parts = parts[1], parts[2:]
    elif len(parts) > 3 and parts[0] == "apis":
        api_version, parts = f"{parts[1]}/{parts[2]}", parts[3:]
    else:
        return None
    verb, namespace = _VERBS.get(method, ""), ""
    if parts[0] == "watch" and len(parts) > 1 and verb == "get":  # the older way to ask
        verb, parts = "watch", parts[1:]
    if parts[0] == "namespaces" and len(parts) > 2 and parts[2] not in ("status", "finalize"):
        namespace, parts = parts[1], parts[2:]
    plural, name, subresource = [*parts, "", ""][:3]
    if not name and verb == "get":
        verb = "watch" if watch else "list"
    elif not name and verb == "delete":
        verb = "deletecollection"
    return RequestInfo(verb, api_version, namespace, plural, name, subresource, tuple(parts[3:]))


def resolve(resources: ServedResources[Resource], target: RequestInfo) -> Resource:
    """Raises 404 for a path that does not exist, and 405 for a verb that it does not take."""
    verb, api_version, namespace, plural, name, subresource, rest = target
    resource = resources.at(api_version, plural)
    if resource is None or (namespace and not resource.namespaced) or (name and resource.namespaced and not namespace):
        raise errors.no_such_resource()
    if subresource:
        if (sub := resource.subresource.get(subresource)) is None or (rest and not sub.raw):
            raise errors.no_such_resource() if resource.strategy.built_in else errors.not_found(resource, name)
        allowed = verb in sub.verbs
    elif name and {"get", "update", "patch", "delete"}.isdisjoint(resource.verbs):
        raise errors.no_such_resource()
    elif name:
        allowed = verb in resource.verbs and verb != "create"
    elif not {*_OF_COLLECTIONS, "create"}.intersection(resource.verbs):
        raise errors.no_such_resource()
    else:
        writes_everywhere = resource.namespaced and not namespace and verb not in ("list", "watch")
        allowed = verb in resource.verbs and verb in (*_OF_COLLECTIONS, "create") and not writes_everywhere
    if not allowed:
        raise errors.method_not_allowed()
    if problems := names.path_segment(name):
        raise errors.bad_request(f"Name parameter invalid: {quote(name)}: {';'.join(problems)}")
    return resource
