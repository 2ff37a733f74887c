"""Read conformance/differences.yaml, and take the differences that it accepts out of a transcript."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import jsonpath
import orjson
import yaml

from conformance.client import Obj
from conformance.harness.transcript import dicts_in

FILE = Path(__file__).parent.parent / "differences.yaml"

_compiled = functools.cache(jsonpath.compile)


@dataclass(frozen=True)
class Difference:
    reason: str
    scenarios: str  # a glob
    paths: Sequence[str]  # JSONPath, from a step or from an object of `kind`
    step: str = "*"  # a glob over the step's label
    kind: str | None = None
    having: str | None = None  # JSONPath that has to match as well
    text: str | None = None  # ignore only what this regular expression matches
    unordered: bool = False  # ignore only the order of a list
    distinct: bool = False  # ignore only that a list repeats an item
    by_chance: bool = False  # a real run may agree by luck, so it is enough that the paths match something

    def __post_init__(self) -> None:
        if not self.reason.strip() or not self.paths or isinstance(self.paths, str):
            raise ValueError(f"the difference for {self.scenarios!r} needs a reason and a list of paths")
        for path in (*self.paths, self.having or "$"):
            _compiled(path)

    def applies_to(self, scenario: str) -> bool:
        return fnmatchcase(scenario, self.scenarios)

    def touches(self, step: Obj) -> bool:
        return next(self._places(step), None) is not None

    def erase(self, step: Obj) -> None:
        for parent, key in self._places(step):
            self._erase(parent, key)

    def _places(self, step: Obj) -> Iterator[tuple[Any, int | str]]:
        if not fnmatchcase(step["step"], self.step):
            return
        for root in list(_objects_of(self.kind, step)) if self.kind else [step]:
            if self.having is None or _compiled(self.having).findall(root):
                for path in self.paths:
                    for match in reversed(list(_compiled(path).finditer(root))):  # keeps list indexes valid
                        assert match.parent, "a path has to name a part of its root"
                        yield match.parent.obj, match.parts[-1]

    def _erase(self, parent: Any, key: int | str) -> None:
        if self.unordered:
            if isinstance(parent[key], list):
                parent[key].sort(key=lambda item: orjson.dumps(_identity(item), option=orjson.OPT_SORT_KEYS))
        elif self.distinct:
            parent[key] = [item for index, item in enumerate(parent[key]) if item not in parent[key][:index]]
        elif self.text is None:
            del parent[key]
        elif isinstance(parent[key], str):
            parent[key] = re.sub(self.text, "<accepted>", parent[key])


def _identity(item: Any) -> Any:
    return [item.get("type"), item.get("name"), item] if isinstance(item, dict) else item


def _objects_of(kind: str, step: Obj) -> Iterator[Obj]:
    for node in dicts_in(step):
        if node.get("kind") == kind and "metadata" in node:
            yield node
        elif node.get("kind") == f"{kind}List":
            yield from (item for item in node.get("items") or [] if "kind" not in item)


def load() -> list[Difference]:
    return [Difference(**entry) for entry in yaml.safe_load(FILE.read_text())]


def orphans(differences: Sequence[Difference], scenarios: Sequence[str]) -> list[Difference]:
    """The entries that name no scenario."""
    return [each for each in differences if not any(map(each.applies_to, scenarios))]


def without(differences: Sequence[Difference], scenario: str, steps: list[Obj]) -> list[Obj]:
    copies: list[Obj] = orjson.loads(orjson.dumps(steps))
    for difference in differences:
        if difference.applies_to(scenario):
            for step in copies:
                difference.erase(step)
    return copies
