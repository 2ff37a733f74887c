"""CEL's operators, conversions and optional values."""

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ..errors import CelError
from ..functions import declare, scan, scans_first
from ..values import (
    NONE,
    Optional,
    TypeName,
    Unordered,
    check_size,
    checked_int,
    checked_uint,
    contains,
    equal,
    size_of,
    type_name,
)

_ORDERS = {"_<_": operator.lt, "_<=_": operator.le, "_>_": operator.gt, "_>=_": operator.ge}
_NUMBER = "int|uint|double"
_BOOLS = dict.fromkeys(("1", "t", "T", "true", "TRUE", "True"), True)
_BOOLS |= dict.fromkeys(("0", "f", "F", "false", "FALSE", "False"), False)


def lookup(holder: Any, key: Any) -> Optional:
    """Runs `holder[?key]`."""
    if type(holder) is Optional:
        return lookup(holder.value, key) if holder.present else NONE
    if isinstance(holder, dict):
        if not isinstance(key, str | int | float):
            raise CelError(f"invalid qualifier type: {type_name(key)}")
        return Optional(holder[key]) if key in holder or hasattr(holder, "__missing__") else NONE
    if not isinstance(holder, list):
        return NONE
    if type_name(key) not in ("int", "uint", "double"):
        raise CelError(f"unsupported index type '{type_name(key)}' in list")
    if isinstance(key, float) and not key.is_integer():
        raise CelError(f"unsupported index value {shown(key)} in list")
    return Optional(holder[int(key)]) if 0 <= key < len(holder) else NONE


def index(holder: Any, key: Any) -> Any:
    """Runs `holder[key]`."""
    found = lookup(holder, key)
    if type(holder) is Optional:
        return found
    if not found.present:
        raise CelError(f"{'index out of bounds' if isinstance(holder, list) else 'no such key'}: {shown(key)}")
    return found.value


def shown(value: Any) -> str:
    """Returns a scalar as Go's `%v` prints it."""
    if not isinstance(value, float):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "+Inf" if value > 0 else "-Inf"
    exact = Decimal(repr(value)).normalize()
    if -4 <= exact.adjusted() < 6:
        return f"{exact:f}"
    return f"{exact.scaleb(-exact.adjusted()):f}e{exact.adjusted():+03d}"


