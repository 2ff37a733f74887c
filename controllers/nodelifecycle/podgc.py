"""Removes the pods that no kubelet ever will: those of a node that is gone, or declared out of service.

Upstream: pkg/controller/podgc.
"""

from collections.abc import Iterable

from fakeapi.helpers.node import failure_of
from fakeapi.helpers.pod_state import by_node, is_finished
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, put
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.eviction import as_disruption_target
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

QUARANTINE = 40
"""The seconds that a missing node has to appear."""
_ORPHANED = "DeletionByPodGC", "PodGC: node no longer exists"


def _is_out_of_service(node: Obj) -> bool:
    declared = any(taint["key"] == "node.kubernetes.io/out-of-service" for taint in node["spec"].get("taints", ()))
    return declared and failure_of(node) is not None


class PodGarbageCollector(Controller):
    name = component = "pod-garbage-collector"
    resource = NODES

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._missed_at: dict[Key, float] = {}

    def start(self) -> None:
        super().start()
        self.watch(PODS, self._pod_changed)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        matters = new is None or key_of(new) in self._missed_at or _is_out_of_service(new)
        return super().own_key(old, new) if matters else ()

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is None or "nodeName" not in new["spec"]:
            return ()
        if old and old["spec"] is new["spec"] and not is_terminating(new):
            return ()
        node = self.api.find(NODES, key := ("", new["spec"]["nodeName"]))
        return (key,) if node is None or _is_out_of_service(node) else ()

    async def reconcile(self, key: Key) -> None:
        if (node := self.api.find(NODES, key)) is not None:
            on_node = self.api.lookup(PODS, by_node, key[1]) if _is_out_of_service(node) else []
            pods = list(filter(is_terminating, on_node))
        else:
            pods = self.api.lookup(PODS, by_node, key[1])
            if pods and (due := self._missed_at.setdefault(key, self.clock.now()) + QUARANTINE) > self.clock.now():
                self.enqueue_at(key, due)
                return
        for pod in pods:
            if not is_finished(pod):
                await self.api.set_status(PODS, pod, self._failed(pod, orphaned=node is None))
            await self.api.delete(PODS, pod, grace_period=0, propagation=None)
        self._missed_at.pop(key, None)

    def _failed(self, pod: Obj, *, orphaned: bool) -> Obj:
        generation = pod["metadata"].get("generation")
        status: Obj = pod["status"] | {"phase": "Failed"}
        put(status, "observedGeneration", generation)
        return as_disruption_target(status, *_ORPHANED, self.clock.stamp(), generation) if orphaned else status
