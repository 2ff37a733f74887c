"""Gives a definition the names that another has given up, and retries a status that could not be written.

Upstream: k8s.io/apiextensions-apiserver/pkg/controller/status.
"""

from collections.abc import Iterable

from fakeapi.meta import conditions
from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Key, Obj, dig, key_of
from fakeapi.resources.apiextensions.definition import DEFINITIONS, MANAGER, status_updates
from fakeapi.resources.apiextensions.naming import by_group
from fakeapi.runtime.controller import Controller


class DefinitionNaming(Controller):
    name = "crd-naming"
    resource = DEFINITIONS
    manager, user = MANAGER, API_SERVER_USER

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None:
            yield key_of(new)
        if old is not None and old["status"]["acceptedNames"] != dig(new, "status", "acceptedNames"):
            group = self.api.lookup(DEFINITIONS, by_group, old["spec"]["group"])
            yield from (key_of(each) for each in group if not conditions.is_true(each, "NamesAccepted"))

    async def reconcile(self, key: Key) -> None:
        for change in status_updates(self.api, key[1], self.clock.stamp()):
            await self.api.modify(DEFINITIONS, key, change, "status")
