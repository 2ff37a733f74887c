"""Print the transcripts of scenarios as they are compared, to see what a real server answers."""

import argparse
import traceback
from fnmatch import fnmatchcase

import orjson

from conformance.harness import differences
from conformance.harness.compare import comparable
from conformance.harness.runner import RealSide, play_on_fake
from conformance.harness.scenario import discover
from conformance.harness.transcript import dicts_in


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.show", description=__doc__)
    parser.add_argument("pattern", help="part of a scenario's name, or a glob")
    parser.add_argument("--fake", action="store_true", help="play on fakeapi instead")
    parser.add_argument("--managed-fields", action="store_true", help="do not hide managedFields")
    args = parser.parse_args()
    scenarios = [each for each in discover() if fnmatchcase(each.name, f"*{args.pattern}*")]
    if not scenarios:
        parser.error(f"no scenario matches {args.pattern!r}")
    with RealSide() as real:
        real.expect(scenarios)
        for scenario in scenarios:
            transcript = play_on_fake(scenario) if args.fake else real.transcript(scenario)
            print(f"# {scenario.name}")
            for number, step in enumerate(comparable(scenario.name, transcript, differences.load()), start=1):
                if not args.managed_fields:
                    for node in dicts_in(step):
                        node.pop("managedFields", None)
                print(f"step {number}: {step.pop('step')}\n  {orjson.dumps(step).decode()}")
            if transcript.error:
                traceback.print_exception(transcript.error)


if __name__ == "__main__":
    main()
