"""Keeps the number of pods that a ReplicaSet or ReplicationController asks for."""

from collections.abc import Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, put
from fakeapi.resources.apps.replicaset import REPLICA_SETS
from fakeapi.resources.core import pod_state
from fakeapi.resources.core.pod import PODS
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.runtime.claims import Claims
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.pods import create_pod, delete_pod, is_namespace_terminating, pod_from_template
from fakeapi.store import indexes

from . import replicas

BURST = 500
"""The most pods that one pass makes, so that a huge workload keeps no other waiting."""


def _standing(pod: Obj) -> tuple[object, ...]:
    """All about a pod that its owner counts."""
    meta = pod["metadata"]
    ready = pod_state.is_ready(pod), pod_state.ready_since(pod)
    return meta.get("labels"), meta.get("ownerReferences"), pod_state.is_active(pod), ready


class ReplicaController(Controller):
    owns = (PODS,)

    def start(self) -> None:
        self._reporting: Key | None = None
        super().start()
        self._claims = Claims(self, PODS, consider=pod_state.is_active)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """Its own status is no news. A write by another just before it is not lost: that makes ours a conflict."""
        return [key for key in super().own_key(old, new) if key != self._reporting]

    def owner_keys(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        keys = super().owner_keys(old, new)
        return () if keys and old and new and _standing(old) == _standing(new) else keys

    async def reconcile(self, key: Key) -> None:
        if (owner := self.api.find(self.resource, key)) is None:
            return  # its pods are the garbage collector's business
        pods = await self._claims.claim(owner)
        missing = 0 if is_terminating(owner) else owner["spec"]["replicas"] - len(pods)
        refusal = None
        try:
            if missing > 0:
                await self._grow(owner, min(missing, BURST))
            elif missing < 0:
                await self._shrink(owner, pods, -missing)
        except ApiError as error:
            refusal = None if is_namespace_terminating(error) else error
        await self._report(owner, pods, "FailedCreate" if missing > 0 else "FailedDelete", refusal)
        if refusal is not None:
            raise refusal

    async def _grow(self, owner: Obj, count: int) -> None:
        pod = pod_from_template(owner, owner["spec"]["template"])
        for _ in range(count):
            await create_pod(self, owner, pod)

    async def _shrink(self, owner: Obj, pods: list[Obj], count: int) -> None:
        """One pod that may not be deleted does not shield the others."""
        if count < len(pods):
            pods = replicas.deletion_order(pods, self._related_pods(owner), self.clock.now(), self.api.birth)[:count]
        refusals = []
        for pod in pods:
            try:
                await delete_pod(self, owner, pod)
            except ApiError as error:
                refusals.append(error)
        if refusals:
            raise refusals[0]

    def _related_pods(self, owner: Obj) -> Iterable[Obj]:
        parent = controller_of(owner)
        siblings = self.api.lookup(self.resource, indexes.by_owner, parent["uid"]) if parent else ()
        return (pod for each in siblings for pod in self.api.owned_by(PODS, each) if pod_state.is_active(pod))

    async def _report(self, owner: Obj, pods: list[Obj], reason: str, refusal: ApiError | None) -> None:
        now, key = self.clock.now(), key_of(owner)
        status, next_available = replicas.counted(owner, pods, now)
        put(status, "conditions", replicas.failure_conditions(owner, reason, refusal, self.clock.stamp()))
        if next_available is not None:
            self.enqueue_at(key, max(next_available, now + 0.001))
        self._reporting = key
        try:
            await self.api.set_status(self.resource, owner, status)
        except ApiError:
            if self.api.find(self.resource, key) is not owner:
                self.enqueue(key)
            raise
        finally:
            self._reporting = None


class ReplicaSetController(ReplicaController):
    name = "replicaset"
    resource = REPLICA_SETS


class ReplicationControllerController(ReplicaController):
    name = "replicationcontroller"
    resource = REPLICATION_CONTROLLERS
    component = "replication-controller"
