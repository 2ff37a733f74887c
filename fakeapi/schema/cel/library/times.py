"""CEL's timestamps and durations, which count nanoseconds."""

import datetime
import re
import zoneinfo
from collections.abc import Callable
from decimal import Decimal

from ..errors import CelError
from ..functions import declare
from ..values import NANOS, Duration, Timestamp

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_UNITS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": NANOS, "m": 60 * NANOS, "h": 3600 * NANOS}
_AMOUNT = rf"([0-9]{{1,30}}(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_UNITS)})"
_RFC_3339 = r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)"
_PARTS: dict[str, Callable[[datetime.datetime], int]] = {
    "getFullYear": lambda time: time.year,
    "getMonth": lambda time: time.month - 1,
    "getDayOfYear": lambda time: time.timetuple().tm_yday - 1,
    "getDayOfMonth": lambda time: time.day - 1,
    "getDate": lambda time: time.day,
    "getDayOfWeek": lambda time: time.isoweekday() % 7,
    "getHours": lambda time: time.hour,
    "getMinutes": lambda time: time.minute,
    "getSeconds": lambda time: time.second,
    "getMilliseconds": lambda time: time.microsecond // 1000,
}


def duration(text: str) -> Duration:
    if re.fullmatch(rf"[+-]?(?:0|(?:{_AMOUNT})+)", text):
        nanos = sum(int(Decimal(amount) * _UNITS[unit]) for amount, unit in re.findall(_AMOUNT, text))
        if nanos < 2**63:
            return Duration(-nanos if text[0] == "-" else nanos)
    raise CelError(f"type conversion error from 'string' to '{Duration.TYPE}'")


def timestamp(text: str) -> Timestamp:
    try:
        if parts := re.fullmatch(_RFC_3339, text, re.ASCII):
            seconds = (datetime.datetime.fromisoformat(parts[1] + parts[3]) - _EPOCH) // datetime.timedelta(seconds=1)
            return Timestamp(seconds * NANOS + int((parts[2] or "").ljust(9, "0")[:9]))
    except ValueError:
        pass
    raise CelError(f"type conversion error from 'string' to '{Timestamp.TYPE}'")


def _zone(name: str) -> datetime.tzinfo:
    if parts := re.fullmatch(r"([+-]?)([0-9]{1,2}):([0-9]{1,2})", name):
        offset = datetime.timedelta(hours=int(parts[2]), minutes=int(parts[3]))
        return datetime.timezone(-offset if parts[1] == "-" else offset)
    return zoneinfo.ZoneInfo(name) if name not in ("", "UTC") else datetime.UTC


def _local(time: Timestamp, zone: str = "") -> datetime.datetime:
    try:
        return (_EPOCH + datetime.timedelta(microseconds=time.nanos // 1000)).astimezone(_zone(zone))
    except (KeyError, ValueError, OSError):
        raise CelError(f"unknown time zone {zone}") from None
    except OverflowError:
        raise CelError("timestamp overflow") from None


def timestamp_text(time: Timestamp) -> str:
    fraction = f".{time.nanos % NANOS:09d}".rstrip(".0")
    return f"{_local(time).isoformat(timespec='seconds').removesuffix('+00:00')}{fraction}Z"


def duration_text(length: Duration) -> str:
    return f"{(Decimal(length.nanos) / NANOS).normalize():f}s"


def _part(read: Callable[[datetime.datetime], int]) -> Callable[..., int]:
    return lambda *args: read(_local(*args))


def _in_units(unit: str) -> Callable[[Duration], int]:
    return lambda length: int(Decimal(length.nanos) / _UNITS[unit])


OVERLOADS = declare(
    {
        "duration duration string": duration,
        "duration duration duration": lambda length: length,
        "timestamp timestamp string": timestamp,
        "timestamp timestamp timestamp": lambda time: time,
        "timestamp timestamp int": lambda seconds: Timestamp(seconds * NANOS),
        "int int timestamp": lambda time: time.nanos // NANOS,
        "int int duration": lambda length: length.nanos,
        "string string timestamp": timestamp_text,
        "string string duration": duration_text,
        "duration _+_ duration duration": lambda left, right: Duration(left.nanos + right.nanos),
        "timestamp _+_ timestamp duration": lambda left, right: Timestamp(left.nanos + right.nanos),
        "timestamp _+_ duration timestamp": lambda left, right: Timestamp(left.nanos + right.nanos),
        "duration _-_ duration duration": lambda left, right: Duration(left.nanos - right.nanos),
        "duration _-_ timestamp timestamp": lambda left, right: Duration(left.nanos - right.nanos),
        "timestamp _-_ timestamp duration": lambda left, right: Timestamp(left.nanos - right.nanos),
        **{f"int .{name} timestamp{zone}": _part(read) for name, read in _PARTS.items() for zone in ("", " string")},
        "int .getHours duration": _in_units("h"),
        "int .getMinutes duration": _in_units("m"),
        "int .getSeconds duration": _in_units("s"),
        "int .getMilliseconds duration": _in_units("ms"),
    }
)
