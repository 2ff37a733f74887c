"""Output that belongs to an object but is no part of it, such as the logs of a pod's containers."""

from collections import OrderedDict, deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

MAX_LINES = 10_000
MAX_CHARACTERS = 4 * 2**20
"""A stream keeps its latest lines, up to this many characters."""
MAX_TOTAL_CHARACTERS = 64 * 2**20
"""Past this in all streams together, the one that has been silent for longest loses its oldest lines."""


class Line(NamedTuple):
    time: float
    text: str
    end: str = "\n"
    """It is empty where a program has left its line unfinished."""


SavedLogs = Mapping[str, Mapping[str, tuple[Line, ...]]]


class Logs:
    """Lines by the UID of their object and the name of a stream. They go when the object does."""

    def __init__(self) -> None:
        self.streams: dict[str, dict[str, deque[Line]]] = {}
        self.on_write: Callable[[], object] = lambda: None
        self._followers: dict[tuple[str, str], dict[Callable[[Line], object], None]] = {}
        self._sizes: OrderedDict[tuple[str, str], int] = OrderedDict()  # the stream that was written last comes last
        self._total = 0

    def write(self, uid: str, stream: str, time: float, text: str, end: str = "\n") -> None:
        lines = self.streams.setdefault(uid, {}).setdefault(stream, deque())
        for part in text.removesuffix("\n").split("\n"):
            lines.append(line := Line(time, part[-MAX_CHARACTERS:], end))
            self._count((uid, stream), len(line.text))
            for follower in list(self._followers.get((uid, stream), ())):
                follower(line)
        self._sizes.move_to_end((uid, stream))
        while len(lines) > MAX_LINES or self._sizes[uid, stream] > MAX_CHARACTERS:
            self._count((uid, stream), -len(lines.popleft().text))
        while self._total > MAX_TOTAL_CHARACTERS:
            self._drop_a_line(*next(iter(self._sizes)))
        self.on_write()

    def _count(self, stream: tuple[str, str], characters: int) -> None:
        self._sizes[stream] = self._sizes.get(stream, 0) + characters
        self._total += characters

    def _drop_a_line(self, uid: str, stream: str) -> None:
        if lines := self.streams[uid][stream]:
            self._count((uid, stream), -len(lines.popleft().text))
        else:
            del self._sizes[uid, stream]

    def read(self, uid: str, stream: str) -> list[Line]:
        return list(self.streams.get(uid, {}).get(stream, ()))

    def forget(self, uid: str, stream: str) -> None:
        self.streams.get(uid, {}).pop(stream, None)
        self._total -= self._sizes.pop((uid, stream), 0)

    def remove(self, uid: str) -> None:
        for stream in self.streams.pop(uid, ()):
            self._total -= self._sizes.pop((uid, stream), 0)

    def saved(self) -> SavedLogs:
        return {uid: {name: tuple(lines) for name, lines in own.items()} for uid, own in self.streams.items()}

    def replace(self, saved: SavedLogs) -> None:
        self.streams = {uid: {name: deque(own[name]) for name in own} for uid, own in saved.items()}
        self._sizes = OrderedDict(
            ((uid, name), sum(len(line.text) for line in own[name])) for uid, own in saved.items() for name in own
        )
        self._total = sum(self._sizes.values())

    def follow(self, uid: str, stream: str, follower: Callable[[Line], object]) -> Callable[[], None]:
        """Calls `follower` with each line from now on. Returns a function that stops this."""
        followers = self._followers.setdefault((uid, stream), {})
        followers[follower] = None

        def stop() -> None:
            del followers[follower]
            if not followers:
                del self._followers[uid, stream]

        return stop
