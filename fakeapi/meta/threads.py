"""Runs a user's callback away from the cluster's event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


async def on_own_thread(name: str, work: Callable[[], T]) -> T:
    """Calls `work`, which must not raise, on a new daemon thread.

    There it may block, and call the cluster. Unlike with `asyncio.to_thread`, callbacks that wait for each other cannot
    use up a pool, and one that hangs does not keep the cluster or the process from stopping.
    """
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()
    threading.Thread(target=lambda: result.set_result(work()), name=f"fakeapi {name}", daemon=True).start()
    return await asyncio.wrap_future(result)
