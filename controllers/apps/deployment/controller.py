"""Takes a Deployment one step on in each pass. What that step changes brings the next.

Upstream: pkg/controller/deployment.
"""

from collections.abc import Iterable

from fakeapi.helpers import pod_state
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, merged, name_of
from fakeapi.resources.apps.deployment import DEPLOYMENTS
from fakeapi.resources.apps.replicaset import REPLICA_SETS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.controller_ref import ControllerRefManager

from . import revisions, rolling, status
from .revisions import DESIRED, MAXIMUM, ROLLBACK_TO
from .sync import DeploymentSync


def _recreates(deployment: Obj) -> bool:
    return bool(deployment["spec"]["strategy"]["type"] == "Recreate")


class DeploymentController(Controller):
    name = "deployment"
    resource = DEPLOYMENTS
    owns = (REPLICA_SETS,)

    def start(self) -> None:
        super().start()
        self._claims = ControllerRefManager(self, REPLICA_SETS)
        self.watch(PODS, self._waiting_for_pod)

    def _waiting_for_pod(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        """Recreate waits for terminating pods too, of which a ReplicaSet's status says nothing."""
        if old is None or (new is not None and not pod_state.is_finished(new)):
            return ()
        owner = self._controller_of(self._controller_of(old))
        if owner is None or (owner["apiVersion"], owner["kind"]) != (DEPLOYMENTS.api_version, DEPLOYMENTS.kind):
            return ()
        return (key_of(owner),) if _recreates(owner) else ()

    def _controller_of(self, obj: Obj | None) -> Obj | None:
        reference = obj and controller_of(obj)
        return self.api.find_uid(reference["uid"]) if reference else None

    async def reconcile(self, key: Key) -> None:
        if (deployment := self.api.find(DEPLOYMENTS, key)) is None:
            return
        sync = DeploymentSync(self, deployment, await self._claims.claim(deployment))
        if is_terminating(deployment):
            await self._count(sync)
            return
        await sync.set_status(status.with_pause_noted(deployment, self.clock.stamp()))
        await sync.sync_revision()
        if deployment["spec"].get("paused"):
            await self._scale(sync)
            await sync.prune()
            await self._count(sync)
        elif (revision := revisions.number(deployment, ROLLBACK_TO)) is not None:
            await self._roll_back(sync, revision)
        elif any(revisions.number(each, DESIRED) not in (None, sync.bounds.replicas) for each in sync.active):
            await self._scale(sync)
            await self._count(sync)
        else:
            await (self._recreate(sync) if _recreates(deployment) else self._roll(sync))
            await self._conclude(sync)

    async def _count(self, sync: DeploymentSync) -> None:
        await sync.set_status(status.counted(sync.deployment, sync.new, sync.sets, self.clock.stamp()))

    async def _conclude(self, sync: DeploymentSync) -> None:
        judged = status.of_rollout(sync.deployment, sync.new, sync.sets, self.clock.now())
        if status.is_complete(sync.deployment, judged):
            await sync.prune()
        await sync.set_status(judged)
        if (due := status.deadline(sync.deployment, judged)) is not None:
            self.enqueue_at(key_of(sync.deployment), due + 1)

    async def _scale(self, sync: DeploymentSync) -> None:
        """Follows a change of `replicas` without advancing the rollout."""
        active, new, bounds = sync.active, sync.new, sync.bounds
        if len(active) <= 1:
            for only in active or ([new] if new else sync.old[-1:]):
                await sync.resize(only, bounds.replicas)
        elif (
            new and revisions.number(new, DESIRED) == bounds.replicas and set(rolling.size_of(new)) == {bounds.replicas}
        ):
            for each in sync.old:
                await sync.resize(each, 0)
        elif not _recreates(sync.deployment):
            pods = sync.deployment["status"].get("replicas", 0)
            before = [(each["spec"]["replicas"], revisions.number(each, MAXIMUM) or pods) for each in active]
            for position, size in rolling.proportional_scale(bounds, before):
                await sync.resize(active[position], size)

    async def _roll(self, sync: DeploymentSync) -> None:
        old, new = sync.old, sync.new
        current = rolling.size_of(new) if new else rolling.Size(0, 0)
        size = rolling.new_rs_replicas(sync.bounds, current.wanted, sum(each["spec"]["replicas"] for each in old))
        if new is None:
            await sync.create(size)
        elif size != current.wanted:
            await sync.resize(new, size)
        else:
            for position, size in rolling.scale_down_old(sync.bounds, current, list(map(rolling.size_of, old))):
                await sync.resize(old[position], size)

    async def _recreate(self, sync: DeploymentSync) -> None:
        if running := [each for each in sync.old if each["spec"]["replicas"]]:
            for each in running:
                await sync.resize(each, 0)
        elif any(map(self._has_pods, sync.old)):
            return
        elif sync.new is None:
            await sync.create(sync.bounds.replicas)
        else:
            await sync.resize(sync.new, sync.bounds.replicas)

    def _has_pods(self, replica_set: Obj) -> bool:
        return bool(replica_set["status"]["replicas"]) or not all(
            map(pod_state.is_finished, self.api.owned_by(PODS, replica_set))
        )

    async def _roll_back(self, sync: DeploymentSync, revision: int) -> None:
        """What `kubectl rollout undo` does by itself, asked for by annotation. Revision 0 means the previous one."""
        deployment, known = sync.deployment, {revisions.revision_of(each): each for each in sync.sets}
        number = revision or max(sorted(known)[:-1], default=0)
        if not number or number not in known:
            missing = "the revision to rollback to" if revision else "last revision"
            self.events.warning(deployment, "DeploymentRollbackRevisionNotFound", f"Unable to find {missing}.")
        elif revisions.is_current(known[number], deployment):
            message = f'The rollback revision contains the same template as current deployment "{name_of(deployment)}"'
            self.events.warning(deployment, "DeploymentRollbackTemplateUnchanged", message)
        else:
            deployment = revisions.rolled_back(deployment, known[number])
            message = f'Rolled back deployment "{name_of(deployment)}" to revision {number}'
            self.events.normal(deployment, "DeploymentRollback", message)
        await self.api.update(DEPLOYMENTS, merged(deployment, {"metadata": {"annotations": {ROLLBACK_TO: None}}}))
