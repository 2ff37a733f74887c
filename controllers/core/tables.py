"""For controllers that look after every kind, including those that are added later."""

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.served import ServedResources
from fakeapi.store.indexer import Change


def states(change: Change) -> tuple[Obj | None, Obj | None]:
    """The object before and after."""
    return None if change.old is None else change.old.obj, None if change.new is None else change.new.obj


class Tables:
    """The resource through which the objects of each table are deleted and changed."""

    def __init__(self, served: ServedResources[Resource]) -> None:
        self._served, self._revision = served, -1
        self._by_name: dict[str, Resource] = {}

    @property
    def resources(self) -> dict[str, Resource]:
        if self._revision != self._served.revision:
            self._revision = self._served.revision
            self._by_name = {each.table: each for each in self._served.stored() if "delete" in each.verbs}
        return self._by_name
