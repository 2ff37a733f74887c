"""Keeps a TLS Secret for each Service that asks for one. Upstream: pkg/controller/servingcert."""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.meta.field import quote
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, owner_reference, uid_of
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.core.service.service import SERVICES

from ..base import OpenShiftController
from . import authority
from .requests import PREFIXES, annotation


def _spelled(values: dict[str, str | None]) -> Obj:
    return {prefix + name: value for prefix in PREFIXES for name, value in values.items()}


def _by_secret(service: Obj) -> Collection[Hashable]:
    name = annotation(service, "serving-cert-secret-name")
    return [(service["metadata"]["namespace"], name)] if name else ()


class ServingCertController(OpenShiftController):
    name = "service-serving-cert"
    manager = "service-ca-operator"
    resource = SERVICES

    def start(self) -> None:
        super().start()
        self.watch(SECRETS, self._bereft_services)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(new)] if new is not None and _by_secret(new) else ()

    def _bereft_services(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return () if old is None or new is not None else map(key_of, self.api.lookup(SERVICES, _by_secret, key_of(old)))

    async def reconcile(self, key: Key) -> None:
        if (service := self.api.find(SERVICES, key)) is None or is_terminating(service) or not _by_secret(service):
            return
        try:
            await self._provide(service, annotation(service, "serving-cert-secret-name"))
        except ValueError as error:
            outcome = _spelled({"serving-cert-generation-error": str(error)})
        else:
            outcome = _spelled({"serving-cert-generation-error": None, "serving-cert-signed-by": authority.SIGNER})
        await self.api.patch(SERVICES, service, {"metadata": {"annotations": outcome}})

    async def _provide(self, service: Obj, secret_name: str) -> None:
        namespace, name = key_of(service)
        if (present := self.api.find(SECRETS, (namespace, secret_name))) is not None:
            if (origin := annotation(present, "originating-service-uid")) != uid_of(service):
                secret = f"secret {namespace}/{secret_name}"
                raise ValueError(
                    f"{secret} does not have corresponding service UID {quote(origin)} != {quote(uid_of(service))}"
                )
            return
        hosts = [f"{name}.{namespace}.svc", f"{name}.{namespace}.svc.cluster.local"]
        if service["spec"].get("clusterIP") == "None":  # each pod of a headless Service has a name below it
            hosts = [*(f"*.{host}" for host in hosts), *hosts]
        metadata = {
            "namespace": namespace,
            "name": secret_name,
            "annotations": _spelled({"originating-service-name": name, "originating-service-uid": uid_of(service)}),
            "ownerReferences": [owner_reference(service, controller=False)],
        }
        data = authority.issue(await authority.signing_key(self.api), hosts)
        await self.api.create(SECRETS, {"metadata": metadata, "type": "kubernetes.io/tls", "data": data})
