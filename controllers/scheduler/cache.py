"""What the scheduler knows of each node, kept up change by change, and the order in which it tries nodes.

Upstream: pkg/scheduler/backend/cache.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_sidecar, requests_of
from fakeapi.meta import quantity
from fakeapi.meta.objects import Obj, controller_of, dig

HostPort = tuple[str, int, str]
"""Protocol, port and address."""
ANY_ADDRESS = "0.0.0.0"


class Demand(NamedTuple):
    """What a pod takes of a node."""

    requests: dict[str, int]
    ports: list[HostPort]
    workload: str
    priority: int


def demand_of(pod: Obj) -> Demand:
    spec, owner = pod["spec"], controller_of(pod)
    sidecars = filter(is_sidecar, spec.get("initContainers", ()))
    ports = [
        (port["protocol"], port["hostPort"], port.get("hostIP", ANY_ADDRESS))
        for container in (*sidecars, *spec["containers"])
        for port in container.get("ports", ())
        if port.get("hostPort")
    ]
    return Demand({"pods": 1000, **requests_of(spec)}, ports, owner["uid"] if owner else "", spec.get("priority", 0))


@dataclass(slots=True)
class NodeInfo:
    """A node and the totals of its pods, in thousandths. Pods may be bound to a node that does not exist."""

    node: Obj = field(default_factory=dict)
    allocatable: dict[str, int] = field(default_factory=dict)
    used: Counter[str] = field(default_factory=Counter)
    ports: Counter[HostPort] = field(default_factory=Counter)
    priorities: Counter[int] = field(default_factory=Counter)

    def has_pod_below(self, priority: int) -> bool:
        return any(count and other < priority for other, count in self.priorities.items())

    @property
    def pods(self) -> int:
        return self.used["pods"] // 1000


class Ranking:
    """Names in the order of a count, and at equal counts in the order in which they reached it."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        self._levels: dict[int, OrderedDict[str, None]] = {}

    def set(self, name: str, count: int | None) -> None:
        if (before := self.counts.pop(name, None)) is not None:
            del self._levels[before][name]
            if not self._levels[before]:
                del self._levels[before]
        if count is not None:
            self.counts[name] = count
            self._levels.setdefault(count, OrderedDict())[name] = None

    def __iter__(self) -> Iterator[str]:
        for count in sorted(self._levels):
            yield from self._levels[count]


class NodeCache:
    def __init__(self) -> None:
        self.sites: dict[str, NodeInfo] = {}
        self.nodes = Ranking()
        """The nodes that exist, by their number of pods."""
        self.reluctant: set[str] = set()
        """The nodes with a PreferNoSchedule taint."""
        self._workloads: dict[str, Ranking] = {}
        self._lost: set[str] = set()

    def set_node(self, name: str, node: Obj | None) -> None:
        site = self.sites.setdefault(name, NodeInfo())
        site.node = node or {}
        self.reluctant.discard(name)
        if any(taint["effect"] == "PreferNoSchedule" for taint in dig(node, "spec", "taints", default=())):
            self.reluctant.add(name)
        offered = dig(node, "status", "allocatable", default={})
        site.allocatable = {resource: quantity.millis(amount) for resource, amount in offered.items()}
        if (node is not None) != (name in self.nodes.counts):
            self._rank(name, site)

    def count(self, name: str, demand: Demand, sign: int) -> None:
        """Adds a pod to a node, or with a sign of -1 takes it away."""
        site = self.sites.get(name) or self.sites.setdefault(name, NodeInfo())
        for resource, amount in demand.requests.items():
            site.used[resource] += sign * amount
        site.priorities[demand.priority] += sign
        if demand.ports:
            site.ports = site.ports + Counter(demand.ports) if sign > 0 else site.ports - Counter(demand.ports)
        self._rank(name, site)
        if demand.workload:
            spread = self._workloads.setdefault(demand.workload, Ranking())
            spread.set(name, spread.counts.get(name, 0) + sign or None)
            if not spread.counts:
                del self._workloads[demand.workload]

    def _rank(self, name: str, site: NodeInfo) -> None:
        self.nodes.set(name, site.pods if site.node else None)
        self._lost.discard(name)
        if not site.node and site.pods:
            self._lost.add(name)
        elif not site.node:
            del self.sites[name]

    def candidates(self, workload: str) -> Iterator[str]:
        """Every node, best first: those without a pod of the workload, emptiest first; then those with the fewest."""
        spread = self._workloads.get(workload) or Ranking()
        unused = len(self.nodes.counts) - len(spread.counts) + sum(name in spread.counts for name in self._lost)
        for name in self.nodes:
            if not unused:
                break
            if name not in spread.counts:
                unused -= 1
                yield name
        yield from (name for name in spread if name not in self._lost)
