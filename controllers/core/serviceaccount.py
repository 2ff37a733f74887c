"""Gives every namespace its `default` ServiceAccount. Upstream: pkg/controller/serviceaccount."""

from fakeapi.meta.objects import Obj
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS

from .namespace_defaults import NamespaceDefault


class ServiceAccountController(NamespaceDefault):
    name = "serviceaccount"
    component = "service-account-controller"
    provides, provided_name = SERVICE_ACCOUNTS, "default"

    async def provide(self, meta: Obj, present: Obj | None) -> None:
        if present is None:
            await self.api.create(SERVICE_ACCOUNTS, {"metadata": meta})
