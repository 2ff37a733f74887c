"""Output that belongs to an object but is no part of it, such as the logs of a pod's containers."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import NamedTuple

MAX_LINES = 10_000


class Line(NamedTuple):
    time: float
    text: str


SavedLogs = Mapping[str, Mapping[str, tuple[Line, ...]]]


class Logs:
    """Lines by the UID of their object and the name of a stream. They go when the object does."""

    def __init__(self) -> None:
        self.streams: dict[str, dict[str, deque[Line]]] = {}
        self.on_write: Callable[[], object] = lambda: None
        self._followers: dict[tuple[str, str], dict[Callable[[Line], object], None]] = {}

    def write(self, uid: str, stream: str, time: float, text: str) -> None:
        lines = self.streams.setdefault(uid, {}).setdefault(stream, deque(maxlen=MAX_LINES))
        for part in text.removesuffix("\n").split("\n"):
            lines.append(line := Line(time, part))
            for follower in list(self._followers.get((uid, stream), ())):
                follower(line)
        self.on_write()

    def read(self, uid: str, stream: str) -> list[Line]:
        return list(self.streams.get(uid, {}).get(stream, ()))

    def forget(self, uid: str, stream: str) -> None:
        self.streams.get(uid, {}).pop(stream, None)

    def saved(self) -> SavedLogs:
        return {uid: {name: tuple(lines) for name, lines in own.items()} for uid, own in self.streams.items()}

    def replace(self, saved: SavedLogs) -> None:
        self.streams = {uid: {name: deque(own[name], MAX_LINES) for name in own} for uid, own in saved.items()}

    def follow(self, uid: str, stream: str, follower: Callable[[Line], object]) -> Callable[[], None]:
        """Calls `follower` with each line from now on. Returns a function that stops this."""
        followers = self._followers.setdefault((uid, stream), {})
        followers[follower] = None

        def stop() -> None:
            del followers[follower]
            if not followers:
                del self._followers[uid, stream]

        return stop
