"""Plays an ingress controller's part: publishes its one address on each Ingress. Nothing listens there."""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.meta.objects import Key, Obj, annotations_of, dig, key_of, name_of
from fakeapi.resources.networking.ingress import INGRESSES
from fakeapi.resources.networking.ingressclass import INGRESS_CLASSES
from fakeapi.runtime.controller import Controller

_ADDRESS = "198.51.100.1"  # set aside for documentation, and outside the pools of load balancers
_NO_CONTROLLER = "fakeapi.test/none"


def _class_of(ingress: Obj) -> str:
    name: str = ingress["spec"].get("ingressClassName") or annotations_of(ingress).get(
        "kubernetes.io/ingress.class", ""
    )
    return name


def _by_class(ingress: Obj) -> Collection[Hashable]:
    return (_class_of(ingress),)


class IngressAddressController(Controller):
    """An address that someone else has written stays."""

    name = manager = "ingress-address"
    resource = INGRESSES

    def start(self) -> None:
        super().start()
        self.watch(INGRESS_CLASSES, self._members)

    def _members(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return map(key_of, self.api.lookup(INGRESSES, _by_class, name_of(new or old or {})))

    async def reconcile(self, key: Key) -> None:
        if (ingress := self.api.find(INGRESSES, key)) is None:
            return
        ours = {"ingress": [{"ip": _ADDRESS}]}
        if ingress["status"]["loadBalancer"] in ({}, ours):
            ingress_class = self.api.find(INGRESS_CLASSES, ("", _class_of(ingress)))
            served = dig(ingress_class, "spec", "controller") != _NO_CONTROLLER
            await self.api.set_status(INGRESSES, ingress, {"loadBalancer": ours if served else {}})
