"""Which projects a user sees: those whose namespace they may get."""

from collections.abc import Callable, Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import name_of
from fakeapi.registry import reads
from fakeapi.resources.rbac.binding import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from fakeapi.resources.rbac.role import CLUSTER_ROLES, ROLES
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call
from fakeapi.rest.options import Query
from fakeapi.store.indexer import Change
from fakeapi.store.watch import Event, Scope, Watch


def is_visible(call: Call, name: str) -> bool:
    attributes = Attributes(verb="get", group="", resource="namespaces", namespace=name, name=name)
    return call.registry.authorizer.decide(call.user, attributes).allowed


class ProjectWatch(Watch):
    """A project is also ADDED when the user gains access to it, and DELETED when they lose it."""

    def __init__(self, call: Call, query: Query) -> None:
        table, selected = call.table, reads.scope_of(call, query)
        self._call = call
        self._stops: list[Callable[[], None]] = []
        self._visible = {name for _, name in table.rows if is_visible(call, name)}
        scope = Scope(selected.index, selected.value, lambda obj: name_of(obj) in self._visible and selected.test(obj))
        initial: Iterable[Event] = ()
        missed: Iterable[Change] = ()
        if query.initial_events is False or (query.version and query.initial_events is None):
            missed = table.since(query.version) if query.version else ()
        else:
            initial = [Event("ADDED", row) for _, row in sorted(table.rows.items()) if scope.test(row.obj)]
        super().__init__(table, scope, initial, missed)
        policy = ROLES, ROLE_BINDINGS, CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS
        self._stops = [call.registry.table(resource).listen(self._policy_changed) for resource in policy]

    def _receive(self, change: Change) -> None:
        name = change.key[1]
        if change.old is None:
            (self._visible.add if is_visible(self._call, name) else self._visible.discard)(name)
        super()._receive(change)

    def _policy_changed(self, change: Change) -> None:
        rows, namespace = self._call.table.rows, change.key[0]
        for key in [("", namespace)] if namespace else rows:
            name, row = key[1], rows.get(key)
            if row is None or is_visible(self._call, name) == (name in self._visible):
                continue
            if name in self._visible:
                self._receive(Change(change.version, key, row, None))
                self._visible.remove(name)
            else:
                self._receive(Change(change.version, key, None, row))

    def end(self, error: ApiError | None = None) -> None:
        for stop in self._stops:
            stop()
        super().end(error)
