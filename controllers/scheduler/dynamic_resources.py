"""What a pod's resource claims mean for its place, and the allocation of their devices.

Upstream: pkg/scheduler/framework/plugins/dynamicresources.
"""

from collections.abc import Collection, Hashable

from fakeapi.helpers.resource_claim import DELETE_PROTECTION, claim_names, is_for, reserved_for
from fakeapi.meta.objects import Obj, dig, is_terminating, merged, name_of, namespace_of
from fakeapi.resources.resource import selectors
from fakeapi.resources.resource.claim import RESOURCE_CLAIMS
from fakeapi.resources.resource.devices import DEVICE_CLASSES
from fakeapi.resources.resource.slice import RESOURCE_SLICES
from fakeapi.runtime.client import Client
from fakeapi.schema.cel import CelError

from .device_allocation import Device, Pick, Search, allocation, devices_on, selects, wishes_of
from .filters import Objection, SchedulerError

_OUT_OF_REACH = Objection(("resourceclaim not available on the node",))
_NO_DEVICES = Objection(("cannot allocate all claims",))


def claims_by_device(claim: Obj) -> Collection[Hashable]:
    results = dig(claim, "status", "allocation", "devices", "results", default=())
    return [(each["driver"], each["pool"], each["device"]) for each in results if not each.get("adminAccess")]


def usable_claims(api: Client, pod: Obj) -> list[Obj] | None:
    """Returns None while a claim is missing. The scheduler then passes over the pod without a word."""
    claims = {}
    for reference, name in claim_names(pod):
        claim = api.find(RESOURCE_CLAIMS, (namespace_of(pod), name)) if name else None
        if claim is None or is_terminating(claim) or not is_for(claim, reference, pod):
            return None
        claims[name] = claim
    return list(claims.values())


class DeviceBinder:
    def __init__(self, api: Client, pod: Obj, claims: list[Obj]) -> None:
        self._api, self._pod, self._claims = api, pod, claims
        self._pending = [claim for claim in claims if "allocation" not in claim["status"]]
        self._classes = {name_of(each): each for each in api.lookup(DEVICE_CLASSES)}
        self._picks: dict[str, list[Pick] | None] = {}

    def missing_class(self) -> str | None:
        for request in (each for claim in self._pending for each in claim["spec"]["devices"]["requests"] or ()):
            for name, wish in wishes_of(request):
                if wish["deviceClassName"] not in self._classes:
                    return f"request {name}: device class {wish['deviceClassName']} does not exist"
        return None

    def check(self, node: Obj) -> Objection | None:
        if not all(selects(dig(claim, "status", "allocation", "nodeSelector"), node) for claim in self._claims):
            return _OUT_OF_REACH
        return _NO_DEVICES if self._picks_on(node) is None else None

    def _picks_on(self, node: Obj) -> list[Pick] | None:
        if name_of(node) not in self._picks:
            devices = devices_on(node, self._api.lookup(RESOURCE_SLICES))
            in_use = {each.id for each in devices if self._api.lookup(RESOURCE_CLAIMS, claims_by_device, each.id)}
            self._picks[name_of(node)] = Search(self._pending, devices, in_use, self._suits).run()
        return self._picks[name_of(node)]

    def _suits(self, claim: Obj, wish: Obj, device: Device) -> bool:
        device_class = self._classes[wish["deviceClassName"]]
        for subject, holder in (
            (f"class {name_of(device_class)}", device_class["spec"]),
            (f"claim {namespace_of(claim)}/{name_of(claim)}", wish),
        ):
            for index, selector in enumerate(holder.get("selectors", ())):
                try:
                    if not selectors.matches(selector["cel"]["expression"], device.id[0], device.fields):
                        return False
                except CelError as error:
                    cause = f"{subject}: selector #{index}: CEL runtime error: {error}"
                    raise SchedulerError(f'running "DynamicResources" filter plugin: {cause}') from None
        return True

    async def reserve(self, node: Obj) -> None:
        """Gives each claim its devices on the node, and lists the pod as a user of it."""
        picks = self._picks_on(node) or []
        for claim in self._claims:
            status = reserved_for(claim["status"], self._pod)
            if claim in self._pending:
                own = [pick for pick in picks if self._pending[pick.claim] is claim]
                status = status | {"allocation": allocation(claim, own, name_of(node), self._classes)}
                if DELETE_PROTECTION not in (finalizers := claim["metadata"].get("finalizers", ())):
                    protected = merged(claim, {"metadata": {"finalizers": [*finalizers, DELETE_PROTECTION]}})
                    claim = await self._api.update(RESOURCE_CLAIMS, protected)
            await self._api.set_status(RESOURCE_CLAIMS, claim, status)
