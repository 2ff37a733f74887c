"""Kinds that a real cluster has as CRDs, and that fakeapi serves without their schemas.

A user who wants one validated installs its CRD, which then takes the stand-in's place until it is deleted.
"""

from collections.abc import Iterable
from functools import cached_property

from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.served import group_rank, version_rank
from fakeapi.rest.strategy import Strategy
from fakeapi.schema.model import Schema

_ANY_OBJECT = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


class CustomLikeStrategy(Strategy):
    """The ways of a custom resource, for a kind that is one on a real cluster."""

    built_in = False
    counts_generations = True
    needs_resource_version = True

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return new | {"metadata": None} != old | {"metadata": None}


class StandInStrategy(CustomLikeStrategy):
    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return [f"fakeapi stores this {new['kind']} but does not validate it or act on it"]


class LastInDiscovery(Resource):
    """A name such as `networks` means a user's own kind, if there is one, and `images` the built-in one."""

    @cached_property
    def priority(self) -> tuple[object, ...]:
        return group_rank(self.group) + 1, True, self.group, version_rank(self.version)


class StandIn(LastInDiscovery):
    @cached_property
    def schema(self) -> Schema:
        from fakeapi.schema.structural import shape

        return shape.of_resource(_ANY_OBJECT, ".".join([*reversed(self.group.split(".")), self.version, self.kind]))


def stand_in(
    api_version: str,
    kind: str,
    *short_names: str,
    namespaced: bool = False,
    plural: str = "",
    strategy: Strategy | None = None,
    columns: tuple[Column, ...] = (NAME, AGE),
) -> Resource:
    return StandIn(
        api_version=api_version,
        kind=kind,
        plural=plural or f"{kind.lower()}s",
        short_names=short_names,
        namespaced=namespaced,
        strategy=strategy or StandInStrategy(),
        subresources=(STATUS,),
        columns=columns,
        own_openapi=_ANY_OBJECT,
    )
