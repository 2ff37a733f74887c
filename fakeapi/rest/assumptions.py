"""What a cluster takes for granted on request, where it would otherwise wait for a program that never runs."""

import logging
from collections.abc import Collection

SORTS = ("secrets", "webhooks")
_MOST = 1000

log = logging.getLogger("fakeapi.assumed")


class Assumptions:
    def __init__(self, allowed: Collection[str]) -> None:
        self._allowed = allowed
        self.made: dict[str, None] = {}
        """Each assumption once, oldest first."""

    def make(self, sort: str, claim: str) -> bool:
        """Returns whether assumptions of that sort are allowed, and if so reports this one."""
        if sort not in self._allowed:
            return False
        if claim not in self.made:
            log.warning("fakeapi assumes that %s", claim)
            self.made[claim] = None
            if len(self.made) > _MOST:
                del self.made[next(iter(self.made))]
        return True
