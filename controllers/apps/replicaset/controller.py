"""Keeps the number of pods that a ReplicaSet or ReplicationController asks for. Upstream: pkg/controller/replicaset."""

import math
from collections.abc import Iterable
from itertools import islice

from fakeapi.helpers import pod_state
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, put, uid_of
from fakeapi.resources.apps.replicaset import REPLICA_SETS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.rest.draft import Repeated
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.controller_ref import ControllerRefManager, selector_of
from fakeapi.runtime.pod_control import create_pod, delete_pod, is_namespace_terminating, pod_from_template
from fakeapi.store import indexes

from .pod_cache import Entry, PodCache, standing_of
from .scale_down import deletion_order
from .status import counted, failure_conditions

BURST = 500
"""The most pods that one pass makes, so that a huge workload keeps no other waiting."""


class ReplicaController(Controller):
    owns = (PODS,)

    def start(self) -> None:
        self._reporting: Key | None = None
        self._pod_cache = PodCache()
        super().start()
        self._claims = ControllerRefManager(self, PODS, consider=pod_state.is_active)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """Its own status is no news. A write by another just before it is not lost: that makes ours a conflict."""
        return [key for key in super().own_key(old, new) if key != self._reporting]

    def owner_keys(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old is not None and is_terminating(old) and (new is None or is_terminating(new)):
            return ()  # it was struck off when it was deleted
        is_news = self._pod_cache.file(uid_of(new or old or {}), self._entry(new) if new else None)
        return super().owner_keys(old, new) if is_news else ()

    def _entry(self, pod: Obj) -> Entry | None:
        if (owner := controller_of(pod)) is None or owner["kind"] != self.resource.kind or not pod_state.is_active(pod):
            return None
        return Entry(owner["uid"], standing_of(pod), self.api.birth(pod))

    async def reconcile(self, key: Key) -> None:
        if (owner := self.api.find(self.resource, key)) is None:
            return  # its pods are the garbage collector's business
        await self._claim(owner)
        status, next_available = counted(owner, self._pod_cache.of(uid_of(owner)), self.clock.now())
        if next_available < math.inf:
            self.enqueue_at(key, next_available)
        missing = 0 if is_terminating(owner) else owner["spec"]["replicas"] - status["replicas"]
        refusal = None
        try:
            if missing > 0:
                await self._grow(owner, min(missing, BURST))
            elif missing < 0:
                await self._shrink(owner, -missing)
        except ApiError as error:
            refusal = None if is_namespace_terminating(error) else error
        reason = "FailedCreate" if missing > 0 else "FailedDelete"
        put(status, "conditions", failure_conditions(owner, reason, refusal, self.clock.stamp()))
        await self._report(owner, status)
        if refusal is not None:
            raise refusal

    async def _claim(self, owner: Obj) -> None:
        """Goes through the pods one by one only if some must be released."""
        selector, label_sets = selector_of(owner), {standing.labels for standing in self._pod_cache.of(uid_of(owner))}
        if all(selector.matches(dict(labels)) for labels in label_sets):
            await self._claims.adopt(owner)
        else:
            await self._claims.claim(owner)

    async def _grow(self, owner: Obj, count: int) -> None:
        pod = Repeated(pod_from_template(owner, owner["spec"]["template"]))
        for _ in range(count):
            await create_pod(self, owner, pod)

    async def _shrink(self, owner: Obj, count: int) -> None:
        """One pod that may not be deleted does not shield the others."""
        parent = controller_of(owner)
        siblings = self.api.lookup(self.resource, indexes.by_owner, parent["uid"]) if parent else ()
        related = [self._pod_cache.of(uid_of(each)) for each in siblings]
        order = deletion_order(self._pod_cache.of(uid_of(owner)), related, self.clock.now())
        refusals = []
        for pod in filter(None, map(self.api.find_uid, islice(order, count))):
            try:
                await delete_pod(self, owner, pod)
            except ApiError as error:
                refusals.append(error)
        if refusals:
            raise refusals[0]

    async def _report(self, owner: Obj, status: Obj) -> None:
        self._reporting = key = key_of(owner)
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
