"""Which objects are a workload's own: it adopts the orphans that its selector matches, and releases the rest.

Upstream: pkg/controller/controller_ref_manager.go.
"""

from collections.abc import Callable, Collection, Hashable, Iterable

from fakeapi.meta import errors, selectors
from fakeapi.meta.objects import (
    NOTHING,
    Key,
    Obj,
    controller_of,
    is_terminating,
    key_of,
    labels_of,
    name_of,
    namespace_of,
    owner_reference,
    uid_of,
)
from fakeapi.meta.selectors import Selector
from fakeapi.rest.interfaces import Resource
from fakeapi.store import indexes

from .controller import Controller


def selector_of(owner: Obj) -> Selector:
    """From `spec.selector`, be that plain labels or `matchLabels` and `matchExpressions`."""
    selector = owner["spec"].get("selector") or {}
    if isinstance(next(iter(selector.values()), ""), str):
        return selectors.of_labels(selector)
    return selectors.of_label_selector(selector)


def by_selected_label(owner: Obj) -> Collection[Hashable]:
    """Under one of the values that `orphans_by_label` gives for anything that the owner selects."""
    namespace, required = namespace_of(owner), selector_of(owner).equalities()
    return ((namespace, required[-1]) if required else namespace,)


class ControllerRefManager:
    """The claims of a controller's objects on one kind of dependent. Make it in `start`: it sets up a watch.

    That watch wakes the owners that could adopt an orphan. Waking the present owner is the controller's business.
    `consider` leaves dependents out altogether: they are not adopted, released or returned. `belongs` takes an owner
    and a dependent, and is a condition on top of the selector. `selector` may narrow `spec.selector`, or replace it
    where `index` files owners to suit. An adopted dependent is given `finalizers`.
    """

    def __init__(
        self,
        controller: Controller,
        dependents: Resource,
        *,
        consider: Callable[[Obj], bool] | None = None,
        belongs: Callable[[Obj, Obj], bool] | None = None,
        selector: Callable[[Obj], Selector] = selector_of,
        index: indexes.Index = by_selected_label,
        finalizers: tuple[str, ...] = (),
    ) -> None:
        self._api, self._owners, self._dependents = controller.api, controller.resource, dependents
        self._consider, self._belongs, self._finalizers = consider, belongs, finalizers
        self._selector, self._index = selector, index
        controller.watch(dependents, self._adopters, indexes.by_controller_kind, None)

    async def claim(self, owner: Obj) -> list[Obj]:
        """What the owner controls, after adopting and releasing. One that is being deleted does neither."""
        uid, selector, belongs = uid_of(owner), self._selector(owner), self._belongs
        mine, strays = [], []
        for obj in filter(self._consider, self._api.owned_by(self._dependents, owner)):
            if (reference := controller_of(obj)) is None or reference["uid"] != uid:
                continue
            if selector.matches(obj["metadata"].get("labels", NOTHING)) and (belongs is None or belongs(owner, obj)):
                mine.append(obj)
            else:
                strays.append(obj)
        if is_terminating(owner):
            return mine
        for obj in strays:
            await self._rewrite(owner, obj, _released(obj, uid))
        return mine + await self.adopt(owner)

    async def adopt(self, owner: Obj) -> list[Obj]:
        """The second half of `claim`, whose cost does not grow with what the owner has already."""
        if is_terminating(owner):
            return []
        return [
            await self._rewrite(owner, obj, _adopted(obj, owner, self._finalizers))
            for obj in filter(self._consider, self._orphans(namespace_of(owner), self._selector(owner)))
            if not is_terminating(obj) and (self._belongs is None or self._belongs(owner, obj))
        ]

    def _orphans(self, namespace: str, selector: Selector) -> list[Obj]:
        table = self._api.table(self._dependents)
        values: list[Hashable] = [namespace, *((namespace, label) for label in selector.equalities())]
        rows = min((table.bucket(indexes.orphans_by_label, value) for value in values), key=len)
        return [row.obj for row in rows.values() if selector.matches(labels_of(row.obj))]

    async def _rewrite(self, owner: Obj, obj: Obj, metadata: Obj) -> Obj:
        def change(current: Obj) -> Obj:
            # An owner that has just been deleted must not take back what the garbage collector is orphaning.
            if (live := self._api.find_uid(uid_of(owner))) is None or is_terminating(live):
                raise errors.conflict(self._owners, name_of(owner))
            return obj | {"metadata": obj["metadata"] | metadata}  # its version makes a stale decision a conflict

        return await self._api.modify(self._dependents, key_of(obj), change)

    def _adopters(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is None or controller_of(new) is not None or is_terminating(new):
            return ()
        labels = labels_of(new)
        if old is not None and controller_of(old) is None and labels_of(old) == labels:
            return ()
        return [
            key_of(owner)
            for value in indexes.orphans_by_label(new)
            for owner in self._api.lookup(self._owners, self._index, value)
            if self._selector(owner).matches(labels)
        ]


def _released(obj: Obj, uid: str) -> Obj:
    return {"ownerReferences": [each for each in obj["metadata"].get("ownerReferences", ()) if each["uid"] != uid]}


def _adopted(obj: Obj, owner: Obj, finalizers: tuple[str, ...]) -> Obj:
    others = _released(obj, uid_of(owner))["ownerReferences"]
    return {
        "ownerReferences": [owner_reference(owner), *others],
        "finalizers": list(dict.fromkeys((*finalizers, *obj["metadata"].get("finalizers", ())))),
    }
