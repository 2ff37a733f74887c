"""The pods that take room on nodes, or are about to, and ways to suppose that some have come or gone."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence

from fakeapi.helpers.pod_state import by_node
from fakeapi.meta.objects import Key, Obj, labels_of, uid_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.client import Client

from .affinity_cache import AffinityCache, Label, placed_by_label, takes_room
from .cache import NodeCache, demand_of


def on_node(pod: Obj, node: str) -> Obj:
    return pod | {"spec": pod["spec"] | {"nodeName": node}}


class Occupancy:
    def __init__(self, api: Client) -> None:
        self._api = api
        self.nodes = NodeCache()
        self.affinities = AffinityCache(self._placed, self._namespace_labels)
        self.promised: dict[Key, Obj] = {}
        """Pods that take room on a node already, and are bound to it once their claims have volumes."""
        self.nominated: dict[Key, Obj] = {}
        """Pods that wait for their victims to leave a node. They are counted only while they are supposed."""
        self.absent: set[str] = set()
        """The UIDs of the pods that are supposed to be gone."""
        self._supposed: Sequence[Obj] = ()

    def _placed(self, label: Label | None) -> list[Obj]:
        pods = *self._api.lookup(PODS, placed_by_label, label), *self.promised.values(), *self._supposed
        return [pod for pod in pods if uid_of(pod) not in self.absent]

    def _namespace_labels(self, name: str) -> Mapping[str, str]:
        namespace = self._api.find(NAMESPACES, ("", name))
        return labels_of(namespace) if namespace else {}

    def pods_on(self, node: str) -> list[Obj]:
        promised = (pod for pod in self.promised.values() if pod["spec"]["nodeName"] == node)
        return [*filter(takes_room, self._api.lookup(PODS, by_node, node)), *promised]

    def count(self, pod: Obj, sign: int) -> None:
        """Adds a pod to its node, or with a sign of -1 takes it away."""
        self.nodes.count(pod["spec"]["nodeName"], demand_of(pod), sign)
        self.affinities.count(pod, sign)

    def promise(self, key: Key, pod: Obj) -> None:
        self.promised[key] = pod
        self.count(pod, 1)

    def release(self, key: Key) -> Obj | None:
        if (promised := self.promised.pop(key, None)) is not None:
            self.count(promised, -1)
        return promised

    @contextlib.contextmanager
    def supposing(self, pods: Sequence[Obj]) -> Iterator[None]:
        """Counts these pods too, for the length of a block that must not await."""
        self._supposed = pods
        for pod in pods:
            self.count(pod, 1)
        try:
            yield
        finally:
            self._supposed = ()
            for pod in pods:
                self.count(pod, -1)

    def suppose_gone(self, pod: Obj, gone: bool) -> None:
        if gone != (uid_of(pod) in self.absent):
            self.absent ^= {uid_of(pod)}
            self.count(pod, -1 if gone else 1)
