"""Binds each pod to the best node that will have it, and tries again when what held a pod back changes.

Upstream: pkg/scheduler/scheduler.go.
"""

from collections.abc import Iterable

from fakeapi.helpers.pod_state import is_finished
from fakeapi.helpers.volume import claim_key
from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj, dig, is_terminating, key_of, labels_of, name_of, put, uid_of
from fakeapi.meta.selectors import Selector
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.eviction import as_disruption_target
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolume import PERSISTENT_VOLUMES
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS, pods_by_claim
from fakeapi.resources.resource.claim import RESOURCE_CLAIMS
from fakeapi.resources.resource.devices import DEVICE_CLASSES
from fakeapi.resources.resource.slice import RESOURCE_SLICES
from fakeapi.resources.storage.storageclass import STORAGE_CLASSES
from fakeapi.rest.draft import Canonical
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

from . import preemption
from .affinity_cache import takes_room
from .dynamic_resources import usable_claims
from .occupancy import Occupancy, on_node
from .pod_affinity import awaited_by
from .schedule_one import Attempt, Refusal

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
        self._occupancy = Occupancy(self.api)
        self._refused: dict[Key, None] = {}
        self._awaited: set[Selector] = set()

    def start(self) -> None:
        self.watch(NODES, self._node_changed)
        self.watch(PODS, self._pod_changed)
        self.watch(NAMESPACES, lambda old, new: self._retry(bool(old and new and labels_of(old) != labels_of(new))))
        self.watch(PERSISTENT_VOLUME_CLAIMS, lambda old, new: self._consumers(key_of(new or old or {})))
        self.watch(PERSISTENT_VOLUMES, self._volume_changed)
        self.watch(STORAGE_CLASSES, lambda old, new: self._retry())
        for resource in (RESOURCE_CLAIMS, RESOURCE_SLICES, DEVICE_CLASSES):
            self.watch(resource, lambda old, new: self._retry())

    def _retry(self, worthwhile: bool = True) -> Iterable[Key]:
        return (_ALL_WAITING,) if worthwhile and (self._refused or self._occupancy.promised) else ()

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        self._occupancy.nodes.set_node(name_of(new or old or {}), new)
        return self._retry(_offer(old) != _offer(new))

    def _consumers(self, claim: Key) -> Iterable[Key]:
        return [key_of(pod) for pod in self.api.lookup(PODS, pods_by_claim, claim) if self._is_waiting(pod)]

    def _volume_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return self._consumers(claim) if (claim := claim_key(new or old or {})) else self._retry()

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        before, after = (old if old and takes_room(old) else None), (new if new and takes_room(new) else None)
        if before and after and before["spec"] is after["spec"] and _standing(before) == _standing(after):
            return ()
        if self._nominate(key_of(new or old or {}), new):
            self.enqueue(_ALL_WAITING)
        if new is not None and self._is_waiting(new):
            return () if old and old["spec"] is new["spec"] and _wishes(old) == _wishes(new) else (key_of(new),)
        if before:
            self._occupancy.count(before, -1)
        if after:
            self._occupancy.count(after, 1)
        if old is not None:
            self._refused.pop(key_of(old), None)
            before = self._occupancy.release(key_of(old)) or before
        return self._retry(before is not None or (after is not None and self._is_awaited(after)))

    def _is_awaited(self, pod: Obj) -> bool:
        return any(selector.matches(labels_of(pod)) for selector in self._awaited)

    def _nominate(self, key: Key, pod: Obj | None) -> bool:
        """Notes where room is kept for a waiting pod. Returns whether some room is no longer kept."""
        before = dig(self._occupancy.nominated.pop(key, None), "spec", "nodeName")
        node = pod["status"].get("nominatedNodeName") if pod and self._is_waiting(pod) else None
        if pod and node:
            self._occupancy.nominated[key] = on_node(pod, node)
        return before not in (None, node)

    def _is_waiting(self, pod: Obj) -> bool:
        spec = pod["spec"]
        if "nodeName" in spec or "schedulingGates" in spec or is_terminating(pod) or is_finished(pod):
            return False
        return bool(spec["schedulerName"] == self.component)

    async def reconcile(self, key: Key) -> None:
        if key == _ALL_WAITING:
            self._awaited.clear()
            pods = [pod for each in (*self._occupancy.promised, *self._refused) if (pod := self.api.find(PODS, each))]
            for pod in sorted(pods, key=lambda pod: (-pod["spec"].get("priority", 0), self.api.birth(pod))):
                self.enqueue(key_of(pod))
        elif (pod := self.api.find(PODS, key)) is not None and self._is_waiting(pod):
            await self._schedule(key, pod)

    async def _schedule(self, key: Key, pod: Obj) -> None:
        promised = dig(self._occupancy.release(key), "spec", "nodeName")
        if (claims := usable_claims(self.api, pod)) is None:
            self._refused[key] = None
            return
        attempt = Attempt(self.api, self._occupancy, pod, claims)
        outcome = attempt.decide(promised)
        if promised and (isinstance(outcome, Refusal) or name_of(outcome) != promised):
            self.enqueue(_ALL_WAITING)
        if isinstance(outcome, Refusal):
            self._refused[key] = None
            self._awaited.update(awaited_by(pod))
            await self._refuse(pod, outcome)
            await self._preempt(pod, outcome)
            return
        if attempt.devices:
            await attempt.devices.reserve(outcome)
        if attempt.volumes and attempt.volumes.unbound:
            self._refused.pop(key, None)
            self._occupancy.promise(key, on_node(pod, name_of(outcome)))
            await attempt.volumes.start_binding(outcome)
        else:
            await self._bind(pod, name_of(outcome))

    async def _bind(self, pod: Obj, node: str) -> None:
        namespace, name = key = key_of(pod)
        metadata = {"name": name, "namespace": namespace, "uid": pod["metadata"]["uid"]}
        binding = Canonical(kind="Binding", apiVersion="v1", metadata=metadata, target={"kind": "Node", "name": node})
        await self.api.post(PODS, key, "binding", binding)
        self.events.normal(pod, "Scheduled", f"Successfully assigned {namespace}/{name} to {node}", action="Binding")

    async def _refuse(self, pod: Obj, refusal: Refusal) -> None:
        condition = {"type": "PodScheduled", "status": "False", "lastProbeTime": None}
        condition |= {"reason": refusal.reason, "message": refusal.message}
        put(condition, "observedGeneration", pod["metadata"].get("generation"))
        listed = conditions.replaced(pod["status"].get("conditions"), condition, self.clock.stamp())
        status = pod["status"] | {"conditions": listed}
        put(status, "nominatedNodeName", refusal.nominated)
        if await self.api.set_status(PODS, pod, status) is not pod:
            self.events.warning(pod, "FailedScheduling", refusal.message, action="Scheduling")

    async def _preempt(self, pod: Obj, refusal: Refusal) -> None:
        if not refusal.victims:
            return
        why = preemption.REASON, f"{self.component}: preempting to accommodate a higher priority pod"
        for uid in map(uid_of, refusal.victims):
            if (victim := self.api.find_uid(uid)) is not None:
                status = as_disruption_target(
                    victim["status"], *why, self.clock.stamp(), victim["metadata"].get("generation")
                )
                await self.api.set_status(PODS, victim, status)
                await self.api.delete(PODS, victim, propagation=None)
                message = f"Preempted by pod {uid_of(pod)} on node {refusal.nominated}"
                self.events.normal(victim, "Preempted", message, action="Preempting", related=pod)
        for key, rival in list(self._occupancy.nominated.items()):
            is_outranked = preemption.priority_of(rival) < preemption.priority_of(pod)
            if is_outranked and rival["spec"]["nodeName"] == refusal.nominated and key in self._occupancy.nominated:
                await self.api.patch(PODS, rival, {"status": {"nominatedNodeName": None}}, "status")


def _standing(pod: Obj) -> object:
    """All that is counted of a pod on a node, beside its spec."""
    meta = pod["metadata"]
    return meta.get("ownerReferences"), meta.get("labels"), "deletionTimestamp" in meta


def _wishes(pod: Obj) -> object:
    """All that the filters read of a waiting pod, beside its spec."""
    return labels_of(pod), pod["status"].get("resourceClaimStatuses")


def _offer(node: Obj | None) -> object:
    """All that the filters read of a node."""
    return node and (labels_of(node), node["spec"], dig(node, "status", "allocatable"))
