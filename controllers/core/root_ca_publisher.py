"""Gives every namespace the cluster's CA certificate. Upstream: pkg/controller/certificates/rootcacertpublisher."""

from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.resources.core.configmap import CONFIG_MAPS

from .namespace_defaults import NamespaceDefault

_DESCRIPTION_KEY = "kubernetes.io/description"
_DESCRIPTION = (
    "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints such as the "
    "internal service IP or kubernetes.default.svc. No other usage is guaranteed across distributions of Kubernetes "
    "clusters."
)


class RootCaPublisher(NamespaceDefault):
    name = "root-ca-publisher"
    component = "root-ca-cert-publisher"
    provides, provided_name = CONFIG_MAPS, "kube-root-ca.crt"

    async def provide(self, meta: Obj, present: Obj | None) -> None:
        data, described = {"ca.crt": self.api.ca_certificate}, {_DESCRIPTION_KEY: _DESCRIPTION}
        if present is None:
            await self.api.create(CONFIG_MAPS, {"metadata": meta | {"annotations": described}, "data": data})
        elif present.get("data") != data or not annotations_of(present).get(_DESCRIPTION_KEY):
            meta = present["metadata"] | {"annotations": {**annotations_of(present), **described}}
            await self.api.update(CONFIG_MAPS, present | {"metadata": meta, "data": data})
