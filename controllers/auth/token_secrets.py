"""Fills in Secrets of type `kubernetes.io/service-account-token`, and deletes those whose account is gone.

Upstream: pkg/controller/serviceaccount/tokens_controller.go.
"""

import base64
from collections.abc import Collection, Iterable

from fakeapi.meta.objects import Key, Obj, annotations_of, key_of, name_of, namespace_of, uid_of
from fakeapi.resources.core.secret import ACCOUNT_NAME, ACCOUNT_UID, SECRETS
from fakeapi.resources.core.serviceaccount import SERVICE_ACCOUNTS
from fakeapi.runtime.controller import Controller


def _by_account(secret: Obj) -> Collection[Key]:
    if secret["type"] != "kubernetes.io/service-account-token":
        return ()
    return [(namespace_of(secret), annotations_of(secret)[ACCOUNT_NAME])]


def _by_listed_secret(account: Obj) -> Collection[Key]:
    return [(namespace_of(account), secret.get("name", "")) for secret in account.get("secrets", ())]


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


class TokenSecretController(Controller):
    name = "serviceaccount-token"
    resource = SECRETS

    def start(self) -> None:
        super().start()
        self.watch(SERVICE_ACCOUNTS, self._bereft_secrets)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(secret) for secret in (old, new) if secret is not None and _by_account(secret)]

    def _bereft_secrets(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old is None or new is not None:
            return ()
        return map(key_of, self.api.lookup(SECRETS, _by_account, key_of(old)))

    async def reconcile(self, key: Key) -> None:
        if (secret := self.api.find(SECRETS, key)) is None:
            for lister in self.api.lookup(SERVICE_ACCOUNTS, _by_listed_secret, key):
                kept = [entry for entry in lister["secrets"] if entry.get("name") != key[1]]
                await self.api.update(SERVICE_ACCOUNTS, lister | {"secrets": kept})
            return
        for account_key in _by_account(secret):
            account = self.api.find(SERVICE_ACCOUNTS, account_key)
            if account is None or annotations_of(secret).get(ACCOUNT_UID, "") not in ("", uid_of(account)):
                await self.api.delete(SECRETS, secret)
            else:
                await self._fill(secret, account)

    async def _fill(self, secret: Obj, account: Obj) -> None:
        present = secret.get("data", {})
        data = {
            "ca.crt": _encoded(self.api.ca_certificate),
            "namespace": present.get("namespace") or _encoded(namespace_of(secret)),
            "token": present.get("token") or _encoded(self.api.tokens.for_secret(account, secret)),
        }
        if present | data != present:
            annotations = {ACCOUNT_NAME: name_of(account), ACCOUNT_UID: uid_of(account)}
            await self.api.patch(SECRETS, secret, {"metadata": {"annotations": annotations}, "data": data})
