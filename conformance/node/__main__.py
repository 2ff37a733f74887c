"""Plays the cases on a real node, as root: `python -m conformance.node [--record] [NAME...]`."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import orjson

from conformance.client import Obj

from . import play, real

CONCURRENT_CASES = 10


def _played(side: Callable[[str], list[Obj]], name: str) -> list[Obj]:
    try:
        return side(name)
    except TimeoutError as error:
        return [{"step": str(error)}]


def _record(results: dict[str, list[Obj]]) -> None:
    """Writes one line for each case."""
    known = orjson.loads(play.RECORDINGS.read_bytes()) | results
    names = [name for name in play.cases() if name in known]
    rows = (orjson.dumps({name: known[name]}, option=orjson.OPT_SORT_KEYS)[1:-1] for name in names)
    play.RECORDINGS.write_bytes(b"{\n%s\n}\n" % b",\n".join(rows))


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare fakeapi's pods with those of a real kubelet.")
    parser.add_argument("--record", action="store_true", help="write what the real node does to recordings.json")
    parser.add_argument("names", nargs="*", help="the cases to play; by default all")
    arguments = parser.parse_args()
    names = arguments.names or list(play.cases())
    with real.cluster() as server, ThreadPoolExecutor(CONCURRENT_CASES) as pool:
        results = dict(zip(names, pool.map(partial(_played, partial(play.on_real, server=server)), names), strict=True))
    if arguments.record:
        _record(results)
    reports = {name: play.report(name, results[name], _played(play.on_fake, name)) for name in names}
    reports = {name: report for name, report in reports.items() if report}
    print(*reports.values(), sep="\n")
    print(f"{len(names) - len(reports)} of {len(names)} agree. Different: {' '.join(reports)}")
    return bool(reports)


if __name__ == "__main__":
    sys.exit(main())
