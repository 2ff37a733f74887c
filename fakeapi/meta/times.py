"""Timestamps and durations as the API writes them."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_RFC3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)
_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = r"(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)"
MINUTE, HOUR, DAY, YEAR = 60, 3600, 86400, 365 * 86400
# Below each bound, an age is written in a large unit and perhaps a small one.
_AGES = (
    (2 * MINUTE, "s", ""),
    (10 * MINUTE, "m", "s"),
    (3 * HOUR, "m", ""),
    (8 * HOUR, "h", "m"),
    (2 * DAY, "h", ""),
    (8 * DAY, "d", "h"),
    (2 * YEAR, "d", ""),
    (8 * YEAR, "y", "d"),
    (float("inf"), "y", ""),
)
_SECONDS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "y": YEAR}


def stamp(when: float) -> str:
    """`2024-03-09T10:00:00Z`"""
    return _stamp(when // 1)


@lru_cache(maxsize=256)
def _stamp(seconds: float) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def micro_stamp(when: float) -> str:
    seconds, micros = divmod(round(when * 1e6), 10**6)
    return f"{_stamp(seconds)[:-1]}.{micros:06d}Z"


@lru_cache(maxsize=1024)
def parse(text: str) -> float:
    """Seconds since the epoch. Raises ValueError."""
    if not _RFC3339.fullmatch(text):
        raise ValueError(f"not an RFC 3339 time: {text!r}")
    return (datetime.fromisoformat(text) - _EPOCH).total_seconds()


def parse_duration(text: str) -> float:
    """Seconds in a Go duration such as `1h30m`. Raises ValueError."""
    if not re.fullmatch(rf"[+-]?(0|({_DURATION_PART})+)", text, re.ASCII):
        bad = re.match(rf"[+-]?(?:{_DURATION_PART}(?![^\d.]))*(?:\d+(?:\.\d*)?|\.\d+)(?P<unit>[^\d.]*)", text, re.ASCII)
        if bad and bad["unit"] not in _UNITS:
            problem = f'unknown unit "{bad["unit"]}"' if bad["unit"] else "missing unit"
            raise ValueError(f'time: {problem} in duration "{text}"')
        raise ValueError(f'time: invalid duration "{text}"')
    seconds = sum(float(count) * _UNITS[unit] for count, unit in re.findall(_DURATION_PART, text))
    if seconds > 2**63 / 1e9:
        raise ValueError(f'time: invalid duration "{text}"')
    return -seconds if text.startswith("-") else seconds


def duration(seconds: float) -> str:
    """Formats a duration as Go does: `5m0s`, `1.5s`, `-20ms`."""
    if seconds < 0:
        return f"-{duration(-seconds)}"
    whole, nanos = divmod(int(seconds) * 10**9 + round(seconds % 1 * 1e9), 10**9)
    if not whole and nanos:
        unit, digits = ("ms", 6) if nanos >= 10**6 else ("µs", 3) if nanos >= 1000 else ("ns", 0)
        return _decimal(nanos // 10**digits, nanos % 10**digits, digits) + unit
    hours, rest = divmod(whole, HOUR)
    minutes, rest = divmod(rest, MINUTE)
    return (f"{hours}h" if hours else "") + (f"{minutes}m" if hours or minutes else "") + f"{_decimal(rest, nanos, 9)}s"


def _decimal(whole: int, fraction: int, digits: int) -> str:
    return f"{whole}.{fraction:0{digits}d}".rstrip("0") if fraction else str(whole)


def human(elapsed: float) -> str:
    """Formats an age as kubectl does: `90s`, `5m30s`, `3d4h`."""
    if (seconds := int(elapsed)) < 0:
        return "0s" if seconds == -1 else "<invalid>"
    large, small = next((large, small) for bound, large, small in _AGES if seconds < bound)
    count, rest = divmod(seconds, _SECONDS[large])
    extra = rest // _SECONDS[small] if small else 0
    return f"{count}{large}{extra}{small}" if extra else f"{count}{large}"


def age(since: str | None, now: float) -> str:
    return human(now - parse(since)) if since else "<unknown>"
