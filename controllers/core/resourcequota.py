"""The resourcequota controller: keeps `status.hard` and `status.used` true to the spec and to what exists.

Upstream: pkg/controller/resourcequota.
"""

import math
from collections.abc import Iterable

from fakeapi.meta.objects import NOTHING, Key, Obj, key_of
from fakeapi.resources.core.resourcequota import RESOURCE_QUOTAS
from fakeapi.resources.quota.ledger import Ledger
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller
from fakeapi.store.indexer import Change, Indexer

from .tables import Tables, states

RESYNC = 300.0
"""How long the real controller may leave a wrong status, such as a booking for a create that then failed."""
_DEFINITIONS = "customresourcedefinitions.apiextensions.k8s.io"


class ResourceQuotaController(Controller):
    name = "resourcequota"
    resource = RESOURCE_QUOTAS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tables = Tables(self.api.resources)
        self._ledgers: dict[str, dict[str, Ledger]] = {}  # by namespace and name
        self._served = -1

    def start(self) -> None:
        super().start()
        self.context.observe(self._object_changed)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        key = namespace, name = key_of(new or old or {})
        ledgers = self._ledgers.get(namespace, {})
        if old is None or new is None or old["spec"] != new["spec"]:
            if ledgers.pop(name, None) and not ledgers:
                del self._ledgers[namespace]
            return (key,)
        # Admission books an object just before it is stored, which then brings a pass at once.
        if name in ledgers and ledgers[name].status(new["status"]) != new["status"]:
            self.enqueue_at(key, self.clock.now() + RESYNC)
        return ()

    def _object_changed(self, table: Indexer, change: Change) -> None:
        if not self._ledgers:
            return
        if table.name == _DEFINITIONS or self._served != self.api.resources.revision:
            self._forget_all()
        for name, ledger in self._ledgers.get(change.key[0], NOTHING).items():
            if table.name in ledger.evaluators and ledger.record(
                table.name, change.key, states(change)[1], self.clock.now()
            ):
                self.enqueue((change.key[0], name))

    def _forget_all(self) -> None:
        """Other kinds are served now, so other names can be counted."""
        for namespace, ledgers in self._ledgers.items():
            for name in ledgers:
                self.enqueue((namespace, name))
        self._ledgers.clear()
        self._served = self.api.resources.revision

    async def reconcile(self, key: Key) -> None:
        if (quota := self.api.find(RESOURCE_QUOTAS, key)) is None:
            return
        if self._served != self.api.resources.revision:
            self._forget_all()
        now = self.clock.now()
        ledger = self._ledgers.get(key[0], NOTHING).get(key[1]) or self._survey(quota)
        if (next_expiry := ledger.expire(self.api.tables, now)) < math.inf:
            self.enqueue_at(key, next_expiry)
        await self.api.set_status(RESOURCE_QUOTAS, quota, ledger.status(quota["status"]))

    def _survey(self, quota: Obj) -> Ledger:
        (namespace, name), resources = key_of(quota), self._tables.resources
        ledger = Ledger(quota["spec"], (table for table, resource in resources.items() if resource.namespaced))
        for table in ledger.evaluators:
            for obj in self.api.in_namespace(resources[table], namespace):
                ledger.record(table, key_of(obj), obj, self.clock.now())
        self._ledgers.setdefault(namespace, {})[name] = ledger
        return ledger
