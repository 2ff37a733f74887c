"""The flags of `explore`, beside those that describe a cluster."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

NOT_IN_A_REPLAY = ("--runs", "--seconds", "--junit", "--report", "--replay")


def add_flags(parser: argparse.ArgumentParser, path: Callable[[str], Path]) -> None:
    parser.usage = "fakeapi explore [options] --operator COMMAND -- TEST [ARGUMENT ...]"
    add = parser.add_argument
    add("--operator", metavar="COMMAND", required=True, help="the shell command that runs the operator")
    add("--service-account", metavar="[NAMESPACE/]NAME", help="run the operator as this account (default: an admin)")
    add("--jobs", metavar="N", type=_count, help="how many runs work at once (default: four for each core, up to 16)")
    add("--runs", metavar="N", type=_count, help="try only the N likeliest disturbances")
    add("--seconds", metavar="N", type=_seconds, help="begin no further disturbance after N seconds")
    add("--rest", metavar="N", type=_seconds, help="the seconds without a write that count as rest (default: 1)")
    add("--patience", metavar="N", type=_seconds, help="the seconds that the operator has to recover (default: 65)")
    add("--ignore", metavar="GLOB", action="append", help="a difference that does not matter; repeatable")
    add("--replay", metavar="DISTURBANCE", help="try only this disturbance, as a finding names it")
    add("--junit", metavar="FILE", type=path, help="write the results as JUnit XML")
    add("--report", metavar="FILE", type=path, help="write a page that shows each finding beside a good run")
    add("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")
    return float(text)
