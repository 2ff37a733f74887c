"""Declaring scenarios, and finding all that are declared under conformance/scenarios/."""

import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from conformance.harness.recorder import Recorder

PACKAGE = "conformance.scenarios"
FOLDER = Path(__file__).parent.parent / "scenarios"


@dataclass(frozen=True)
class Scenario:
    name: str  # module and function, as in "api.watch.resumes_from_a_version"
    play: Callable[[Recorder], None]
    exclusive: bool = False


def scenario(*, exclusive: bool = False) -> Callable[[Callable[[Recorder], None]], Scenario]:
    """Declare a scenario. An `exclusive` one touches nodes or cluster-wide policy, and has a cluster to itself."""

    def declare(play: Callable[[Recorder], None]) -> Scenario:
        module = play.__module__.removeprefix(f"{PACKAGE}.")
        return Scenario(f"{module}.{play.__name__}", play, exclusive)

    return declare


@functools.cache
def discover() -> tuple[Scenario, ...]:
    """Every scenario, the exclusive ones first. A module that does not import becomes one failing scenario."""
    found: dict[str, Scenario] = {}
    for path in sorted(FOLDER.rglob("[!_]*.py")):
        name = ".".join(path.relative_to(FOLDER).with_suffix("").parts)
        try:
            module = importlib.import_module(f"{PACKAGE}.{name}")
        except Exception as error:
            found[name] = Scenario(name, functools.partial(_fail, error))
        else:
            found |= {each.name: each for each in vars(module).values() if isinstance(each, Scenario)}
    return tuple(sorted(found.values(), key=lambda each: not each.exclusive))


def _fail(error: Exception, api: Recorder) -> None:
    raise ImportError("the module does not import") from error
