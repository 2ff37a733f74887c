"""Deletes the objects of a definition that is being deleted, and lets it go when they are gone.

Upstream: k8s.io/apiextensions-apiserver/pkg/controller/finalizer.
"""

from collections.abc import Iterable

from fakeapi.meta import conditions
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, merged
from fakeapi.resources.apiextensions.definition import CLEANUP, DEFINITIONS, MANAGER, storage_version
from fakeapi.resources.apiextensions.naming import with_condition
from fakeapi.resources.apiextensions.serving import is_built_in
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller


def _awaits_cleanup(crd: Obj) -> bool:
    return is_terminating(crd) and CLEANUP in crd["metadata"].get("finalizers", ())


def _as_stored(crd: Obj) -> Resource:
    """Reaches the objects even if no version is served, or the conversion webhook is gone."""
    spec = crd["spec"]
    return Resource(
        api_version=f"{spec['group']}/{storage_version(crd)}",
        kind=spec["names"]["kind"],
        plural=spec["names"]["plural"],
        namespaced=spec["scope"] == "Namespaced",
    )


class DefinitionCleanup(Controller):
    name = "crd-cleanup"
    resource = DEFINITIONS
    manager = MANAGER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watched: set[str] = set()

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return (key_of(new),) if new is not None and _awaits_cleanup(new) else ()

    async def reconcile(self, key: Key) -> None:
        if (crd := self.api.find(DEFINITIONS, key)) is None or not _awaits_cleanup(crd):
            return
        status = self._terminating(crd, True, "InstanceDeletionInProgress", "CustomResource deletion is in progress")
        crd = await self.api.set_status(DEFINITIONS, crd, status)
        if is_built_in(self.api.resources, key[1]):
            outcome = "OverlappingBuiltInResource", "instances overlap with built-in resources in storage"
        elif not conditions.is_true(crd, "Established"):
            outcome = "NeverEstablished", "resource was never established"
        elif await self._empty(_as_stored(crd)):
            outcome = "InstanceDeletionCompleted", "removed all instances"
        else:
            return
        rest = [finalizer for finalizer in crd["metadata"]["finalizers"] if finalizer != CLEANUP]
        done = merged(crd, {"metadata": {"finalizers": rest}}) | {"status": self._terminating(crd, False, *outcome)}
        await self.api.update(DEFINITIONS, done, "status")

    def _terminating(self, crd: Obj, holds: bool, reason: str, message: str) -> Obj:
        return with_condition(crd["status"], "Terminating", holds, reason, message, self.clock.stamp())

    async def _empty(self, resource: Resource) -> bool:
        """Whether no object is left. As on the real server, admission has no say in this."""
        table = self.api.table(resource)
        for key in list(table.rows):
            await self.context.runner.breathe()
            if (obj := table.find(key)) is not None and not is_terminating(obj):
                await self.api.delete_unchecked(resource, obj)
        if table.rows and table.name not in self._watched:
            self._watched.add(table.name)
            self.watch(resource, lambda old, new: () if table.rows else [("", table.name)])
        return not table.rows
