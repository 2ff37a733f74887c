"""An event loop on a thread of its own."""

import asyncio
import os
import signal
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from fakeapi.meta import realtime
from fakeapi.meta.failures import is_exhaustion, log_failure

T = TypeVar("T")


class _RealTimeLoop(asyncio.SelectorEventLoop):
    """Keeps running while a test freezes `time.monotonic`."""

    def time(self) -> float:
        return realtime.monotonic()

    def default_exception_handler(self, context: dict[str, Any]) -> None:
        if is_exhaustion(context.get("exception")):  # asyncio would log each connection that it cannot accept
            log_failure(context["message"], context["exception"])
        else:
            super().default_exception_handler(context)


class LoopThread:
    def __init__(self) -> None:
        self._loop = _RealTimeLoop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="fakeapi", daemon=True)
        self._thread.start()
        self._process = os.getpid()

    @property
    def is_inherited(self) -> bool:
        """Whether this is a forked child, which has a copy of the cluster's memory but not its thread."""
        return os.getpid() != self._process

    def _run(self) -> None:
        if hasattr(signal, "pthread_sigmask"):  # only the main thread acts on signals, so they must wake that one
            faults = {signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT}
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals() - faults - {signal.SIGPROF})
        # On leaving, the runner cancels the tasks that remain and ends the threads of the loop's executor.
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        if self.is_inherited:
            work.close()
            raise RuntimeError("a forked process cannot call its parent's cluster; give it the kubeconfig instead")
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """If the caller is interrupted, the work is cancelled."""
        if threading.current_thread() is self._thread:
            work.close()
            raise RuntimeError("a cluster's methods cannot be called from its own controllers")
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
