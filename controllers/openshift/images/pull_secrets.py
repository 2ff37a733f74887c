"""Gives each service account a pull secret for the internal registry. Upstream: pkg/internalregistry/controllers."""

import base64

import orjson

from fakeapi.meta import times
from fakeapi.meta.objects import Key, Obj, annotations_of, is_terminating, merged, owner_reference
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.resources.openshift.image.pullspec import INTERNAL_REGISTRY

from ..base import OpenShiftController
from .registry import ACCOUNT

_REFERENCE = "openshift.io/internal-registry-pull-secret-ref"
_HOSTS = (INTERNAL_REGISTRY, INTERNAL_REGISTRY.replace(".svc:", ".svc.cluster.local:"))


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


class PullSecretController(OpenShiftController):
    name = "serviceaccount-pull-secrets"
    resource = SERVICE_ACCOUNTS
    owns = (SECRETS,)

    async def reconcile(self, key: Key) -> None:
        account, namespace = self.api.find(SERVICE_ACCOUNTS, key), self.api.find(NAMESPACES, ("", key[0]))
        if account is None or namespace is None or is_terminating(account) or is_terminating(namespace):
            return
        owned = [each for each in self.api.owned_by(SECRETS, account) if ACCOUNT in annotations_of(each)]
        name = (owned[0] if owned else await self.api.create(SECRETS, self._secret_for(account, key)))["metadata"][
            "name"
        ]
        former = {"name": annotations_of(account).get(_REFERENCE, name)}
        changes: Obj = {"metadata": {"annotations": {_REFERENCE: name}}}
        for part in ("imagePullSecrets", "secrets"):
            if {"name": name} not in (listed := account.get(part, ())):
                changes[part] = [*(each for each in listed if each != former), {"name": name}]
        if (wanted := merged(account, changes)) != account:
            await self.api.update(SERVICE_ACCOUNTS, wanted)

    def _secret_for(self, account: Obj, key: Key) -> Obj:
        auth = _encoded(f"<token>:{self.api.tokens.for_account(account, 100 * times.YEAR)}".encode())
        metadata = {
            "namespace": key[0],
            "generateName": f"{key[1][:47].rstrip('.')}-dockercfg-",
            "annotations": {ACCOUNT: key[1]},
            "ownerReferences": [owner_reference(account)],
        }
        config = _encoded(orjson.dumps({host: {"auth": auth} for host in _HOSTS}))
        return {"metadata": metadata, "type": "kubernetes.io/dockercfg", "data": {".dockercfg": config}}
