"""Sets of completion indexes, as a Job writes them: `1,3-5,7`. Upstream: pkg/controller/job/indexed_job_utils.go."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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


_FRAGMENT = re.compile(r"\+?([0-9]{1,18})(?:-\+?([0-9]{1,18}))?")


@dataclass(frozen=True, slots=True)
class Intervals:
    parts: tuple[range, ...] = ()
    """Rising, and no two touch."""

    @classmethod
    def parse(cls, text: str, completions: int) -> "Intervals":
        """Keeps what is below `completions`, which may have shrunk since the text was written."""
        found = filter(None, map(_FRAGMENT.fullmatch, text.split(",")))
        return cls._joined(range(int(each[1]), min(int(each[2] or each[1]) + 1, completions)) for each in found)

    @classmethod
    def _joined(cls, parts: Iterable[range]) -> "Intervals":
        joined: list[range] = []
        for part in sorted(filter(None, parts), key=_start):
            if joined and part.start <= joined[-1].stop:
                joined[-1] = range(joined[-1].start, max(joined[-1].stop, part.stop))
            else:
                joined.append(part)
        return cls(tuple(joined))

    def plus(self, indexes: Iterable[int]) -> "Intervals":
        return self._joined([*self.parts, *(range(index, index + 1) for index in indexes)])

    def gaps(self, completions: int) -> Iterator[int]:
        """The indexes that it lacks, rising."""
        reached = 0
        for part in self.parts:
            yield from range(reached, part.start)
            reached = part.stop
        yield from range(reached, completions)

    def __or__(self, other: "Intervals") -> "Intervals":
        return self._joined([*self.parts, *other.parts])

    def __contains__(self, index: int) -> bool:
        after = bisect_right(self.parts, index, key=_start)
        return after > 0 and index in self.parts[after - 1]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def __str__(self) -> str:
        """`0,1,3-5`: two neighbours make no interval."""
        return ",".join(f"{part[0]}-{part[-1]}" if len(part) > 2 else ",".join(map(str, part)) for part in self.parts)


def _start(part: range) -> int:
    return part.start
