"""How long a Job waits before it replaces a pod that failed: 10 s, doubling up to 10 min, until a pod succeeds.

Upstream: pkg/controller/job/backoff_utils.go.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fakeapi.meta.objects import Obj

from . import pods

FIRST_DELAY, MAX_DELAY = 10, 600


class Backoff(NamedTuple):
    failures: int = 0
    """Since the last success."""
    last_failure: float = 0

    @classmethod
    def of_index(cls, failed: Obj | None) -> "Backoff":
        """Under backoffLimitPerIndex, from the latest pod of the index."""
        return cls() if failed is None else cls(pods.earlier_failures(failed) + 1, pods.ended_at(failed))

    def after(self, succeeded: Sequence[Obj], failed: Sequence[Obj]) -> "Backoff":
        if not failed:
            return Backoff() if succeeded else self
        ends = [pods.ended_at(pod) for pod in failed]
        if not succeeded:
            return Backoff(self.failures + len(ends), max(ends))
        last_success = max(map(pods.ended_at, succeeded))
        return Backoff(sum(end > last_success for end in ends), max(ends))

    @property
    def ends(self) -> float:
        return self.last_failure + min(FIRST_DELAY << min(self.failures - 1, 10), MAX_DELAY) if self.failures else 0
