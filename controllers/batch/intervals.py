"""Sets of completion indexes, kept as intervals so that their cost does not grow with a Job's progress."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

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
