"""Keeps a Route for each host and path of an Ingress.

Upstream: pkg/route/ingress in openshift/route-controller-manager.
"""

import base64
from collections.abc import Iterable, Iterator

from fakeapi.meta import conditions
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    labels_of,
    namespace_of,
    owner_reference,
    put,
    without,
)
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.networking.ingress import INGRESSES
from fakeapi.resources.networking.ingressclass import INGRESS_CLASSES
from fakeapi.resources.openshift.route.route import ROUTES

from ..base import OpenShiftController

CONTROLLER = "openshift.io/ingress-to-route"
_PREFIX = "route.openshift.io/"


def _place(spec: Obj) -> tuple[str, str]:
    return spec.get("host", ""), spec.get("path", "")


class IngressToRouteController(OpenShiftController):
    name = "ingress-to-route"
    manager = "route-controller-manager"
    resource = INGRESSES
    owns = (ROUTES,)

    def start(self) -> None:
        super().start()
        for resource in (SERVICES, SECRETS):
            self.watch(resource, self._neighbours)
        self.watch(INGRESS_CLASSES, lambda old, new: list(self.api.table(INGRESSES).rows))

    def _neighbours(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return map(key_of, self.api.in_namespace(INGRESSES, namespace_of(new or old or {})))

    def _is_ours(self, ingress: Obj) -> bool:
        name = annotations_of(ingress).get("kubernetes.io/ingress.class") or ingress["spec"].get("ingressClassName")
        return name is None or dig(self.api.find(INGRESS_CLASSES, ("", name)), "spec", "controller") == CONTROLLER

    async def reconcile(self, key: Key) -> None:
        if (ingress := self.api.find(INGRESSES, key)) is None or is_terminating(ingress) or not self._is_ours(ingress):
            return
        wanted, routers = {_place(spec): spec for spec in self._specs(ingress)}, set()
        shared = {
            "labels": dict(labels_of(ingress)),
            "annotations": without(annotations_of(ingress), "kubectl.kubernetes.io/last-applied-configuration"),
        }
        for route in self.api.owned_by(ROUTES, ingress):
            if (spec := wanted.pop(_place(route["spec"]), None)) is None:
                await self.api.delete(ROUTES, route)
                continue
            await self.api.update(ROUTES, route | {"metadata": route["metadata"] | shared, "spec": spec})
            entries = route["status"].get("ingress", ())
            routers |= {
                each.get("routerCanonicalHostname")
                for each in entries
                if conditions.is_true({"status": each}, "Admitted")
            }
        for spec in wanted.values():
            metadata = {
                "namespace": key[0],
                "generateName": f"{key[1]}-",
                "ownerReferences": [owner_reference(ingress)],
            }
            await self.api.create(ROUTES, {"metadata": metadata | shared, "spec": spec})
        balancer: Obj = {}
        put(balancer, "ingress", [{"hostname": name} for name in sorted(filter(None, routers))])
        await self.api.set_status(INGRESSES, ingress, {"loadBalancer": balancer})

    def _specs(self, ingress: Obj) -> Iterator[Obj]:
        """A path gets no Route while its Service, port or Secret is missing. A Route cannot match a path exactly."""
        for rule in ingress["spec"].get("rules", ()):
            host = rule.get("host", "")
            if not host or (tls := self._tls(ingress, host)) is None:
                continue
            for path in dig(rule, "http", "paths", default=()):
                backend = dig(path, "backend", "service")
                if path.get("pathType") == "Exact" or backend is None or (port := self._port(ingress, backend)) is None:
                    continue
                spec = {"host": host, "to": {"kind": "Service", "name": backend["name"]}, "port": {"targetPort": port}}
                if host.startswith("*."):
                    spec |= {"host": f"wildcard{host[1:]}", "wildcardPolicy": "Subdomain"}
                put(spec, "tls", tls)
                put(
                    spec,
                    "path",
                    None if tls.get("termination") == "passthrough" and path.get("path") == "/" else path.get("path"),
                )
                yield spec

    def _port(self, ingress: Obj, backend: Obj) -> str | int | None:
        service, wanted = self.api.find(SERVICES, (namespace_of(ingress), backend["name"])), backend["port"]
        for port in dig(service, "spec", "ports", default=()):
            if port["port"] == wanted.get("number") or port.get("name", "") == wanted.get("name"):
                target: str | int = port.get("name") or port["targetPort"]
                return target
        return None

    def _tls(self, ingress: Obj, host: str) -> Obj | None:
        """Returns the Route's `tls`, which is empty for plain HTTP. None stands for a Secret that cannot be used."""
        annotations, entries = annotations_of(ingress), ingress["spec"].get("tls", ())
        entry = next((each for each in entries if host in each.get("hosts", (host,))), None)
        termination = annotations.get(f"{_PREFIX}termination", "").lower()
        if termination not in ("edge", "reencrypt", "passthrough"):
            if entry is None:
                return {}
            termination = "edge"
        tls = {"termination": termination, "insecureEdgeTerminationPolicy": "Redirect"}
        if termination != "passthrough" and (name := dig(entry, "secretName")):
            secret = self.api.find(SECRETS, (namespace_of(ingress), name))
            if dig(secret, "type") != "kubernetes.io/tls":
                return None
            tls |= {"certificate": _text(secret, "tls.crt"), "key": _text(secret, "tls.key")}
        if termination == "reencrypt" and (name := annotations.get(f"{_PREFIX}destination-ca-certificate-secret")):
            put(
                tls, "destinationCACertificate", _text(self.api.find(SECRETS, (namespace_of(ingress), name)), "tls.crt")
            )
        return tls


def _text(secret: Obj | None, key: str) -> str:
    return base64.b64decode(dig(secret, "data", key, default="")).decode(errors="replace")
