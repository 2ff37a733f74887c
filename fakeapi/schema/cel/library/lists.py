"""Kubernetes' functions of lists, and CEL's `sets`. Upstream: k8s.io/apiserver/pkg/cel/library/lists.go."""

import itertools
from collections.abc import Callable
from typing import Any

from ..errors import CelError
from ..functions import declare, traverses_first
from ..values import Duration, UInt, checked_int, checked_uint, contains, equal, type_name

_ORDERED = ("int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes")
_ZEROS = {"int": 0, "uint": UInt(0), "double": 0.0, "duration": Duration(0)}


def _comparable(items: list[Any]) -> list[Any]:
    names = set(map(type_name, items))
    is_mixed = len(names) > 1 and not names <= {"int", "uint", "double"}
    if is_mixed or not all(name.rpartition(".")[2].lower() in _ORDERED for name in names):
        raise CelError("no such overload")
    return items


def _is_sorted(items: list[Any]) -> bool:
    return all(left <= right for left, right in itertools.pairwise(_comparable(items)))


def _pick(choose: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
    def pick(items: list[Any]) -> Any:
        if not items:
            raise CelError(f"{choose.__name__} called on empty list")
        return choose(_comparable(items))

    return pick


def _sum_from(zero: Any) -> Callable[[list[Any]], Any]:
    def total(items: list[Any]) -> Any:
        match list(set(map(type_name, items))):
            case []:
                return zero
            case ["int"]:
                return checked_int(sum(items))
            case ["uint"]:
                return checked_uint(sum(items))
            case ["double"]:
                return sum(items)
            case [Duration.TYPE]:
                return Duration(sum(item.nanos for item in items))
        raise CelError("no such overload")

    return total


def _places(items: list[Any], wanted: Any) -> list[int]:
    return [place for place, item in enumerate(items) if equal(item, wanted)] or [-1]


def _includes(items: list[Any], others: list[Any]) -> bool:
    return all(contains(items, each) for each in others)


OVERLOADS = [
    *declare(
        {
            **{f"bool .isSorted list<{of}>": _is_sorted for of in _ORDERED},
            **{f"{of} .{choose.__name__} list<{of}>": _pick(choose) for of in _ORDERED for choose in (min, max)},
            **{f"{of} .sum list<{of}>": _sum_from(zero) for of, zero in _ZEROS.items()},
            "int .indexOf list<$A> $A": lambda items, wanted: _places(items, wanted)[0],
            "int .lastIndexOf list<$A> $A": lambda items, wanted: _places(items, wanted)[-1],
        },
        traverses_first,
    ),
    *declare(
        {
            "bool sets.contains list<$A> list<$A>": _includes,
            "bool sets.intersects list<$A> list<$A>": lambda left, right: any(contains(left, each) for each in right),
        },
        lambda left, right: 1 + len(left) * len(right),
    ),
    *declare(
        {
            "bool sets.equivalent list<$A> list<$A>": lambda left, right: (
                _includes(left, right) and _includes(right, left)
            )
        },
        lambda left, right: 1 + 2 * len(left) * len(right),
    ),
]
