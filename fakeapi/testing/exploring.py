"""The marker `fakeapi_explore`: it plays a test function again and again, on the cluster of its fixture."""

import inspect
import shlex
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from fakeapi.cluster.blocking import Cluster
from fakeapi.explore.disturbances import Disturbance
from fakeapi.explore.explorer import Budget, Explorer
from fakeapi.explore.findings import Result
from fakeapi.explore.run import Setup

_OF_BUDGET = ("runs", "seconds")
_OF_SETUP = ("operator", "service_account", "rest", "patience", "ignore")


class _Function:
    """Every run begins where the test's fixtures left the cluster."""

    def __init__(self, cluster: Cluster, test: Callable[[], object]) -> None:
        self._cluster, self._test, self._start = cluster, test, cluster.snapshot()

    @contextmanager
    def cluster(self) -> Iterator[Cluster]:
        self._cluster.restore(self._start)
        self._cluster.requests.clear()
        yield self._cluster

    def test(self, cluster: Cluster, cancelled: threading.Event, timeout: float | None) -> str | None:
        try:
            self._test()
        except (Exception, pytest.fail.Exception) as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = frames[min(2, len(frames) - 1)]
            message = "\n".join(str(error).splitlines()[:3])
            return f"The test failed in line {place.lineno}, with {type(error).__name__}.\n{place.line}\n{message}"
        return None


def explore(item: pytest.Function, mark: pytest.Mark, *, keeps_pages: bool) -> Result:
    keywords: dict[str, Any] = dict(mark.kwargs)
    if mark.args or "operator" not in keywords or keywords.keys() - {*_OF_SETUP, *_OF_BUDGET}:
        others = ", ".join((*_OF_SETUP[1:], *_OF_BUDGET))
        pytest.fail(f"fakeapi_explore needs the keyword operator, and also takes {others}", pytrace=False)
    if inspect.iscoroutinefunction(item.obj) or (cluster := item.funcargs.get("fake_cluster")) is None:
        pytest.fail("fakeapi_explore needs a plain test function that uses the fixture fake_cluster", pytrace=False)
    if not isinstance(cluster, Cluster):
        pytest.skip("fakeapi_explore needs the simulator, and this test runs on a real cluster")
    if isinstance(keywords.get("ignore"), str):
        keywords["ignore"] = [keywords["ignore"]]
    arguments = {name: item.funcargs[name] for name in inspect.signature(item.obj).parameters if name in item.funcargs}
    replayed = item.config.getoption("fakeapi_replay")
    limits = {name: keywords.pop(name) for name in _OF_BUDGET if name in keywords}
    budget = Budget(only=Disturbance.parse(replayed) if replayed else None, **limits)
    setup = Setup(stage=_Function(cluster, lambda: item.obj(**arguments)), keeps_pages=keeps_pages, **keywords)
    return Explorer(
        setup, budget, lambda each: shlex.join(["pytest", item.nodeid, f"--fakeapi-replay={each}"])
    ).explore()
