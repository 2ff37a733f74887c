"""Turns a node's conditions into taints, and marks the pods of a failed node as not Ready.

Upstream: pkg/controller/nodelifecycle.
"""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.helpers.node import FAILURE_TAINTS, TAINT_PREFIX, UNSCHEDULABLE, failure_of
from fakeapi.helpers.pod_state import by_node, is_ready
from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj, key_of, merged
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.controller import Controller

_PRESSURES = {
    "MemoryPressure": f"{TAINT_PREFIX}memory-pressure",
    "DiskPressure": f"{TAINT_PREFIX}disk-pressure",
    "PIDPressure": f"{TAINT_PREFIX}pid-pressure",
    "NetworkUnavailable": f"{TAINT_PREFIX}network-unavailable",
}
_MANAGED = {
    *((key, "NoSchedule") for key in (*FAILURE_TAINTS.values(), *_PRESSURES.values(), UNSCHEDULABLE)),
    *((key, "NoExecute") for key in FAILURE_TAINTS.values()),
}


def taints_for(node: Obj, now: str, *, evicting: bool) -> list[Obj]:
    wanted = [(key, "NoSchedule") for kind, key in _PRESSURES.items() if conditions.is_true(node, kind)]
    if node["spec"].get("unschedulable"):
        wanted.append((UNSCHEDULABLE, "NoSchedule"))
    if failure := failure_of(node):
        wanted += [(failure, "NoSchedule"), (failure, "NoExecute")] if evicting else [(failure, "NoSchedule")]
    present = {(taint["key"], taint["effect"]): taint for taint in node["spec"].get("taints", ())}
    kept = [taint for pair, taint in present.items() if pair in wanted or pair not in _MANAGED]
    return kept + [{"key": pair[0], "effect": pair[1], "timeAdded": now} for pair in wanted if pair not in present]


def _failed(node: Obj) -> Collection[Hashable]:
    return (None,) if failure_of(node) else ()


class NodeLifecycleController(Controller):
    name = "node-lifecycle"
    component = "node-controller"
    resource = NODES

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """Whether pods are evicted from one failed node depends on the other nodes."""
        alike = old and new and failure_of(old) == failure_of(new)
        return [*super().own_key(old, new), *map(key_of, () if alike else self.api.lookup(NODES, _failed))]

    async def reconcile(self, key: Key) -> None:
        if (node := self.api.find(NODES, key)) is None:
            return
        table, before = self.api.table(NODES), node["spec"].get("taints", [])
        # With every node down, a real cluster suspects its own network and evicts nothing.
        taints = taints_for(node, self.clock.stamp(), evicting=len(table.bucket(_failed, None)) < len(table.rows))
        if taints != before:
            await self.api.update(NODES, merged(node, {"spec": {"taints": taints or None}}))
        if not failure_of(node):
            return
        if not any(taint["key"] in FAILURE_TAINTS.values() for taint in before):
            self.events.normal(node, "NodeNotReady", f"Node {key[1]} status is now: NodeNotReady")
        for pod in filter(is_ready, self.api.lookup(PODS, by_node, key[1])):
            await self.api.modify(PODS, key_of(pod), self._not_ready, "status")
            self.events.warning(pod, "NodeNotReady", "Node is not ready")

    def _not_ready(self, pod: Obj) -> Obj:
        ready = (conditions.of(pod, "Ready") or {"type": "Ready"}) | {"status": "False"}
        listed = conditions.replaced(pod["status"].get("conditions"), ready, self.clock.stamp())
        return pod | {"status": pod["status"] | {"conditions": listed}}
