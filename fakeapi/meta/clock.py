"""Cluster time, and the timers that wait for it.

Every timestamp, deadline and back-off in a cluster comes from its clock, so a test can skip an hour in a millisecond. A
running clock is the wall clock plus an offset, and a frozen one moves only by `set`. The clock itself is passive: the
controller manager asks it for the next timer, moves it there, and has it fire what is due. Socket time-outs and
certificates use `realtime` instead, because clients judge them by their own clocks.
"""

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
        """Returns cluster time in seconds since 1970. It goes back only when a snapshot is restored."""
        return self._offset if self.frozen else realtime.wall() + self._offset

    def stamp(self) -> str:
        """Returns cluster time as a Kubernetes timestamp, in whole seconds."""
        return times.stamp(self.now())

    def set(self, when: float) -> None:
        """Jumps to a time, from which a running clock runs on. It fires no timer."""
        self._offset = when if self.frozen else when - realtime.wall()

    def call_at(self, when: float, callback: Callable[[], object]) -> Timer:
        """Registers a callback for `fire_due` to call once `when` has come. Timers for one time fire in order of
        creation.
        """
        if len(self._timers) >= self._sweep_at:
            self._timers = sorted(entry for entry in self._timers if entry[2].callback)
            self._sweep_at = max(1024, 2 * len(self._timers))
        timer = Timer(when, callback)
        heapq.heappush(self._timers, (when, next(self._order), timer))
        if self._timers[0][2] is timer:
            self.on_earlier_timer()
        return timer

    def next_timer(self) -> float | None:
        """Returns the time of the earliest timer that has not been cancelled, which may be in the past."""
        while self._timers and self._timers[0][2].callback is None:
            heapq.heappop(self._timers)
        return self._timers[0][0] if self._timers else None

    def fire_due(self) -> None:
        """Calls the callbacks whose time has come, earliest first."""
        now = self.now()
        while self._timers and self._timers[0][0] <= now:
            if callback := heapq.heappop(self._timers)[2].callback:
                callback()

    def cancel_all(self) -> None:
        """Drops every timer without calling it."""
        self._timers.clear()
