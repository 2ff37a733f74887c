"""The `proxy` subresources of pods and Services. They reach the ports that PodBehaviors declare.

Upstream: ResourceLocation in pkg/registry/core/pod and pkg/registry/core/service.
"""

import http.client
from collections.abc import Iterator
from contextlib import closing
from urllib.parse import quote as url_quote
from urllib.parse import urlencode

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, dig
from fakeapi.meta.threads import on_own_thread
from fakeapi.rest.interfaces import Call, Storage, Subresource
from fakeapi.rest.options import RawReply, RawRequest
from fakeapi.rest.streams import LOOPBACK, NotForwarded
from fakeapi.store import indexes

from .node_proxy import PROXY_VERBS
from .pod.portforward import target_of

_TIMEOUT, _MAX_REPLY = 30, 64 * 2**20


def _unavailable(message: str) -> ApiError:
    return ApiError(503, "ServiceUnavailable", message)


class _ProxyREST(Storage):
    def locate(self, call: Call, obj: Obj, port: str) -> tuple[Obj, int]:
        """Returns the pod and the number of its port."""
        raise NotImplementedError

    async def connect(self, call: Call, request: RawRequest) -> RawReply:
        parts = call.name.split(":")
        if len(parts) > 3 or (len(parts) == 3 and parts[0] not in ("", "http", "https")):
            raise errors.bad_request(f"invalid {call.resource.singular} request {quote(call.name)}")
        name, port = [*parts[len(parts) == 3 :], ""][:2]
        path = "/" + "/".join(map(url_quote, request.path))
        options = {"kind": f"{call.resource.kind}ProxyOptions", "apiVersion": "v1", "path": path}
        await call.registry.admission.connect(call, options)
        if (obj := call.table.find((call.namespace, name))) is None:
            raise errors.not_found(call.resource, name)
        pod, number = self.locate(call, obj, port)
        try:
            target = target_of(call.registry, pod, number)
        except NotForwarded as error:
            raise _unavailable(f"error trying to reach service: {error}") from None
        if not isinstance(target, int):
            return target(request.method, path)
        query = urlencode(list(call.params.items()))
        reply = await on_own_thread("proxy", lambda: _relay(target, request, f"{path}?{query}" if query else path))
        if isinstance(reply, str):
            raise _unavailable(f"error trying to reach service: {reply}")
        return reply


def _relay(port: int, request: RawRequest, target: str) -> RawReply | str:
    """Returns the reply of the user's server, or why there is none. The caller's credentials are not passed on."""
    headers = {
        name: request.headers[name] for name in ("Accept", "Content-Type", "User-Agent") if name in request.headers
    }
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=_TIMEOUT)) as connection:
            connection.request(request.method, target, request.body or None, headers)
            reply = connection.getresponse()
            if len(body := reply.read(_MAX_REPLY + 1)) > _MAX_REPLY:
                return f"the reply is longer than {_MAX_REPLY // 2**20} MiB"
            return RawReply(body, reply.getheader("Content-Type", "text/plain"), reply.status)
    except (OSError, ValueError, http.client.HTTPException) as error:
        return f"dial tcp {LOOPBACK}:{port}: {error}"


class _PodProxyREST(_ProxyREST):
    def locate(self, call: Call, obj: Obj, port: str) -> tuple[Obj, int]:
        if "podIP" not in obj["status"]:
            raise errors.bad_request("address not allowed")
        if port and not (port.isascii() and port.isdigit() and len(port) < 6):
            raise errors.bad_request(f"invalid port {quote(port)}")
        declared = (
            each["containerPort"] for container in obj["spec"]["containers"] for each in container.get("ports", ())
        )
        return obj, int(port or next(declared, 80))


class _ServiceProxyREST(_ProxyREST):
    def locate(self, call: Call, obj: Obj, port: str) -> tuple[Obj, int]:
        name = obj["metadata"]["name"]
        if port.isascii() and port.isdigit():
            named = [each.get("name", "") for each in obj["spec"].get("ports", ()) if str(each["port"]) == port]
            if not named:
                raise _unavailable(f"no service port {port} found for service {quote(name)}")
            port = named[0]
        if (found := next(self._backends(call, name, port), None)) is None:
            if (call.namespace, name) == ("default", "kubernetes"):
                raise errors.not_simulated("the proxy to a Service that has no pods")
            raise _unavailable(f"no endpoints available for service {quote(call.name)}")
        return found

    def _backends(self, call: Call, service: str, port: str) -> Iterator[tuple[Obj, int]]:
        store, label = call.registry.store, (call.namespace, ("kubernetes.io/service-name", service))
        for each in store.table("endpointslices.discovery.k8s.io").lookup(indexes.by_namespaced_label, label):
            numbers = [
                entry["port"] for entry in each.get("ports") or () if entry.get("name", "") == port and "port" in entry
            ]
            for endpoint in each.get("endpoints") or ():
                pod = store.table("pods").find((call.namespace, dig(endpoint, "targetRef", "name", default="")))
                if numbers and pod is not None and dig(endpoint, "conditions", "ready") is not False:
                    yield pod, numbers[0]


POD_PROXY = Subresource("proxy", PROXY_VERBS, "PodProxyOptions", storage=_PodProxyREST(), raw=True)
SERVICE_PROXY = Subresource("proxy", PROXY_VERBS, "ServiceProxyOptions", storage=_ServiceProxyREST(), raw=True)
