"""Quantities such as `500m` and `1Gi`. Upstream: k8s.io/apimachinery/pkg/api/resource."""

import math
import re
from fractions import Fraction
from functools import lru_cache

_FORM = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?([eEinumkKMGTP]*[-+]?[0-9]*)")
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_BINARY = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_SUFFIXES = {exponent: suffix for suffix, exponent in _DECIMAL.items()}
_NANO = 10**9
_MAX_DIGITS = 1000


@lru_cache(maxsize=4096)
def parse(text: str) -> Fraction:
    """The exact value, rounded away from zero to a billionth. Raises ValueError."""
    if not text or len(text) > _MAX_DIGITS or (parts := _FORM.fullmatch(text)) is None:
        raise ValueError("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")
    sign, whole, fraction, suffix = parts.groups("")
    value = Fraction(int(whole + fraction or 0), 10 ** len(fraction))
    if suffix in _DECIMAL:
        value *= Fraction(10) ** _DECIMAL[suffix]
    elif suffix in _BINARY:
        value = min(value * 1024 ** _BINARY.index(suffix), Fraction(2**63 - 1))
    elif re.fullmatch(r"[eE][-+]?[0-9]+", suffix) and abs(int(suffix[1:])) <= _MAX_DIGITS:
        value *= Fraction(10) ** int(suffix[1:])
    else:
        raise ValueError("unable to parse quantity's suffix")
    if not whole + fraction and _kept_digits(text) is None:
        raise ValueError("unable to parse numeric part of quantity")
    value = Fraction(math.ceil(value * _NANO), _NANO)
    return -value if sign == "-" else value


def render(value: Fraction | int, like: str = "") -> str:
    """The shortest exact form, in the notation of the quantity `like`: binary, with an exponent, or decimal."""
    if not value:
        return "0"
    if like.endswith("i") and value.denominator == 1 and abs(int(value)) >= 1024:
        count, power = int(value), 0
        while count % 1024 == 0 and power < len(_BINARY) - 1:
            count, power = count // 1024, power + 1
        return f"{count}{_BINARY[power]}"
    with_exponent = re.search(r"[eE][-+]?[0-9]", like) is not None
    count, exponent = math.ceil(value * _NANO), -9
    while count % 1000 == 0 and (with_exponent or exponent < 18):
        count, exponent = count // 1000, exponent + 3
    return f"{count}e{exponent}" if with_exponent and exponent else f"{count}{_SUFFIXES[exponent]}"


@lru_cache(maxsize=4096)
def canonical(text: str) -> str:
    """`1024Mi` is `1Gi`, and `0.5` is `500m`. What merely looks canonical to Go stays, such as `1.250` and `+1`."""
    value, digits = parse(text), _kept_digits(text)
    if digits is not None and _looks_canonical(text, digits):
        return text
    return render(value, text)


def _scale(text: str) -> int:
    """The power of ten of the last digit of a decimal quantity."""
    _, _, fraction, suffix = _parts(text)
    return (_DECIMAL[suffix] if suffix in _DECIMAL else int(suffix[1:])) - len(fraction)


def _parts(text: str) -> tuple[str, ...]:
    parts = _FORM.fullmatch(text)
    assert parts is not None
    return parts.groups("")


def _kept_digits(text: str) -> str | None:
    """The digits of a well-formed quantity, if Go holds it in an int64 and not as an arbitrary decimal."""
    _, whole, fraction, suffix = _parts(text)
    digits = (whole.lstrip("0") or "0") + fraction
    if suffix.endswith("i"):
        return digits if not fraction and len(digits) + 3 * _BINARY.index(suffix) <= 14 else None
    return digits if len(digits) <= 18 and _scale(text) >= -9 else None


def _looks_canonical(text: str, digits: str) -> bool:
    if text.endswith("i"):
        return int(digits) % 8 != 0
    return _scale(text) % 3 == 0 and not digits.endswith("000") and not digits.startswith("0")


@lru_cache(maxsize=4096)
def millis(text: str) -> int:
    """Thousandths, rounded up."""
    return math.ceil(parse(text) * 1000)


def as_int64(text: str, *, milli: bool = False) -> int:
    """Returns what Go's `Value` or `MilliValue` makes of a quantity. Validation goes by that, overflow and all."""
    exact, is_small = parse(text) * (1000 if milli else 1), _kept_digits(text) is not None
    if exact < 0 and not is_small and not milli:  # Go cuts the thousandths to 64 bits before it divides
        thousandths = as_int64(text, milli=True)
        return int(Fraction(thousandths, 1000)) + bool(thousandths % 1000)
    whole = math.ceil(exact) if exact > 0 else math.floor(exact)
    wrapped = (whole + 2**63) % 2**64 - 2**63
    if wrapped != whole and is_small and not text.endswith("i") and _scale(text) + 3 * milli not in (1, 2, 3, 6, 9):
        return 0  # for the other powers of ten, Go notices the overflow
    return wrapped


def is_whole(text: str) -> bool:
    return as_int64(text, milli=True) % 1000 == 0
