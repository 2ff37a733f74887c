"""Print a table of median times for fakeapi and for a real control plane, which never run at the same time."""

import argparse
import dataclasses
import os
import platform
import re
import statistics
from pathlib import Path

from conformance import real, tools
from conformance.bench.measurements import MEASUREMENTS, Sizes
from conformance.bench.sides import SIDES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.bench", description=__doc__)
    for field in dataclasses.fields(Sizes):
        parser.add_argument(f"--{field.name}", type=positive, default=field.default, help="default: %(default)s")
    parser.add_argument("--only", choices=[each.__name__ for each in MEASUREMENTS.values()], help="one measurement")
    parser.add_argument("--side", choices=list(SIDES), help="one server")
    options = vars(parser.parse_args())
    only, side = options.pop("only"), options.pop("side")
    sizes, sides = Sizes(**options), [side] if side else list(SIDES)
    if "real" in sides:
        for program in real.PROGRAMS:
            tools.require(program)  # so that no download is timed

    print(f"{hardware()}. Medians over {sizes.rounds} fresh server(s) a side.\n")
    header = ["Measurement", *sides, *([] if side else ["real / fakeapi"])]
    print_row(header)
    print_row(["---", *["---:"] * (len(header) - 1)])
    for title, measure in MEASUREMENTS.items():
        if only not in (None, measure.__name__):
            continue
        samples: dict[str, list[float]] = {name: [] for name in sides}
        for _ in range(sizes.rounds):
            for name in sides:  # in turn, so that a change in the machine's load meets both
                samples[name] += measure(SIDES[name], sizes)
        medians = {name: statistics.median(times) for name, times in samples.items()}
        ratio = [] if side else [f"{medians['real'] / medians['fakeapi']:.1f}"]
        print_row([title.format_map(options), *map(duration, medians.values()), *ratio])


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2f} ms"


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processor = model[1] if model else platform.machine()
    return f"{processor}, {cores} cores, {platform.system()}, Python {platform.python_version()}"


if __name__ == "__main__":
    main()
