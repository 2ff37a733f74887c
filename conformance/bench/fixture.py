"""What a test costs under the `fake_cluster` fixture, as pytest itself times it."""

import contextlib
import io
import os
import statistics
from collections import defaultdict
from pathlib import Path

import pytest

from conformance.bench import report
from conformance.bench.sizes import Sizes

WARM_UP_TESTS = 3
OPTIONS = ("-qx", "--noconftest", "--disable-plugin-autoload", "-p", "fakeapi.pytest_plugin", "-p", "no:cacheprovider")


class Stopwatch:
    """A pytest plugin that repeats each test, and adds up its setup, call and teardown."""

    def __init__(self, repeats: int) -> None:
        self._repeats = WARM_UP_TESTS + repeats
        self._seconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        metafunc.parametrize("repeat", range(self._repeats))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        name, _, repeat = report.nodeid.rpartition("::")[2].partition("[")
        self._seconds[name][repeat] += report.duration

    def median(self, test: str) -> float:
        return statistics.median(list(self._seconds[test].values())[WARM_UP_TESTS:])


def fixture(sizes: Sizes) -> None:
    stopwatch, tests = Stopwatch(sizes.tests), Path(__file__).with_name("fixture_tests.py")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        status = pytest.main([*OPTIONS, "-c", os.devnull, f"--rootdir={tests.parent}", str(tests)], [stopwatch])
    if status != pytest.ExitCode.OK:
        raise RuntimeError(f"the timed tests did not pass:\n{output.getvalue()}")
    report.table(f"The fixture, medians of {sizes.tests} tests", "Test", "Time", "Target", "Verdict", "Aim")
    clean = report.at_most(stopwatch.median("test_first_request"), 0.008, report.duration)
    report.row("A clean cluster and a first request", *clean, report.duration(0.005))
    rollout = report.at_most(stopwatch.median("test_rollout"), 0.050, report.duration)
    report.row("Apply a 3-pod Deployment and roll it over", *rollout, "")
