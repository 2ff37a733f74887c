"""The steps of the write path that look beyond the one object."""

from dataclasses import replace

from fakeapi.meta.objects import Obj
from fakeapi.rest.call import Call


class Admission:
    """A plugin. It refuses by raising ApiError. On a create, `old` is None; on a delete, the new object is."""

    order = 50
    """Plugins run from the lowest to the highest."""
    resources: tuple[str, ...] | None = None
    """Such as `pods`, `pods/status` or `deployments.apps`. None for all, subresources included."""
    operations: tuple[str, ...] = ("CREATE", "UPDATE")

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        """Edits the draft in place. In a write to `status`, its other parts may be the stored ones."""

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        pass


def operation_of(call: Call, new: Obj | None, old: Obj | None) -> str:
    if old is not None:
        return "DELETE" if new is None else "UPDATE"
    return "CONNECT" if call.verb == "connect" else "CREATE"


class Chain:
    def __init__(self, plugins: list[Admission]) -> None:
        self._plugins = sorted(plugins, key=lambda plugin: plugin.order)
        self._chosen: dict[tuple[str, str, str, str], list[Admission]] = {}

    def _choose(self, step: str, call: Call, new: Obj | None, old: Obj | None) -> list[Admission]:
        operation = operation_of(call, new, old)
        case = step, operation, call.resource.name, call.subresource
        if (plugins := self._chosen.get(case)) is None:
            target = f"{call.resource.name}/{call.subresource}".removesuffix("/")
            plugins = self._chosen[case] = [
                plugin
                for plugin in self._plugins
                if operation in plugin.operations
                and (plugin.resources is None or target in plugin.resources)
                and getattr(type(plugin), step) is not getattr(Admission, step)
            ]
        return plugins

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        for plugin in self._choose("mutate", call, draft, old):
            await plugin.mutate(call, draft, old)

    async def mutate_again(self, call: Call, draft: Obj | None, old: Obj | None, *, before: Admission) -> None:
        """Lets the earlier plugins see what a later one added."""
        for plugin in self._choose("mutate", call, draft, old):
            if plugin.order < before.order:
                await plugin.mutate(call, draft, old)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        for plugin in self._choose("validate", call, new, old):
            await plugin.validate(call, new, old)

    async def connect(self, call: Call, options: Obj) -> None:
        """Admits a stream, such as an exec. `options` has its `apiVersion` and `kind`, and may be edited."""
        connecting = replace(call, verb="connect")
        await self.mutate(connecting, options, None)
        await self.validate(connecting, options, None)
