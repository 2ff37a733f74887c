"""Gives a ClusterRole with an `aggregationRule` the rules of the ClusterRoles that it selects.

Upstream: pkg/controller/clusterroleaggregation.
"""

from collections.abc import Collection, Hashable, Iterable

import orjson

from fakeapi.meta import selectors
from fakeapi.meta.objects import Key, Obj, key_of, labels_of, name_of
from fakeapi.resources.rbac.role import CLUSTER_ROLES
from fakeapi.runtime.controller import Controller


def _aggregating(role: Obj) -> Collection[Hashable]:
    return (True,) if "aggregationRule" in role else ()


def _selectors(role: Obj) -> list[selectors.Selector]:
    return [selectors.of_label_selector(each) for each in role["aggregationRule"]["clusterRoleSelectors"]]


def distinct_rules(roles: Iterable[Obj]) -> list[Obj]:
    rules = (rule for role in roles for rule in role["rules"] or ())
    return list(_by_text(rules).values())


def _by_text(rules: Iterable[Obj]) -> dict[bytes, Obj]:
    return {orjson.dumps(rule, option=orjson.OPT_SORT_KEYS): rule for rule in rules}


class ClusterRoleAggregation(Controller):
    name = "clusterrole-aggregation"
    resource = CLUSTER_ROLES
    manager = "clusterrole-aggregation-controller"

    def start(self) -> None:
        self._is_starting = True  # every aggregating role gets a look anyway, so no selector needs matching
        super().start()
        self._is_starting = False

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if self._is_starting:
            return (key_of(new),) if new is not None and _aggregating(new) else ()
        changed = [role for role in (old, new) if role is not None]
        return [
            key_of(role)
            for role in self.api.lookup(CLUSTER_ROLES, _aggregating, True)
            if name_of(role) == name_of(changed[0])
            or any(selector.matches(labels_of(each)) for selector in _selectors(role) for each in changed)
        ]

    async def reconcile(self, key: Key) -> None:
        if (role := self.api.find(CLUSTER_ROLES, key)) is None or "aggregationRule" not in role:
            return
        rules, present = distinct_rules(self._sources(role)), role["rules"] or []
        # Roles that aggregate each other would pass their rules round for ever, each time in another order.
        if rules != present and not (_by_text(rules) == _by_text(present) and self._feeds_itself(role)):
            config = {"apiVersion": role["apiVersion"], "kind": role["kind"], "metadata": {"name": key[1]}}
            await self.api.apply(CLUSTER_ROLES, config | {"rules": rules} if rules else config)

    def _sources(self, role: Obj) -> list[Obj]:
        return [
            source
            for selector in _selectors(role)
            for source in sorted(self.api.select(CLUSTER_ROLES, "", selector), key=name_of)
            if name_of(source) != name_of(role)
        ]

    def _feeds_itself(self, role: Obj) -> bool:
        reached, waiting = set[str](), [role]
        while waiting:
            found = [each for each in self._sources(waiting.pop()) if name_of(each) not in reached]
            reached.update(map(name_of, found))
            waiting += filter(_aggregating, found)
        return name_of(role) in reached
