"""`quantity('1Gi')` and its methods. Upstream: k8s.io/apiserver/pkg/cel/library/quantity.go."""

from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from fakeapi.meta import quantity

from .. import types
from ..errors import CelError
from ..functions import declare, scans_first, succeeds


@dataclass(frozen=True)
class Quantity:
    TYPE: ClassVar = types.opaque("quantity", "kubernetes.Quantity").name
    amount: Fraction


def parse(text: str) -> Quantity:
    try:
        return Quantity(quantity.parse(text))
    except ValueError as error:
        raise CelError(str(error)) from None


def _amount(value: Quantity | int) -> Fraction | int:
    return value if isinstance(value, int) else value.amount


def _compare(left: Quantity, right: Quantity | int) -> int:
    return (left.amount > _amount(right)) - (left.amount < _amount(right))


def _is_integer(value: Quantity) -> bool:
    return value.amount.denominator == 1 and abs(value.amount) < 2**63


def _as_integer(value: Quantity) -> int:
    if not _is_integer(value):
        raise CelError("cannot convert value to integer")
    return int(value.amount)


def _as_float(value: Quantity) -> float:
    return float(value.amount) if abs(value.amount) < 10**308 else _compare(value, 0) * float("inf")


OVERLOADS = [
    *declare({"quantity quantity string": parse, "bool isQuantity string": succeeds(parse)}, scans_first),
    *declare(
        {
            "int sign quantity": lambda value: _compare(value, 0),
            "int .compareTo quantity quantity": _compare,
            "bool .isGreaterThan quantity quantity": lambda left, right: _compare(left, right) > 0,
            "bool .isLessThan quantity quantity": lambda left, right: _compare(left, right) < 0,
            "quantity .add quantity quantity|int": lambda left, right: Quantity(left.amount + _amount(right)),
            "quantity .sub quantity quantity|int": lambda left, right: Quantity(left.amount - _amount(right)),
            "bool .isInteger quantity": _is_integer,
            "int .asInteger quantity": _as_integer,
            "double .asApproximateFloat quantity": _as_float,
        }
    ),
]
