"""What an exploration found, as plain lines and as JUnit XML."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree

from fakeapi.cluster.report import page
from fakeapi.cluster.report.text import counted, printable
from fakeapi.meta.objects import Obj

from .disturbances import Disturbance
from .run import Outcome

_MOST_DIFFERENCES, _MOST_ALIKE, _OUTPUT_LINES, _WIDEST = 6, 5, 4, 240

Replay = Callable[[Disturbance], str]
"""Returns the command that plays one disturbance again."""


class Finding(NamedTuple):
    disturbance: Disturbance
    outcome: Outcome

    @property
    def cause(self) -> str:
        return printable(self.disturbance.described(self.outcome.struck or ""))

    @property
    def symptom(self) -> Hashable:
        """Findings with the same symptom most likely have the same bug behind them."""
        outcome = self.outcome
        if outcome.is_restless:
            return None
        return outcome.failure is None, frozenset((each.subject, each.path) for each in outcome.differences)

    def lines(self, replay: Replay) -> list[str]:
        shown = [*what_went_wrong(self.outcome), *differences_of(self.outcome), f"Replay: {replay(self.disturbance)}"]
        return [self.cause, *shown]


def what_went_wrong(outcome: Outcome) -> list[str]:
    if outcome.failure is not None:
        headline, *output = outcome.failure.splitlines()
        return [printable(headline), *tail("\n".join(output))]
    if outcome.is_restless:
        last = outcome.trace.requests[-1]
        return [f"The operator never came to rest. It kept writing, last with a {last.verb} of {last.resource}."]
    return ["The test passed, but the cluster ended otherwise than in a good run."]


def tail(output: str) -> list[str]:
    lines = [line for line in map(printable, output.splitlines()) if line]
    return [f"  | {line[:_WIDEST]}" for line in lines[-_OUTPUT_LINES:]]


def differences_of(outcome: Outcome) -> Iterator[str]:
    yield from (f"  {printable(str(each))[:_WIDEST]}" for each in outcome.differences[:_MOST_DIFFERENCES])
    if (more := len(outcome.differences) - _MOST_DIFFERENCES) > 0:
        yield f"  and {more} more"


@dataclass
class Result:
    replay: Replay
    planned: list[Disturbance] = field(default_factory=list)
    played: dict[Disturbance, str] = field(default_factory=dict)
    """For each disturbance that was tried, why it tells nothing, or the empty string."""
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: list[str] = field(default_factory=list)
    """Why nothing could be judged: the test fails or varies without any disturbance."""
    good_page: Obj | None = None

    @property
    def groups(self) -> list[list[Finding]]:
        alike: dict[Hashable, list[Finding]] = {}
        for finding in sorted(self.findings, key=lambda each: self.planned.index(each.disturbance)):
            alike.setdefault(finding.symptom, []).append(finding)
        return list(alike.values())

    @property
    def summary(self) -> str:
        tried = f"{len(self.played)} of {counted(len(self.planned), 'disturbance')}"
        unclear = [why for why in self.played.values() if why]
        asides = "".join(f"; {unclear.count(why)} {why}" for why in dict.fromkeys(unclear))
        return f"{counted(len(self.groups), 'finding') if self.findings else 'Nothing found'} in {tried}{asides}."

    def _group_lines(self, group: list[Finding]) -> list[str]:
        first, *others = group
        lines = first.lines(self.replay) + [f"Likewise: {each.disturbance}" for each in others[:_MOST_ALIKE]]
        return lines + [f"Likewise: {len(others) - _MOST_ALIKE} more"] * (len(others) > _MOST_ALIKE)

    def text(self) -> str:
        if self.problem:
            return "\n".join(self.problem)
        blocks = [
            "\n  ".join([f"Finding {number}", *self._group_lines(group)]) for number, group in enumerate(self.groups, 1)
        ]
        return "\n\n".join([*blocks, "\n".join([*map(printable, self.notes), self.summary])])

    def html(self) -> str:
        """Shows each finding beside a good run."""
        runs = [
            (f"Finding {number}", "\n".join(self._group_lines(group)), group[0].outcome.page)
            for number, group in enumerate(self.groups, 1)
        ]
        if self.problem or not runs:
            return page.document([("The undisturbed run", self.text(), self.good_page)])
        return page.document(runs, beside=("A good run", self.summary, self.good_page))

    def junit(self) -> bytes:
        """Has a test case for the undisturbed run, and one for each disturbance."""
        suite = ElementTree.Element("testsuite", name="fakeapi explore")
        failures = {each.disturbance: each.lines(self.replay) for each in self.findings}

        def case(name: str, verdict: str, lines: list[str]) -> None:
            element = ElementTree.SubElement(suite, "testcase", classname="explore", name=name)
            if lines:
                text = re.sub("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", " ", "\n".join(lines))
                ElementTree.SubElement(element, verdict, message=text.partition("\n")[0]).text = text

        case("undisturbed", "error", self.problem)
        for each in self.planned:
            skipped = self.played.get(each, "was not tried within the budget")
            case(
                str(each),
                *(("failure", failures[each]) if each in failures else ("skipped", [skipped] * bool(skipped))),
            )
        for attribute, tag in (
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
            ("tests", "testcase"),
        ):
            suite.set(attribute, str(len(suite.findall(f".//{tag}"))))
        return bytes(ElementTree.tostring(suite, "utf-8", xml_declaration=True))
