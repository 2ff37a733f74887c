"""Asks the authorizer about a request. Upstream: k8s.io/apiserver/pkg/endpoints/filters/authorization.go."""

from collections.abc import Mapping
from contextlib import suppress

from fakeapi.auth.openshift import as_authorized
from fakeapi.meta import names, selectors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import User
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Registry

from .request_info import RequestInfo


def authorize_path(registry: Registry, user: User, method: str, path: str) -> None:
    registry.authorizer.require(user, Attributes(method.lower(), path=path))


def authorize(registry: Registry, user: User, target: RequestInfo, params: Mapping[str, str]) -> None:
    verb, _, namespace, plural, name, subresource, _ = target
    if not namespace and (target.group, plural) == ("", "namespaces"):
        namespace = name  # so that a RoleBinding in it can allow the request
    if not name and verb in ("list", "watch"):
        name = selected_name(params.get("fieldSelector", ""))
    attributes = Attributes(verb, target.group, plural, subresource, namespace, name)
    registry.authorizer.require(user, as_authorized(attributes) if registry.settings.openshift else attributes)


def selected_name(selector: str) -> str:
    """A list or watch of a single name is allowed by a rule with that among its `resourceNames`."""
    with suppress(ApiError):  # a malformed selector is reported only to those who may list
        for key, value in selectors.parse_fields(selector).equalities():
            if key == "metadata.name":
                return "" if names.path_segment(value) else value
    return ""
