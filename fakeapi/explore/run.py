"""One run: the operator starts, the test plays, and the operator comes to rest."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from fakeapi.cluster.access import environment
from fakeapi.cluster.blocking import Cluster
from fakeapi.cluster.report import page
from fakeapi.cluster.running_cluster import RunningCluster
from fakeapi.meta import realtime
from fakeapi.meta.identity import account_user
from fakeapi.meta.objects import Obj

from . import processes
from .director import Director
from .disturbances import Disturbance, Trace
from .state import Baseline, Difference, Ending, ending

T = TypeVar("T")

USER = "fakeapi:operator"
_POLL_SECONDS, _RESTART_SECONDS = 0.03, 0.3
_START_SECONDS = 120.0
"""An operator that has sent no request by then is taken not to use its kubeconfig."""
_WARM_UP_SECONDS = 0.3
_RESTLESS_SECONDS = 10.0
"""An operator that writes without a break for so long after the test is taken never to come to rest."""


class Cancelled(Exception):
    """The exploration was interrupted."""


class CannotStart(Exception):
    """The operator never got as far as a request."""


class Stage(Protocol):
    """Where runs take place: on the command line or within pytest."""

    def cluster(self) -> AbstractContextManager[Cluster]:
        """Provides a cluster in the state in which every run begins."""

    def test(self, cluster: Cluster, cancelled: threading.Event, timeout: float | None) -> str | None:
        """Plays the test, and returns how it failed, if it did."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    stage: Stage
    operator: str | Sequence[str] | processes.OperatorFunction
    service_account: str | None = None
    """As `NAME` or `NAMESPACE/NAME`. Without one, the operator is a user of its own who has every right."""
    rest: float = 1.0
    patience: float = 65.0
    ignore: Sequence[str] = ()
    keeps_pages: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


class Outcome(NamedTuple):
    trace: Trace
    struck: str | None
    failure: str | None
    """How the test failed."""
    is_restless: bool
    end: Ending
    differences: list[Difference]
    seconds: float
    """How long the test took."""
    output: str
    """The end of what the operator printed."""
    page: Obj | None

    @property
    def is_good(self) -> bool:
        return self.failure is None and not self.is_restless and not self.differences


@dataclass(frozen=True)
class Run:
    setup: Setup
    disturbance: Disturbance | None = None
    baseline: Baseline | None = None
    patience: float = 0
    """For how long a state that is not the baseline's may still be mended. Without a baseline, how long to look on."""
    timeout: float | None = None
    keeps_page: bool = False
    on_idle: Callable[[], object] = lambda: None
    """It is called when the run has only waiting left to do."""

    def play(self) -> Outcome:
        setup = self.setup
        with setup.stage.cluster() as cluster, _directed(cluster, setup, self.disturbance) as (director, operator):
            _await_start(setup, director, operator)
            director.has_begun, began = True, realtime.monotonic()
            failure = setup.stage.test(cluster, setup.cancelled, self.timeout)
            seconds = realtime.monotonic() - began
            look = partial(_inside, cluster, lambda inner: ending(inner.plane.registry, director.made_by_controllers))
            is_restless = failure is None and not self._await_rest(director, look)
            differences = self.baseline.differences(look()) if self.baseline else []
            outcome = Outcome(
                director.trace, director.struck, failure, is_restless, look(), differences, seconds, "", None
            )
            if self.keeps_page:
                outcome = outcome._replace(page=_inside(cluster, lambda inner: page.of_run(inner.recording())))
            redact = _inside(cluster, lambda inner: inner.recording().redact)
        differences = [each._replace(good=redact(each.good), found=redact(each.found)) for each in differences]
        return outcome._replace(
            output=redact(operator.output), failure=failure and redact(failure), differences=differences
        )

    def _await_rest(self, director: Director, look: Callable[[], Ending]) -> bool:
        """Returns whether the operator came to rest. It waits on for as long as the state may still be mended."""
        start = last_rest = realtime.monotonic()
        judged = -1.0
        while True:
            _pause(self.setup.cancelled)
            now = realtime.monotonic()
            is_recovering = director.is_disturbing or not director.requests or bool(director.unwatched)
            is_quiet = now - max(start, director.last_write, director.recovered_at) >= self.setup.rest
            if is_quiet or is_recovering:
                last_rest = now
            elif now - last_rest > _RESTLESS_SECONDS + self.setup.rest:
                return False
            if not is_recovering and now - start > self.setup.rest / 4:
                self.on_idle()
            if not is_quiet:
                continue
            if now - start > (self.setup.patience if is_recovering else self.patience):
                return True
            if self.baseline is not None and not is_recovering and judged != director.last_write:
                judged = director.last_write
                if not self.baseline.differences(look()):
                    return True


