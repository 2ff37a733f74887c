"""Gives a ClusterRole with an `aggregationRule` the rules of the ClusterRoles that it selects."""

from collections.abc import Collection, Hashable, Iterable

import orjson

from fakeapi.meta import selectors
from fakeapi.meta.objects import Key, Obj, key_of, labels_of, name_of
from fakeapi.registry import patching
from fakeapi.resources.rbac.role import CLUSTER_ROLES
from fakeapi.runtime.controller import Controller


def _aggregating(role: Obj) -> Collection[Hashable]:
    return (True,) if "aggregationRule" in role else ()


def _selectors(role: Obj) -> list[selectors.Selector]:
    return [selectors.of_label_selector(each) for each in role["aggregationRule"]["clusterRoleSelectors"]]


def distinct_rules(roles: Iterable[Obj]) -> list[Obj]:
    rules = (rule for role in roles for rule in role["rules"] or ())
    return list({orjson.dumps(rule, option=orjson.OPT_SORT_KEYS): rule for rule in rules}.values())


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
        rules = distinct_rules(
            source
            for selector in _selectors(role)
            for source in sorted(self.api.select(CLUSTER_ROLES, "", selector), key=name_of)
            if name_of(source) != key[1]
        )
        if rules != (role["rules"] or []):
            config = {"apiVersion": role["apiVersion"], "kind": role["kind"], "metadata": {"name": key[1]}}
            body = orjson.dumps(config | {"rules": rules} if rules else config)
            await patching.patch(self.api.call("patch", CLUSTER_ROLES, key), patching.APPLY_PATCH, body, force=True)
