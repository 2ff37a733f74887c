"""Keeps the service accounts that OpenShift gives every namespace."""

from collections.abc import Iterable

from fakeapi.meta.objects import Key, Obj, is_terminating, name_of, namespace_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS

from .base import OpenShiftController

NAMES = ("builder", "deployer")


def _bereft_namespace(old: Obj | None, new: Obj | None) -> Iterable[Key]:
    return [("", namespace_of(old))] if old is not None and new is None and name_of(old) in NAMES else ()


class ServiceAccountsController(OpenShiftController):
    name = "openshift-serviceaccount"
    resource = NAMESPACES

    def start(self) -> None:
        super().start()
        self.watch(SERVICE_ACCOUNTS, _bereft_namespace)

    async def reconcile(self, key: Key) -> None:
        if (namespace := self.api.find(NAMESPACES, key)) is None or is_terminating(namespace):
            return
        for name in NAMES:
            if self.api.find(SERVICE_ACCOUNTS, (key[1], name)) is None:
                await self.api.create(SERVICE_ACCOUNTS, {"metadata": {"namespace": key[1], "name": name}})
