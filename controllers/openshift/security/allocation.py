"""Gives each namespace a block of user IDs and an SELinux level of its own. Upstream: pkg/security/controller."""

from collections.abc import Collection, Hashable
from itertools import count

from fakeapi.meta.objects import Key, Obj, annotations_of, is_terminating, picked
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.security.ranges import BLOCK_SIZE, FIRST_UID, MCS, UID_RANGE, allotment

from ..base import OpenShiftController


def _by_range(namespace: Obj) -> Collection[Hashable]:
    return (annotations_of(namespace).get(UID_RANGE),)


class SecurityAllocationController(OpenShiftController):
    name = "namespace-security-allocation"
    manager = "cluster-policy-controller"
    resource = NAMESPACES

    async def reconcile(self, key: Key) -> None:
        namespace, table = self.api.find(NAMESPACES, key), self.api.table(NAMESPACES)
        if namespace is None or is_terminating(namespace) or UID_RANGE in annotations_of(namespace):
            return
        free = next(n for n in count() if not table.bucket(_by_range, f"{FIRST_UID + BLOCK_SIZE * n}/{BLOCK_SIZE}"))
        annotations = allotment(free) | picked(annotations_of(namespace), MCS)
        await self.api.patch(NAMESPACES, namespace, {"metadata": {"annotations": annotations}})
