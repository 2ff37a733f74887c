"""Guards the objects that configure the cluster. Upstream: admission/customresourcevalidation."""

from fakeapi.meta import errors, field
from fakeapi.meta.objects import Obj, name_of
from fakeapi.rest.interfaces import Admission, Call

_GROUP = "config.openshift.io"
_SINGLETONS = "apiservers authentications consoles featuregates images oauths projects schedulers"


class DenyDeleteClusterConfiguration(Admission):
    operations = ("DELETE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if call.resource.group == _GROUP and call.name == "cluster" and call.resource.kind != "ClusterOperator":
            why = f"deleting required {call.resource.name} resource, named {call.name}, is not allowed"
            raise errors.forbidden(call.resource, call.name, why)


class ValidateConfiguration(Admission):
    """Only the object named `cluster` counts, so no other may exist. Upstream has a plugin for each kind."""

    resources = tuple(f"{plural}.{_GROUP}" for plural in _SINGLETONS.split())
    operations = ("CREATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        assert new is not None
        if (name := name_of(new)) != "cluster":
            problem = field.invalid("metadata.name", name, "must be cluster")
            raise errors.invalid(_GROUP, call.resource.kind, name, [problem])
