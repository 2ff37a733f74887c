"""A write must fit into each ClusterResourceQuota that selects its namespace, and is booked there.

Upstream: pkg/admission/quota/clusterresourcequota in openshift/apiserver-library-go.
"""

from fakeapi.meta.identity import API_SERVER_USER
from fakeapi.meta.objects import Obj, merged, name_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.quota.clusterresourcequota import CLUSTER_RESOURCE_QUOTAS, applied_to
from fakeapi.resources.openshift.security.ranges import is_exempt
from fakeapi.resources.quota.evaluators import evaluator_of
from fakeapi.rest.interfaces import Admission, Call

from ..resource_quota import charged_quotas


class ClusterResourceQuota(Admission):
    configured_by = CLUSTER_RESOURCE_QUOTAS

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        registry = call.registry
        if not call.has_own_kind:
            return
        namespace, evaluator = registry.find(NAMESPACES, ("", call.namespace)), evaluator_of(call.resource.name)
        if namespace is None or is_exempt(namespace) or evaluator is None:
            return
        if call.subresource if old is None else not evaluator.charges_update(call.subresource, new, old):
            return
        plain = [
            {"metadata": each["metadata"], "spec": each["spec"]["quota"], "status": each["status"]["total"]}
            for each in applied_to(registry, namespace)
        ]
        for quota in charged_quotas(call, evaluator, plain, new, old):
            if not call.dry_run:
                await _book(call, quota)


async def _book(call: Call, quota: Obj) -> None:
    write = Call(call.registry, "update", CLUSTER_RESOURCE_QUOTAS, "", name_of(quota), "status", API_SERVER_USER)
    await call.registry.modify(write, lambda current: merged(current, {"status": {"total": quota["status"]}}))
