"""Carries out a DaemonSet's plan, and tells of it in events. Upstream: pkg/controller/daemon."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from fakeapi.helpers import pod_state
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, labels_of, name_of, namespace_of
from fakeapi.resources.apps.controllerrevision import CONTROLLER_REVISIONS
from fakeapi.resources.apps.daemonset import DAEMON_SETS
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.pod_control import create_pod, delete_pod, is_namespace_terminating

from .. import history
from ..history import REVISION_HASH
from ..revisioned import RevisionedController, slow_start_batch
from ..slot_index import SlotIndex, SlotState
from . import placement, plan

BURST = 250
"""The most nodes that one pass makes pods for, so that a huge cluster keeps no other work waiting."""
FIRST_BACKOFF, MAX_BACKOFF = 1.0, 900.0


def _digest(revision: Obj) -> str:
    return labels_of(revision).get(REVISION_HASH, name_of(revision))


def _placing(node: Obj | None) -> object:
    return node and (labels_of(node), node["spec"].get("taints"))


class DaemonSetController(RevisionedController[str]):
    name = "daemonset"
    resource = DAEMON_SETS
    hash_label = REVISION_HASH

    @staticmethod
    def slot_of(pod: Obj, owner_name: str) -> str:
        return placement.node_of(pod)

    def empty_slots(self) -> Iterable[str]:
        return map(name_of, self.api.lookup(NODES))

    def slot_state(self, owner: Obj, latest: Obj) -> Callable[[str, list[Obj]], SlotState]:
        target, spec = plan.Target(owner, _digest(latest), self.clock.now()), placement.daemon_spec(owner)
        return lambda node, pods: (
            plan.slot_state(target, self._fit(spec, node), plan.in_order(pods)) if node else SlotState()
        )

    def _fit(self, spec: Obj, node: str) -> placement.Fit:
        return placement.fit(spec, self.api.find(NODES, ("", node)))

    def start(self) -> None:
        self._backoffs: dict[Key, dict[str, tuple[float, float]]] = {}
        """By DaemonSet and node: when a failed pod was last deleted, and how long the next must wait from then."""
        super().start()
        self.watch(NODES, self._node_changed)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old is not None and (new is None or new["metadata"]["generation"] != old["metadata"]["generation"]):
            self._backoffs.pop(key_of(old), None)
        return super().own_key(old, new)

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if (node := new or old) is None or _placing(old) == _placing(new):
            return ()
        owners = self.api.lookup(DAEMON_SETS)
        for owner in owners:
            self.touch(key_of(owner), name_of(node))
        return [key_of(owner) for owner in owners if new is None or self._is_wrong(owner, new)]

    def _is_wrong(self, owner: Obj, node: Obj) -> bool:
        """Whether a pod must come or go. As on a real cluster, a change to the counts alone waits for the next pass."""
        fit = placement.fit(placement.daemon_spec(owner), node)
        return fit is (placement.Fit.UNFIT if self.pods_in(owner, name_of(node)) else placement.Fit.WANTED)

    async def reconcile(self, key: Key) -> None:
        if (owner := self.api.find(DAEMON_SETS, key)) is None or is_terminating(owner):
            return
        latest, twins, old, collisions = await self.sync_revisions(owner)
        await self._merge(owner, latest, twins)
        nodes = await self.index_slots(owner, latest)
        status = plan.status_of(owner, nodes, collisions)
        create, delete = self._tidy(owner, latest, nodes)
        if not create and not delete:
            vacate, create = plan.update(owner, nodes)
            delete = [pod for node in vacate for pod in self.pods_in(owner, node) if not is_terminating(pod)]
        refusals = await self._write(owner, latest, create[:BURST], delete)
        await self.api.set_status(DAEMON_SETS, owner, status)
        if refusals:
            raise refusals[0]
        limit = owner["spec"]["revisionHistoryLimit"]
        for revision in history.expired(old, lambda each: bool(nodes["uses", _digest(each)]), limit, count_used=True):
            await self.api.delete(CONTROLLER_REVISIONS, revision)

    async def _merge(self, owner: Obj, latest: Obj, twins: Sequence[Obj]) -> None:
        """Revisions with one template become one, which takes over their pods."""
        for twin in twins:
            for pod in self.api.owned_by(PODS, owner):
                if labels_of(pod).get(REVISION_HASH) == _digest(twin):
                    await self.api.patch(PODS, pod, {"metadata": {"labels": {REVISION_HASH: _digest(latest)}}})
            await self.api.delete(CONTROLLER_REVISIONS, twin)

    def _tidy(self, owner: Obj, latest: Obj, nodes: SlotIndex[str]) -> tuple[Sequence[str], list[Obj]]:
        """The nodes that lack a pod, and the pods that must go."""
        target, spec = plan.Target(owner, _digest(latest), self.clock.now()), placement.daemon_spec(owner)
        create: list[str] = []
        delete: list[Obj] = []
        for node in nodes["untidy"]:
            fit = self._fit(spec, node)
            chores = plan.chores(target, fit, plan.in_order(self.pods_in(owner, node)))
            create += [node] * chores.create
            replaced = fit in (placement.Fit.WANTED, placement.Fit.TOLERATED)
            delete += [pod for pod in chores.delete if not replaced or self._may_go(owner, node, pod)]
        return create, delete

    def _may_go(self, owner: Obj, node: str, pod: Obj) -> bool:
        """Pods that keep failing on one node are replaced ever more slowly."""
        if not pod_state.is_finished(pod):
            return True
        found = f"daemon pod {namespace_of(pod)}/{name_of(pod)} on node {node}, will try to"
        if pod["status"]["phase"] == "Succeeded":
            self.events.normal(owner, "SucceededDaemonPod", f"Found succeeded {found} delete it")
            return True
        now, backoffs = self.clock.now(), self._backoffs.setdefault(key_of(owner), {})
        last, wait = backoffs.get(node, (now, 0.0))
        if now < last + wait:
            self.enqueue_at(key_of(owner), last + wait)
            return False
        backoffs[node] = now, min(2 * wait, MAX_BACKOFF) if wait and now - last <= 2 * MAX_BACKOFF else FIRST_BACKOFF
        self.events.warning(owner, "FailedDaemonPod", f"Found failed {found} kill it")
        return True

    async def _write(self, owner: Obj, latest: Obj, create: Sequence[str], delete: Sequence[Obj]) -> list[ApiError]:
        """A refused create holds back the other creates. One pod that may not be deleted shields no other."""
        pods = [placement.pod_for(owner, _digest(latest), node) for node in create]
        refusals = [await slow_start_batch(pods, partial(create_pod, self, owner))]
        refusals += [await slow_start_batch([pod], partial(delete_pod, self, owner)) for pod in delete]
        return [error for error in refusals if error is not None and not is_namespace_terminating(error)]
