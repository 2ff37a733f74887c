"""Allocates cluster IPs and node ports. What is taken is what stored Services hold, so there is no other state."""

from collections.abc import Collection, Hashable
from functools import cache
from ipaddress import IPv4Address, IPv4Network
from itertools import chain, count

from fakeapi.meta import addresses, errors, field
from fakeapi.meta.objects import Obj
from fakeapi.rest.strategy import WriteContext

from . import service_types as types

NODE_PORTS = range(30000, 32768)
# The start of each range is picked last, so that it stays free for those who ask for a certain value.
_MOST_IP_BAND, _PORT_BAND = 256, 86


_network = cache(IPv4Network)


class _PickedIP(str):
    """Chosen by the server, which may choose again until the commit."""


class _PickedPort(int):
    """Likewise."""


def _held(service: Obj) -> Collection[Hashable]:
    """An index: under the cluster IP, as a number, and under each node port. The two ranges are far apart."""
    spec = service["spec"]
    ip = addresses.parse(spec.get("clusterIP", ""))
    return [number for number in (ip and int(ip), spec.get("healthCheckNodePort"), *types.node_ports(spec)) if number]


class _Allocations:
    """What one write takes."""

    def __init__(self, call: WriteContext) -> None:
        self._call = call
        self._taken: set[int] = set()
        self._network = _network(call.registry.settings.service_range)
        self._ips = range(int(self._network.network_address) + 1, int(self._network.broadcast_address))

    def is_free(self, number: int) -> bool:
        return number not in self._taken and not self._call.registry.table(self._call.resource).bucket(_held, number)

    def pick(self, numbers: range, band: int, what: str, besides: Collection[int] = ()) -> int:
        start = self._call.registry.entropy.randrange(band, len(numbers))
        for number in chain(numbers[start:], numbers[band:start], numbers[:band]):
            if number not in besides and self.is_free(number):
                self._taken.add(number)
                return number
        raise errors.internal(f"failed to allocate {what}: range is full")

    def pick_ip(self) -> str:
        if self._call.dry_run:
            return str(self._network.network_address)  # as on a real server: an address that no Service can have
        size = self._network.num_addresses
        band = 0 if size < 32 else min(max(16, size // 16), _MOST_IP_BAND)
        return _PickedIP(IPv4Address(self.pick(self._ips, band, "a serviceIP")))

    def pick_port(self, spec: Obj, what: str = "a nodePort") -> int:
        """One that the spec does not ask for further on."""
        if self._call.dry_run:  # as on a real server: the one after the highest taken, at first beyond the range
            highest = max(0, *self._taken) if self._taken else NODE_PORTS.stop
            self._taken.add(number := next(filter(self.is_free, count(highest + 1))))
            return (number + 2**31) % 2**32 - 2**31  # it is an int32
        besides = {spec.get("healthCheckNodePort", 0), *types.node_ports(spec)}
        return _PickedPort(self.pick(NODE_PORTS, _PORT_BAND, what, besides))

    def take_ip(self, ip: str) -> None:
        address = addresses.parse(ip)
        if address is None or int(address) not in self._ips:
            why = "the provided network does not match the current range"
            if self._call.dry_run:
                shown = address or ip
                why = f"the provided IP ({shown}) is not in the valid range. The range of valid IPs is {self._network}"
        elif not self._call.dry_run and not self.is_free(int(address)):  # a real dry run does not look either
            why = "provided IP is already allocated"
        else:
            return
        problem = field.invalid("spec.clusterIPs", [ip], f"failed to allocate IP {ip}: {why}")
        raise errors.invalid("", "Service", self._call.name, [problem])

    def take_node_port(self, index: int, number: int) -> None:
        if why := self._take_port(number):
            problem = field.invalid(f"spec.ports[{index}].nodePort", number, why)
            raise errors.invalid("", "Service", self._call.name, [problem])

    def take_health_port(self, number: int) -> None:
        if why := self._take_port(number):
            raise errors.internal(f"failed to allocate requested HealthCheck NodePort {number}: {why}")

    def _take_port(self, number: int) -> str:
        if number not in NODE_PORTS and not self._call.dry_run:  # a real dry run does not look at the range
            valid = f"{NODE_PORTS[0]}-{NODE_PORTS[-1]}"
            return f"provided port is not in the valid range. The range of valid ports is {valid}"
        if not self.is_free(number):
            return "provided port is already allocated"
        self._taken.add(number)
        return ""


def allocate(spec: Obj, old: Obj, call: WriteContext) -> None:
    """Checks what the spec asks for and fills in the rest. On create, `old` is empty."""
    claims = _Allocations(call)
    if types.has_cluster_ip(spec) and not types.is_headless(spec) and "clusterIP" not in old:
        if "clusterIP" in spec:
            claims.take_ip(spec["clusterIP"])
        else:
            spec["clusterIP"] = claims.pick_ip()
            spec["clusterIPs"] = [str(spec["clusterIP"])]
    if types.has_node_ports(spec):
        if old:
            _revise_node_ports(spec, old, claims)
        else:
            _first_node_ports(spec, claims)
    if types.has_health_check(spec) and not types.has_health_check(old):
        if "healthCheckNodePort" in spec:
            claims.take_health_port(spec["healthCheckNodePort"])
        else:
            spec["healthCheckNodePort"] = claims.pick_port(spec, "a HealthCheck NodePort 0")


def _first_node_ports(spec: Obj, claims: _Allocations) -> None:
    """Ports of one number, such as 53/TCP and 53/UDP, share a node port."""
    ports = spec.get("ports", ())
    shared: dict[int, int] = {}
    for index, port in enumerate(ports):
        if "nodePort" not in port and not types.allocates_node_ports(spec):
            continue
        if (number := port["port"]) not in shared:
            if asked := next((each["nodePort"] for each in ports if each["port"] == number and "nodePort" in each), 0):
                claims.take_node_port(index, asked)
                shared[number] = asked
            else:
                shared[number] = claims.pick_port(spec)
        if port.setdefault("nodePort", shared[number]) != shared[number]:
            claims.take_node_port(index, port["nodePort"])


def _revise_node_ports(spec: Obj, old: Obj, claims: _Allocations) -> None:
    own = types.node_ports(old)
    seen: set[tuple[str, int]] = set()
    for index, port in enumerate(spec.get("ports", ())):
        if "nodePort" not in port:
            if not types.allocates_node_ports(spec):
                continue
            port["nodePort"] = claims.pick_port(spec)
        elif port["nodePort"] not in own:
            claims.take_node_port(index, port["nodePort"])
            own.add(port["nodePort"])
        if (pair := (port["protocol"], port["nodePort"])) in seen:
            raise errors.failure(f"duplicate nodePort: {{{pair[0]} {pair[1]}}}")
        seen.add(pair)


def confirm(spec: Obj, old: Obj, call: WriteContext) -> None:
    """Another write may have taken a value while a webhook was thinking: what the server chose, it chooses again."""
    if call.dry_run:
        return
    claims = _Allocations(call)
    if isinstance(ip := spec.get("clusterIP"), _PickedIP):
        spec["clusterIP"] = str(ip if claims.is_free(int(IPv4Address(ip))) else claims.pick_ip())
        spec["clusterIPs"] = [spec["clusterIP"]]
    elif ip not in (None, "None", old.get("clusterIP")):
        claims.take_ip(spec["clusterIP"])

    own = {old.get("healthCheckNodePort"), *types.node_ports(old)}
    places = [(port, "nodePort") for port in spec.get("ports", ())] + [(spec, "healthCheckNodePort")]
    replacements: dict[int, int] = {}
    for index, (holder, name) in enumerate(places):
        if (number := holder.get(name)) is None:
            continue
        if number not in own and number not in replacements and not claims.is_free(number):
            if isinstance(number, _PickedPort):
                replacements[number] = claims.pick_port(spec)
            elif holder is spec:
                claims.take_health_port(number)
            else:
                claims.take_node_port(index, number)
        holder[name] = int(replacements.get(number, number))
