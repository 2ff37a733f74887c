"""What a cluster tells a person about itself: the tree of its objects, a rollout's timeline, a failure report.

`tree_of` and `timeline_of` take a request's query and return `{"lines": [[[text, role], ...], ...]}`, laid out for the
`width` and `height` that it names. All of it is derived on request.
"""

from collections.abc import Mapping

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Registry, Resource

from .. import restmapper
from . import chart, rollout
from .failure import failure_report
from .replay import replay
from .tree import draw, forest

__all__ = ["failure_report", "timeline_of", "tree_of"]

_ROLLED_OUT = ("deployments.apps", "deploymentconfigs.apps.openshift.io")


def tree_of(registry: Registry, query: Mapping[str, str]) -> Obj:
    """Draws the tree of the query's `object`, of its `namespace`, or of the whole cluster."""
    namespace, top = query.get("namespace") or None, None
    if "object" in query:
        resource, name = _resolve(registry, query["object"])
        if resource.table not in {stored.table for stored in registry.resources.stored()}:
            raise errors.bad_request(f"{resource.name} are not stored as objects of their own, so they have no tree")
        top = _find(registry, resource, namespace or "default", name)
        namespace = top["metadata"].get("namespace")
    elif namespace:
        _find(registry, NAMESPACES, "", namespace)
    lines = draw(forest(registry, namespace, top), _number(query, "width") or 100)
    where = f"the namespace {namespace}" if namespace else "this cluster"
    return {"lines": lines or [[(f"Nothing has been made in {where}.", "")]]}


def timeline_of(registry: Registry, query: Mapping[str, str]) -> Obj:
    """Draws the rollout of the query's `object` to its `revision`, which by default is the latest."""
    resource, name = _resolve(registry, query.get("object", ""))
    if resource.name not in _ROLLED_OUT:
        raise errors.bad_request(f"a timeline is of a Deployment or a DeploymentConfig, not of {resource.name}")
    owner = _find(registry, resource, query.get("namespace") or "default", name)
    found = rollout.find(registry, owner, _number(query, "revision"))
    size = _number(query, "width") or 100, _number(query, "height") or 40
    return {"lines": chart.draw(found, replay(registry, found), *size)}


def _resolve(registry: Registry, reference: str) -> tuple[Resource, str]:
    try:
        kind, name = restmapper.split(reference)
    except ValueError as error:
        raise errors.bad_request(str(error)) from None
    return restmapper.resolve(registry.resources, kind), name


def _find(registry: Registry, resource: Resource, namespace: str, name: str) -> Obj:
    if (found := registry.find(resource, (namespace if resource.namespaced else "", name))) is None:
        missing = errors.not_found(resource, name)
        missing.message += f' in the namespace "{namespace}"' if resource.namespaced else ""
        raise missing
    return found


def _number(query: Mapping[str, str], name: str) -> int | None:
    if (text := query.get(name)) is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise errors.bad_request(f"{name} must be a whole number from 1 to 999999999, not {text!r}")
    return int(text)
