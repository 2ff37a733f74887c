"""Carries out a StatefulSet's plan, and tells of it in events. Upstream: pkg/controller/statefulset."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby

from fakeapi.meta import errors, field
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, merged, name_of, namespace_of, without
from fakeapi.resources.apps.controllerrevision import CONTROLLER_REVISIONS
from fakeapi.resources.apps.statefulset import STATEFUL_SETS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.volume.persistentvolumeclaim import PERSISTENT_VOLUME_CLAIMS as CLAIMS

from .. import history
from ..revisioned import RevisionedController, slow_start_batch
from ..slot_index import SlotState
from . import identity, plan


def by_claim_prefix(owner: Obj) -> Collection[Hashable]:
    return [(namespace_of(owner), prefix) for prefix in identity.claim_prefixes(owner)]


class StatefulSetController(RevisionedController[int]):
    name = "statefulset"
    resource = STATEFUL_SETS
    hash_label = "controller.kubernetes.io/hash"

    @staticmethod
    def slot_of(pod: Obj, owner_name: str) -> int:
        prefix, ordinal = identity.split_name(name_of(pod))
        return ordinal if prefix == owner_name else identity.NO_ORDINAL

    def belongs(self, owner: Obj, pod: Obj) -> bool:
        return self.slot_of(pod, name_of(owner)) != identity.NO_ORDINAL

    def slot_state(self, owner: Obj, latest: Obj) -> Callable[[int, list[Obj]], SlotState]:
        def verdict(ordinal: int, pods: list[Obj]) -> SlotState:
            if not pods:
                return SlotState()
            return plan.slot_state(
                owner, name_of(latest), ordinal, pods[0], self._claims(owner, ordinal), self.clock.now()
            )

        return verdict

    def start(self) -> None:
        super().start()
        self.watch(CLAIMS, self._claim_changed)

    def _claim_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        claim = new or old
        if not claim or (
            old and new and old["metadata"].get("ownerReferences") == new["metadata"].get("ownerReferences")
        ):
            return ()
        prefix, ordinal = identity.split_name(name_of(claim))
        owners = self.api.lookup(STATEFUL_SETS, by_claim_prefix, (namespace_of(claim), prefix))
        return [self.touch(key_of(owner), ordinal) for owner in owners]

    def _claims(self, owner: Obj, ordinal: int) -> list[Obj | None]:
        namespace = namespace_of(owner)
        return [self.api.find(CLAIMS, (namespace, f"{prefix}-{ordinal}")) for prefix in identity.claim_prefixes(owner)]

    async def reconcile(self, key: Key) -> None:
        if (owner := self.api.find(STATEFUL_SETS, key)) is None:
            return
        if is_terminating(owner) and not self.api.owned_by(CONTROLLER_REVISIONS, owner):
            return  # a new revision would only be more work for the garbage collector
        latest, twins, old, collisions = await self.sync_revisions(owner)
        current = next(
            (each for each in old + twins if name_of(each) == owner["status"].get("currentRevision")), latest
        )
        pods = await self.index_slots(owner, latest)
        status = plan.status_of(owner, pods, name_of(current), name_of(latest), collisions)
        take, refusal = partial(self._take, owner, current, latest), None
        steps = plan.steps(owner, pods)
        for batch in _stages(steps) if plan.is_parallel(owner) else ([step] for step in steps):
            if refusal := await slow_start_batch(batch, take):
                break
        if status != without(owner["status"], "conditions"):  # others' conditions last until there is news to write
            await self.api.set_status(STATEFUL_SETS, owner, status)

        def in_use(revision: Obj) -> bool:
            return revision is current or bool(pods["uses", name_of(revision)])

        for revision in history.expired(old + twins, in_use, owner["spec"]["revisionHistoryLimit"], count_used=False):
            await self.api.delete(CONTROLLER_REVISIONS, revision)
        if refusal is not None:
            raise refusal

    async def _take(self, owner: Obj, current: Obj, latest: Obj, step: plan.Step) -> None:
        verb, ordinal = step
        if verb == "create":
            await self._create(owner, ordinal, current if plan.is_held_back(owner, ordinal) else latest)
            return
        for pod in self.pods_in(owner, ordinal):
            if verb == "delete":
                with self._reported(owner, "delete", ordinal):
                    await self.api.delete(PODS, pod)
            elif verb == "repair":
                with self._reported(owner, "update", ordinal):
                    await self._provide(owner, ordinal)
                    await self._own(owner, ordinal, pod)
                    await self.api.update(PODS, identity.with_identity(owner, ordinal, pod))
            else:
                if verb == "provide":
                    await self._provide(owner, ordinal)
                await self._own(owner, ordinal, pod)

    async def _create(self, owner: Obj, ordinal: int, revision: Obj) -> None:
        if any(claim and identity.is_doomed(owner, ordinal, claim) for claim in self._claims(owner, ordinal)):
            return
        with self._reported(owner, "create", ordinal):
            await self._provide(owner, ordinal)
            await self._own(owner, ordinal, await self.api.create(PODS, identity.pod_for(owner, ordinal, revision)))

    async def _provide(self, owner: Obj, ordinal: int) -> None:
        problems, subject = [], _subject(owner, ordinal)
        for claim in identity.claims_for(owner, ordinal):
            name = name_of(claim)
            if (found := self.api.find(CLAIMS, key_of(claim))) is not None:
                problems += [f"pvc {name} is being deleted"] * is_terminating(found)
                continue
            try:
                await self.api.create(CLAIMS, claim)
            except ApiError as error:
                problems.append(f"failed to create PVC {name}: {error}")
                self.events.warning(owner, "FailedCreate", f"create Claim {name} for {subject} failed error: {error}")
            else:
                self.events.normal(owner, "SuccessfulCreate", f"create Claim {name} {subject} success")
        if problems:
            raise errors.failure(field.summary(problems))

    async def _own(self, owner: Obj, ordinal: int, pod: Obj) -> None:
        for claim in filter(None, self._claims(owner, ordinal)):
            if identity.is_contested(owner, pod, claim):
                message = (
                    f"PersistentVolumeClaim {name_of(claim)} has a conflicting OwnerReference that acts as a "
                    "manging controller, the retention policy is ignored for this claim"  # sic
                )
                self.events.warning(owner, "ConflictingController", message)
            if (references := identity.claim_owners(owner, ordinal, pod, claim)) is not None:
                await self.api.update(CLAIMS, merged(claim, {"metadata": {"ownerReferences": references}}))

    @contextmanager
    def _reported(self, owner: Obj, verb: str, ordinal: int) -> Iterator[None]:
        what = f"{verb} {_subject(owner, ordinal)}"
        try:
            yield
        except ApiError as error:
            if error.reason not in ("AlreadyExists", "Conflict"):
                self.events.warning(owner, f"Failed{verb.title()}", f"{what} failed error: {error}")
            raise
        self.events.normal(owner, f"Successful{verb.title()}", f"{what} successful")


def _subject(owner: Obj, ordinal: int) -> str:
    return f"Pod {name_of(owner)}-{ordinal} in StatefulSet {name_of(owner)}"


def _stages(steps: list[plan.Step]) -> Iterator[list[plan.Step]]:
    """Runs of steps with one verb. No pod goes until all claims have their owners."""
    return (list(run) for _, run in groupby(steps, key=lambda step: step.verb))
