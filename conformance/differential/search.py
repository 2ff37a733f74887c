"""Plays random input on both servers, and keeps the smallest input found for each distinct fault."""

import contextlib
import itertools
import random
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from http.client import RemoteDisconnected
from pathlib import Path
from typing import Any, TypeVar

from conformance.client import Connection, Server
from conformance.differential.cases import Case, Player
from conformance.differential.edits import simpler
from conformance.differential.faults import Fault, faults, unanswered
from conformance.differential.mutator import Mutator, enums_in
from conformance.differential.seeds import SEEDS
from conformance.differential.sequences import History, play_history, random_history
from conformance.harness import Recorder, differences
from conformance.harness.compare import comparable
from conformance.harness.kinds import NAMESPACES, SERVICE_ACCOUNTS
from conformance.harness.runner import REAL_PATIENCE
from conformance.harness.transcript import MADE_UP

Input = TypeVar("Input", Case, History)

NAME = "differential.search"  # as conformance/differences.yaml knows it
_REPEATS = 3
_MOST_SHRINKS = 40  # attempts for one finding


class Search(contextlib.ExitStack):
    def __init__(self, real: Server, fake: Server, folder: Path) -> None:
        super().__init__()
        self.requests = 0
        self.findings: dict[str, tuple[Fault, Case | History]] = {}
        self.unrepeated: list[str] = []
        """What differed once and in none of its repeats, as when the real server's cache was behind."""
        self._accepted = [each for each in differences.load() if each.applies_to(NAME)]
        self._names = (f"object{number}" for number in itertools.count())
        run = "a" + "".join(random.SystemRandom().choices(string.ascii_lowercase, k=7))
        self._players = [Player(self._recorder(server, run, folder)) for server in (real, fake)]
        self._enums: dict[tuple[str, str], Sequence[str]] = {}
        with contextlib.closing(Connection(real)) as connection:
            for version in sorted({kind.api_version for kind, _ in SEEDS.values()}):
                root = "apis" if "/" in version else "api"
                self._enums |= enums_in(connection.call("GET", f"/openapi/v3/{root}/{version}"))

    def _recorder(self, server: Server, run: str, folder: Path) -> Recorder:
        api = self.enter_context(contextlib.closing(Recorder(server, run, folder, REAL_PATIENCE)))
        self.callback(_clean_up, api)
        api.quiet.create(NAMESPACES, NAMESPACES(api.namespace))
        api.wait(SERVICE_ACCOUNTS, "default")
        return api

    def try_manifest(self, rng: random.Random, seeds: Sequence[str] = tuple(SEEDS)) -> None:
        case = Case("create" if rng.random() < 0.65 else "update", rng.choice(seeds), ())
        base = _portable(self._players[0].base(case.verb, case.seed))
        status = case.verb == "update" and "status" in base and rng.random() < 0.3
        edits = Mutator(rng, self._enums).edits(base, rng.randint(1, 5), status=status)
        self.try_case(Case("status" if status else case.verb, case.seed, edits))

    def try_case(self, case: Case) -> None:
        self._try(case, self._play_case, _simpler_cases)

    def try_history(self, rng: random.Random) -> None:
        self._try(random_history(rng, Mutator(rng, self._enums)), self._play_history, _simpler_histories)

    def report(self) -> str:
        """Empty if nothing differs. An input can be pasted into conformance/scenarios/differential.py."""
        return "\n".join(
            f"{name}\n    {found!r},\n    real: {fault.real}\n    fake: {fault.fake}"
            for name, (fault, found) in sorted(self.findings.items())
        )

    def _try(
        self, found: Input, play: Callable[[Input], list[Fault]], smaller: Callable[[Input], Iterable[Input]]
    ) -> None:
        if not (new := [fault for fault in play(found) if fault.name not in self.findings]):
            return
        repeated = {fault.name for _ in range(_REPEATS) for fault in play(found)}
        for fault in new:
            if fault.name in repeated:
                self.findings[fault.name] = _shrunk(fault, found, play, smaller)
            else:
                self.unrepeated.append(f"{fault.name}\n    {found!r}\n    real: {fault.real}\n    fake: {fault.fake}")

    def _play_case(self, case: Case) -> list[Fault]:
        real, fake = self._players
        fake.play(case)
        try:
            real.play(case)
        except RemoteDisconnected:
            return list(unanswered(fake.api.transcript.steps.pop()))
        return self._first_faults()

    def _play_history(self, history: History) -> list[Fault]:
        name = next(self._names)
        for player in self._players:
            play_history(player.api, history, name)
        return self._first_faults()

    def _first_faults(self) -> list[Fault]:
        """Those of the first step that has any, since later ones follow from them. Starts new transcripts."""
        transcripts = [player.api.transcript for player in self._players]
        self.requests += len(transcripts[0].steps)
        for transcript in transcripts:  # a node port such as 2 came from an edit, and would mask every 2
            transcript.made_up = {text: sort for text, sort in transcript.made_up.items() if len(text) >= 5}
        found: list[Fault] = []
        if transcripts[0].steps != transcripts[1].steps:
            pairs = zip(*(comparable(NAME, each, self._accepted) for each in transcripts), strict=True)
            found = next(filter(None, (list(faults(real, fake)) for real, fake in pairs)), [])
        for transcript in transcripts:
            transcript.steps.clear()
            transcript.generated.clear()
            transcript.first_seen.clear()
            transcript.requests.clear()
        return found


def _portable(value: Any) -> Any:
    """Without the addresses and ports that one server chose, which an edit must not carry to the other."""
    if isinstance(value, dict):
        return {key: _portable(child) for key, child in value.items() if key not in MADE_UP}
    return [_portable(item) for item in value] if isinstance(value, list) else value


def _shrunk(
    fault: Fault, found: Input, play: Callable[[Input], list[Fault]], smaller: Callable[[Input], Iterable[Input]]
) -> tuple[Fault, Input]:
    candidates = iter(smaller(found))
    for _ in range(_MOST_SHRINKS):
        if (candidate := next(candidates, None)) is None:
            break
        if same := [each for each in play(candidate) if each.name == fault.name]:
            fault, found, candidates = same[0], candidate, iter(smaller(candidate))
    return fault, found


def _simpler_cases(case: Case) -> Iterator[Case]:
    return (case._replace(edits=edits) for edits in simpler(case.edits))


def _simpler_histories(history: History) -> Iterator[History]:
    steps = list(history.steps)
    if len(steps) > 3:
        yield from (history._replace(steps=steps[:length]) for length in (2, len(steps) // 2))
    for index in reversed(range(len(steps))):
        yield history._replace(steps=steps[:index] + steps[index + 1 :])
    for index, step in enumerate(steps):
        for edits in simpler(step.edits):
            yield history._replace(steps=[*steps[:index], step._replace(edits=edits), *steps[index + 1 :]])


def _clean_up(api: Recorder) -> None:
    for path in dict.fromkeys(reversed(api.leftovers)):
        api.request("DELETE", path)
