"""Takes a Deployment one step on in each pass. What that step changes brings the next."""

from collections.abc import Iterable

from fakeapi.helpers import pod_state
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, merged, name_of
from fakeapi.resources.apps.deployment import DEPLOYMENTS
from fakeapi.resources.apps.replicaset import REPLICA_SETS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.controller_ref import Claims

from . import revisions, rolling, status
from .revisions import DESIRED, MAXIMUM, ROLLBACK_TO
from .sync import Family


def _recreates(deployment: Obj) -> bool:
    return bool(deployment["spec"]["strategy"]["type"] == "Recreate")


class DeploymentController(Controller):
    name = "deployment"
    resource = DEPLOYMENTS
    owns = (REPLICA_SETS,)

    def start(self) -> None:
        super().start()
        self._claims = Claims(self, REPLICA_SETS)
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
        family = Family(self, deployment, await self._claims.claim(deployment))
        if is_terminating(deployment):
            await self._count(family)
            return
        await family.set_status(status.with_pause_noted(deployment, self.clock.stamp()))
        await family.sync_revision()
        if deployment["spec"].get("paused"):
            await self._scale(family)
            await family.prune()
            await self._count(family)
        elif (revision := revisions.number(deployment, ROLLBACK_TO)) is not None:
            await self._roll_back(family, revision)
        elif any(revisions.number(each, DESIRED) not in (None, family.bounds.replicas) for each in family.active):
            await self._scale(family)
            await self._count(family)
        else:
            await (self._recreate(family) if _recreates(deployment) else self._roll(family))
            await self._conclude(family)

    async def _count(self, family: Family) -> None:
        await family.set_status(status.counted(family.deployment, family.new, family.sets, self.clock.stamp()))

    async def _conclude(self, family: Family) -> None:
        judged = status.of_rollout(family.deployment, family.new, family.sets, self.clock.now())
        if status.is_complete(family.deployment, judged):
            await family.prune()
        await family.set_status(judged)
        if (due := status.deadline(family.deployment, judged)) is not None:
            self.enqueue_at(key_of(family.deployment), due + 1)

    async def _scale(self, family: Family) -> None:
        """Follows a change of `replicas` without advancing the rollout."""
        active, new, bounds = family.active, family.new, family.bounds
        if len(active) <= 1:
            for only in active or ([new] if new else family.old[-1:]):
                await family.resize(only, bounds.replicas)
        elif (
            new and revisions.number(new, DESIRED) == bounds.replicas and set(rolling.size_of(new)) == {bounds.replicas}
        ):
            for each in family.old:
                await family.resize(each, 0)
        elif not _recreates(family.deployment):
            pods = family.deployment["status"].get("replicas", 0)
            before = [(each["spec"]["replicas"], revisions.number(each, MAXIMUM) or pods) for each in active]
            for position, size in rolling.shared_out(bounds, before):
                await family.resize(active[position], size)

    async def _roll(self, family: Family) -> None:
        old, new = family.old, family.new
        current = rolling.size_of(new) if new else rolling.Size(0, 0)
        size = rolling.grown(family.bounds, current.wanted, sum(each["spec"]["replicas"] for each in old))
        if new is None:
            await family.create(size)
        elif size != current.wanted:
            await family.resize(new, size)
        else:
            for position, size in rolling.shrink_steps(family.bounds, current, list(map(rolling.size_of, old))):
                await family.resize(old[position], size)

    async def _recreate(self, family: Family) -> None:
        if running := [each for each in family.old if each["spec"]["replicas"]]:
            for each in running:
                await family.resize(each, 0)
        elif any(map(self._has_pods, family.old)):
            return
        elif family.new is None:
            await family.create(family.bounds.replicas)
        else:
            await family.resize(family.new, family.bounds.replicas)

    def _has_pods(self, replica_set: Obj) -> bool:
        return bool(replica_set["status"]["replicas"]) or not all(
            map(pod_state.is_finished, self.api.owned_by(PODS, replica_set))
        )

    async def _roll_back(self, family: Family, revision: int) -> None:
        """What `kubectl rollout undo` does by itself, asked for by annotation. Revision 0 means the previous one."""
        deployment, known = family.deployment, {revisions.revision_of(each): each for each in family.sets}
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
