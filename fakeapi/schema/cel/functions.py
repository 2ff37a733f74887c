"""How the modules of `library` declare functions, and what a call costs when it runs."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from . import types
from .errors import CelError
from .types import Type
from .values import size_of

Cost = Callable[..., int]
"""Takes the arguments of a call."""


@dataclass(frozen=True)
class Overload:
    name: str
    is_method: bool
    params: tuple[Type, ...]
    """The receiver of a method comes first."""
    result: Type
    run: Callable[..., Any]
    cost: Cost | None
    """None stands for a cost of 1."""

    def takes(self, type_names: tuple[str, ...]) -> bool:
        return all(param.is_open or param.name == name for param, name in zip(self.params, type_names, strict=True))


def declare(functions: Mapping[str, Callable[..., Any]], cost: Cost | None = None) -> list[Overload]:
    """Each key is `result name parameters...`. A name that starts with a dot is a method, and `a|b` is either type."""
    found = []
    for signature, run in functions.items():
        result, name, *params = signature.split()
        for chosen in itertools.product(*(each.split("|") for each in params)):
            parsed = tuple(map(types.parse, chosen))
            found.append(Overload(name.removeprefix("."), name[0] == ".", parsed, types.parse(result), run, cost))
    return found


def scan(size: float) -> int:
    """Returns the cost of reading so many characters."""
    return math.ceil(size * 0.1)


def scans_first(first: Any, *others: Any) -> int:
    return scan(size_of(first))


def scans_first_twice(first: Any, *others: Any) -> int:
    return scan(size_of(first) * 2)


def regex_cost(text_size: int, pattern_size: int) -> int:
    return scan(text_size + 1) * math.ceil(pattern_size * 0.25)


def traverses_first(first: Any, *others: Any) -> int:
    if isinstance(first, str | bytes):
        return len(first.encode() if isinstance(first, str) else first) // 10
    if isinstance(first, dict):
        return sum(map(traverses_first, (*first, *first.values())))
    return sum(map(traverses_first, first)) if isinstance(first, list) else 1


def succeeds(function: Callable[..., object]) -> Callable[..., bool]:
    """Makes `isURL` of `url`, and the like."""

    def test(*args: Any) -> bool:
        try:
            function(*args)
        except CelError:
            return False
        return True

    return test
