"""Keeps the EndpointSlices of each Service that has a selector. Upstream: pkg/controller/endpointslice."""

from collections.abc import Iterable

from fakeapi.helpers.pod_state import by_node
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    controller_of,
    is_terminating,
    labels_of,
    name_of,
    put,
    uid_of,
    without,
)
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.discovery.endpointslice import ENDPOINT_SLICES, MANAGED_BY, SERVICE_NAME

from .endpoint_util import TRIGGER_TIME, Backend, BackendController, inherited_labels, selects_pods
from .endpointslice_reconciler import Group, by_service, carry_out, plan_slices, services_of_slices

MANAGER = "endpointslice-controller.k8s.io"
CAPACITY = 100
ZONE = "topology.kubernetes.io/zone"


def storage_of(spec: Obj, backend: Backend, zone: str | None) -> Obj:
    ready = "publishNotReadyAddresses" in spec or (backend.ready and not backend.terminating)
    conditions = {"ready": ready, "serving": backend.ready, "terminating": backend.terminating}
    endpoint: Obj = {"addresses": [backend.ip], "conditions": conditions} | backend.identity
    put(endpoint, "zone", zone)
    if ready and (distribution := spec.get("trafficDistribution")):
        hints = {"forZones": zone, "forNodes": distribution == "PreferSameNode" and endpoint.get("nodeName")}
        put(endpoint, "hints", {kind: [{"name": name}] for kind, name in hints.items() if name})
    return endpoint


class EndpointSliceController(BackendController):
    name = "endpointslice"

    def start(self) -> None:
        super().start()
        self.watch(ENDPOINT_SLICES, lambda old, new: services_of_slices(MANAGER, old, new))
        self.watch(NODES, self._services_on)

    def _services_on(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        node = new or old
        if node is None or (old and new and labels_of(old).get(ZONE) == labels_of(new).get(ZONE)):
            return ()
        return [key for pod in self.api.lookup(PODS, by_node, name_of(node)) for key in self.selecting(pod)]

    async def reconcile(self, key: Key) -> None:
        if (service := self.api.find(SERVICES, key)) is None or not selects_pods(service):
            return  # what is left over is the garbage collector's business
        backends, trigger = self.survey(service)
        labels = inherited_labels(service) | {SERVICE_NAME: key[1], MANAGED_BY: MANAGER}
        own: list[Obj] = []
        foreign: list[Obj] = []
        for each in self.api.lookup(ENDPOINT_SLICES, by_service, (MANAGER, *key)):
            (own if (controller_of(each) or {}).get("uid") == uid_of(service) else foreign).append(each)
        plan = plan_slices(own, self._groups(service, backends), service, {"labels": labels}, CAPACITY)
        plan.delete.extend(each for each in foreign if not is_terminating(each))
        if is_terminating(service):
            plan.create.clear()
        for each in plan.create + plan.update:
            each["metadata"]["annotations"] = without(annotations_of(each), TRIGGER_TIME) | trigger
        try:
            await carry_out(self.api, plan)
        except ApiError as error:
            message = f"Error updating Endpoint Slices for Service {'/'.join(key)}: {error}"
            self.events.warning(service, "FailedToUpdateEndpointSlices", message)
            raise

    def _groups(self, service: Obj, backends: Iterable[Backend]) -> dict[Group, list[Obj]]:
        spec = service["spec"]
        groups: dict[Group, list[Obj]] = {}
        for backend in backends:
            node = self.api.find(NODES, ("", backend.identity.get("nodeName", "")))
            if node is not None or "publishNotReadyAddresses" in spec:
                zone = labels_of(node).get(ZONE) if node else None
                groups.setdefault(Group("IPv4", backend.ports), []).append(storage_of(spec, backend, zone))
        return groups or {Group("IPv4", frozenset()): []}
