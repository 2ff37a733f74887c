"""The IP addresses of nodes and pods."""

import socket
from collections import Counter
from collections.abc import Collection, Hashable
from functools import lru_cache
from ipaddress import ip_network

from fakeapi.helpers.pod_state import by_node
from fakeapi.meta.objects import Obj, dig, name_of
from fakeapi.store.indexer import Indexer

SPARE_RANGE = "100.64.0.0/10"
"""For the pods of a node whose own range is missing or full."""
_RESERVED = 3  # the network, its gateway and its broadcast address


def by_address(pod: Obj) -> Collection[Hashable]:
    address = pod["status"].get("podIP")
    return (address,) if address else ()


def host_address(node: Obj) -> str:
    for address in dig(node, "status", "addresses", default=()):
        if address["type"] == "InternalIP":
            return str(address["address"])
    return "127.0.0.1"


class PodAddresses:
    """Goes round each range, so that an address is not used again soon. The pods themselves say which are taken."""

    def __init__(self, pods: Indexer) -> None:
        self._pods = pods
        self._handed_out: Counter[str] = Counter()

    def take(self, node: Obj) -> str:
        own = node["spec"].get("podCIDR", "")
        has_room = len(self._pods.bucket(by_node, name_of(node))) <= _span(own)[1]
        return (has_room and self._free_in(own)) or self._free_in(SPARE_RANGE)

    def _free_in(self, cidr: str) -> str:
        first, size = _span(cidr)
        for _ in range(size):
            address = socket.inet_ntoa((first + self._handed_out[cidr] % size).to_bytes(4, "big"))
            self._handed_out[cidr] += 1
            if not self._pods.bucket(by_address, address):
                return address
        return ""


@lru_cache(maxsize=4096)
def _span(cidr: str) -> tuple[int, int]:
    """The first address for a pod, and how many there are. Only IPv4 ranges have any."""
    try:
        network = ip_network(cidr, strict=False)
    except ValueError:
        return 0, 0
    return int(network.network_address) + 2, max(0, network.num_addresses - _RESERVED) if network.version == 4 else 0
