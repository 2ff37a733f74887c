"""What the controllers of StatefulSets and DaemonSets share: a history of templates, and pods that each fill a slot."""

import math
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, controller_of, key_of, labels_of, name_of, namespace_of, uid_of
from fakeapi.resources.apps.controllerrevision import CONTROLLER_REVISIONS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.controller_ref import ControllerRefManager, selector_of
from fakeapi.store.indexes import by_controller_kind

from . import history
from .slot_index import Slot, SlotIndex, SlotState

T = TypeVar("T")


class History(NamedTuple):
    latest: Obj
    """The revision that holds the present template."""
    twins: list[Obj]
    """Any others that hold it too."""
    old: list[Obj]
    collisions: int


class RevisionedController(Controller, Generic[Slot]):
    owns = (CONTROLLER_REVISIONS,)
    hash_label: ClassVar[str]
    """Where a revision shows its hash."""

    @staticmethod
    def slot_of(pod: Obj, owner_name: str) -> Slot:
        raise NotImplementedError

    @classmethod
    def by_slot(cls, pod: Obj) -> Collection[Hashable]:
        """An index of pods: under their controller's UID and their slot."""
        if (owner := controller_of(pod)) is None or owner["kind"] != cls.resource.kind:
            return ()
        return ((owner["uid"], cls.slot_of(pod, owner["name"])),)

    def belongs(self, owner: Obj, pod: Obj) -> bool:
        """A condition on top of the selector."""
        return True

    def empty_slots(self) -> Iterable[Slot]:
        """The slots that need a verdict even without a pod."""
        return ()

    def slot_state(self, owner: Obj, latest: Obj) -> Callable[[Slot, list[Obj]], SlotState]:
        """A function from a slot and its pods to a verdict, good for one pass."""
        raise NotImplementedError

    def start(self) -> None:
        self._slot_indexes: dict[Key, tuple[Hashable, SlotIndex[Slot]]] = {}
        super().start()
        self._pods = ControllerRefManager(self, PODS, belongs=self.belongs)
        self._revisions = ControllerRefManager(self, CONTROLLER_REVISIONS)
        self.watch(PODS, self._pod_changed, by_controller_kind, self.resource.kind)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if old is not None and new is None:
            self._slot_indexes.pop(key_of(old), None)
        return super().own_key(old, new)

    def _pod_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [
            self.touch((namespace_of(pod), owner["name"]), self.slot_of(pod, owner["name"]))
            for pod in (old, new)
            if pod is not None and (owner := controller_of(pod)) is not None and owner["kind"] == self.resource.kind
        ]

    def touch(self, key: Key, slot: Slot) -> Key:
        """Has the next pass over `key` judge that slot anew."""
        if key in self._slot_indexes:
            self._slot_indexes[key][1].touch(slot)
        return key

    def pods_in(self, owner: Obj, slot: Slot) -> list[Obj]:
        return self.api.lookup(PODS, self.by_slot, (uid_of(owner), slot))

    async def index_slots(self, owner: Obj, latest: Obj) -> SlotIndex[Slot]:
        """Adopts and releases pods, and updates the index of slots. A new spec or revision starts a new index."""
        await self._pods.adopt(owner)
        key, basis = key_of(owner), (uid_of(owner), owner["metadata"]["generation"], uid_of(latest))
        if key not in self._slot_indexes or self._slot_indexes[key][0] != basis:
            self._slot_indexes[key] = basis, SlotIndex(self.empty_slots())
            for pod in self.api.owned_by(PODS, owner):
                self.touch(key, self.slot_of(pod, name_of(owner)))
        slots = self._slot_indexes[key][1]
        if stale := slots.take_stale(self.clock.now()):
            slot_state, selector, strays = self.slot_state(owner, latest), selector_of(owner), False
            for slot in stale:
                pods = self.pods_in(owner, slot)
                mine = [pod for pod in pods if selector.matches(labels_of(pod)) and self.belongs(owner, pod)]
                strays |= len(mine) < len(pods)
                slots.file(slot, slot_state(slot, mine))
            if strays:
                del self._slot_indexes[key]  # so that a refused release is tried again
                await self._pods.claim(owner)
        if (expiry := slots.next_expiry()) < math.inf:
            self.enqueue_at(key, expiry)
        return slots

    async def sync_revisions(self, owner: Obj) -> History:
        """Makes the template the newest revision. One that comes back keeps its name and takes the next number."""
        same, old = history.split(owner, await self._revisions.claim(owner))
        number, collisions = old[-1]["revision"] + 1 if old else 1, owner["status"].get("collisionCount", 0)
        if same:
            latest = same.pop()
            if latest["revision"] < number:
                latest = await self.api.update(CONTROLLER_REVISIONS, latest | {"revision": number})
            return History(latest, same, old, collisions)
        while True:
            revision = history.new_revision(owner, number, collisions, self.hash_label)
            taken = self.api.find(CONTROLLER_REVISIONS, key_of(revision))
            if taken is None or taken["data"] == revision["data"]:
                return History(taken or await self.api.create(CONTROLLER_REVISIONS, revision), [], old, collisions)
            collisions += 1


async def slow_start_batch(steps: Sequence[T], take: Callable[[T], Awaitable[object]]) -> ApiError | None:
    """Takes steps in batches of 1, 2, 4 and so on. Returns the first refusal, after which no further batch starts."""
    refusal = None
    for count, step in enumerate(steps, 1):
        try:
            await take(step)
        except ApiError as error:
            refusal = refusal or error
        if refusal is not None and not count & (count + 1):
            break
    return refusal
