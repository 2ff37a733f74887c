"""Plays a cloud's part: gives each LoadBalancer Service an address. Nothing listens there."""

from collections.abc import Collection, Hashable, Iterable
from ipaddress import IPv4Network

from fakeapi.meta.objects import Key, Obj, dig, is_terminating, key_of
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.resources.core.service.service_types import is_load_balancer
from fakeapi.runtime.controller import Controller

# Ranges that are set aside for documentation and for benchmarks, and so lead nowhere.
_POOLS = (IPv4Network("192.0.2.0/24"), IPv4Network("198.18.0.0/15"))


def _by_ingress(service: Obj) -> Collection[Hashable]:
    return [point.get("ip") for point in dig(service, "status", "loadBalancer", "ingress", default=())]


def _needs_address(service: Obj) -> bool:
    spec = service["spec"]
    ours = is_load_balancer(spec) and "loadBalancerClass" not in spec
    return ours and not _by_ingress(service) and not is_terminating(service)


class LoadBalancerController(Controller):
    """An address stays until the type changes, upon which the API itself clears the status."""

    name = "load-balancer"
    component = "service-controller"
    manager = "cloud-controller-manager"
    resource = SERVICES

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [key_of(new)] if new is not None and _needs_address(new) else ()

    async def reconcile(self, key: Key) -> None:
        if (service := self.api.find(SERVICES, key)) is None or not _needs_address(service):
            return
        self.events.normal(service, "EnsuringLoadBalancer", "Ensuring load balancer")
        balancer = {"ingress": [{"ip": self._free_address(), "ipMode": "VIP"}]}
        await self.api.set_status(SERVICES, service, service["status"] | {"loadBalancer": balancer})
        self.events.normal(service, "EnsuredLoadBalancer", "Ensured load balancer")

    def _free_address(self) -> str:
        """Probes each pool from a random place. Every Service has a cluster IP, so the pools cannot run out."""
        for pool in _POOLS:
            size = pool.num_addresses - 2
            start = self.entropy.randrange(size)
            for step in range(start, start + size):
                if not self.api.table(SERVICES).bucket(_by_ingress, ip := str(pool[1 + step % size])):
                    return ip
        raise AssertionError("more load balancers than cluster IPs")
