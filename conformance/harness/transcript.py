"""What one run of a scenario saw."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson

from conformance.client import Obj

# Fields whose values a server makes up, with the placeholder for each.
MADE_UP = {
    "clusterIP": "ip",
    "clusterIPs": "ip",
    "podIP": "ip",
    "nodePort": "port",
    "healthCheckNodePort": "port",
    "pod-template-hash": "hash",
    "controller-revision-hash": "hash",
    "controller.kubernetes.io/hash": "hash",
}
RANDOM_SUFFIX = "[bcdfghjklmnpqrstvwxz2456789]{5}"
_FORMS = {"ip": r"[\d.]+", "port": r"\d+", "hash": "[4-9bcdf]{5,10}"}
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{6})?Z")
_ADDRESS_OR_PORT = re.compile(r"\b(?:\d+\.\d+\.\d+\.\d+|3\d{4})\b")


@dataclass
class Transcript:
    steps: list[Obj] = field(default_factory=list)
    error: Exception | None = None  # what cut the run short
    aliases: dict[str, str] = field(default_factory=dict)  # text that differs between runs, and its fixed stand-in
    made_up: dict[str, str] = field(default_factory=dict)  # values that the server chose, and their sort
    generated: set[str] = field(default_factory=set)  # names made from a generateName
    chosen: set[str] = field(default_factory=set)  # addresses and ports that the scenario asked for itself
    requests: set[tuple[str, str]] = field(default_factory=set)  # the verb and the path of each recorded request
    cluster_start: float = 0.0
    start: float = field(default_factory=time.time)
    first_seen: dict[str, float] = field(default_factory=dict)  # when each timestamp was first recorded

    def record(self, step: str, **seen: Any) -> None:
        """Keep a copy, since the scenario may go on to edit what it was given."""
        text, now = orjson.dumps({"step": step, **seen}, default=sorted), time.time()
        self.steps.append(orjson.loads(text))
        for stamp in _TIMESTAMP.findall(text.decode()):
            self.first_seen.setdefault(stamp, now)

    def sent(self, body: Any) -> None:
        self.chosen |= set(_ADDRESS_OR_PORT.findall(str(body))) - self.made_up.keys()

    def received(self, body: Any) -> None:
        """Learn made-up values from any reply, recorded or not, to know them again inside messages."""
        for node in dicts_in(body):
            prefix, name = node.get("generateName"), node.get("name")
            if isinstance(prefix, str) and re.fullmatch(re.escape(prefix[:58]) + RANDOM_SUFFIX, str(name)):
                self.generated.add(str(name))
            for key in MADE_UP.keys() & node.keys():
                for value in map(str, node[key] if isinstance(node[key], list) else [node[key]]):
                    if value not in self.chosen and value != "0" and re.fullmatch(_FORMS[MADE_UP[key]], value):
                        self.made_up[value] = MADE_UP[key]


def dicts_in(value: Any) -> Iterator[Obj]:
    """Every dict in a JSON value, outside the field sets of managedFields."""
    pending = [value]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending.extend(child for key, child in node.items() if key != "fieldsV1")
        elif isinstance(node, list):
            pending.extend(node)
