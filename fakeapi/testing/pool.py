"""Keeps clusters running between tests, since a reset costs far less than a start."""

import math
import os
from collections.abc import Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from fakeapi.cluster import not_simulated
from fakeapi.cluster.base import ClusterBase, ThreadedCluster
from fakeapi.cluster.options import Options
from fakeapi.cluster.running_cluster import RunningCluster
from fakeapi.meta import realtime

C = TypeVar("C", bound=ClusterBase)

MAX_IDLE = 4
LAST_SETTLE_TIMEOUT = 30.0
LEAD = 1800.0
"""On a running clock, what was loaded grows older. Its first timer must be this far off for a test not to notice."""


class _Kept(NamedTuple):
    running: ThreadedCluster
    good_until: float


class Pool:
    def __init__(self) -> None:
        self._idle: dict[Hashable, _Kept] = {}
        self.is_interrupted = False
        """After Ctrl-C, a cluster is stopped without waiting for it to settle."""

    @contextmanager
    def lease(self, options: Options) -> Iterator[ThreadedCluster]:
        """A clean cluster. At the end it raises what a controller or exec handler raised and no call has reported."""
        key = replace(options, load=(), explicit=frozenset()), _fingerprint(options.load)
        with ExitStack() as unless_kept:
            idle = self._idle.pop(key, None)
            if idle is not None and realtime.wall() > idle.good_until:
                idle.running.stop()
                idle = None
            instance, thread = running = idle.running if idle else ThreadedCluster.start(options)
            unless_kept.callback(running.stop)
            if idle is not None:
                thread.wait(instance.resume())
            kept = idle or _Kept(running, thread.wait(_good_until(instance)))
            not_simulated.warn(instance.load_warnings, stacklevel=1)
            yield running
            if self.is_interrupted or thread.is_inherited:
                return
            thread.wait(instance.suspend(LAST_SETTLE_TIMEOUT))
            unless_kept.pop_all()
        self._idle[key] = kept
        if len(self._idle) > MAX_IDLE:
            self._idle.pop(next(iter(self._idle))).running.stop()

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1].running.stop()


@contextmanager
def borrowed(cluster: C, running: ThreadedCluster) -> Iterator[C]:
    """Each test has a front of its own, so one that is kept past its test cannot reach the next."""
    cluster._running = running
    try:
        yield cluster
    finally:
        cluster._stop()


async def _good_until(instance: RunningCluster) -> float:
    clock = instance.plane.registry.clock
    return math.inf if clock.frozen or (first := clock.next_timer()) is None else first - LEAD


def _fingerprint(source: object) -> Hashable:
    """Changes when what `source` holds does, at less than the cost of reading it."""
    if isinstance(source, Mapping | bytes):
        return repr(source)
    if isinstance(source, list | tuple):
        return tuple(map(_fingerprint, source))
    if not isinstance(source, str | os.PathLike) or not os.path.exists(source):
        return source if isinstance(source, Hashable) else object()
    path = Path(source)
    files = [file for file in sorted(path.iterdir()) if file.is_file()] if path.is_dir() else [path]
    return tuple((file, (found := file.stat()).st_mtime_ns, found.st_size) for file in files)
