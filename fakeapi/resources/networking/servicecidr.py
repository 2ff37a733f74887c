"""ServiceCIDR. It is only stored: Services get their addresses from the one range that `kubernetes` names.

Upstream: pkg/registry/networking/servicecidr.
"""

from collections.abc import Iterator, Sequence
from ipaddress import ip_network

from fakeapi.meta import addresses, checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.meta.settings import Settings
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy

from ..install import Bootstrap

_CIDRS = "spec.cidrs"


def _canonical_cidr(text: str) -> Sequence[str]:
    if (parsed := addresses.parse_cidr(text)) is None:
        return addresses.cidr(text)
    network, (host, _, bits) = ip_network(parsed, strict=False), text.partition("/")
    faults = {
        "must not have leading 0s in IP or prefix length": bits != str(int(bits))
        or "must not have leading 0s" in addresses.canonical_ip(host),
        "must not have an IPv4-mapped IPv6 address": ":" in host and network.version == 4,
        "must not have bits set beyond the prefix length": network.network_address != parsed[0],
        f'must be in canonical form ("{network}")': str(network) != text,
    }
    return [problem for problem, found in faults.items() if found][:1]


class ServiceCIDRStrategy(Strategy):
    rechecks_name_prefix = False
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")

    def validate_create(self, obj: Obj) -> Errors:
        if not (cidrs := obj["spec"].get("cidrs")):
            yield field.required(_CIDRS, "at least one CIDR required")
        elif len(cidrs) > 2:
            yield field.invalid(_CIDRS, {"CIDRs": cidrs}, "may only hold up to 2 values")
        else:
            for index, text in enumerate(cidrs):
                yield from checks.follows(_canonical_cidr, f"{_CIDRS}[{index}]", text)
            families = [parsed[0].version for parsed in map(addresses.parse_cidr, cidrs) if parsed]
            if len(set(families)) < len(families):
                detail = "may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64"
                yield field.invalid(_CIDRS, cidrs, detail)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        """The one change allowed is to add a range of the other family."""
        cidrs, before = new["spec"].get("cidrs", []), old["spec"]["cidrs"]
        if len(cidrs) not in (len(before), 2):
            yield field.immutable(_CIDRS, cidrs)
            return
        for index, text in enumerate(before):
            yield from checks.unchanged(f"{_CIDRS}[{index}]", cidrs[index], text)
        if len(cidrs) > len(before):
            yield from self.validate_create(new)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if old is None:
            yield "fakeapi stores ServiceCIDRs, but gives Services their addresses from the range that it started with"


SERVICE_CIDRS = Resource(
    api_version="networking.k8s.io/v1",
    kind="ServiceCIDR",
    plural="servicecidrs",
    namespaced=False,
    strategy=ServiceCIDRStrategy(),
    subresources=(STATUS,),
    columns=(NAME, Column("CIDRs", lambda obj, now: ",".join(obj["spec"]["cidrs"])), AGE),
)


def _default_range(settings: Settings) -> Iterator[Obj]:
    yield {
        "kind": SERVICE_CIDRS.kind,
        "apiVersion": SERVICE_CIDRS.api_version,
        "metadata": {"name": "kubernetes"},
        "spec": {"cidrs": [settings.service_range]},
    }


def _ready(service_cidr: Obj, now: str) -> Obj:
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": now, "reason": ""}
    return service_cidr | {"status": {"conditions": [ready | {"message": "Kubernetes Service CIDR is ready"}]}}


DEFAULT_SERVICE_CIDR = Bootstrap(20, _default_range, dated=_ready, ready_made=True)
