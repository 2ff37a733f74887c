"""The base class of the controllers that keep one object in every namespace."""

from collections.abc import Iterable
from typing import ClassVar

from fakeapi.meta.objects import Key, Obj, is_terminating, name_of, namespace_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.controller import Controller


class NamespaceDefault(Controller):
    """Keeps one object of a fixed name in each living namespace."""

    resource = NAMESPACES
    provides: ClassVar[Resource]
    provided_name: ClassVar[str]

    def start(self) -> None:
        super().start()
        self.watch(self.provides, self._namespace_key)

    def _namespace_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return [("", namespace_of(old))] if old is not None and name_of(old) == self.provided_name else ()

    async def reconcile(self, key: Key) -> None:
        if (namespace := self.api.find(NAMESPACES, key)) is not None and not is_terminating(namespace):
            present = self.api.find(self.provides, (key[1], self.provided_name))
            await self.provide({"namespace": key[1], "name": self.provided_name}, present)

    async def provide(self, meta: Obj, present: Obj | None) -> None:
        raise NotImplementedError
