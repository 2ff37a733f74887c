"""Upstream: customresourcevalidation/config."""

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Admission, Call


class DenyDeleteClusterConfiguration(Admission):
    operations = ("DELETE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if (call.resource.group, call.name) == (
            "config.openshift.io",
            "cluster",
        ) and call.resource.kind != "ClusterOperator":
            why = f"deleting required {call.resource.name} resource, named {call.name}, is not allowed"
            raise errors.forbidden(call.resource, call.name, why)
