"""Judges scenarios, and keeps account of what only a whole run of them can show."""

import warnings
from collections.abc import Callable, Sequence

from conformance.harness.compare import compare
from conformance.harness.differences import Difference
from conformance.harness.transcript import Transcript

MOST_UNSTABLE = 3
"""So many scenarios in a run may pass only at the real server's second try."""


class Judge:
    def __init__(self, accepted: Sequence[Difference]) -> None:
        self._accepted = accepted
        self.idle = list(accepted)
        """The accepted differences that no scenario has needed so far."""
        self.agreed: set[str] = set()
        self.unstable: list[str] = []
        self.requests: set[tuple[str, str]] = set()

    def verdict(self, scenario: str, play_real: Callable[[], Transcript], fake: Transcript) -> str:
        """Returns a report of what differs, which is empty if nothing does.

        The real server's caches lag now and then, so it gets a second run. fakeapi gets none, and must equal one.
        """
        if first := compare(scenario, real := play_real(), fake, self._accepted):
            if len(self.unstable) >= MOST_UNSTABLE:
                return f"{first}\nThere is no second run, because these have had one: {', '.join(self.unstable)}"
            if second := compare(scenario, real := play_real(), fake, self._accepted):
                return second
            self.unstable.append(scenario)
            warnings.warn(
                f"{scenario} is not stable on the real server. Its first run differed:\n{first}", stacklevel=2
            )
        self.agreed.add(scenario)
        self.requests |= fake.requests
        self.idle = [entry for entry in self.idle if not self._is_needed(entry, scenario, real, fake)]
        return ""

    def _is_needed(self, entry: Difference, scenario: str, real: Transcript, fake: Transcript) -> bool:
        if not entry.applies_to(scenario):
            return False
        if not any(entry.touches(step) for side in (real, fake) for step in side.steps):
            return False
        return entry.by_chance or bool(
            compare(scenario, real, fake, [each for each in self._accepted if each != entry])
        )
