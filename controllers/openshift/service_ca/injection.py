"""Puts CA bundles into the objects that ask for one. Upstream: pkg/controller/cabundleinjector."""

import base64
from collections.abc import Iterable
from functools import partial
from typing import Any

from fakeapi.meta.objects import Key, Obj, dig, is_terminating, key_of, merged, name_of, namespace_of
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Resource

from ..base import OpenShiftController
from . import authority
from .requests import INJECTED, PREFIXES, by_wish_for_bundle, wants_service_ca, wants_trusted

_PUBLISHED = "openshift-service-ca.crt"


def _injected(obj: Obj, bundle: str) -> Obj:
    """A ConfigMap loses its other keys."""
    holder = {"caBundle": base64.b64encode(bundle.encode()).decode()}
    if obj["kind"] == "ConfigMap":
        return obj | {"data": {"service-ca.crt": bundle}}
    if obj["kind"] == "APIService":
        return obj | {"spec": obj["spec"] | holder}
    if "webhooks" in obj:
        return obj | {"webhooks": [merged(webhook, {"clientConfig": holder}) for webhook in obj["webhooks"]]}
    converts = dig(obj, "spec", "conversion", "strategy") == "Webhook"
    result: Obj = merged(obj, {"spec": {"conversion": {"webhook": {"clientConfig": holder}}}}) if converts else obj
    return result


class CaBundleInjector(OpenShiftController):
    """Its keys are a resource and an object's key."""

    name = "ca-bundle-injector"
    manager = "service-ca-operator"

    def start(self) -> None:
        for resource in INJECTED:
            self.watch(resource, partial(self._asking, resource))

    def _asking(self, resource: Resource, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None and by_wish_for_bundle(new):
            self.enqueue((resource, key_of(new)))
        return ()

    async def work(self, key: Any) -> None:
        resource, place = key
        if (obj := self.api.find(resource, place)) is None:
            return
        wanted = obj
        if wants_service_ca(obj):
            wanted = _injected(obj, await authority.bundle(self.api))
        elif wants_trusted(obj):  # the real bundle has the public authorities
            wanted = merged(obj, {"data": {"ca-bundle.crt": self.api.ca_certificate}})
        if wanted != obj:
            await self.api.update(resource, wanted)


class ServiceCaPublisher(OpenShiftController):
    """Gives every namespace a ConfigMap that asks for the bundle."""

    name = "service-ca-publisher"
    manager = "kube-controller-manager"
    resource = NAMESPACES

    def start(self) -> None:
        super().start()
        self.watch(
            CONFIG_MAPS, lambda old, new: [("", namespace_of(old))] if old and name_of(old) == _PUBLISHED else ()
        )

    async def reconcile(self, key: Key) -> None:
        namespace = self.api.find(NAMESPACES, key)
        if (
            namespace is None
            or is_terminating(namespace)
            or self.api.find(CONFIG_MAPS, (key[1], _PUBLISHED)) is not None
        ):
            return
        metadata = {"namespace": key[1], "name": _PUBLISHED, "annotations": {f"{PREFIXES[0]}inject-cabundle": "true"}}
        data = {"service-ca.crt": await authority.bundle(self.api)}
        await self.api.create(CONFIG_MAPS, {"metadata": metadata, "data": data})
