"""Binds each pod to the best node that will have it."""

from collections.abc import Iterable

from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj, dig, is_terminating, key_of, labels_of, name_of, put
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod import PODS
from fakeapi.resources.core.pod_state import is_finished
from fakeapi.runtime.controller import Context, Controller

from . import filters
from .placement import Placement, demand_of

_ALL_REFUSED = ("", "")
"""The key that stands for every pod that no node would have."""


def choose(pod: Obj, placement: Placement) -> str | list[filters.Objection]:
    """The name of a node, or else the objection of each."""
    spec, demand = pod["spec"], demand_of(pod)
    candidates: Iterable[str] = placement.candidates(demand.workload)
    if (named := filters.named_nodes(spec)) is not None:
        loads = placement.nodes.counts
        candidates = sorted((name for name in named if name in loads), key=lambda name: (loads[name], name))
    objections = []
    for name in candidates:
        if (objection := filters.objection_to(spec, demand, placement.sites[name])) is None:
            return name
        objections.append(objection)
    return objections + [filters.NOT_NAMED] * (len(placement.nodes.counts) - len(objections))


class Scheduler(Controller):
    name = "scheduler"
    resource = PODS
    component = "default-scheduler"
    manager = "kube-scheduler"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.events = self.events._replace(host="default-scheduler-fakeapi")
        self._placement = Placement()
        self._refused: dict[Key, None] = {}

    def start(self) -> None:
        self.watch(NODES, self._node_changed)
        self.watch(PODS, self._pod_changed)

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        self._placement.set_node(name_of(new or old or {}), new)
        return (_ALL_REFUSED,) if self._refused and _offer(old) != _offer(new) else ()

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        before, after = _holding(old), _holding(new)
        if before and after and before["spec"] is after["spec"] and _owners(before) == _owners(after):
            return ()
        if before:
            self._placement.count(before["spec"]["nodeName"], demand_of(before), -1)
        if after:
            self._placement.count(after["spec"]["nodeName"], demand_of(after), 1)
        if new is not None and self._is_waiting(new):
            return () if old and old["spec"] is new["spec"] else (key_of(new),)
        if old is not None:
            self._refused.pop(key_of(old), None)
        return (_ALL_REFUSED,) if before and self._refused else ()

    def _is_waiting(self, pod: Obj) -> bool:
        spec = pod["spec"]
        if "nodeName" in spec or "schedulingGates" in spec or is_terminating(pod) or is_finished(pod):
            return False
        return bool(spec["schedulerName"] == self.component)

    async def reconcile(self, key: Key) -> None:
        if key == _ALL_REFUSED:
            pods = [pod for refused in self._refused if (pod := self.api.find(PODS, refused))]
            for pod in sorted(pods, key=lambda pod: (-pod["spec"].get("priority", 0), self.api.birth(pod))):
                self.enqueue(key_of(pod))
        elif (pod := self.api.find(PODS, key)) is not None and self._is_waiting(pod):
            if isinstance(choice := choose(pod, self._placement), str):
                await self._bind(pod, choice)
            else:
                self._refused[key] = None
                await self._refuse(pod, filters.explain(pod["spec"], choice))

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


def _holding(pod: Obj | None) -> Obj | None:
    """The pod, if it takes up room on a node."""
    return pod if pod is not None and "nodeName" in pod["spec"] and not is_finished(pod) else None


def _owners(pod: Obj) -> object:
    return pod["metadata"].get("ownerReferences")


def _offer(node: Obj | None) -> object:
    """All that the filters read of a node."""
    return node and (labels_of(node), node["spec"], dig(node, "status", "allocatable"))
