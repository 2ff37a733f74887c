"""Sets of completion indexes, as a Job writes them: `1,3-5,7`."""

import re
from collections.abc import Iterable

from fakeapi.meta.field import quote


def parse(text: str, completions: int) -> list[range]:
    """Raises ValueError, in the real server's words, unless they rise and stay below `completions`."""
    intervals: list[range] = []
    for fragment in text.split(",") if text else ():
        if fragment.count("-") > 1:
            rule = "an index interval can have at most two parts separated by '-'"
            raise ValueError(f"the fragment {quote(fragment)} violates the requirement that {rule}")
        ends = [_index(part, completions) for part in fragment.split("-")]
        if len(ends) == 2 and ends[0] >= ends[1]:
            raise ValueError(f"non-increasing order, previous: {ends[0]}, current: {ends[1]}")
        if intervals and intervals[-1][-1] >= ends[0]:
            raise ValueError(f"non-increasing order, previous: {intervals[-1][-1]}, current: {ends[0]}")
        intervals.append(range(ends[0], ends[-1] + 1))
    return intervals


def _index(text: str, completions: int) -> int:
    if not re.fullmatch(r"\+?[0-9]{1,18}", text):
        raise ValueError(f"cannot convert string to integer for index: {quote(text)}")
    if int(text) >= completions:
        raise ValueError(f"too large index: {quote(text)}")
    return int(text)


def first_overlap(left: Iterable[range], right: Iterable[range]) -> int | None:
    """The lowest index in both of two parsed sets."""
    reached = 0
    for interval in sorted([*left, *right], key=lambda interval: interval.start):
        if interval.start < reached:
            return interval.start
        reached = interval.stop
    return None
