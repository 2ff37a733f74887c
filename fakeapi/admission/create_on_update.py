"""An update or an apply that creates its object also needs the right to `create` it."""

from fakeapi.meta.objects import Obj
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Admission, Call


class CreateOnUpdate(Admission):
    operations = ("CREATE",)

    def handles(self, call: Call) -> bool:
        return call.verb in ("update", "patch")

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        wanted = Attributes("create", call.resource.group, call.resource.plural, "", call.namespace, call.name)
        call.registry.authorizer.require(call.user, wanted)
