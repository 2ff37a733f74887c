"""An update or an apply that creates its object also needs the right to `create` it."""

from fakeapi.meta.objects import Obj
from fakeapi.registry.admission import Admission
from fakeapi.registry.call import Call

from .authorizer import Attributes, require


class CreateOnUpdate(Admission):
    order = 0
    operations = ("CREATE",)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        if call.verb in ("update", "patch"):
            wanted = Attributes("create", call.resource.group, call.resource.plural, "", call.namespace, call.name)
            require(call.registry, call.user, wanted)


CREATE_ON_UPDATE = CreateOnUpdate()
