"""`/metrics`: counts of requests and of objects. Upstream: k8s.io/apiserver/pkg/endpoints/metrics."""

from collections import Counter

from aiohttp import web

from fakeapi.registry.patch import APPLY_PATCH
from fakeapi.rest.interfaces import Call, Registry

from . import request_body

_CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8; escaping=underscores"
_CONNECTIONS = ("attach", "exec", "log", "portforward", "proxy")
_SERIES = (
    'apiserver_request_total{{code="{}",component="apiserver",dry_run="{}",group="{}",resource="{}",scope="{}",'
    'subresource="{}",verb="{}",version="{}"}}'
)


class Metrics:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._requests: Counter[tuple[object, ...]] = Counter()

    def count(self, request: web.BaseRequest, call: Call, code: int, *, dry_run: bool) -> None:
        """Counts a request that has ended. Every label is a name that the cluster serves, so none needs escaping."""
        verb, resource, sub = request.method, call.resource, call.subresource
        if call.verb in ("list", "watch"):
            verb = call.verb.upper()
        elif sub in _CONNECTIONS:
            verb = "CONNECT"
        elif verb == "PATCH" and request_body.media_type(request) == APPLY_PATCH:
            verb = "APPLY"
        scope = "resource" if call.name or call.verb == "create" else "namespace" if call.namespace else "cluster"
        self._requests[code, "All" * dry_run, resource.group, resource.plural, scope, sub, verb, resource.version] += 1

    def page(self) -> web.Response:
        stored = sorted(self._registry.resources.stored(), key=lambda resource: resource.name)
        lines = [
            "# HELP apiserver_request_total Requests for resources that outside clients have made.",
            "# TYPE apiserver_request_total counter",
            *sorted(f"{_SERIES.format(*labels)} {count}" for labels, count in self._requests.items()),
            "# HELP apiserver_storage_objects Objects that are stored now.",
            "# TYPE apiserver_storage_objects gauge",
            *(
                f'apiserver_storage_objects{{resource="{each.name}"}} {len(self._registry.table(each).rows)}'
                for each in stored
            ),
        ]
        return web.Response(body="\n".join([*lines, ""]).encode(), headers={"Content-Type": _CONTENT_TYPE})
