"""Print Markdown tables of fakeapi's speed and size, each figure beside its target. Needs Linux."""

import argparse
import compileall
import dataclasses
import importlib.util
import os
import platform
import re
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from conformance.bench import churn, compared, crowds, fixture, floors, growth, leftovers, sides, story
from conformance.bench.sizes import Sizes

Measurement = Callable[[Sizes], None]  # prints its own table

ALONE: dict[str, Measurement] = {
    "floors": floors.floors,
    "fixture": fixture.fixture,
    "growth": growth.one_deployment,
    "deployments": growth.many_deployments,
    "configs": growth.many_configs,
    "bystanders": crowds.bystanders,
    "watchers": crowds.watchers,
    "idle": leftovers.idle,
}
ON_REQUEST: dict[str, Measurement] = {
    "node": story.story,
    "huge": growth.huge,
    "churn": churn.churn,
    "clusters": leftovers.clusters,
}


def main() -> int:
    """A missed target is a figure like any other. The status is 1 only if a measurement failed."""
    options = vars(parser().parse_args())
    names, side = options.pop("only"), options.pop("side")
    steps = [measure for name, measure in (ALONE | ON_REQUEST).items() if name in names]
    if beside := [name for name in compared.NAMES if name in names]:
        steps.insert(0, partial(compared.compare, beside, [side] if side else list(sides.SIDES)))

    print(f"{hardware()}. Load average at the start: {os.getloadavg()[0]:.1f}.", flush=True)
    cache_bytecode()
    status = 0
    for step in steps:
        try:
            step(Sizes(**options))
        except Exception as error:  # the other measurements are still worth having
            traceback.print_exc()
            print(f"\n**Failed:** {error}", flush=True)
            status = 1
    return status


def parser() -> argparse.ArgumentParser:
    usual = [*compared.NAMES, *ALONE]
    result = argparse.ArgumentParser(prog="python -m conformance.bench", description=__doc__)
    meaning = f"of {', '.join(usual)} (the default), and {', '.join(ON_REQUEST)}"
    result.add_argument("--only", nargs="+", choices=[*usual, *ON_REQUEST], default=usual, metavar="NAME", help=meaning)
    result.add_argument("--side", choices=list(sides.SIDES), help=f"one server for {', '.join(compared.NAMES)}")
    for field in dataclasses.fields(Sizes):
        flag, meaning = f"--{field.name.replace('_', '-')}", f"{field.metadata['help']} (%(default)s)"
        result.add_argument(flag, type=positive, default=field.default, metavar="N", help=meaning)
    return result


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def cache_bytecode() -> None:
    """As pip does when it installs. Otherwise each new process would be timed compiling its modules."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in ("fakeapi", "fakeapi_controllers", "conformance.real"):
        spec = importlib.util.find_spec(package)
        assert spec and spec.origin
        compileall.compile_dir(Path(spec.origin).parent, quiet=1)
    with sides.fake():  # for the dependencies, and the page cache
        pass


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor, cores = model[1] if model else platform.machine(), len(os.sched_getaffinity(0))
    return f"{processor}, {cores} cores, {platform.system()}, Python {platform.python_version()}"


if __name__ == "__main__":
    sys.exit(main())
