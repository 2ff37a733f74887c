"""The garbage collector of a process that only serves a cluster. `Cluster` itself never touches a user's.

Stored objects are many, live long and hold no cycles, so a full collection finds little and stalls every request.
"""

import gc
import queue
import signal
import sys
import threading
import time

_THRESHOLDS = (5000, 0, 2**30)
"""What survives is looked at once or twice, and Python starts no full collection by itself."""
_SKIPS, _LITTLE = 7, 50
"""So many young collections are left out after one that found fewer objects of garbage than this."""
_GLANCE = 1.0
"""Seconds over which the process must have been all but idle."""
_IDLE_SHARE = 0.02
_GROWTH, _GROWTH_WHILE_BUSY = 1.25, 4
_PATIENCE = 60
"""Seconds for which a busy cluster is left alone, however it grows."""


def pause() -> None:
    """Start-up makes many objects and little garbage."""
    gc.disable()


def resume() -> None:
    gc.freeze()
    gc.set_threshold(*_THRESHOLDS)
    young: queue.SimpleQueue[None] = queue.SimpleQueue()  # the one queue that may be used during a collection
    gc.callbacks.append(lambda phase, about: young.put(None) if about["generation"] < 2 and young.empty() else None)
    if gc.get_threshold()[2]:  # an incremental collector has none, and may find nothing amid garbage
        gc.callbacks.append(_Skipper())
    threading.Thread(target=_collect_when_due, args=(young,), name="fakeapi collector", daemon=True).start()
    gc.enable()


class _Skipper:
    """A young collection finds nothing to look at if all objects are frozen first. The next full one thaws them."""

    def __init__(self) -> None:
        self._skips_left, self._is_skipping = 0, False

    def __call__(self, phase: str, about: dict[str, int]) -> None:
        if phase == "start":
            self._is_skipping = self._skips_left > 0 and about["generation"] < 2
            if self._is_skipping:
                self._skips_left -= 1
                gc.freeze()
        elif not self._is_skipping and about["collected"] < _LITTLE:
            self._skips_left = _SKIPS


def is_due(growth: float, busy_share: float, waited: float) -> bool:
    """`growth` is the heap's size over that after the last full collection, and `waited` the time since it grew."""
    if busy_share < _IDLE_SHARE:
        return growth >= _GROWTH
    return growth >= _GROWTH_WHILE_BUSY and waited >= _PATIENCE


def _collect_when_due(young: "queue.SimpleQueue[None]") -> None:
    """Sleeps until a young collection shows that the heap is growing."""
    if hasattr(signal, "pthread_sigmask"):  # signals are for the main thread
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    kept = _heap()
    while True:
        young.get()
        began = time.monotonic()
        while (growth := _heap() / kept) >= _GROWTH:
            used = time.process_time()
            time.sleep(_GLANCE)
            if is_due(growth, (time.process_time() - used) / _GLANCE, time.monotonic() - began):
                gc.unfreeze()
                gc.collect()
                kept = _heap()


def _heap() -> int:
    """Under another allocator than Python's own, blocks are not counted."""
    return sys.getallocatedblocks() or gc.get_freeze_count() + len(gc.get_objects())
