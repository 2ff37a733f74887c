"""Runs the work of all controllers, one piece at a time and in a repeatable order.

It does the jobs of controller-runtime's Manager and of client-go's work queue. A job is a worker and a key. All workers
share one queue, which holds a job at most once, so many changes to an object cost one pass. One task takes the jobs in
the order in which they came, and so the same requests always lead to the same writes. It lets HTTP have a turn every
few milliseconds. A job that fails comes back after a back-off in cluster time.

Work can wait in two ways. A timer waits for cluster time, and is for what changes an outcome, such as a deadline. A
pause is a delay that a real cluster has but that changes nothing, such as a container's start-up.

At the instant pace, pauses take no time, yet they must not reorder a rollout. So they have a time line of their own,
which moves only when the queue is empty. Say that two pods each pause 1 s to start, and a deployer pauses 2 s between
polls. When no other work is left, the line jumps to 1 s and both pods start. When all that follows from this is done,
it jumps to 2 s and the deployer sees them both, as it would have on a real cluster. At the real pace, a pause is an
ordinary timer of roughly its length.

The cluster has settled when neither a job nor a pause is left. Timers in the future do not count.
"""

import asyncio
import heapq
import itertools
import logging
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Protocol

from fakeapi.meta import realtime, times
from fakeapi.meta.clock import Clock, Timer
from fakeapi.meta.entropy import Entropy
from fakeapi.meta.errors import ApiError
from fakeapi.meta.failures import log_failure
from fakeapi.meta.settings import Settings
from fakeapi.store.indexer import Change, Indexer
from fakeapi.store.store import Store

from .loop_guard import LoopGuard

log = logging.getLogger("fakeapi")

TIME_SLICE = 0.002
"""Real seconds of work after which HTTP gets a turn."""
_ROUNDS_A_TURN = 4
"""The rounds of the event loop that take a request from the socket to its reply."""
MAX_PASSES = 20_000
"""Over one key, with no moment of rest in between. More is a loop that will never settle."""
PASSES_PER_KEY = 10
"""Unless there are so many other keys that it is this for each: a rollout of one pod at a time is no loop."""
MAX_WRITES_IN_ADVANCE = 500_000
"""One advance of the clock stops after so many writes, and ten more for each object that there was at its start."""
STALL_SECONDS, MAX_TURN_SECONDS = 0.05, 30.0
LOOP_BACKOFF = 60.0
"""The cluster time for which a job rests that is part of a loop, unless something else wakes it."""
FIRST_BACKOFF, MAX_BACKOFF = 0.005, 1000.0


class Worker(Protocol):
    @property
    def name(self) -> str: ...
    async def work(self, key: Hashable) -> None: ...


Job = tuple[Worker, Hashable]


class NeverSettles(RuntimeError):
    """Controllers keep making work for each other."""


class Interrupted(RuntimeError):
    """The cluster was stopped, reset or restored while its clock advanced."""


