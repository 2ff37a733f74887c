"""Deletes the pods of a node with a NoExecute taint, when they tolerate it no longer.

Upstream: pkg/controller/tainteviction.
"""

import math
from collections.abc import Iterable

from fakeapi.helpers.node_affinity import covers
from fakeapi.helpers.pod_state import by_node
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, name_of
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.eviction import as_disruption_target
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

_WHY = "DeletionByTaintManager", "Taint manager: deleting due to NoExecute taint"


def patience(spec: Obj, taints: Iterable[Obj]) -> float:
    """The seconds for which a pod may stay. For each taint, the first toleration that covers it decides."""
    seconds = math.inf
    for taint in taints:
        toleration = next((each for each in spec.get("tolerations", ()) if covers(each, taint)), None)
        seconds = min(seconds, 0 if toleration is None else toleration.get("tolerationSeconds", math.inf))
    return seconds


class TaintEvictionController(Controller):
    name = "taint-eviction"
    resource = PODS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._taints: dict[str, list[Obj]] = {}
        self._since: dict[Key, float] = {}
        """When each countdown began. As on a real cluster, a new controller begins them anew."""

    def start(self) -> None:
        self.watch(NODES, self._node_changed)
        super().start()

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        name, taints = name_of(new or old or {}), new["spec"].get("taints", ()) if new else ()
        before = self._taints.pop(name, [])
        if evicting := [taint for taint in taints if taint["effect"] == "NoExecute"]:
            self._taints[name] = evicting
        return () if evicting == before else map(key_of, self.api.lookup(PODS, by_node, name))

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None:
            return (key_of(new),) if new["spec"].get("nodeName") in self._taints else ()
        if old is not None and self._since.pop(key_of(old), None) is not None:
            return (key_of(old),)  # a pass cancels its timer
        return ()

    async def reconcile(self, key: Key) -> None:
        if (pod := self.api.find(PODS, key)) is None or is_terminating(pod):
            return
        seconds = patience(pod["spec"], self._taints.get(pod["spec"].get("nodeName", ""), ()))
        if seconds == math.inf:
            if self._since.pop(key, None) is not None:
                self.events.normal(pod, "TaintManagerEviction", f"Cancelling deletion of Pod {'/'.join(key)}")
        elif (due := self._since.setdefault(key, self.clock.now()) + seconds) > self.clock.now():
            self.enqueue_at(key, due)
        else:
            self.events.normal(pod, "TaintManagerEviction", f"Marking for deletion Pod {'/'.join(key)}")
            status = as_disruption_target(pod["status"], *_WHY, self.clock.stamp(), pod["metadata"].get("generation"))
            await self.api.set_status(PODS, pod, status)
            await self.api.delete(PODS, pod, propagation=None)
