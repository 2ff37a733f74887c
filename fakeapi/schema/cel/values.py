"""The values of CEL. JSON's are Python's own, so an object needs no conversion, and the rest are defined here."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from .errors import CelError

NANOS = 10**9
_TIME_RANGE = range(-62135596800 * NANOS, 253402300800 * NANOS)
_MAX_SIZE = 64 << 20


class UInt(int):
    TYPE: ClassVar = "uint"


class Unordered(list[Any]):
    """A list whose `x-kubernetes-list-type` is `set`, or `map` if it has keys. Its order does not count."""

    def __init__(self, items: Iterable[Any], keys: tuple[str, ...] = ()) -> None:
        super().__init__(items)
        self.keys = keys

    def identity(self, item: Any) -> Any:
        return _hashable([item.get(key) for key in self.keys] if self.keys and isinstance(item, dict) else item)

    def merged(self, other: list[Any]) -> "Unordered":
        """An item of `other` replaces the one with its identity, or else comes last."""
        return Unordered({self.identity(item): item for item in (*self, *other)}.values(), self.keys)


@dataclass(frozen=True, order=True)
class Duration:
    TYPE: ClassVar = "google.protobuf.Duration"
    nanos: int

    def __post_init__(self) -> None:
        checked_int(self.nanos)


@dataclass(frozen=True, order=True)
class Timestamp:
    TYPE: ClassVar = "google.protobuf.Timestamp"
    nanos: int

    def __post_init__(self) -> None:
        if self.nanos not in _TIME_RANGE:
            raise CelError("timestamp overflow")


@dataclass(frozen=True)
class Optional:
    TYPE: ClassVar = "optional_type"
    value: Any
    present: bool = True


@dataclass(frozen=True)
class TypeName:
    TYPE: ClassVar = "type"
    name: str


NONE = Optional(None, present=False)
_NATIVE = {bool: "bool", int: "int", float: "double", str: "string", bytes: "bytes", list: "list", dict: "map"}


@cache
def _name_of_class(cls: type) -> str:
    return getattr(cls, "TYPE", "") or next(
        (name for base, name in _NATIVE.items() if issubclass(cls, base)), "null_type"
    )


def type_name(value: Any) -> str:
    return _name_of_class(type(value))  # type: ignore[arg-type]


def checked_int(value: int) -> int:
    if not -(2**63) <= value < 2**63:
        raise CelError("integer overflow")
    return value


def checked_uint(value: int) -> UInt:
    if not 0 <= value < 2**64:
        raise CelError("unsigned integer overflow")
    return UInt(value)


def check_size(size: int) -> None:
    """Stops an expression that doubles a value again and again before it uses up the memory."""
    if size > _MAX_SIZE:
        raise CelError(f"fakeapi makes no value of more than {_MAX_SIZE} characters or items")


def size_of(value: Any) -> int:
    """Returns the size by which costs are counted."""
    if isinstance(value, str | list | dict | bytes):
        return len(value)
    return size_of(value.value) if type(value) is Optional else 1


def equal(left: Any, right: Any) -> bool:
    """Numbers of different types may be equal. Unlike in Python, `true` is no number."""
    if type(left) is str or type(right) is str:
        return bool(left == right)
    if isinstance(left, dict):
        same_keys = isinstance(right, dict) and left.keys() == right.keys()
        return same_keys and all(equal(value, right[key]) for key, value in left.items())
    if isinstance(left, list):
        if not isinstance(right, list) or len(left) != len(right):
            return False
        if isinstance(left, Unordered):
            own = {left.identity(item): item for item in left}
            return all((key := left.identity(item)) in own and equal(own[key], item) for item in right)
        return all(map(equal, left, right))
    if type(left) is Optional:
        return type(right) is Optional and left.present == right.present and equal(left.value, right.value)
    return bool(left == right) and (type(left) is bool) == (type(right) is bool)


def contains(items: list[Any], wanted: Any) -> bool:
    return wanted in items if type(wanted) is str else any(equal(wanted, item) for item in items)


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset((key, _hashable(part)) for key, part in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