class Manager:
    def __init__(self, clock: Clock, settings: Settings, store: Store) -> None:
        self.clock, self._store = clock, store
        self._guard = LoopGuard(store)
        self._current: Job | None = None
        self._loops: dict[Job, str] = {}
        self._is_breathing = False
        self._breaths, self._stalled_at = 0, -1
        self.advancing_to: float | None = None
        self._lifelike = Entropy(settings.seed) if settings.pace == "real" else None
        self._queue: OrderedDict[Job, None] = OrderedDict()
        self._timers: dict[Job, Timer] = {}
        self._failures: Counter[Job] = Counter()
        self._passes: Counter[Job] = Counter()
        self._errors: list[Exception] = []
        # Skipped pauses end in the order in which they would have, on a time line of their own.
        self._pauses: list[tuple[float, int, Timer]] = []
        self._paused_until = 0.0
        self._order = itertools.count()
        self._wanted, self._resting = asyncio.Event(), asyncio.Event()
        self._slice_ends = 0.0
        self.stopped = False
        self._task: asyncio.Task[None] | None = None
        clock.on_earlier_timer = self._wake

    def start(self) -> None:
        self._task = asyncio.create_task(self._run(), name="fakeapi controllers")

    async def stop(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])
        self.stopped = True
        self._resting.set()

    def enqueue(self, worker: Worker, key: Hashable) -> None:
        self._queue[worker, key] = None
        if self._resting.is_set():
            self._wake()

    def enqueue_at(self, worker: Worker, key: Hashable, when: float) -> None:
        """A job has one timer, for the earliest time that its latest pass asked for."""
        job = worker, key
        if (timer := self._timers.get(job)) is not None:
            if timer.when <= when:
                return
            timer.cancel()
        self._timers[job] = self.clock.call_at(when, lambda: self.enqueue(worker, key))

    def pause(self, seconds: float, then: Callable[[], object]) -> Timer:
        """A delay that changes no outcome. Unless the pace is real it takes no time, but all other work goes first."""
        if self._lifelike is not None:
            return self.clock.call_at(self.clock.now() + seconds * self._lifelike.uniform(0.75, 1.25), then)
        timer = Timer(self._paused_until + seconds, then)
        heapq.heappush(self._pauses, (timer.when, next(self._order), timer))
        self._wake()
        return timer

    async def breathe(self) -> None:
        """Lets HTTP have a turn, if it is due one."""
        self._breaths += 1
        if realtime.monotonic() > self._slice_ends:
            self._is_breathing = True
            for _ in range(_ROUNDS_A_TURN):
                await asyncio.sleep(0)
            self._is_breathing = False
            self._slice_ends = realtime.monotonic() + TIME_SLICE

    def observe(self, table: Indexer, change: Change) -> None:
        if (loop := self._guard.loop_in(table, change)) and self._current is not None:
            self._loops[self._current] = loop

    async def rested(self) -> None:
        """Waits until no work is runnable, so that a request meets the same state however fast it follows the last.

        It gives up if the controllers stall, because they may be waiting for a webhook or a user's function that is
        making this very request. It also gives up on a cluster that does not settle. It never raises.
        """
        deadline = realtime.monotonic() + MAX_TURN_SECONDS
        while not self._resting.is_set() and self._breaths != self._stalled_at and realtime.monotonic() < deadline:
            before = self._breaths
            with suppress(TimeoutError):
                async with asyncio.timeout(STALL_SECONDS):
                    await self._resting.wait()
            if self._breaths == before and self._current is not None and not self._is_breathing:
                self._stalled_at = before

    async def settle(self, timeout: float) -> None:
        """Waits, for at most `timeout` real seconds, until no work is runnable. Raises what a controller raised."""
        self._wake()
        try:
            async with asyncio.timeout(timeout):
                while not self._resting.is_set():
                    await self._resting.wait()
        except TimeoutError:
            raise self._never_settles(f"after {timeout:g} s") from None
        if self._errors:
            first, self._errors = self._errors[0], []
            raise first

    async def advance(self, seconds: float, timeout: float) -> None:
        """Moves the clock on from timer to timer, and settles at each."""
        await self.settle(timeout)
        self.advancing_to = target = self.clock.now() + seconds
        try:
            await self._step_to(target, timeout)
        finally:
            self.advancing_to = None

    async def _step_to(self, target: float, timeout: float) -> None:
        allowed = MAX_WRITES_IN_ADVANCE + 10 * len(self._store.places)
        last_version = self._store.version + allowed
        while True:
            if self.stopped:
                raise Interrupted("the cluster was stopped, reset or restored while its clock advanced")
            if self._store.version > last_version:
                raise NeverSettles(
                    f"the clock stopped at {self.clock.stamp()}, {times.human(target - self.clock.now())} short of its "
                    f"goal, because one advance may cause at most {allowed:,} writes. Suspend what keeps the cluster "
                    "busy, such as a frequent CronJob, or advance again"
                )
            when = self.clock.next_timer()
            step = target if when is None else min(when, target)
            self.clock.set(max(step, self.clock.now()))
            await self.settle(timeout)
            if step == target:
                return

    def _wake(self) -> None:
        if not self.stopped:
            self._resting.clear()
            self._wanted.set()

    async def _run(self) -> None:
        while True:
            self.clock.fire_due()
            if self._queue:
                for _ in range(len(self._queue)):
                    await self._work(self._queue.popitem(last=False)[0])
                    await self.breathe()
            elif self._pauses:
                await self._end_pauses()
            else:
                await self._rest()

    async def _work(self, job: Job) -> None:
        worker, key = job
        if (timer := self._timers.pop(job, None)) is not None:
            timer.cancel()
        passes = self._passes[job] = self._passes.get(job, 0) + 1
        if loop := self._loops.get(job):
            self._fail(NeverSettles(f"the cluster does not settle: {loop}"), job)
            self.enqueue_at(worker, key, self.clock.now() + LOOP_BACKOFF)
            return
        self._current = job
        try:
            if passes > MAX_PASSES and passes > len(self._passes) * PASSES_PER_KEY:
                raise self._never_settles(f"after {passes - 1} passes over one key")
            await worker.work(key)
        except ApiError as error:  # a refusal is an ordinary event in a cluster's life
            log.debug("%s %s: %s", worker.name, key, error)
            self._retry(job, at_once=error.reason == "Conflict" and self._failures[job] < 5)
        except Exception as error:
            self._fail(error, job)
            self._retry(job, at_once=False)
        else:
            self._failures.pop(job, None)
        finally:
            self._current = None

    def _fail(self, error: Exception, job: Job) -> None:
        worker, key = job
        if not isinstance(error, NeverSettles):
            log_failure(f"{worker.name} failed on {key}", error)
        elif not self._errors:
            log.error("%s", error)
        error.add_note(f"in the controller {worker.name}, on {key}")
        self._errors = self._errors or [error]

    def _retry(self, job: Job, *, at_once: bool) -> None:
        if at_once:
            self.enqueue(*job)
        else:
            self.enqueue_at(
                *job, self.clock.now() + min(FIRST_BACKOFF * 2 ** min(self._failures[job], 30), MAX_BACKOFF)
            )
        self._failures[job] += 1

    async def _end_pauses(self) -> None:
        self._paused_until = self._pauses[0][0]
        while self._pauses and self._pauses[0][0] <= self._paused_until:
            if then := heapq.heappop(self._pauses)[2].callback:
                then()
                await self.breathe()

    async def _rest(self) -> None:
        self._passes.clear()
        self._loops.clear()
        self._guard.forget()
        self._wanted.clear()
        self._resting.set()
        when, alarm = self.clock.next_timer(), None
        if when is not None and not self.clock.frozen:
            alarm = asyncio.get_running_loop().call_later(when - self.clock.now(), self._wake)
        try:
            await self._wanted.wait()
        finally:
            if alarm is not None:
                alarm.cancel()
        self._slice_ends = realtime.monotonic() + TIME_SLICE

    def _never_settles(self, when: str) -> NeverSettles:
        busiest = ", ".join(
            f"{worker.name} {_shown(key)} ({n} passes)" for (worker, key), n in self._passes.most_common(5)
        )
        return NeverSettles(f"the cluster has not settled {when}; busiest: {busiest}")


def _shown(key: Hashable) -> str:
    return "/".join(map(str, filter(None, key))) if isinstance(key, tuple) else str(key)
