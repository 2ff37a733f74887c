"""Keeps the status of each ClusterResourceQuota true to the namespaces that it selects.

Upstream: pkg/quota/clusterquotareconciliation in openshift/cluster-policy-controller.
"""

from collections.abc import Iterable

from fakeapi.meta.objects import Key, Obj, name_of, put
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.quota.clusterresourcequota import CLUSTER_RESOURCE_QUOTAS, selects
from fakeapi.resources.quota.evaluators import Evaluator, evaluator_of
from fakeapi.resources.quota.resource_list import ZERO, ResourceList, added
from fakeapi.resources.quota.scopes import terms_of
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.context import Context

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
        self._followed: set[str] = set()

    def _follow(self, resource: Resource) -> None:
        """A kind is watched only once a quota counts it."""
        if resource.table not in self._followed:
            self._followed.add(resource.table)
            self.watch(resource, self._all_quotas)

    def _all_quotas(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return list(self.api.table(CLUSTER_RESOURCE_QUOTAS).rows)

    async def reconcile(self, key: Key) -> None:
        if (quota := self.api.find(CLUSTER_RESOURCE_QUOTAS, key)) is None:
            return
        spec = quota["spec"]["quota"]
        hard, counted, nothing = spec.get("hard", {}), [], ResourceList()
        self._follow(NAMESPACES)
        for resource in self.api.resources.stored():
            evaluator = evaluator_of(resource.table) if resource.namespaced else None
            if evaluator is not None and (names := list(filter(evaluator.measures, hard))):
                self._follow(resource)
                counted.append((resource, evaluator))
                nothing |= dict.fromkeys(names, ZERO)
        total, parts = nothing, []
        for name in sorted(name_of(each) for each in self.api.lookup(NAMESPACES) if selects(quota, each)):
            used = nothing
            for resource, evaluator in counted:
                used = added(used, self._usage(spec, resource, evaluator, name))
            total = added(total, used)
            parts.append({"namespace": name, "status": _status(hard, used)})
        await self.api.set_status(
            CLUSTER_RESOURCE_QUOTAS, quota, {"total": _status(hard, total), "namespaces": parts or None}
        )

    def _usage(self, spec: Obj, resource: Resource, evaluator: Evaluator, namespace: str) -> ResourceList:
        used, terms = ResourceList(), terms_of(spec)
        for obj in self.api.in_namespace(resource, namespace):
            if all(evaluator.in_scope(term, obj) for term in terms):
                usage = evaluator.usage(obj, self.clock.now())
                used = added(used, {name: size for name, size in usage.items() if name in spec["hard"]})
        return used
