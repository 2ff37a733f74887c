"""EndpointSlice. Upstream: pkg/registry/discovery/endpointslice."""

from collections.abc import Callable, Iterator, Sequence

from fakeapi.meta import addresses, checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, labels_of
from fakeapi.resources.core.endpoints import first_few
from fakeapi.resources.core.service.validation import PROTOCOLS
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

SERVICE_NAME = "kubernetes.io/service-name"
MANAGED_BY = "endpointslice.kubernetes.io/managed-by"
MAX_ENDPOINTS, MAX_ADDRESSES, MAX_PORTS, MAX_HINTS = 1000, 100, 20000, 8


class EndpointSliceStrategy(Strategy):
    counts_generations = True

    def default(self, draft: Obj) -> None:
        for port in draft.get("ports") or ():
            port.setdefault("name", "")
            port.setdefault("protocol", "TCP")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        for name in ("endpoints", "ports"):
            draft[name] = draft.get(name) or None
        for endpoint in draft["endpoints"] or ():
            endpoint.pop("deprecatedTopology", None)  # only v1beta1 could write it

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if any("deprecatedTopology" in endpoint for endpoint in draft.get("endpoints") or ()):
            draft["metadata"]["generation"] += 1  # it counts as a change before it is dropped
        self.prepare_create(draft, call)

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return labels_of(new) != labels_of(old) or any(
            new.get(name) != old.get(name) for name in ("endpoints", "ports")
        )

    def validate(self, obj: Obj) -> Errors:
        if address_type := obj["addressType"]:
            yield from checks.one_of("addressType", address_type, ("FQDN", "IPv4", "IPv6"))
        else:
            yield field.required("addressType")
        if len(endpoints := obj.get("endpoints") or ()) > MAX_ENDPOINTS:
            yield field.too_many("endpoints", len(endpoints), MAX_ENDPOINTS)
        else:
            for index, endpoint in enumerate(endpoints):
                yield from _validate_endpoint(f"endpoints[{index}]", endpoint, address_type)
        yield from _validate_ports(obj.get("ports") or ())

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        is_as_before = new.get("endpoints") == old.get("endpoints")
        yield from self.validate(new | {"endpoints": None} if is_as_before else new)
        yield from checks.unchanged("addressType", new["addressType"], old["addressType"])

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        if new["addressType"] == "FQDN":
            if old is None:
                yield "spec.addressType: FQDN endpoints are deprecated"
            return
        for index, endpoint in enumerate(new.get("endpoints") or ()):
            for position, address in enumerate(endpoint["addresses"]):
                yield from addresses.ip_warnings(f"endpoints[{index}].addresses[{position}]", address)


def _validate_endpoint(at: str, endpoint: Obj, address_type: str) -> Errors:
    if not (listed := endpoint.get("addresses") or ()):
        yield field.required(f"{at}.addresses", "must contain at least 1 address")
    elif len(listed) > MAX_ADDRESSES:
        yield field.too_many(f"{at}.addresses", len(listed), MAX_ADDRESSES)
    for index, address in enumerate(listed):
        yield from _validate_address(f"{at}.addresses[{index}]", address, address_type)
    if "nodeName" in endpoint:
        yield from checks.follows(names.dns_subdomain, f"{at}.nodeName", endpoint["nodeName"])
    if "hostname" in endpoint:
        yield from checks.follows(names.dns_label, f"{at}.hostname", endpoint["hostname"])
    if hints := endpoint.get("hints"):
        yield from _validate_hints(f"{at}.hints.forZones", hints.get("forZones", ()), names.label_value)
        yield from _validate_hints(f"{at}.hints.forNodes", hints.get("forNodes", ()), names.dns_subdomain)


def _validate_address(at: str, address: str, address_type: str) -> Errors:
    if address_type == "FQDN":
        yield from _validate_domain(at, address)
    elif address_type in ("IPv4", "IPv6"):
        if malformed := checks.follows(addresses.ip if address_type == "IPv4" else addresses.canonical_ip, at, address):
            yield from malformed
            return
        if addresses.family(address) != address_type:
            yield field.invalid(at.rpartition("[")[0], address, f"must be an {address_type} address")
        yield from checks.follows(addresses.endpoint_ip, at, address)


def _validate_domain(at: str, text: str) -> Errors:
    name = text.removesuffix(".")
    if not text:
        yield field.required(at)
    elif problems := names.dns_subdomain(name):
        yield field.invalid(at, name, ",".join(problems))
    elif "." not in name:
        yield field.invalid(at, name, "should be a domain with at least two segments separated by dots")
    elif label := next(filter(names.dns_label, name.split(".")), ""):
        yield field.invalid(at, label, ",".join(names.dns_label(label)))


def _validate_hints(at: str, hints: Sequence[Obj], rule: Callable[[str], Sequence[str]]) -> Errors:
    if len(hints) > MAX_HINTS:
        yield field.too_many(at, len(hints), MAX_HINTS)
        return
    for index, hint in enumerate(hints):
        if hint in hints[:index]:
            yield field.duplicate(f"{at}[{index}].name", hint["name"])
        yield from checks.follows(rule, f"{at}[{index}].name", hint["name"])


def _validate_ports(ports: Sequence[Obj]) -> Errors:
    if len(ports) > MAX_PORTS:
        yield field.too_many("ports", len(ports), MAX_PORTS)
        return
    seen: set[str] = set()
    for index, port in enumerate(ports):
        at, name = f"ports[{index}]", port["name"]
        if name:
            yield from checks.follows(names.dns_label, f"{at}.name", name)
        if name in seen:
            yield field.duplicate(f"{at}.name", name)
        seen.add(name)
        yield from checks.one_of(f"{at}.protocol", port["protocol"], PROTOCOLS)
        if "appProtocol" in port:
            yield from checks.follows(names.qualified_name, f"{at}.appProtocol", port["appProtocol"])


def _ports(obj: Obj, now: float) -> str:
    return first_few([str(port.get("port", port["name"])) for port in obj.get("ports") or ()]) or "<unset>"


def _endpoints(obj: Obj, now: float) -> str:
    return first_few([ip for endpoint in obj.get("endpoints") or () for ip in endpoint["addresses"]]) or "<unset>"


ENDPOINT_SLICES = Resource(
    api_version="discovery.k8s.io/v1",
    kind="EndpointSlice",
    plural="endpointslices",
    namespaced=True,
    strategy=EndpointSliceStrategy(),
    columns=(
        NAME,
        Column("AddressType", lambda obj, now: obj["addressType"]),
        Column("Ports", _ports),
        Column("Endpoints", _endpoints),
        AGE,
    ),
)
