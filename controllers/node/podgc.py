"""Removes the pods that no kubelet ever will: those of a node that is gone."""

from collections.abc import Iterable

from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj, key_of, put
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod import PODS
from fakeapi.resources.core.pod_state import by_node, is_finished
from fakeapi.runtime.controller import Context, Controller

QUARANTINE = 40
"""The seconds that a missing node has to appear."""
_DISRUPTED = {
    "type": "DisruptionTarget",
    "status": "True",
    "lastProbeTime": None,
    "reason": "DeletionByPodGC",
    "message": "PodGC: node no longer exists",
}


class PodGarbageCollector(Controller):
    name = component = "pod-garbage-collector"
    resource = NODES

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._missed_at: dict[Key, float] = {}

    def start(self) -> None:
        self.watch(NODES, lambda old, new: [key_of(old)] if old and not new else self._missed(new))
        self.watch(PODS, self._pod_changed)

    def _missed(self, node: Obj | None) -> Iterable[Key]:
        return [key_of(node)] if node and key_of(node) in self._missed_at else ()

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is None or (old and old["spec"] is new["spec"]) or "nodeName" not in new["spec"]:
            return ()
        node = "", new["spec"]["nodeName"]
        return () if self.api.find(NODES, node) else (node,)

    async def reconcile(self, key: Key) -> None:
        pods = [] if self.api.find(NODES, key) else self.api.lookup(PODS, by_node, key[1])
        if pods and (due := self._missed_at.setdefault(key, self.clock.now()) + QUARANTINE) > self.clock.now():
            self.enqueue_at(key, due)
            return
        for pod in pods:
            if not is_finished(pod):
                await self.api.set_status(PODS, pod, self._failed(pod))
            await self.api.delete(PODS, pod, grace_period=0, propagation=None)
        self._missed_at.pop(key, None)

    def _failed(self, pod: Obj) -> Obj:
        condition, status = dict(_DISRUPTED), pod["status"] | {"phase": "Failed"}
        for part in (condition, status):
            put(part, "observedGeneration", pod["metadata"].get("generation"))
        status["conditions"] = conditions.replaced(status.get("conditions"), condition, self.clock.stamp())
        return dict(status)
