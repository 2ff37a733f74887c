"""Holds a request until a build has started."""

import asyncio

from fakeapi.meta import errors, times
from fakeapi.meta.objects import Key, Obj
from fakeapi.rest.interfaces import Registry
from fakeapi.store import indexes

from . import model


async def started(registry: Registry, key: Key, patience: float) -> Obj:
    """The build, once it is past Pending. `patience` is in real seconds."""
    builds, changed = model.sibling(registry, "builds"), asyncio.Event()
    stop = registry.table(builds).listen(lambda change: changed.set(), indexes.by_name, key)
    try:
        async with asyncio.timeout(patience):
            while (build := registry.find(builds, key)) is not None and model.phase_of(build) in ("New", "Pending"):
                changed.clear()
                await changed.wait()
    except TimeoutError:
        message = f"Timeout: timed out waiting for build {key[1]} to start after {times.duration(patience)}"
        raise errors.ApiError(504, "Timeout", message, {}) from None
    finally:
        stop()
    if build is None:
        raise errors.not_found(builds, key[1])
    return build
