"""Logs the failures that no caller is there to see."""

import errno
import logging
from functools import lru_cache

from . import realtime

log = logging.getLogger("fakeapi")

_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM)


def is_exhaustion(error: BaseException | None) -> bool:
    """Whether the process has run out of file descriptors or the like, which is no fault of the code that noticed."""
    return isinstance(error, OSError) and error.errno in _EXHAUSTED


def log_failure(what: str, error: BaseException) -> None:
    """Logs a traceback. Exhaustion makes everything fail at once, so it gets one line a minute."""
    if isinstance(error, OSError) and is_exhaustion(error):
        _log_once(error.strerror, realtime.monotonic() // 60)
    else:
        log.error("%s", what, exc_info=error)


@lru_cache(maxsize=1)
def _log_once(cause: str, minute: float) -> None:
    log.error("fakeapi cannot work for now: %s", cause)
