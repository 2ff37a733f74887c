"""Real time, for sockets, certificates and waiting on outside actors. Everything else asks the cluster's `Clock`.

It stays real under freezegun, which replaces most names in `time`, and under time-machine, which changes what
`time.clock_gettime` itself says of the wall clock. Windows has no `clock_gettime`, and there both are believed.
"""

import datetime
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_HAS_GETTIME = hasattr(time, "clock_gettime")


def wall() -> float:
    if not _HAS_GETTIME:
        return time.time()
    return _libc_wall()() if "time_machine" in sys.modules else time.clock_gettime(time.CLOCK_REALTIME)


@cache
def _libc_wall() -> Callable[[], float]:
    """A call through ctypes takes ten times as long as one through `time`."""
    import ctypes

    gettime, timespec = ctypes.PyDLL(None).clock_gettime, ctypes.c_long * 2

    def read() -> float:
        gettime(time.CLOCK_REALTIME, now := timespec())
        return float(now[0] + now[1] / 1e9)

    return read


def monotonic() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC) if _HAS_GETTIME else time.monotonic()


@contextmanager
def real_datetime_classes() -> Iterator[None]:
    """For a call to a compiled library that looks these up once. If it found freezegun's, it would keep them."""
    present = {name: getattr(datetime, name) for name in ("date", "datetime")}
    for name, kind in present.items():
        setattr(datetime, name, next(base for base in kind.__mro__ if base.__module__ == "datetime"))
    try:
        yield
    finally:
        vars(datetime).update(present)
