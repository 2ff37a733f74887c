"""A PodBehavior or Fault that a shorthand made, as the cluster's own loop sees it."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from fakeapi.meta.objects import Obj, dig, uid_of
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import DeleteOptions, Response

from .running_cluster import RunningCluster
from .shorthands import Shorthand


class SimulationObject:
    def __init__(self, shorthand: Shorthand) -> None:
        self._shorthand, self.name = shorthand, ""
        self._last: Obj = {}
        """The object as it was last seen, which still tells its hits once it is gone."""
        self._warnings: list[str] = []

    async def create(self, instance: RunningCluster, keywords: Mapping[str, Any]) -> None:
        resource, spec = self._shorthand.resource, self._shorthand.changed({}, keywords)
        await instance.plane.settle()
        self._registry = instance.plane.registry
        self.name = next(name for name in self._names(instance) if not self._registry.find(resource, ("", name)))
        obj = {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": self.name}, "spec": spec}
        self._last = await self._registry.create(self._call("create"), obj)
        await instance.plane.settle()

    async def update(self, instance: RunningCluster, keywords: Mapping[str, Any]) -> None:
        await instance.plane.settle()
        if not self._refresh():
            raise RuntimeError(f"{self.name} has been removed; make a new one with {self._shorthand.method}()")
        self._last = await self._registry.modify(
            self._call("patch"), lambda live: live | {"spec": self._shorthand.changed(live["spec"], keywords)}
        )
        await instance.plane.settle()

    async def remove(self, instance: RunningCluster) -> None:
        """What is under way still meets it. It goes even if a controller has failed."""
        try:
            await instance.plane.settle()
        finally:
            if self._refresh():
                await self._registry.delete(self._call("delete"), DeleteOptions())
        await instance.plane.settle()

    @property
    def hits(self) -> int:
        """The number of requests that the Fault has hit. Any thread may read it, since stored objects never change."""
        return int(dig(self._current() or self._last, "status", "hits", default=0))

    def warn(self) -> None:
        """Hands on the API's warnings, such as that a fault matches no resource. For the user's own thread."""
        while self._warnings:
            warnings.warn(f"{self.name}: {self._warnings.pop(0)}", stacklevel=3)

    def _names(self, instance: RunningCluster) -> Iterator[str]:
        return (f"{self._shorthand.resource.singular}-{number}" for number in instance.serial_numbers)

    def _current(self) -> Obj | None:
        found = self._registry.find(self._shorthand.resource, ("", self.name))
        return found if found is not None and uid_of(found) == uid_of(self._last) else None

    def _refresh(self) -> bool:
        self._last = (current := self._current()) or self._last
        return current is not None

    def _call(self, verb: str) -> Call:
        return Call(
            self._registry,
            verb,
            self._shorthand.resource,
            "",
            self.name,
            validation="Strict",
            response=Response(self._warnings),
        )
