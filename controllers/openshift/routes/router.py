"""Admits Routes as the router `default` does. It carries no traffic."""

from collections.abc import Iterable

from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj
from fakeapi.resources.openshift.config.singletons import ingress_domain
from fakeapi.resources.openshift.route.route import ROUTES

from ..base import OpenShiftController
from .host_admitter import verdicts

ROUTER_NAME = "default"


def _by_host(route: Obj) -> tuple[str]:
    """A host that ends in a dot is a subdomain of the router's domain."""
    spec = route["spec"]
    return (spec.get("host") or f"{spec.get('subdomain', '')}.",)


def _status(route: Obj, host: str, domain: str, verdict: Obj, now: str) -> Obj:
    """The entries of other routers stay."""
    entries = list(route["status"].get("ingress", ()))
    place = next((at for at, entry in enumerate(entries) if entry.get("routerName") == ROUTER_NAME), len(entries))
    before = entries[place].get("conditions") if place < len(entries) else None
    entry = {
        "host": host,
        "routerName": ROUTER_NAME,
        "conditions": conditions.replaced(before, verdict, now),
        "wildcardPolicy": route["spec"]["wildcardPolicy"],
        "routerCanonicalHostname": f"router-{ROUTER_NAME}.{domain}",
    }
    return {"ingress": [*entries[:place], entry, *entries[place + 1 :]]}


class Router(OpenShiftController):
    """Its keys are hosts, since the Routes of one host are decided together."""

    name = "router"
    resource = ROUTES
    manager = "openshift-router"

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [("", host) for route in (old, new) if route is not None for host in _by_host(route)]

    async def reconcile(self, key: Key) -> None:
        domain = ingress_domain(self.api)
        host = key[1] + domain if key[1].endswith(".") else key[1]
        spellings = {host, key[1], host.removesuffix(domain)}
        routes = sorted(
            (route for each in spellings for route in self.api.lookup(ROUTES, _by_host, each)), key=self.api.birth
        )
        for route, verdict in zip(routes, verdicts(host, routes), strict=True):
            await self.api.set_status(ROUTES, route, _status(route, host, domain, verdict, self.clock.stamp()))
