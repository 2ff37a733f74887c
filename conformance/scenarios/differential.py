"""Inputs on which the differential search once found fakeapi to differ."""

from conformance.differential.cases import Case, Player
from conformance.harness import Recorder, scenario

CASES = [
    Case("update", "pod", [(("spec", "hostname"), "a")]),
]


@scenario(covers=["errors/invalid"])
def mutated_manifests(api: Recorder) -> None:
    player = Player(api)
    for case in CASES:
        player.play(case)
