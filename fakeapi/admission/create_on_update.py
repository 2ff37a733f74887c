"""An update or an apply that creates its object also needs the right to `create` it."""

from fakeapi.auth.rbac import Attributes, require
from fakeapi.meta.objects import Obj
from fakeapi.rest.call import Call

from .chain import Admission


class CreateOnUpdate(Admission):
    order = 0
    operations = ("CREATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if call.verb in ("update", "patch"):
            wanted = Attributes("create", call.resource.group, call.resource.plural, "", call.namespace, call.name)
            require(call.registry, call.user, wanted)


CREATE_ON_UPDATE = CreateOnUpdate()
