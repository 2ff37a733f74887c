"""What differs between two answers, named so that one fault has one name wherever it shows."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from conformance.client import Obj
from conformance.harness.compare import mismatches, show

_POD_SPEC = re.compile(r"^.*?template\.spec\b")
_IN_SCHEMA = re.compile(r"^.*openAPIV3Schema\.(?:(?:properties|additionalProperties|items|allOf|anyOf|oneOf|not)\.)*")
_KNOWN_CRASH = re.compile(r"FieldValueInvalid .*\.schema\.openAPIV3Schema|FieldValueRequired (.*\.)?spec\.completions")
_SUBSCRIPT = re.compile(r"\[[^\]]*\]")
_VALUE = re.compile(r'"(?:[^"\\]|\\.)*"|-?\d+')


class Fault(NamedTuple):
    name: str
    real: str
    fake: str


def faults(real: Obj, fake: Obj) -> Iterator[Fault]:
    """Both are normalised steps. Names start with a rank: 1 is accepting what the real server refuses."""
    expected, actual = _causes(real), _causes(fake)
    if real["code"] != fake["code"]:
        rank = "1 accepts" if fake["code"] < 300 <= real["code"] else f"2 answers {fake['code']} for {real['code']}"
        about = [_general(field) for _, field in expected or actual] or [_gist(real) or _gist(fake)]
        yield Fault(f"{rank}: {about[0]}", _outcome(real), _outcome(fake))
    elif expected != actual:
        for key in sorted(expected.keys() | actual.keys()):
            if expected.get(key) != actual.get(key):
                rank = "1 misses" if key not in actual else "2 adds" if key not in expected else "4 rewords"
                shown = (f"{key[1]}: {show(sorted(side.get(key, ())))}" for side in (expected, actual))
                yield Fault(f"{rank} {key[0]}: {_general(key[1])}", *shown)
    else:
        for path, left, right in mismatches("$", real, fake):
            gist = _gist(real) if path == "$.body.message" else ""
            yield Fault(f"3 differs at {_general(path)} {gist}", f"{path}: {show(left)}", show(right))
            return


def unanswered(fake: Obj) -> Iterator[Fault]:
    """The real server crashed on a request. Its known crashes are told by the cause that fakeapi gives instead."""
    if not any(_KNOWN_CRASH.fullmatch(f"{reason} {field}") for reason, field in _causes(fake)):
        yield Fault("2 answers where the real server hangs up", "no answer", _outcome(fake))


def _status(step: Obj) -> Any:
    return step["body"] if step["code"] >= 400 and isinstance(step["body"], dict) else {}


def _causes(step: Obj) -> dict[tuple[str, str], set[str]]:
    found: dict[tuple[str, str], set[str]] = {}
    for cause in _status(step).get("details", {}).get("causes", ()):
        found.setdefault((cause.get("reason", ""), cause.get("field", "")), set()).add(cause.get("message", ""))
    return found


def _general(path: str) -> str:
    path = _POD_SPEC.sub("spec", _SUBSCRIPT.sub("", path.removeprefix("$.body.")))
    return _IN_SCHEMA.sub("schema.", path).replace("initContainers", "containers")[:120]


def _gist(step: Obj) -> str:
    return _VALUE.sub("_", _status(step).get("message", ""))[:60]


def _outcome(step: Obj) -> str:
    causes = ", ".join(f"{field}: {min(texts)}" for (_, field), texts in _causes(step).items())
    return f"{step['code']} {_status(step).get('message', causes)[:1000]}"