def _quotient(left: int, right: int) -> int:
    if right == 0:
        raise CelError("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _remainder(left: int, right: int) -> int:
    if right == 0:
        raise CelError("modulus by zero")
    return left - right * checked_int(_quotient(left, right)) if left < 0 else left % abs(right)


def _divide(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _within(check: Callable[[int], int], compute: Callable[..., int]) -> Callable[..., int]:
    return lambda *args: check(compute(*args))


def _joined(left: Any, right: Any) -> Any:
    check_size(len(left) + len(right))
    if isinstance(left, list):
        return left.merged(right) if isinstance(left, Unordered) else [*left, *right]
    return left + right


def _from_text(name: str, form: str, convert: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if re.fullmatch(form, text):
                return convert(text)
        except (CelError, KeyError, ValueError):
            pass
        raise CelError(f"type conversion error from 'string' to '{name}'")

    return parse


def _truncated(value: float) -> int:
    return int(value) if math.isfinite(value) else 2**64


def _decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise CelError("invalid UTF-8 in bytes, cannot convert to string") from None


def _value(optional: Optional) -> Any:
    if not optional.present:
        raise CelError("optional.none() dereference")
    return optional.value


def _unwrap(optionals: list[Any]) -> list[Any]:
    if any(type(each) is not Optional for each in optionals):
        raise CelError("no such overload")
    return [each.value for each in optionals if each.present]


def _same(value: Any) -> Any:
    return value


def _lazy(*args: Any) -> Any:
    raise AssertionError("The interpreter runs this itself, because it does not evaluate every argument.")


def _scans_shorter(left: Any, right: Any) -> int:
    return scan(min(size_of(left), size_of(right)))


_ARITHMETIC = {"_+_": operator.add, "_-_": operator.sub, "_*_": operator.mul}
_WHOLE = _ARITHMETIC | {"_/_": _quotient, "_%_": _remainder}
OVERLOADS = [
    *declare({"bool _==_ $A $A": equal, "bool _!=_ $A $A": lambda left, right: not equal(left, right)}, _scans_shorter),
    *declare({f"bool {name} {_NUMBER} {_NUMBER}": test for name, test in _ORDERS.items()}),
    *declare(
        {f"bool {name} {of} {of}": test for name, test in _ORDERS.items() for of in ("bool", "duration", "timestamp")}
    ),
    *declare(
        {f"bool {name} {of} {of}": test for name, test in _ORDERS.items() for of in ("string", "bytes")}, _scans_shorter
    ),
    *declare({f"int {name} int int": _within(checked_int, compute) for name, compute in _WHOLE.items()}),
    *declare({f"uint {name} uint uint": _within(checked_uint, compute) for name, compute in _WHOLE.items()}),
    *declare({f"double {name} double double": compute for name, compute in (_ARITHMETIC | {"_/_": _divide}).items()}),
    *declare(
        {f"{of} _+_ {of} {of}": _joined for of in ("string", "bytes")}, lambda left, right: scan(len(left) + len(right))
    ),
    *declare({"bool @in $A list<$A>": lambda wanted, items: contains(items, wanted)}, lambda wanted, items: len(items)),
    *declare({"bytes bytes string": str.encode, "string string bytes": _decoded}, scans_first),
    *declare(
        {
            "bool !_ bool": operator.not_,
            "int -_ int": _within(checked_int, operator.neg),
            "double -_ double": operator.neg,
            "list<$A> _+_ list<$A> list<$A>": _joined,
            "bool @in $A map<$A,$B>": lambda key, holder: isinstance(key, str | int | float) and key in holder,
            "$A _?_:_ bool $A $A": _lazy,
            "$A _[_] list<$A> int": index,
            "$B _[_] map<$A,$B> $A": index,
            "optional<$A> _[_] optional<list<$A>> int": index,
            "optional<$B> _[_] optional<map<$A,$B>> $A": index,
            "optional<$A> _[?_] list<$A>|optional<list<$A>> int": lookup,
            "optional<$B> _[?_] map<$A,$B>|optional<map<$A,$B>> $A": lookup,
            "int size string|bytes|list<$A>|map<$A,$B>": len,
            "int .size string|bytes|list<$A>|map<$A,$B>": len,
            "type<$A> type $A": lambda value: TypeName(type_name(value)),
            "dyn dyn $A": _same,
            "bool bool bool": _same,
            "bool bool string": _from_text("bool", ".*", _BOOLS.__getitem__),
            "bytes bytes bytes": _same,
            f"double double {_NUMBER}": float,
            "double double string": _from_text("double", r"[+-]?[0-9A-Za-z.+-]+", float),
            "int int int|uint": _within(checked_int, int),
            "int int double": _within(checked_int, _truncated),
            "int int string": _from_text("int", "[+-]?[0-9]+", _within(checked_int, int)),
            "uint uint int|uint": checked_uint,
            "uint uint double": _within(checked_uint, lambda value: -1 if value < 0 else _truncated(value)),
            "uint uint string": _from_text("uint", "[0-9]+", _within(checked_uint, int)),
            f"string string string|bool|{_NUMBER}": shown,
            "optional<$A> optional.of $A": Optional,
            "optional<$A> optional.ofNonZeroValue $A": lambda value: (
                Optional(value) if getattr(value, "nanos", value) else NONE
            ),
            "optional<$A> optional.none": lambda: NONE,
            "$A .value optional<$A>": _value,
            "bool .hasValue optional<$A>": lambda optional: optional.present,
            "optional<$A> .or optional<$A> optional<$A>": _lazy,
            "$A .orValue optional<$A> $A": _lazy,
            "optional<$A> .first list<$A>": lambda items: Optional(items[0]) if items else NONE,
            "optional<$A> .last list<$A>": lambda items: Optional(items[-1]) if items else NONE,
            "list<$A> optional.unwrap list<optional<$A>>": _unwrap,
            "list<$A> .unwrapOpt list<optional<$A>>": _unwrap,
        }
    ),
]
