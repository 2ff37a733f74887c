"""Cluster time, and the timers that wait for it."""

import heapq
import itertools
from collections.abc import Callable

from . import realtime, times


class Timer:
    __slots__ = ("callback", "when")

    def __init__(self, when: float, callback: Callable[[], object]) -> None:
        self.when = when
        self.callback: Callable[[], object] | None = callback

    def cancel(self) -> None:
        self.callback = None


class Clock:
    """Wall time plus an offset, or frozen. It fires nothing by itself: its owner calls `fire_due`."""

    def __init__(self, *, frozen_at: float | None = None) -> None:
        self.frozen = frozen_at is not None
        self._offset = frozen_at or 0.0
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        self._sweep_at = 1024
        self.on_earlier_timer: Callable[[], object] = lambda: None

    def now(self) -> float:
        return self._offset if self.frozen else realtime.wall() + self._offset

    def stamp(self) -> str:
        return times.stamp(self.now())

    def set(self, when: float) -> None:
        self._offset = when if self.frozen else when - realtime.wall()

    def call_at(self, when: float, callback: Callable[[], object]) -> Timer:
        if len(self._timers) >= self._sweep_at:
            self._timers = sorted(entry for entry in self._timers if entry[2].callback)
            self._sweep_at = max(1024, 2 * len(self._timers))
        timer = Timer(when, callback)
        heapq.heappush(self._timers, (when, next(self._order), timer))
        if self._timers[0][2] is timer:
            self.on_earlier_timer()
        return timer

    def next_timer(self) -> float | None:
        while self._timers and self._timers[0][2].callback is None:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def fire_due(self) -> None:
        now = self.now()
        while self._timers and self._timers[0][0] <= now:
            if callback := heapq.heappop(self._timers)[2].callback:
                callback()

    def cancel_all(self) -> None:
        self._timers.clear()
