"""The running total of a quota's usage in one namespace."""

import heapq
import math
from collections.abc import Iterable, Mapping

from fakeapi.meta.objects import NOTHING, Key, Obj, put
from fakeapi.store.indexer import Indexer

from .evaluators import Evaluator, evaluator_of
from .resource_list import Amount, ResourceList, amounts
from .scopes import terms_of


class Ledger:
    """What the objects of a namespace take of one quota. It is kept up write by write, so that no pass has to count."""

    def __init__(self, spec: Obj, tables: Iterable[str]) -> None:
        self._hard, self._terms = spec.get("hard", NOTHING), terms_of(spec)
        self.evaluators: dict[str, Evaluator] = {}
        self._totals: dict[str, dict[str, int]] = {}  # thousandths, by name and notation
        for table in tables:
            if (evaluator := evaluator_of(table)) and (names := list(filter(evaluator.measures, self._hard))):
                self.evaluators[table] = evaluator
                self._totals |= {name: {} for name in names}
        self._entries: dict[tuple[str, Key], tuple[ResourceList, float]] = {}
        self._expiries: list[tuple[float, str, Key]] = []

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
            heapq.heappush(self._expiries, (expires, table, key))
        for sign, sizes in ((1, usage), (-1, before[0])):
            for name, (millis, notation) in sizes.items():
                put(self._totals[name], notation, self._totals[name].get(notation, 0) + sign * millis)
        return True

    def expire(self, tables: Mapping[str, Indexer], now: float) -> float:
        """Takes another look at the objects that have stopped counting by now. Returns when the next one will."""
        while self._expiries and self._expiries[0][0] <= now:
            _, table, key = heapq.heappop(self._expiries)
            self.record(table, key, tables[table].find(key), now)
        return self._expiries[0][0] if self._expiries else math.inf

    def status(self, present: Obj) -> Obj:
        """A figure that is right stays as it is written, and so does one for a kind that is not served."""
        used = {name: figure for name, figure in present.get("used", NOTHING).items() if name in self._hard}
        known = amounts(used)
        for name, parts in self._totals.items():
            total = Amount(sum(parts.values()), next(iter(parts), ""))
            if name not in known or known[name].millis != total.millis:
                used[name] = str(total)
        return {name: part for name, part in (("hard", self._hard), ("used", dict(sorted(used.items())))) if part}
