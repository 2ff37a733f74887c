"""Compare two transcripts, and say where they differ in the terms that differences.yaml uses."""

import itertools
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from conformance.client import Obj
from conformance.harness import offsets
from conformance.harness.differences import Difference, without
from conformance.harness.normalise import normalise
from conformance.harness.transcript import Transcript

MOST_PER_STEP = 15
_ABSENT = object()


def comparable(scenario: str, transcript: Transcript, accepted: Sequence[Difference], timed: bool = False) -> list[Obj]:
    return normalise(transcript, without(accepted, scenario, transcript.steps), timed=timed)


def compare(scenario: str, real: Transcript, fake: Transcript, accepted: Sequence[Difference] = ()) -> str:
    """A report of all that differs, empty if nothing does. A run that broke off or saw nothing never passes."""
    if real.error:
        return f"The scenario fails on the real server:\n{_trace(real.error)}"
    if not real.steps:
        return "The scenario records nothing."
    expected, actual = (comparable(scenario, each, accepted, timed=True) for each in (real, fake))
    if fake.error:
        expected = expected[: len(actual)]
    lines = []
    for number, (left, right) in enumerate(itertools.zip_longest(expected, actual, fillvalue=_ABSENT), start=1):
        if found := list(_step_mismatches(left, right)):
            step: Any = right if left is _ABSENT else left
            lines.append(f"step {number}: {step['step']}")
            for path, real_value, fake_value in found[:MOST_PER_STEP]:
                lines += [f"  {path}", f"    real: {show(real_value)}", f"    fake: {show(fake_value)}"]
            if len(found) > MOST_PER_STEP:
                lines.append(f"  and {len(found) - MOST_PER_STEP} more")
    if fake.error:
        lines.append(f"The scenario broke off on the fake after step {len(actual)}:\n{_trace(fake.error)}")
    return "\n".join(lines)


def _step_mismatches(real: Any, fake: Any) -> Iterator[tuple[str, Any, Any]]:
    if _ABSENT not in (real, fake) and real.get("code") != fake.get("code"):  # the bodies have nothing in common
        yield "$.code", real.get("code"), fake.get("code")
        yield "$.body", real.get("body"), fake.get("body")
    else:
        yield from mismatches("$", real, fake)


def mismatches(path: str, real: Any, fake: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(real, dict) and isinstance(fake, dict):
        for key in sorted(real.keys() | fake.keys()):
            child = f"{path}.{key}" if key.isidentifier() else f"{path}[{key!r}]"
            yield from mismatches(child, real.get(key, _ABSENT), fake.get(key, _ABSENT))
    elif isinstance(real, list) and isinstance(fake, list):
        for index, (left, right) in enumerate(itertools.zip_longest(real, fake, fillvalue=_ABSENT)):
            yield from mismatches(f"{path}[{index}]", left, right)
    elif isinstance(real, str) and isinstance(fake, str):
        if real != fake and not offsets.agree(real, fake):
            yield path, real, fake
    elif type(real) is not type(fake) or real != fake:  # to Python, True == 1 == 1.0
        yield path, real, fake


def show(value: Any) -> str:
    text = "(absent)" if value is _ABSENT else orjson.dumps(value).decode()
    return text if len(text) <= 1500 else f"{text[:1500]}..."


def _trace(error: Exception) -> str:
    return "".join(traceback.format_exception(error))
