"""Runs admission plugins in order. Upstream: k8s.io/apiserver/pkg/admission/chain.go."""

from collections.abc import Iterable

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Admission, Call


def operation_of(call: Call, new: Obj | None, old: Obj | None) -> str:
    if old is not None:
        return "DELETE" if new is None else "UPDATE"
    return "CONNECT" if call.verb == "connect" else "CREATE"


class Chain(Admission):
    def __init__(self, plugins: Iterable[Admission]) -> None:
        self._plugins = list(plugins)
        self._chosen: dict[tuple[str, str, str, str], list[tuple[Admission, str]]] = {}

    def _choose(self, step: str, call: Call, new: Obj | None, old: Obj | None) -> list[tuple[Admission, str]]:
        """Returns the plugins that may have a say, each with the table that configures it, if there is one."""
        operation = operation_of(call, new, old)
        case = step, operation, call.resource.name, call.subresource
        if (plugins := self._chosen.get(case)) is None:
            target = f"{call.resource.name}/{call.subresource}".removesuffix("/")
            plugins = self._chosen[case] = [
                (plugin, plugin.configured_by.table if plugin.configured_by else "")
                for plugin in self._plugins
                if operation in plugin.operations
                and (plugin.resources is None or target in plugin.resources)
                and getattr(type(plugin), step) is not getattr(Admission, step)
            ]
        return plugins

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        tables = call.registry.store.tables
        for plugin, table in self._choose("mutate", call, draft, old):
            if not table or (table in tables and tables[table].rows):
                await plugin.mutate(call, draft, old)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        tables = call.registry.store.tables
        for plugin, table in self._choose("validate", call, new, old):
            if not table or (table in tables and tables[table].rows):
                await plugin.validate(call, new, old)
