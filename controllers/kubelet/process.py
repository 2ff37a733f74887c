"""A command that the shell runs in a container. The manager steps it, so it counts as work and repeats with a seed."""

from collections.abc import Callable, Hashable
from contextlib import ExitStack

from fakeapi.meta.clock import Timer
from fakeapi.shell.job import Job

from .sandbox import Sandbox

_MOST_WAKES = 1000
"""In one second of cluster time. Processes that wake each other more often are a busy loop."""


class ShellProcess:
    name = "shell"

    def __init__(self, sandbox: Sandbox, job: Job, stepped: Callable[[], object]) -> None:
        self.job, self._sandbox, self._stepped = job, sandbox, stepped
        self._context = sandbox.kubelet.context
        self._timer: Timer | None = None
        self._second = self._wakes = 0
        self._is_closed = False
        self.at_close = ExitStack()
        sandbox.listeners[self._notice_change] = None

    def _notice_change(self) -> None:
        self.job.notice_change()
        self.wake()

    def wake(self) -> None:
        self._context.runner.enqueue(self, self._sandbox.key)

    async def work(self, key: Hashable) -> None:
        self.step()

    def step(self, now: float | None = None) -> None:
        if self._is_closed:
            return
        job, now = self.job, self._context.clock.now() if now is None else now
        self._second, self._wakes = int(now), self._wakes + 1 if int(now) == self._second else 0
        job.is_busy = job.is_busy or (self._wakes > _MOST_WAKES and not job.machine.host.lenient)
        job.step(now)
        if self._timer is not None:
            self._timer.cancel()
        if job.is_over:
            self.close()
        elif job.wake_at is not None:
            self._timer = self._context.clock.call_at(job.wake_at, self.wake)
        self._stepped()

    def close(self) -> None:
        self._is_closed = True
        self.at_close.close()
        self._sandbox.listeners.pop(self._notice_change, None)
        if self._timer is not None:
            self._timer.cancel()
