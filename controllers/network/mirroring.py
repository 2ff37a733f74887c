"""Mirrors into EndpointSlices the Endpoints that users write for a Service without a selector.

Upstream: pkg/controller/endpointslicemirroring.
"""

from itertools import islice

from fakeapi.meta import addresses
from fakeapi.meta.last_applied import LAST_APPLIED
from fakeapi.meta.objects import Key, Obj, annotations_of, is_terminating, labels_of, without
from fakeapi.resources.core.endpoints import ADDRESS_LISTS, ENDPOINTS, SKIP_MIRROR
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.discovery.endpointslice import ENDPOINT_SLICES, MANAGED_BY, MAX_ENDPOINTS, SERVICE_NAME
from fakeapi.runtime.controller import Controller

from .endpoint_util import TRIGGER_TIME
from .endpointslice_reconciler import Group, Plan, by_service, carry_out, plan_slices, services_of_slices
from .ports import Port

MANAGER = "endpointslicemirroring-controller.k8s.io"
_LEADER = "control-plane.alpha.kubernetes.io/leader"


def groups_of(endpoints: Obj) -> dict[Group, list[Obj]]:
    groups: dict[Group, list[Obj]] = {}
    for subset in endpoints.get("subsets", ()):
        ports = frozenset(map(Port.of, subset.get("ports", ())))
        listed = ((address, name == "addresses") for name in ADDRESS_LISTS for address in subset.get(name, ()))
        for address, ready in islice(listed, MAX_ENDPOINTS):
            ip = address["ip"]
            endpoint = {"addresses": [str(addresses.parse(ip))], "conditions": {"ready": ready}}
            groups.setdefault(Group(addresses.family(ip), ports), []).append(endpoint | without(address, "ip"))
    return groups


def _opts_out(endpoints: Obj) -> bool:
    return labels_of(endpoints).get(SKIP_MIRROR) == "true" or _LEADER in annotations_of(endpoints)


class MirroringController(Controller):
    name = "endpointslice-mirroring"
    component = "endpointslicemirroring-controller"
    resource = ENDPOINTS

    def start(self) -> None:
        super().start()
        self.watch(SERVICES, self.own_key)
        self.watch(ENDPOINT_SLICES, lambda old, new: services_of_slices(MANAGER, old, new))

    async def reconcile(self, key: Key) -> None:
        endpoints, service = self.api.find(ENDPOINTS, key), self.api.find(SERVICES, key)
        existing = self.api.lookup(ENDPOINT_SLICES, by_service, (MANAGER, *key))
        if endpoints is None or service is None or "selector" in service["spec"] or _opts_out(endpoints):
            await carry_out(self.api, Plan([], [], existing))
            return
        metadata = {
            "labels": {**labels_of(endpoints), SERVICE_NAME: key[1], MANAGED_BY: MANAGER},
            "annotations": without(annotations_of(endpoints), TRIGGER_TIME, LAST_APPLIED),
        }
        plan = plan_slices(existing, groups_of(endpoints), endpoints, metadata, MAX_ENDPOINTS)
        if is_terminating(endpoints):
            plan.create.clear()
        await carry_out(self.api, plan)
