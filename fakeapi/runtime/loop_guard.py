"""Notices a loop that keeps making new objects, which no count of passes over one key would show in time.

A ReplicaSet whose pods are evicted as soon as they are bound is such a loop, and so is a build that triggers itself.
What marks them is an owner that makes yet another object after many of its earlier ones have come and gone, while no
client wrote anything and the controllers never came to rest.
"""

from collections import Counter

from fakeapi.meta.objects import Obj, controller_of, dig
from fakeapi.store.indexer import Change, Indexer
from fakeapi.store.store import Store

MAX_WASTED = 100
"""So many objects of one owner may come and go, and as many more as three times the larger of its replicas and the
number of nodes."""


class LoopGuard:
    def __init__(self, store: Store) -> None:
        self._store, self._since = store, store.version
        self._wasted: Counter[tuple[str, str]] = Counter()

    def forget(self) -> None:
        self._since = self._store.version
        self._wasted.clear()

    def loop_in(self, table: Indexer, change: Change) -> str | None:
        """Takes note of a write, and describes the loop if it is the step of one."""
        old, new = change.old, change.new
        if change.actor is not None and not change.actor.controller:
            self.forget()
        elif new is None and old is not None and old.born > self._since and (owner := controller_of(old.obj)):
            self._wasted[owner["uid"], table.name] += 1
        elif old is None and new is not None and self._wasted and (owner := controller_of(new.obj)):
            wasted = self._wasted.get((owner["uid"], table.name), 0)
            if wasted > MAX_WASTED and wasted > MAX_WASTED + 3 * self._size(owner):
                name = "/".join(filter(None, (change.key[0], owner["name"])))
                return f"the {owner['kind']} {name} keeps making {table.name}, and {wasted} have come and gone"
        return None

    def _size(self, owner: Obj) -> int:
        place = self._store.places.get(owner["uid"])
        replicas = place and dig(place.table.find(place.key), "spec", "replicas")
        return max(replicas if isinstance(replicas, int) else 0, len(self._store.table("nodes").rows))
