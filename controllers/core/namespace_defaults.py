"""What every namespace is given: the `default` ServiceAccount and the cluster's CA certificate."""

from collections.abc import Iterable
from typing import ClassVar

from fakeapi.meta.objects import Key, Obj, annotations_of, is_terminating, name_of, namespace_of
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.controller import Controller

_DESCRIPTION_KEY = "kubernetes.io/description"
_DESCRIPTION = (
    "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints such as the "
    "internal service IP or kubernetes.default.svc. No other usage is guaranteed across distributions of Kubernetes "
    "clusters."
)


class _Furnisher(Controller):
    """Keeps one object of a fixed name in each living namespace."""

    resource = NAMESPACES
    provides: ClassVar[Resource]
    provided_name: ClassVar[str]

    def start(self) -> None:
        super().start()
        self.watch(self.provides, self._namespace_key)

    def _namespace_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [("", namespace_of(old))] if old is not None and name_of(old) == self.provided_name else ()

    async def reconcile(self, key: Key) -> None:
        if (namespace := self.api.find(NAMESPACES, key)) is not None and not is_terminating(namespace):
            present = self.api.find(self.provides, (key[1], self.provided_name))
            await self.provide({"namespace": key[1], "name": self.provided_name}, present)

    async def provide(self, meta: Obj, present: Obj | None) -> None:
        raise NotImplementedError


class ServiceAccountController(_Furnisher):
    name = "serviceaccount"
    component = "service-account-controller"
    provides, provided_name = SERVICE_ACCOUNTS, "default"

    async def provide(self, meta: Obj, present: Obj | None) -> None:
        if present is None:
            await self.api.create(SERVICE_ACCOUNTS, {"metadata": meta})


class RootCaPublisher(_Furnisher):
    name = "root-ca-publisher"
    component = "root-ca-cert-publisher"
    provides, provided_name = CONFIG_MAPS, "kube-root-ca.crt"

    async def provide(self, meta: Obj, present: Obj | None) -> None:
        data, described = {"ca.crt": self.api.registry.ca_certificate}, {_DESCRIPTION_KEY: _DESCRIPTION}
        if present is None:
            await self.api.create(CONFIG_MAPS, {"metadata": meta | {"annotations": described}, "data": data})
        elif present.get("data") != data or not annotations_of(present).get(_DESCRIPTION_KEY):
            meta = present["metadata"] | {"annotations": {**annotations_of(present), **described}}
            await self.api.update(CONFIG_MAPS, present | {"metadata": meta, "data": data})
