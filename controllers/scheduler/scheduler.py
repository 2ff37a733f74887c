"""Binds each pod to the best node that will have it, and tries again when what held a pod back changes.

Upstream: pkg/scheduler/scheduler.go.
"""

from collections.abc import Iterable, Mapping

from fakeapi.helpers.pod_state import is_finished
from fakeapi.helpers.volume import claim_key
from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj, dig, is_terminating, key_of, labels_of, name_of, put
from fakeapi.meta.selectors import Selector
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS, pods_by_claim
from fakeapi.resources.storage.storageclass import STORAGE_CLASSES
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

from .affinity_cache import AffinityCache, Label, placed_by_label, takes_room
from .cache import NodeCache, demand_of
from .filters import Unplaceable, explain
from .pod_affinity import awaited_by
from .schedule_one import choose
from .volume_binding import VolumeBinder

_ALL_WAITING = ("", "")
"""The key that stands for every pod that no node would have, or that waits for its volumes."""


class Scheduler(Controller):
    name = "scheduler"
    resource = PODS
    component = "default-scheduler"
    manager = "kube-scheduler"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.events = self.events._replace(host="default-scheduler-fakeapi")
        self._placement = NodeCache()
        self._affinities = AffinityCache(self._placed, self._namespace_labels)
        self._refused: dict[Key, None] = {}
        self._awaited: set[Selector] = set()
        self._promised: dict[Key, Obj] = {}
        """Pods that take room on a node already, and are bound to it once their claims have volumes."""

    def _placed(self, label: Label | None) -> list[Obj]:
        return [*self.api.lookup(PODS, placed_by_label, label), *self._promised.values()]

    def _namespace_labels(self, name: str) -> Mapping[str, str]:
        namespace = self.api.find(NAMESPACES, ("", name))
        return labels_of(namespace) if namespace else {}

    def start(self) -> None:
        self.watch(NODES, self._node_changed)
        self.watch(PODS, self._pod_changed)
        self.watch(NAMESPACES, lambda old, new: self._retry(bool(old and new and labels_of(old) != labels_of(new))))
        self.watch(PERSISTENT_VOLUME_CLAIMS, lambda old, new: self._consumers(key_of(new or old or {})))
        self.watch(PERSISTENT_VOLUMES, self._volume_changed)
        self.watch(STORAGE_CLASSES, lambda old, new: self._retry())

    def _retry(self, worthwhile: bool = True) -> Iterable[Key]:
        return (_ALL_WAITING,) if worthwhile and (self._refused or self._promised) else ()

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        self._placement.set_node(name_of(new or old or {}), new)
        return self._retry(_offer(old) != _offer(new))

    def _consumers(self, claim: Key) -> Iterable[Key]:
        return [key_of(pod) for pod in self.api.lookup(PODS, pods_by_claim, claim) if self._is_waiting(pod)]

    def _volume_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return self._consumers(claim) if (claim := claim_key(new or old or {})) else self._retry()

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        before, after = (old if old and takes_room(old) else None), (new if new and takes_room(new) else None)
        if before and after and before["spec"] is after["spec"] and _standing(before) == _standing(after):
            return ()
        if new is not None and self._is_waiting(new):
            return () if old and old["spec"] is new["spec"] and labels_of(old) == labels_of(new) else (key_of(new),)
        if before:
            self._count(before, -1)
        if after:
            self._count(after, 1)
        if old is not None:
            self._refused.pop(key_of(old), None)
            before = self._release(key_of(old)) or before
        return self._retry(before is not None or (after is not None and self._is_awaited(after)))

    def _is_awaited(self, pod: Obj) -> bool:
        return any(selector.matches(labels_of(pod)) for selector in self._awaited)

    def _count(self, pod: Obj, sign: int) -> None:
        self._placement.count(pod["spec"]["nodeName"], demand_of(pod), sign)
        self._affinities.count(pod, sign)

    def _release(self, key: Key) -> Obj | None:
        if (promised := self._promised.pop(key, None)) is not None:
            self._count(promised, -1)
        return promised

    def _is_waiting(self, pod: Obj) -> bool:
        spec = pod["spec"]
        if "nodeName" in spec or "schedulingGates" in spec or is_terminating(pod) or is_finished(pod):
            return False
        return bool(spec["schedulerName"] == self.component)

    async def reconcile(self, key: Key) -> None:
        if key == _ALL_WAITING:
            self._awaited.clear()
            pods = [pod for each in (*self._promised, *self._refused) if (pod := self.api.find(PODS, each))]
            for pod in sorted(pods, key=lambda pod: (-pod["spec"].get("priority", 0), self.api.birth(pod))):
                self.enqueue(key_of(pod))
        elif (pod := self.api.find(PODS, key)) is not None and self._is_waiting(pod):
            await self._schedule(key, pod)

    async def _schedule(self, key: Key, pod: Obj) -> None:
        promised, node = dig(self._release(key), "spec", "nodeName"), None
        try:
            claims = VolumeBinder(self.api, pod) if pods_by_claim(pod) else None
            node = choose(pod, self._placement, self._affinities, claims.checks() if claims else (), promised)
        except Unplaceable as refusal:
            message = explain(pod["spec"], refusal, len(self._placement.nodes.counts))
        if promised and (node is None or name_of(node) != promised):
            self.enqueue(_ALL_WAITING)
        if node is None:
            self._refused[key] = None
            self._awaited.update(awaited_by(pod))
            await self._refuse(pod, message)
        elif claims and claims.unbound:
            self._refused.pop(key, None)
            self._promised[key] = pod | {"spec": pod["spec"] | {"nodeName": name_of(node)}}
            self._count(self._promised[key], 1)
            await claims.start_binding(node)
        else:
            await self._bind(pod, name_of(node))

    async def _bind(self, pod: Obj, node: str) -> None:
        namespace, name = key = key_of(pod)
        metadata = {"name": name, "uid": pod["metadata"]["uid"]}
        await self.api.post(PODS, key, "binding", {"metadata": metadata, "target": {"kind": "Node", "name": node}})
        self.events.normal(pod, "Scheduled", f"Successfully assigned {namespace}/{name} to {node}", action="Binding")

    async def _refuse(self, pod: Obj, message: str) -> None:
        condition = {"type": "PodScheduled", "status": "False", "lastProbeTime": None}
        condition |= {"reason": "Unschedulable", "message": message}
        put(condition, "observedGeneration", pod["metadata"].get("generation"))
        listed = conditions.replaced(pod["status"].get("conditions"), condition, self.clock.stamp())
        if await self.api.set_status(PODS, pod, pod["status"] | {"conditions": listed}) is not pod:
            self.events.warning(pod, "FailedScheduling", message, action="Scheduling")


def _standing(pod: Obj) -> object:
    """All that is counted of a pod on a node, beside its spec."""
    meta = pod["metadata"]
    return meta.get("ownerReferences"), meta.get("labels"), "deletionTimestamp" in meta


def _offer(node: Obj | None) -> object:
    """All that the filters read of a node."""
    return node and (labels_of(node), node["spec"], dig(node, "status", "allocatable"))
