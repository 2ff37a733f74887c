"""A CronJob's schedule, in the dialect of the real server.

That dialect is not cronsim's: it has `?`, `@every` and a zone prefix, lacks `L`, `#` and 7 for Sunday, and lets
`*/2` count as a restricted day. So the fields are expanded here, and cronsim searches the calendar for plain lists.
"""

import re
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

from fakeapi.meta import times
from fakeapi.meta.field import quote

_DESCRIPTORS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_EVERY = "@every "


class _Field(NamedTuple):
    low: int
    high: int
    names: tuple[str, ...] = ()


_FIELDS = (
    _Field(0, 59),
    _Field(0, 23),
    _Field(1, 31),
    _Field(1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")),
    _Field(0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)


class Schedule(NamedTuple):
    fields: tuple[str, ...] = ()
    """Five, each `*` or a list of numbers, which may be empty. Empty for `@every`."""
    every: int = 0
    zone: tzinfo | None = None


def zone_named(name: str) -> tzinfo:
    """Raises ValueError. The cluster's own zone is UTC."""
    from zoneinfo import ZoneInfo

    if name in ("", "UTC", "Local"):
        return UTC
    if ".." in name or name[0] in "/\\":
        raise ValueError("time: invalid location name")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name}") from None


@lru_cache(maxsize=1024)
def parse(schedule: str) -> Schedule:
    """Raises ValueError, in the real server's words."""
    if not schedule:
        raise ValueError("empty spec string")
    zone = None
    if schedule.startswith(("TZ=", "CRON_TZ=")):
        prefix, _, schedule = schedule.partition(" ")
        name, schedule = prefix.partition("=")[2], schedule.strip()
        try:
            zone = zone_named(name)
        except ValueError as error:
            raise ValueError(f"provided bad location {name}: {error}") from None
    if schedule.startswith(_EVERY):
        try:
            return Schedule(every=_interval(schedule.removeprefix(_EVERY)))
        except ValueError as error:
            raise ValueError(f"failed to parse duration {schedule}: {error}") from None
    if schedule.startswith("@") and schedule not in _DESCRIPTORS:
        raise ValueError(f"unrecognized descriptor: {schedule}")
    parts = _DESCRIPTORS.get(schedule, schedule).split()
    if len(parts) != len(_FIELDS):
        raise ValueError(f"expected exactly 5 fields, found {len(parts)}: [{' '.join(parts)}]")
    return Schedule(tuple(map(_expand, parts, _FIELDS)), zone=zone)


def _interval(text: str) -> int:
    """Whole seconds, and at least one."""
    if abs(seconds := times.parse_duration(text)) * 1e9 >= 2**63:
        raise ValueError(f"time: invalid duration {quote(text)}")
    return max(1, int(seconds))


def _expand(text: str, field: _Field) -> str:
    terms = [_term(term, field) for term in text.split(",") if term]
    if None in terms:
        return "*"
    return ",".join(map(str, sorted({value for term in terms for value in term or ()})))


def _term(term: str, field: _Field) -> range | None:
    """None for a plain wildcard."""
    span, *steps = term.split("/")
    ends = span.split("-")
    if wild := ends[0] in ("*", "?"):
        first, last = field.low, field.high
    else:
        first = _value(ends[0], field)
        if len(ends) > 2:
            raise ValueError(f"too many hyphens: {term}")
        last = _value(ends[1], field) if len(ends) == 2 else field.high if steps else first
    if len(steps) > 1:
        raise ValueError(f"too many slashes: {term}")
    step = _number(steps[0]) if steps else 1
    if first < field.low:
        raise ValueError(f"beginning of range ({first}) below minimum ({field.low}): {term}")
    if last > field.high:
        raise ValueError(f"end of range ({last}) above maximum ({field.high}): {term}")
    if first > last:
        raise ValueError(f"beginning of range ({first}) beyond end of range ({last}): {term}")
    if step == 0:
        raise ValueError(f"step of range should be a positive number: {term}")
    return None if wild and step == 1 else range(first, last + 1, step)


def _value(text: str, field: _Field) -> int:
    return field.low + field.names.index(text.lower()) if text.lower() in field.names else _number(text)


def _number(text: str) -> int:
    if not re.fullmatch("[+-]?[0-9]{1,18}", text):
        why = "value out of range" if text.isascii() and text.isdigit() else "invalid syntax"
        raise ValueError(f"failed to parse int from {text}: strconv.Atoi: parsing {quote(text)}: {why}")
    if int(text) < 0:
        raise ValueError(f"negative number ({int(text)}) not allowed: {text}")
    return int(text)


# Python's calendar ends with the years 1 and 9999, and the search for a time needs room on both sides.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (2, 9900))


def next_after(schedule: str, time_zone: str | None, when: float) -> float | None:
    """The first time after `when` that is due, or None if none ever is, as on 30 February. Raises ValueError.

    A time that a change of the clocks skips is not due, and one that it repeats is due twice.
    """
    from cronsim import CronSim, CronSimError

    parsed = parse(schedule)
    if parsed.every:
        return float(int(when) + parsed.every)
    minute, hour, day, month, weekday = parsed.fields
    if when > _LATEST:
        return None
    start = datetime.fromtimestamp(max(when, _EARLIEST), parsed.zone or zone_named(time_zone or ""))
    found = []
    # Two restricted day fields are alternatives.
    for days, weekdays in [(day, weekday)] if "*" in (day, weekday) else [(day, "*"), ("*", weekday)]:
        if not all((minute, hour, days, month, weekdays)):
            continue
        try:
            # With a field for seconds, cronsim leaves out Debian's rules for a change of the clocks.
            found.append(next(CronSim(f"0 {minute} {hour} {days} {month} {weekdays}", start)).timestamp())
        except (CronSimError, StopIteration):
            continue
    return min(found, default=None)
