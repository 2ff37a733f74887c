"""The resourcequota controller: keeps `status.hard` and `status.used` true to the spec and to what exists.

Upstream: pkg/controller/resourcequota.
"""

import heapq
import math
from collections.abc import Iterable

from fakeapi.meta.objects import NOTHING, Key, Obj, key_of, put
from fakeapi.resources.core.resourcequota import RESOURCE_QUOTAS
from fakeapi.resources.quota.evaluators import Evaluator, evaluator_of
from fakeapi.resources.quota.resource_list import Amount, ResourceList, amounts
from fakeapi.resources.quota.scopes import terms_of
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller
from fakeapi.store.indexer import Change, Indexer

from .tables import Tables, states

RESYNC = 300.0
"""How long the real controller may leave a wrong status, such as a booking for a create that then failed."""
_DEFINITIONS = "customresourcedefinitions.apiextensions.k8s.io"


class Ledger:
    """What the objects of a namespace take of one quota. It is kept up write by write, so that no pass has to count."""

    def __init__(self, quota: Obj, tables: Iterable[str]) -> None:
        self._hard, self._terms = quota["spec"].get("hard", NOTHING), terms_of(quota["spec"])
        self.evaluators: dict[str, Evaluator] = {}
        self._totals: dict[str, dict[str, int]] = {}  # thousandths, by name and notation
        for table in tables:
            if (evaluator := evaluator_of(table)) and (names := list(filter(evaluator.measures, self._hard))):
                self.evaluators[table] = evaluator
                self._totals |= {name: {} for name in names}
        self._entries: dict[tuple[str, Key], tuple[ResourceList, float]] = {}
        self.expiries: list[tuple[float, str, Key]] = []

    def record(self, table: str, key: Key, obj: Obj | None, now: float) -> bool:
        """Whether that changes anything."""
        evaluator, nothing = self.evaluators[table], (ResourceList(), math.inf)
        before = self._entries.pop((table, key), nothing)
        usage, expires = nothing
        if obj is not None and all(evaluator.in_scope(term, obj) for term in self._terms):
            usage = {name: size for name, size in evaluator.usage(obj, now).items() if name in self._totals}
            expires = evaluator.expires(obj)
            self._entries[table, key] = usage, expires
        if (usage, expires) == before:
            return False
        if expires != before[1] and now < expires < math.inf:
            heapq.heappush(self.expiries, (expires, table, key))
        for sign, sizes in ((1, usage), (-1, before[0])):
            for name, (millis, notation) in sizes.items():
                put(self._totals[name], notation, self._totals[name].get(notation, 0) + sign * millis)
        return True

    def status(self, present: Obj) -> Obj:
        """A figure that is right stays as it is written, and so does one for a kind that is not served."""
        used = {name: figure for name, figure in present.get("used", NOTHING).items() if name in self._hard}
        known = amounts(used)
        for name, parts in self._totals.items():
            total = Amount(sum(parts.values()), next(iter(parts), ""))
            if name not in known or known[name].millis != total.millis:
                used[name] = str(total)
        return {name: part for name, part in (("hard", self._hard), ("used", dict(sorted(used.items())))) if part}


class ResourceQuotaController(Controller):
    name = "resourcequota"
    resource = RESOURCE_QUOTAS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tables = Tables(self.api.resources)
        self._ledgers: dict[str, dict[str, Ledger]] = {}  # by namespace and name
        self._served = -1

    def start(self) -> None:
        super().start()
        self.context.observe(self._object_changed)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        key = namespace, name = key_of(new or old or {})
        ledgers = self._ledgers.get(namespace, {})
        if old is None or new is None or old["spec"] != new["spec"]:
            if ledgers.pop(name, None) and not ledgers:
                del self._ledgers[namespace]
            return (key,)
        # Admission books an object just before it is stored, which then brings a pass at once.
        if name in ledgers and ledgers[name].status(new["status"]) != new["status"]:
            self.enqueue_at(key, self.clock.now() + RESYNC)
        return ()

    def _object_changed(self, table: Indexer, change: Change) -> None:
        if not self._ledgers:
            return
        if table.name == _DEFINITIONS or self._served != self.api.resources.revision:
            self._forget_all()
        for name, ledger in self._ledgers.get(change.key[0], NOTHING).items():
            if table.name in ledger.evaluators and ledger.record(
                table.name, change.key, states(change)[1], self.clock.now()
            ):
                self.enqueue((change.key[0], name))

    def _forget_all(self) -> None:
        """Other kinds are served now, so other names can be counted."""
        for namespace, ledgers in self._ledgers.items():
            for name in ledgers:
                self.enqueue((namespace, name))
        self._ledgers.clear()
        self._served = self.api.resources.revision

    async def reconcile(self, key: Key) -> None:
        if (quota := self.api.find(RESOURCE_QUOTAS, key)) is None:
            return
        if self._served != self.api.resources.revision:
            self._forget_all()
        now = self.clock.now()
        ledger = self._ledgers.get(key[0], NOTHING).get(key[1]) or self._survey(quota)
        while ledger.expiries and ledger.expiries[0][0] <= now:
            _, table, due = heapq.heappop(ledger.expiries)
            ledger.record(table, due, self.api.tables[table].find(due), now)
        if ledger.expiries:
            self.enqueue_at(key, ledger.expiries[0][0])
        await self.api.set_status(RESOURCE_QUOTAS, quota, ledger.status(quota["status"]))

    def _survey(self, quota: Obj) -> Ledger:
        (namespace, name), resources = key_of(quota), self._tables.resources
        ledger = Ledger(quota, (table for table, resource in resources.items() if resource.namespaced))
        for table in ledger.evaluators:
            for obj in self.api.in_namespace(resources[table], namespace):
                ledger.record(table, key_of(obj), obj, self.clock.now())
        self._ledgers.setdefault(namespace, {})[name] = ledger
        return ledger
