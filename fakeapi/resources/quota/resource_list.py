"""Sums of quantities that keep their notation, since messages and statuses show it."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_pod_level_resource, is_sidecar
from fakeapi.meta import quantity
from fakeapi.meta.objects import NOTHING, Obj


class Amount(NamedTuple):
    millis: int
    notation: str = ""
    """A suffix of the family in which it is written: binary, with an exponent, or none for decimal."""

    def __str__(self) -> str:
        return quantity.render(Fraction(self.millis, 1000), self.notation)

    def plus(self, other: "Amount") -> "Amount":
        """The first term that is not zero decides the notation."""
        return Amount(self.millis + other.millis, self.notation if self.millis else other.notation)


ResourceList = dict[str, Amount]
ZERO, ONE = Amount(0), Amount(1000)


@lru_cache(maxsize=4096)
def amount(text: str) -> Amount:
    notation = "Ki" if text.endswith("i") else "e0" if "e" in text else ""
    return Amount(quantity.millis(text), notation)


def amounts(quantities: Mapping[str, str]) -> ResourceList:
    return {name: amount(text) for name, text in quantities.items()}


def added(first: ResourceList, second: ResourceList) -> ResourceList:
    return first | {name: first.get(name, ZERO).plus(more) for name, more in second.items()}


def larger(first: ResourceList, second: ResourceList) -> ResourceList:
    return first | {name: it for name, it in second.items() if name not in first or it.millis > first[name].millis}


def of_container(container: Obj, section: str) -> ResourceList:
    """Returns a container's `requests` or `limits`."""
    return amounts(container.get("resources", NOTHING).get(section, NOTHING))


def of_pod(spec: Obj, section: str, instead: Mapping[str, ResourceList] = NOTHING) -> ResourceList:
    """The most in use at one time, overhead aside. `instead` overrides what containers say, by their names."""
    total: ResourceList = {}
    sidecars: ResourceList = {}
    peak: ResourceList = {}
    for container in spec["containers"] or ():
        total = added(total, instead.get(container["name"]) or of_container(container, section))
    for container in spec.get("initContainers", ()):
        if is_sidecar(container):
            sidecars = added(sidecars, instead.get(container["name"]) or of_container(container, section))
        else:
            peak = larger(peak, added(of_container(container, section), sidecars))
    own = {name: it for name, it in of_container(spec, section).items() if is_pod_level_resource(name)}
    return larger(added(total, sidecars), peak) | own
