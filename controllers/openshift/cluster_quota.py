"""Keeps the status of each ClusterResourceQuota true to the namespaces that it selects.

Upstream: pkg/quota/clusterquotareconciliation in openshift/cluster-policy-controller.
"""

import math
from collections.abc import Iterable

from fakeapi.meta.objects import NOTHING, Key, Obj, key_of, name_of, put
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.quota.clusterresourcequota import CLUSTER_RESOURCE_QUOTAS, selects
from fakeapi.resources.quota.ledger import Ledger
from fakeapi.resources.quota.resource_list import ResourceList, added, amounts
from fakeapi.runtime.context import Context
from fakeapi.store.indexer import Change, Indexer

from .base import OpenShiftController


def _status(hard: Obj, used: ResourceList) -> Obj:
    status: Obj = {}
    put(status, "hard", hard)
    put(status, "used", {name: str(used[name]) for name in sorted(used)})
    return status


class ClusterQuotaController(OpenShiftController):
    name = "cluster-quota-reconciliation"
    manager = "cluster-policy-controller"
    resource = CLUSTER_RESOURCE_QUOTAS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._ledgers: dict[Key, dict[str, Ledger]] = {}  # by quota and namespace
        self._served = self.api.resources.revision

    def start(self) -> None:
        super().start()
        self.watch(NAMESPACES, lambda old, new: list(self._ledgers))
        self.context.observe(self._object_changed)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        key = key_of(new or old or {})
        if old is None or new is None or old["spec"] != new["spec"]:
            self._ledgers.pop(key, None)
        return (key,)

    def _object_changed(self, table: Indexer, change: Change) -> None:
        if self._served != self.api.resources.revision:  # other kinds can be counted now
            self._served, outdated, self._ledgers = self.api.resources.revision, self._ledgers, {}
            for key in outdated:
                self.enqueue(key)
        for key, ledgers in self._ledgers.items():
            ledger, obj = ledgers.get(change.key[0]), change.new.obj if change.new else None
            if (
                ledger
                and table.name in ledger.evaluators
                and ledger.record(table.name, change.key, obj, self.clock.now())
            ):
                self.enqueue(key)

    async def reconcile(self, key: Key) -> None:
        if (quota := self.api.find(CLUSTER_RESOURCE_QUOTAS, key)) is None:
            return
        spec, known = quota["spec"]["quota"], self._ledgers.get(key, NOTHING)
        names = sorted(name_of(each) for each in self.api.lookup(NAMESPACES) if selects(quota, each))
        ledgers = self._ledgers[key] = {name: known.get(name) or self._survey(spec, name) for name in names}
        # With no namespace, the total still lists each name, at zero.
        total, parts = ResourceList() if names else amounts(self._survey(spec, "").status({}).get("used", {})), []
        for name, ledger in ledgers.items():
            if (next_expiry := ledger.expire(self.api.tables, self.clock.now())) < math.inf:
                self.enqueue_at(key, next_expiry)
            parts.append({"namespace": name, "status": (status := ledger.status({}))})
            total = added(total, amounts(status.get("used", {})))
        status = {"total": _status(spec.get("hard", {}), total), "namespaces": parts or None}
        await self.api.set_status(CLUSTER_RESOURCE_QUOTAS, quota, status)

    def _survey(self, spec: Obj, namespace: str) -> Ledger:
        resources = {each.table: each for each in self.api.resources.stored() if each.namespaced}
        ledger = Ledger(spec, resources)
        for table in ledger.evaluators:
            for obj in self.api.in_namespace(resources[table], namespace):
                ledger.record(table, key_of(obj), obj, self.clock.now())
        return ledger
