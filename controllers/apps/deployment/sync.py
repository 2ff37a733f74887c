"""A Deployment and its ReplicaSets during one pass, and the writes that keep that view current.

Upstream: pkg/controller/deployment/sync.go.
"""

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Obj, annotations_of, key_of, merged, name_of, uid_of
from fakeapi.resources.apps.deployment import DEPLOYMENTS
from fakeapi.resources.apps.replicaset import REPLICA_SETS
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.pod_control import is_namespace_terminating

from . import revisions, status
from .revisions import REVISION
from .rolling import bounds_of


class DeploymentSync:
    def __init__(self, controller: Controller, deployment: Obj, sets: list[Obj]) -> None:
        self._api, self._events, self._clock = controller.api, controller.events, controller.clock
        self.deployment, self.bounds = deployment, bounds_of(deployment["spec"])
        self._sets = {uid_of(each): each for each in sorted(sets, key=self._api.birth)}
        self._new = next((uid for uid, each in self._sets.items() if revisions.is_current(each, deployment)), "")

    @property
    def sets(self) -> list[Obj]:
        """Oldest first, as are `old` and `active`."""
        return list(self._sets.values())

    @property
    def new(self) -> Obj | None:
        """The ReplicaSet that has the Deployment's template."""
        return self._sets.get(self._new)

    @property
    def old(self) -> list[Obj]:
        return [each for uid, each in self._sets.items() if uid != self._new]

    @property
    def active(self) -> list[Obj]:
        return [each for each in self._sets.values() if each["spec"]["replicas"]]

    async def set_status(self, new_status: Obj, revision: str | None = None) -> None:
        """The revision annotation travels with the status, which is why it makes no new generation."""
        deployment = self.deployment
        if revision is not None and revision != annotations_of(deployment).get(REVISION):
            annotated = merged(deployment, {"metadata": {"annotations": {REVISION: revision}}})
            self.deployment = await self._api.update(DEPLOYMENTS, annotated | {"status": new_status}, "status")
        else:
            self.deployment = await self._api.set_status(DEPLOYMENTS, deployment, new_status)

    def _progress(self, state: str, reason: str, message: str) -> Obj:
        return status.with_progress(self.deployment, state, reason, message, self._clock.stamp())

    async def sync_revision(self) -> None:
        """Makes the new ReplicaSet, if there is one, the latest revision, and has the Deployment name it."""
        if (new := self.new) is None:
            return
        deployment, revision = self.deployment, revisions.next_revision(self.old)
        annotations = revisions.annotations_as_current(deployment, annotations_of(new), revision)
        wait = deployment["spec"].get("minReadySeconds", 0)
        if annotations != annotations_of(new) or wait != new["spec"].get("minReadySeconds", 0):
            await self._update(new, {"metadata": {"annotations": annotations}, "spec": {"minReadySeconds": wait}})
        found = deployment["status"]
        if status.progress_reason(found) is None:
            found = self._progress("True", "FoundNewReplicaSet", f'Found new replica set "{name_of(new)}"')
        await self.set_status(found, annotations[REVISION])

    async def create(self, size: int) -> None:
        """Makes the new ReplicaSet. If its name is taken there is none yet, and the next pass has another hash."""
        deployment, revision = self.deployment, revisions.next_revision(self.old)
        wanted = revisions.new_replica_set(deployment, revision, size, self.bounds)
        name = name_of(wanted)
        if self._api.find(REPLICA_SETS, key_of(wanted)) is not None:
            collisions = deployment["status"].get("collisionCount", 0) + 1
            await self.set_status(deployment["status"] | {"collisionCount": collisions})
            return
        try:
            created = await self._api.create(REPLICA_SETS, wanted)
        except ApiError as error:
            if not is_namespace_terminating(error):
                message = f'Failed to create new replica set "{name}": {error}'
                self._events.warning(deployment, "ReplicaSetCreateError", message)
                await self.set_status(self._progress("False", "ReplicaSetCreateError", message))
            raise
        self._new = uid_of(created)
        self._sets[self._new] = created
        self._tell_of_scaling(name, 0, size)
        progress = self._progress("True", "NewReplicaSetCreated", f'Created new replica set "{name}"')
        await self.set_status(progress, str(revision))

    async def resize(self, replica_set: Obj, size: int) -> None:
        replica_set = self._sets[uid_of(replica_set)]
        before, annotations = replica_set["spec"]["replicas"], revisions.size_annotations(self.bounds)
        if size != before or (size and not annotations.items() <= annotations_of(replica_set).items()):
            await self._update(replica_set, {"metadata": {"annotations": annotations}, "spec": {"replicas": size}})
            self._tell_of_scaling(name_of(replica_set), before, size)

    async def prune(self) -> None:
        for replica_set in revisions.expired(self.old, self.deployment["spec"]["revisionHistoryLimit"]):
            await self._api.delete(REPLICA_SETS, replica_set)

    async def _update(self, replica_set: Obj, patch: Obj) -> None:
        self._sets[uid_of(replica_set)] = await self._api.update(REPLICA_SETS, merged(replica_set, patch))

    def _tell_of_scaling(self, name: str, before: int, size: int) -> None:
        if size != before:
            message = f"Scaled {'up' if size > before else 'down'} replica set {name} from {before} to {size}"
            self._events.normal(self.deployment, "ScalingReplicaSet", message)
