"""Controllers that cost nothing until the cluster has an object for them.

Most clusters never hold a CronJob or a DaemonSet. Their controllers would still be imported at each start, made anew at
each reset, and told of each write to a pod. So such a controller is declared by name, and starts when the first object
appears. That is safe, because any controller may be made anew over a store that is already full.
"""

from collections.abc import Callable, Hashable
from pkgutil import resolve_name
from typing import NamedTuple

from fakeapi.store.indexes import Index, everything

from .context import Context
from .controller import Controller


class Dormant(NamedTuple):
    """Stands for a controller class in a list of controllers. `name`, `manager` and `openshift` are the class's own."""

    name: str
    place: str | Callable[[], type[Controller]]
    """Its module and its class, as in `package.module:Class`, or a function that imports it."""
    tables: tuple[str, ...]
    """It has nothing to do while these tables are empty."""
    filed: tuple[tuple[str, Index, Hashable], ...] = ()
    """An object of another table wakes it too, if the index files that object under the value."""
    manager: str = Controller.manager
    openshift: bool = False


Declared = type[Controller] | Dormant


def loaded(declared: Declared) -> type[Controller]:
    if not isinstance(declared, Dormant):
        return declared
    return resolve_name(declared.place) if isinstance(declared.place, str) else declared.place()


def start(declared: Declared, context: Context, rank: int) -> None:
    """Controllers hear of a write in the order of their ranks, whenever each of them has started."""
    if isinstance(declared, Dormant):
        wakes = [*((table, everything, None) for table in declared.tables), *declared.filed]
        rows = ((row, index, value) for table, index, value in wakes for row in context.table(table).rows.values())
        if not any(value in index(row.obj) for row, index, value in rows):
            _Alarm(declared, context, rank, wakes)
            return
    _run(loaded(declared), context, rank)


def _run(kind: type[Controller], context: Context, rank: int) -> None:
    controller = kind(context)
    controller.rank = rank
    controller.start()


class _Alarm:
    """Starts the controller within the write that wakes it, so that its work is queued as if it had always run."""

    def __init__(self, dormant: Dormant, context: Context, rank: int, wakes: list[tuple[str, Index, Hashable]]) -> None:
        self.name, self._dormant, self._context, self._rank = dormant.name, dormant, context, rank
        self._stops = [context.table(table).listen(self._ring, index, value, rank) for table, index, value in wakes]
        context.cleanups[self._stop] = None

    def _ring(self, change: object) -> None:
        try:
            self._wake()
        except (ImportError, OSError):  # this must not break the write, so a job tries again and reports it
            self._context.runner.enqueue(self, None)

    def _stop(self) -> None:
        while self._stops:
            self._stops.pop()()

    async def work(self, key: Hashable) -> None:
        self._wake()

    def _wake(self) -> None:
        if self._stops:
            kind = loaded(self._dormant)
            self._stop()
            _run(kind, self._context, self._rank)
