"""Keeps the condition Available of each APIService that names a Service.

A backend that has a ready endpoint, or that is mapped to a local address, is assumed to pass the discovery check.
Upstream: k8s.io/kube-aggregator/pkg/controllers/status/remote.
"""

from collections.abc import Iterable, Sequence

from fakeapi.meta import conditions
from fakeapi.meta.field import quote
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Key, Obj, annotations_of, dig, key_of, labels_of
from fakeapi.resources.apiregistration.apiservice import API_SERVICES, by_remoteness
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.discovery.endpointslice import ENDPOINT_SLICES, SERVICE_NAME
from fakeapi.rest.webhook_client import ADDRESS
from fakeapi.runtime.controller import Controller
from fakeapi.store.indexes import by_namespaced_label


def obstacle(wanted: Obj, service: Obj | None, slices: Sequence[Obj]) -> tuple[str, str] | None:
    """Returns the reason and the message for which the Service that an APIService names cannot be reached."""
    subject = f"service/{wanted['name']} in {quote(wanted['namespace'])}"
    if service is None:
        return "ServiceNotFound", f"{subject} is not present"
    if service["spec"]["type"] != "ClusterIP" or ADDRESS in annotations_of(service):
        return None
    port = next((each for each in service["spec"].get("ports", ()) if each["port"] == wanted["port"]), None)
    if port is None:
        return "ServicePortError", f"{subject} is not listening on port {wanted['port']}"
    if not slices:
        return "EndpointsNotFound", f"cannot find endpointslices for {subject}"
    name = port.get("name", "")
    for each in slices:
        is_ready = any(dig(endpoint, "conditions", "ready", default=True) for endpoint in each.get("endpoints") or ())
        if is_ready and any(offered.get("name") == name for offered in each.get("ports") or ()):
            return None
    return "MissingEndpoints", f"endpointslices for {subject} have no addresses with port name {quote(name)}"


class APIServiceAvailability(Controller):
    name = "apiservice-availability"
    resource = API_SERVICES
    manager = "kube-apiserver"
    user = API_SERVER_USER

    def start(self) -> None:
        self.watch(API_SERVICES, self.own_key, by_remoteness, True)
        self.watch(SERVICES, self._all_remote)
        self.watch(ENDPOINT_SLICES, self._all_remote)

    def _all_remote(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        obj = new or old or {}
        backend = {"namespace": key_of(obj)[0], "name": labels_of(obj).get(SERVICE_NAME, key_of(obj)[1])}
        remote = self.api.lookup(API_SERVICES, by_remoteness, True)
        return [key_of(each) for each in remote if backend.items() <= each["spec"]["service"].items()]

    async def reconcile(self, key: Key) -> None:
        if (api_service := self.api.find(API_SERVICES, key)) is None:
            return
        status, reason, message = "True", "Local", "Local APIServices are always available"
        if wanted := api_service["spec"].get("service"):
            namespace, name = wanted["namespace"], wanted["name"]
            slices = self.api.lookup(ENDPOINT_SLICES, by_namespaced_label, (namespace, (SERVICE_NAME, name)))
            found = obstacle(wanted, self.api.find(SERVICES, (namespace, name)), slices)
            status, reason, message = ("False", *found) if found else ("True", "Passed", "all checks passed")
        condition = {"type": "Available", "status": status, "reason": reason, "message": message}
        updated = conditions.replaced(dig(api_service, "status", "conditions"), condition, self.clock.stamp())
        await self.api.set_status(API_SERVICES, api_service, {"conditions": updated})
