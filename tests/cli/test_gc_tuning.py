import gc
import subprocess
import sys

import pytest

from fakeapi import Cluster
from fakeapi.cli.gc_tuning import is_due

OLD_CYCLE = """
import gc, threading, weakref
from fakeapi.cli import gc_tuning

class Cycle:
    pass

gc_tuning.resume()
full, freed = gc.get_stats()[2]["collections"], threading.Event()
cycle = Cycle()
cycle.own, cycle.load = cycle, [[] for _ in range(700_000)]
weakref.finalize(cycle, freed.set)
assert gc.get_stats()[2]["collections"] == full, "a full collection stalled the work"
gc.collect(1)
del cycle
assert freed.wait(60), "an idle process kept its garbage"
"""
STEADY_GARBAGE = """
import gc, weakref
from fakeapi.cli import gc_tuning

class Cycle:
    pass

gc_tuning.resume()
frozen = gc.get_freeze_count()
kept, alive = [[] for _ in range(100_000)], weakref.WeakSet()
is_incremental = not gc.get_threshold()[2]
assert (gc.get_freeze_count() > frozen + len(kept) / 2) != is_incremental, "the wrong collections were left out"
for _ in range(400_000):
    cycle = Cycle()
    cycle.own = cycle
    alive.add(cycle)
assert len(alive) < 50_000, "young collections were left out although there was garbage"
"""


@pytest.mark.parametrize(
    ("growth", "busy_share", "waited", "due"),
    [(1.1, 0, 999, False), (1.3, 0, 1, True), (3, 0.9, 999, False), (9, 0.9, 5, False), (4, 0.9, 60, True)],
)
def test_when_a_full_collection_is_due(growth, busy_share, waited, due):
    assert is_due(growth, busy_share, waited) == due


def test_old_garbage_goes_once_the_process_is_idle():
    subprocess.run([sys.executable, "-c", OLD_CYCLE], check=True)


def test_young_collections_are_left_out_only_while_they_find_nothing():
    subprocess.run([sys.executable, "-c", STEADY_GARBAGE], check=True)


def test_a_users_process_keeps_its_collector():
    def settings():
        return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), list(gc.callbacks)

    before = settings()
    with Cluster():
        assert settings() == before
