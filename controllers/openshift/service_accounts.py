"""Keeps the service accounts that OpenShift gives every namespace, and the RoleBindings that go with them."""

from collections.abc import Iterable

from fakeapi.meta.objects import Key, Obj, is_terminating, name_of, namespace_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.resources.openshift.authorization.bindings import account_subject, binding, group_subject
from fakeapi.resources.rbac.binding import ROLE_BINDINGS

from .base import OpenShiftController

ACCOUNTS = ("builder", "deployer")
ROLES = {
    "system:deployers": "system:deployer",
    "system:image-builders": "system:image-builder",
    "system:image-pullers": "system:image-puller",
}


def default_bindings(namespace: str) -> list[Obj]:
    subjects = (
        account_subject(namespace, "deployer"),
        account_subject(namespace, "builder"),
        group_subject(f"system:serviceaccounts:{namespace}"),
    )
    return [
        binding(name, role, subject, namespace=namespace)
        for (name, role), subject in zip(ROLES.items(), subjects, strict=True)
    ]


def _bereft_namespace(old: Obj | None, new: Obj | None) -> Iterable[Key]:
    if old is None or new is not None or (name_of(old) not in ACCOUNTS and name_of(old) not in ROLES):
        return ()
    return [("", namespace_of(old))]


class ServiceAccountsController(OpenShiftController):
    name = "openshift-serviceaccount"
    resource = NAMESPACES

    def start(self) -> None:
        super().start()
        self.watch(SERVICE_ACCOUNTS, _bereft_namespace)
        self.watch(ROLE_BINDINGS, _bereft_namespace)

    async def reconcile(self, key: Key) -> None:
        if (namespace := self.api.find(NAMESPACES, key)) is None or is_terminating(namespace):
            return
        for name in ACCOUNTS:
            if self.api.find(SERVICE_ACCOUNTS, (key[1], name)) is None:
                await self.api.create(SERVICE_ACCOUNTS, {"metadata": {"namespace": key[1], "name": name}})
        for wanted in default_bindings(key[1]):
            if self.api.find(ROLE_BINDINGS, (key[1], name_of(wanted))) is None:
                await self.api.create(ROLE_BINDINGS, wanted)
