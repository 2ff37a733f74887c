"""Real time, for sockets, certificates and waiting on outside actors. Everything else asks the cluster's `Clock`.

It stays real under freezegun, which replaces most names in `time`, and under time-machine, which changes what
`time.clock_gettime` itself says of the wall clock. Windows has no `clock_gettime`, and there both are believed.
"""

import ctypes
import datetime
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_Timespec = ctypes.c_long * 2
_libc_gettime = ctypes.PyDLL(None).clock_gettime if hasattr(time, "clock_gettime") else None


def wall() -> float:
    if _libc_gettime is None:
        return time.time()
    if "time_machine" not in sys.modules:  # a call through ctypes takes ten times as long
        return time.clock_gettime(time.CLOCK_REALTIME)
    _libc_gettime(time.CLOCK_REALTIME, now := _Timespec())
    return float(now[0] + now[1] / 1e9)


def monotonic() -> float:
    return time.monotonic() if _libc_gettime is None else time.clock_gettime(time.CLOCK_MONOTONIC)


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
