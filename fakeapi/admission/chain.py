"""Runs admission plugins in order. Upstream: k8s.io/apiserver/pkg/admission/chain.go."""

from collections.abc import Awaitable, Callable, Iterable

from fakeapi.meta.objects import Obj
from fakeapi.rest.interfaces import Admission, Call


def operation_of(call: Call, new: Obj | None, old: Obj | None) -> str:
    if old is not None:
        return "DELETE" if new is None else "UPDATE"
    return "CONNECT" if call.verb == "connect" else "CREATE"


_Case = tuple[str, str, str, bool, bool]
_Steps = list[tuple[Callable[[Call, Obj | None, Obj | None], Awaitable[None]], str]]
"""The methods of the plugins that may have a say, each with the table that configures it, if there is one."""


class Chain(Admission):
    def __init__(self, plugins: Iterable[Admission]) -> None:
        self._plugins = list(plugins)
        self._mutating: dict[_Case, _Steps] = {}
        self._validating: dict[_Case, _Steps] = {}

    def _choose(self, step: str, call: Call, new: Obj | None, old: Obj | None) -> _Steps:
        operation, target = operation_of(call, new, old), f"{call.resource.name}/{call.subresource}".removesuffix("/")
        return [
            (getattr(plugin, step), plugin.configured_by.table if plugin.configured_by else "")
            for plugin in self._plugins
            if operation in plugin.operations
            and (plugin.resources is None or target in plugin.resources)
            and getattr(type(plugin), step) is not getattr(Admission, step)
            and plugin.handles(call)
        ]

    async def mutate(self, call: Call, draft: Obj | None, old: Obj | None) -> None:
        case = call.verb, call.resource.name, call.subresource, draft is None, old is None
        if (steps := self._mutating.get(case)) is None:
            steps = self._mutating[case] = self._choose("mutate", call, draft, old)
        tables = call.registry.store.tables
        for step, table in steps:
            if not table or (table in tables and tables[table].rows):
                await step(call, draft, old)

    async def validate(self, call: Call, new: Obj | None, old: Obj | None) -> None:
        case = call.verb, call.resource.name, call.subresource, new is None, old is None
        if (steps := self._validating.get(case)) is None:
            steps = self._validating[case] = self._choose("validate", call, new, old)
        tables = call.registry.store.tables
        for step, table in steps:
            if not table or (table in tables and tables[table].rows):
                await step(call, new, old)