def _pause(cancelled: threading.Event) -> None:
    if cancelled.wait(_POLL_SECONDS):
        raise Cancelled


def _inside(cluster: Cluster, work: Callable[[RunningCluster], T]) -> T:
    """Does it on the cluster's loop. It does not settle first, since an operator may be keeping the cluster busy."""

    async def inner(running: RunningCluster) -> T:
        return work(running)

    return cluster._call(inner)


class _Supervisor(threading.Thread):
    """Keeps the operator running, as a kubelet would, whether it was killed or has crashed."""

    def __init__(self, start: Callable[[], processes.Running], on_end: Callable[[], object]) -> None:
        super().__init__(name="fakeapi supervisor", daemon=True)
        self._start, self._on_end, self._done = start, on_end, threading.Event()
        self._current = start()
        self.lives, self.output = 1, ""
        self._error: Exception | None = None

    def run(self) -> None:
        try:
            while not self._done.wait(_POLL_SECONDS):
                if self._current.has_ended():
                    self.output = self._current.close() or self.output
                    self._on_end()
                    if self._done.wait(_RESTART_SECONDS * (self.lives - 1)):
                        return
                    self._current, self.lives = self._start(), self.lives + 1
            self.output = self._current.close() or self.output
        except Exception as error:
            self._error = error

    def kill(self) -> None:
        self._current.kill()

    def close(self) -> None:
        self._done.set()
        self.join()
        if self._error is not None:
            raise self._error


@contextmanager
def _directed(cluster: Cluster, setup: Setup, planned: Disturbance | None) -> Iterator[tuple[Director, _Supervisor]]:
    user, kubeconfig = _identity(cluster, setup.service_account)
    director = _inside(cluster, lambda inner: Director(inner, user, planned, lambda: supervisor.kill()))

    def start() -> processes.Running:
        if callable(setup.operator):
            return processes.Thread(setup.operator, kubeconfig, partial(_inside, cluster, _end_watches))
        return processes.Process(setup.operator, environment(replace(cluster._access, kubeconfig=str(kubeconfig))))

    _inside(cluster, lambda inner: director.attach())
    try:
        supervisor = _Supervisor(start, partial(_inside, cluster, lambda inner: director.operator_ended()))
        supervisor.start()
        try:
            yield director, supervisor
        finally:
            supervisor.close()
    finally:
        _inside(cluster, lambda inner: director.detach())


def _identity(cluster: Cluster, service_account: str | None) -> tuple[str, Path]:
    if service_account is None:
        return USER, cluster.kubeconfig_for(user=USER, groups=["system:masters"])
    namespace, _, name = service_account.rpartition("/")
    namespace = namespace or "default"
    return account_user(namespace, name).name, cluster.kubeconfig_for(service_account=name, namespace=namespace)


def _end_watches(cluster: RunningCluster) -> None:
    for table in list(cluster.plane.registry.store.tables):
        cluster.plane.registry.resources.end_watches(table)


def _await_start(setup: Setup, director: Director, operator: _Supervisor) -> None:
    """An operator has started when it has made requests, as a rule to watch, and then pauses."""
    start = realtime.monotonic()
    while not director.requests:
        if operator.lives > 3 or realtime.monotonic() - start > _START_SECONDS:
            what = "keeps exiting before" if operator.lives > 3 else f"ran for {_START_SECONDS:g} s without"
            raise CannotStart(f"the operator {what} a request to the cluster of its KUBECONFIG\n{operator.output}")
        _pause(setup.cancelled)
    start = realtime.monotonic()
    while (now := realtime.monotonic()) - start < 3 * setup.rest:
        if director.trace.watched and now - director.last_request > _WARM_UP_SECONDS:
            return
        _pause(setup.cancelled)
