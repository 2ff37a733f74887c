"""Finds what the modules of this package declare, so that adding a kind is adding a file."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import ModuleType
from typing import NamedTuple

from fakeapi.meta.objects import Obj
from fakeapi.meta.settings import Settings
from fakeapi.rest.interfaces import Resource

_WITHOUT_KINDS = ("enforcement",)
"""Packages that declare nothing, and that are imported only by what uses them."""


class Bootstrap(NamedTuple):
    """Objects that a new cluster has. They are created in `order`, with `manager` as their field manager."""

    order: int
    objects: Callable[[Settings], Iterable[Obj]]
    manager: str = "kube-apiserver"
    dated: Callable[[Obj, str], Obj] = lambda obj, now: obj
    """Adds the timestamps of one of the objects."""
    ready_made: bool = False
    """The objects are in stored form but for their UIDs and times, and go straight into the store, which is far
    cheaper than the write path. Their parts are shared with the store, so they must never change."""
    openshift: bool = False
    """A profile has these objects only where OpenShift is served."""


class Declared(NamedTuple):
    resources: list[Resource]
    bootstrap: list[Bootstrap]


@cache
def declared(*, openshift: bool) -> Declared:
    """Every Resource and Bootstrap that is the value of a module-level name."""
    modules = _modules(__name__.rpartition(".")[0], skip=_WITHOUT_KINDS if openshift else ("openshift",))
    values = {id(value): value for module in modules for value in vars(module).values()}.values()
    return Declared(
        [value for value in values if isinstance(value, Resource)],
        sorted((value for value in values if isinstance(value, Bootstrap)), key=lambda each: each.order),
    )


def served(settings: Settings) -> list[Resource]:
    return [
        each for each in declared(openshift=settings.openshift).resources if each.group not in settings.unserved_groups
    ]


def _modules(package: str, skip: tuple[str, ...] = ()) -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        name = f"{package}.{found.name}"
        if found.name not in skip:
            yield from _modules(name, skip) if found.ispkg else [importlib.import_module(name)]
