"""Endpoints. Upstream: pkg/registry/core/endpoint."""

from collections.abc import Iterator, Sequence

from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, labels_of
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy

from .service.validation import PROTOCOLS

MANAGED_BY = "endpoints.kubernetes.io/managed-by"
SKIP_MIRROR = "endpointslice.kubernetes.io/skip-mirror"
ADDRESS_LISTS = ("addresses", "notReadyAddresses")


class EndpointsStrategy(Strategy):
    creates_on_update = True

    def default(self, draft: Obj) -> None:
        for subset in draft.get("subsets", ()):
            for port in subset.get("ports", ()):
                port.setdefault("protocol", "TCP")

    def validate(self, obj: Obj) -> Errors:
        for index, subset in enumerate(obj.get("subsets", ())):
            at = f"subsets[{index}]"
            if subset.keys().isdisjoint(ADDRESS_LISTS):
                yield field.required(at, "must specify `addresses` or `notReadyAddresses`")
            for path, address in _addresses(at, subset):
                yield from _validate_address(path, address)
            for position, port in enumerate(ports := subset.get("ports", ())):
                yield from _validate_port(f"{at}.ports[{position}]", port, needs_name=len(ports) > 1)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if labels_of(new).get(MANAGED_BY) != "endpoint-controller":
            for index, subset in enumerate(new.get("subsets", ())):
                for path, address in _addresses(f"subsets[{index}]", subset):
                    yield from addresses.ip_warnings(f"{path}.ip", address["ip"])


def _addresses(at: str, subset: Obj) -> Iterator[tuple[str, Obj]]:
    for name in ADDRESS_LISTS:
        for index, address in enumerate(subset.get(name, ())):
            yield f"{at}.{name}[{index}]", address


def _validate_address(at: str, address: Obj) -> Errors:
    ip = address["ip"]
    yield from checks.follows(addresses.ip, f"{at}.ip", ip)
    if "hostname" in address:
        yield from checks.follows(names.dns_label, f"{at}.hostname", address["hostname"])
    if "nodeName" in address:
        yield from checks.follows(names.dns_subdomain, f"{at}.nodeName", address["nodeName"])
    if addresses.parse(ip) is None:
        yield field.invalid(f"{at}.ip", ip, "must be a valid IP address")
    else:
        yield from checks.follows(addresses.endpoint_ip, f"{at}.ip", ip)


def _validate_port(at: str, port: Obj, *, needs_name: bool) -> Errors:
    if "name" in port:
        yield from checks.follows(names.dns_label, f"{at}.name", port["name"])
    elif needs_name:
        yield field.required(f"{at}.name")
    yield from checks.follows(names.port_number, f"{at}.port", port["port"])
    yield from checks.one_of(f"{at}.protocol", port["protocol"], PROTOCOLS)
    if "appProtocol" in port:
        yield from checks.follows(names.qualified_name, f"{at}.appProtocol", port["appProtocol"])


def first_few(items: Sequence[str]) -> str:
    """Shortens a long list to its first items, as a table shows it."""
    return ",".join(items[:3]) + (f" + {len(items) - 3} more..." if len(items) > 3 else "")


def _targets(endpoints: Obj, now: float) -> str:
    def shown(ip: str, port: Obj | None) -> str:
        return ip if port is None else f"[{ip}]:{port['port']}" if ":" in ip else f"{ip}:{port['port']}"

    if "subsets" not in endpoints:
        return "<none>"
    return first_few(
        [
            shown(address["ip"], port)
            for subset in endpoints["subsets"]
            for port in subset.get("ports", [None])
            for address in subset.get("addresses", ())
        ]
    )


ENDPOINTS = Resource(
    api_version="v1",
    kind="Endpoints",
    plural="endpoints",
    short_names=("ep",),
    namespaced=True,
    strategy=EndpointsStrategy(),
    columns=(NAME, Column("Endpoints", _targets), AGE),
    warning="v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice",
)
