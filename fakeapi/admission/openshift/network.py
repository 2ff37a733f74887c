"""Keeps ordinary users from drawing the cluster's traffic to themselves.

Upstream: network/externalipranger and network/restrictedendpoints.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import ip_network
from typing import Any

from fakeapi.meta import addresses, field
from fakeapi.meta.objects import Obj, dig, picked
from fakeapi.resources.openshift.config.singletons import NETWORKS, items, spec_of, text
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Admission, Call

from ..errors import forbidden

_LINK_LOCAL = "169.254.0.0/16"
_MACHINE_CONFIG_PORTS = (22623, 22624)


def _is_within(address: str, networks: Iterable[Any]) -> bool:
    parsed = addresses.parse(address)
    for network in networks:
        with suppress(ValueError):
            if parsed is not None and parsed in ip_network(str(network), strict=False):
                return True
    return False


class ExternalIPRanger(Admission):
    resources = ("services",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        override = Attributes("create", "network.openshift.io", "service", "externalips")
        if not (ips := new["spec"].get("externalIPs")) or call.registry.authorizer.decide(call.user, override).allowed:
            return
        policy = dig(spec_of(call.registry, NETWORKS), "externalIP", "policy")
        allowed, rejected = items(policy, "allowedCIDRs"), items(policy, "rejectedCIDRs")
        if not allowed and not rejected:
            raise forbidden(call, new, str(field.forbidden("spec.externalIPs", "externalIPs have been disabled")))
        if problems := [
            field.forbidden(f"spec.externalIPs[{index}]", "externalIP is not allowed")
            for index, ip in enumerate(ips)
            if _is_within(ip, rejected) or (allowed and not _is_within(ip, allowed))
        ]:
            raise forbidden(call, new, field.summary(problems))


class RestrictedEndpoints(Admission):
    resources = ("endpoints", "endpointslices.discovery.k8s.io")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        parts = "subsets", "endpoints", "ports"
        override = Attributes("create", call.resource.group, call.resource.plural, "restricted", *call.key)
        if call.registry.authorizer.decide(call.user, override).allowed or picked(new, *parts) == picked(
            old or {}, *parts
        ):
            return
        if fault := next(_restricted(new, spec_of(call.registry, NETWORKS)), None):
            raise forbidden(call, new, f"endpoint {fault} is not allowed")


def _restricted(obj: Obj, network: Any) -> Iterator[str]:
    own = [*(text(each, "cidr") for each in items(network, "clusterNetwork")), *items(network, "serviceNetwork")]
    subsets = items(obj, "subsets")
    ips = [
        each["ip"] for subset in subsets for part in ("addresses", "notReadyAddresses") for each in items(subset, part)
    ]
    ips += [ip for endpoint in items(obj, "endpoints") for ip in items(endpoint, "addresses")]
    yield from (f"address {ip}" for ip in ips if _is_within(ip, [*own, _LINK_LOCAL]))
    for port in (port for holder in (obj, *subsets) for port in items(holder, "ports")):
        if port.get("protocol") == "TCP" and port.get("port") in _MACHINE_CONFIG_PORTS:
            yield f"port TCP:{port['port']}"
