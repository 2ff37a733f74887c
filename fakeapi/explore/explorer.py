"""Learns how good runs go, tries each disturbance, and repeats what looks like a finding."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from fakeapi.cluster.report.text import printable
from fakeapi.meta import realtime

from . import findings
from .disturbances import Disturbance, plan
from .findings import Finding, Replay, Result
from .run import Cancelled, CannotStart, Outcome, Run, Setup
from .state import Baseline

T = TypeVar("T")

_FIRST_PATIENCE = 3.0
"""A first run waits only this long for a wrong state to be mended. The full patience is spent on its repeat."""
_WAITING_RUNS = 24
"""So many runs may wait for their operator to rest, beside those that count towards `jobs`."""


@dataclass(frozen=True, kw_only=True)
class Budget:
    jobs: int = 1
    runs: int | None = None
    seconds: float = math.inf
    """No further disturbance is begun after this. One that has begun is still judged and repeated."""
    only: Disturbance | None = None


class Explorer:
    def __init__(self, setup: Setup, budget: Budget, replay: Replay) -> None:
        self._setup, self._budget = setup, budget
        self._deadline = realtime.monotonic() + budget.seconds
        self._jobs = budget.jobs
        self._control: Outcome | None = None
        self._controlling = threading.Lock()
        self.result = Result(replay)
        """Another thread may read this while the exploration goes on."""

    def explore(self) -> Result:
        try:
            if good := self._learn():
                self._disturb(*good)
        except CannotStart as error:
            headline, _, output = str(error).partition("\n")
            self.result.problem = [f"Nothing was explored, because {headline}.", *findings.tail(output)]
        return self.result

    def _learn(self) -> tuple[Outcome, Outcome] | None:
        """Plays two undisturbed runs. If runs are to overlap, these do, which shows whether they can."""
        plain = Run(self._setup, keeps_page=self._setup.keeps_pages)
        good: list[Outcome] = []
        if self._jobs > 1:
            try:
                good = self._together([plain.play] * 2, 2)
            except CannotStart:
                good = []
            if len(good) < 2 or not all(each.is_good for each in good):
                self._jobs, good = 1, []
                self.result.notes.append("The test does not pass when runs overlap, so they were played one at a time.")
        while len(good) < 2:
            good.append(outcome := plain.play())
            if not outcome.is_good:
                self._complain("fails" if len(good) == 1 else "passed once and then failed", outcome)
                return None
        self.result.good_page = good[0].page
        return good[0], good[1]

    def _complain(self, how: str, outcome: Outcome) -> None:
        self.result.good_page = outcome.page or self.result.good_page
        self.result.problem = [f"The test {how} without any disturbance.", *findings.what_went_wrong(outcome)]
        if output := findings.tail(outcome.output):
            self.result.problem += ["The operator printed:", *output]

    def _disturb(self, first: Outcome, second: Outcome) -> None:
        setup, budget, result = self._setup, self._budget, self.result
        self._baseline = baseline = Baseline(first.end, second.end, setup.ignore)
        if baseline.unsteady:
            result.problem = ["The test varies without any disturbance: two plain runs end with different objects."]
            result.problem += [f"  {printable(str(each))}" for each in baseline.unsteady[:10]]
            result.problem.append("Make the test wait for the operator's last step, or ignore these objects.")
            return
        if not first.trace.effective:
            result.problem = ["The operator changed nothing during the test, so there is nothing to disturb."]
            return
        if varying := baseline.varying:
            more = f", and {len(varying) - 5} more" * (len(varying) > 5)
            result.notes.append(f"Ignored, because good runs differ in them: {'; '.join(varying[:5])}{more}.")
        traces = [first.trace, second.trace]
        result.planned = [budget.only] if budget.only else plan(traces, can_kill=not callable(setup.operator))
        self._timeout = 10 * max(first.seconds, second.seconds) + setup.patience
        self._slots = threading.Semaphore(self._jobs)
        tries = [partial(self._try, each) for each in result.planned[: budget.runs]]
        self._together(tries, self._jobs + _WAITING_RUNS if self._jobs > 1 else 1)

    def _together(self, work: Sequence[Callable[[], T]], threads: int) -> list[T]:
        """Whatever ends it early, it returns only when every run has cleaned up."""
        if threads == 1:
            return [each() for each in work]
        with ThreadPoolExecutor(threads, "fakeapi explore") as pool:
            futures: list[Future[T]] = [pool.submit(each) for each in work]
            try:
                return [future.result() for future in futures]
            except CannotStart:
                raise
            except BaseException:
                self._setup.cancelled.set()
                raise
            finally:
                pool.shutdown(cancel_futures=True)

    def _play(self, run: Run, *, within_budget: bool = False) -> Outcome | None:
        """A run counts towards `jobs` until it only waits."""
        with ExitStack() as slot:
            slot.enter_context(self._slots)
            if self._setup.cancelled.is_set():
                raise Cancelled
            if within_budget and realtime.monotonic() > self._deadline:
                return None
            return replace(run, on_idle=slot.close).play()

    def _try(self, disturbance: Disturbance) -> None:
        setup = self._setup
        run = Run(setup, disturbance, self._baseline, min(_FIRST_PATIENCE, setup.patience), self._timeout)
        if (first := self._play(run, within_budget=True)) is None:
            return
        why = "never came up" if first.struck is None else ""
        if first.struck is not None and not first.is_good:
            why = self._repeat(replace(run, patience=setup.patience, keeps_page=setup.keeps_pages), first)
        self.result.played[disturbance] = why

    def _repeat(self, run: Run, first: Outcome) -> str:
        """Reports a finding if the run goes wrong again. Otherwise it returns what is unclear, if anything."""
        assert run.disturbance is not None
        with ThreadPoolExecutor(1) as beside:
            control = beside.submit(self._control_run) if self._jobs > 1 else None
            again = self._play(run)
        assert again is not None
        if again.is_good or again.struck is None:
            was_only_slow = again.is_good and first.failure is None and not first.is_restless
            return "" if was_only_slow else "went wrong once, but not again"
        if not (checked := control.result() if control else self._control_run()).is_good:
            self._complain("passed twice and then failed", checked)
            return "cannot be judged"
        if again.failure is None and not again.is_restless and not self._baseline.differences(again.end):
            return ""
        self.result.findings.append(Finding(run.disturbance, again))
        return ""

    def _control_run(self) -> Outcome:
        """Plays one more undisturbed run, which waits as long as a repeat does.

        An operator may take a late step of its own accord. A repeat that has seen it is not to be blamed for it.
        """
        with self._controlling:
            if self._control is None:
                self._control = self._play(Run(self._setup, patience=self._setup.patience))
                assert self._control is not None
                self._baseline.also_accept(self._control.end)
            return self._control
