"""The ways to disturb an operator, and the points in a run at which each can matter."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

OPERATOR, TEST = "operator", "test"
_SORTS = {
    "kill": "The operator was killed right after {step}, and started again.",
    "lose-reply": "{step} was carried out, but the reply was lost.",
    "withhold": "The operator's watch of {resource} missed {step}, and then expired.",
    "lag": "Events about {resource} reached the operator late, from {step} on.",
    "stale-list": "The operator listed {resource} and got them as they were before {step}.",
    "stale-restart": "The operator was restarted, and its first list of {resource} was from before {step}.",
    "409": "Someone else wrote the object just before {step}.",
    "500": "{step} was refused with 500.",
    "429": "{step} was refused with 429.",
}
"""In the order of how likely each is to find a bug."""
AT_A_REQUEST = ("kill", "lose-reply", "409", "500", "429")
"""These happen at one of the operator's requests. The others begin just before a change, whoever makes it."""


class Step(NamedTuple):
    """Names a write in a way that holds from run to run, although names and the order of other writes may not."""

    actor: str
    verb: str
    resource: str
    """Such as `configmaps` or `widgets.example.com/status`."""
    number: int
    """It is the first, second or later write with this actor, verb and resource."""


class Disturbance(NamedTuple):
    sort: str
    step: Step

    def __str__(self) -> str:
        return ":".join(map(str, (self.sort, *self.step)))

    @classmethod
    def parse(cls, text: str) -> "Disturbance":
        found = re.fullmatch(rf"({'|'.join(_SORTS)}):({OPERATOR}|{TEST}):([a-z]+):([a-z0-9./-]+):([0-9]{{1,9}})", text)
        if found is None:
            raise ValueError(f"{text!r} names no disturbance; copy one from a finding, as kill:operator:create:pods:1")
        return cls(found[1], Step(found[2], found[3], found[4], int(found[5])))

    @property
    def resource(self) -> str:
        return self.step.resource.partition("/")[0]

    @property
    def needs_a_kill(self) -> bool:
        return self.sort in ("kill", "stale-restart")

    def described(self, name: str) -> str:
        """Returns a sentence. `name` is that of the object which the step wrote in this run."""
        actor, verb, resource, number = self.step
        step = f"the {actor}'s {verb} of {resource}{f' {name}' if name else ''}{f' (number {number})' * (number > 1)}"
        sentence = _SORTS[self.sort].format(step=step, resource=self.resource)
        return sentence[0].upper() + sentence[1:]


@dataclass
class Trace:
    """What happened in a run, as far as it decides where a disturbance can matter."""

    requests: list[Step] = field(default_factory=list)
    """The operator's requests to write."""
    effective: set[Step] = field(default_factory=set)
    """Those of them that changed something."""
    changes: list[Step] = field(default_factory=list)
    """The writes of the operator and of the test that reached admission."""
    watched: set[str] = field(default_factory=set)
    listed_from_cache: dict[str, bool] = field(default_factory=dict)
    """The resources that the operator lists in a way that allows an old answer, and whether also after its start."""


def plan(traces: list[Trace], *, can_kill: bool) -> list[Disturbance]:
    """Returns each disturbance once, the likeliest first. A step's repeats come after all first occurrences."""
    found = dict.fromkeys(each for trace in traces for each in _points(trace) if can_kill or not each.needs_a_kill)
    seen: Counter[object] = Counter()
    ranks = {}
    for each in found:
        seen[each.sort, each.step[:-1]] += 1
        is_repeat, is_own = seen[each.sort, each.step[:-1]] > 2, each.sort == "withhold" and each.step.actor == OPERATOR
        ranks[each] = is_repeat + is_own + (each.sort == "429"), list(_SORTS).index(each.sort)
    return sorted(found, key=ranks.__getitem__)


def _points(trace: Trace) -> Iterator[Disturbance]:
    for step in trace.requests:
        if step in trace.effective:  # after any other, a kill or a lost reply is like one of the earlier write
            yield from (Disturbance(sort, step) for sort in ("kill", "lose-reply", "500", "429"))
            if step.verb in ("update", "patch"):
                yield Disturbance("409", step)
    for step in trace.changes:
        resource = step.resource.partition("/")[0]
        if resource in trace.watched:
            yield Disturbance("lag", step)
            if step.actor == TEST or step.verb != "update":
                yield Disturbance("withhold", step)
        if resource in trace.listed_from_cache:
            yield Disturbance("stale-list" if trace.listed_from_cache[resource] else "stale-restart", step)
