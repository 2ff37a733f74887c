"""Real time, for sockets, certificates and waiting on outside actors. Everything else asks the cluster's `Clock`."""

import time


def wall() -> float:
    return time.clock_gettime(time.CLOCK_REALTIME) if hasattr(time, "clock_gettime") else time.time()


def monotonic() -> float:
    return time.clock_gettime(time.CLOCK_MONOTONIC) if hasattr(time, "clock_gettime") else time.monotonic()
