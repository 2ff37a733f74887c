"""Rewrite a transcript so that two runs of a scenario on equivalent servers give equal ones.

A value that a server makes up becomes a placeholder such as `<uid-2>`, numbered by first appearance, so whether two
values are the same still shows. Ages are masked, and a timestamp becomes its offset (see offsets.py).
Only a well-formed value is replaced.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import orjson

from conformance.client import Obj
from conformance.harness import offsets
from conformance.harness.transcript import RANDOM_SUFFIX, Transcript

# Only recent times are masked. One that a scenario sets to, say, 2020 is compared as it is.
_YEAR = "(?:{})".format("|".join(str(datetime.date.today().year + offset) for offset in (-1, 0, 1)))
_CLOCK = r"\d\d:\d\d:\d\d"
_END = "(?![a-z0-9])"
_SHORT_AGE = r"(?:\d+m)?\d+s"  # never "5m", which may be a quantity

MASKED = {
    "certificate": r"(?:-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----\n?)+",
    "time": rf"{_YEAR}-\d\d-\d\dT{_CLOCK}Z",
    "microtime": rf"{_YEAR}-\d\d-\d\dT{_CLOCK}\.\d{{6}}Z",
    "gotime": rf"{_YEAR}-\d\d-\d\d {_CLOCK}(?:\.\d+)? [+-]\d{{4}}(?: \w+)?",
    "date": rf"\w{{3}}, \d\d \w{{3}} {_YEAR} {_CLOCK} [+-]\d{{4}}",
    "log": rf"^[IWE]\d{{4}} {_CLOCK}\.\d+ +\d+",
    "nanoseconds": rf"(?<=\.)1[0-9a-f]{{15}}{_END}",  # ends the name of an Event
    "folder": r"(?<!\S)\S*/(?:LIVE|MERGED)-\d+(?=/)",  # where kubectl diff puts what it compares
    "age": rf"(?<=\(){_SHORT_AGE}(?= ago\))",
}
NUMBERED = {
    "uid": r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "token": r"eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+",
    "ip": r"\b10\.(?:96|244)\.\d+\.\d+\b(?!/\d)",
    "port": r"(?<=\d:)3\d{4}(?=/(?:TCP|UDP|SCTP))",
    "minute": rf"(?<=-)[23]\d{{7}}{_END}",  # ends the name of a CronJob's Job
    "hash": rf"(?<=[a-z0-9][-=])[4-9bcdf]{{6,10}}{_END}",
    "random": rf"(?<=[a-z0-9]-)(?!https){RANDOM_SUFFIX}{_END}",
}
_VERSION_IN_TEXT = re.compile(r"(?i)(resource ?version(?: in the precondition| in record)?[:=( \"]+|current: )(\d+)")
_AGE_CELL = re.compile(_SHORT_AGE)
_ANY_AGE = re.compile(r"(?:\d+[smhdy]){1,2}")
_AGE_COLUMN = re.compile(rf"(?<=  ){_SHORT_AGE}(?=  |$)")
_RANDOM = re.compile(r"<(?:random|hash|minute)-|<nanoseconds>")


def normalise(transcript: Transcript, steps: list[Obj], *, timed: bool) -> list[Obj]:
    """`steps` are those of `transcript`, less any accepted differences. Unless `timed`, timestamps are only masked."""
    normaliser = _Normaliser(transcript, timed)
    return [normaliser.keys(normaliser.values(step)) for step in steps]


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


class _Normaliser:
    def __init__(self, transcript: Transcript, timed: bool) -> None:
        self._transcript, self._timed = transcript, timed
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._peeking = False  # while set, a value with no number yet is not given one
        # A name with a dash before its suffix is found by its form, which also finds a hash inside it.
        undashed = {name for name in transcript.generated if name[-6] != "-"}
        undashed |= {name.replace("\\", "\\\\") for name in undashed}  # as a message quotes it
        patterns = {
            "alias": _any_of(transcript.aliases),
            **MASKED,
            **NUMBERED,
            "generated": _any_of(undashed),
            "made_up": rf"(?<![\w.])(?:{_any_of(transcript.made_up)})(?!\w)",
        }
        self._pattern = re.compile("|".join(f"(?P<{sort}>{pattern})" for sort, pattern in patterns.items()))

    def values(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            value = _without_noise(value)
            if self._timed and (counted := offsets.grace_is_counted(value, self._transcript)) is not None:
                value = value | {"deletionTimestamp counts the grace period": counted}
            return {name: self.values(value[name], name) for name in sorted(value)}
        if isinstance(value, list):
            return [self.values(item, key) for item in self._in_stable_order(value, key)]
        if isinstance(value, str):
            return self._field(value, key)
        if key.endswith(("nodePort", "NodePort")) and str(value) in self._transcript.made_up:
            return self._number("port", str(value))
        return value

    def keys(self, value: Any) -> Any:
        """A second pass, since keys that hold made-up values come in no stable order to number them by."""
        if isinstance(value, dict):
            return {self._text(name): self.keys(child) for name, child in value.items()}
        return [self.keys(item) for item in value] if isinstance(value, list) else value

    def _field(self, value: str, key: str) -> str:
        if key == "resourceVersion" and value.isdigit():
            return self._number("rv", value)
        if key == "cells" and _AGE_CELL.fullmatch(value):
            return "<age>"
        if key in ("stdout", "stderr"):  # columns are as wide as the values that are replaced here
            value = _AGE_COLUMN.sub("<age>", re.sub(r"(?<=\S)  +", "  ", value))
        return self._text(value)

    def _text(self, text: str) -> str:
        text = _VERSION_IN_TEXT.sub(lambda found: found[1] + self._number("rv", found[2]), text)
        return self._pattern.sub(self._replacement, text)

    def _replacement(self, found: re.Match[str]) -> str:
        sort, text = str(found.lastgroup), found[0]
        if sort == "alias":
            return self._transcript.aliases[text]
        if sort == "generated":
            return self._text(text[:-5]) + self._number("random", text[-5:])
        if sort in ("time", "microtime") and self._timed and not self._peeking:
            return offsets.shown(sort, text, self._transcript)
        if sort in MASKED:
            return f"<{sort}>"
        return text if text in self._transcript.chosen else self._number(self._transcript.made_up.get(text, sort), text)

    def _number(self, sort: str, value: str) -> str:
        numbers = self._numbers[sort]
        if not self._peeking:
            numbers.setdefault(value, len(numbers) + 1)
        return f"<{sort}-{numbers.get(value, '?')}>"

    def _peek(self, value: Any) -> str:
        before, self._peeking = self._peeking, True
        try:
            return orjson.dumps(self.keys(self.values(value)), option=orjson.OPT_SORT_KEYS).decode()
        finally:
            self._peeking = before

    def _in_stable_order(self, items: list[Any], key: str) -> list[Any]:
        """Order is compared, except where it follows from random names or from the second on the clock."""
        if len(items) < 2 or not all(isinstance(item, dict) for item in items):
            return items
        if key == "managedFields":
            identity = ("operation", "manager", "subresource", "apiVersion")
            return sorted(items, key=lambda entry: [str(entry.get(field, "")) for field in identity])
        if key in ("items", "rows", "value"):
            names = [self._peek(_name_of(item)) for item in items]
            if any(map(_RANDOM.search, names)):
                return sorted(items, key=lambda item: (self._peek(_name_of(item)), self._peek(item)))
        return items


def _name_of(item: Obj) -> Any:
    """The name of an object, or of the object in a table's row."""
    return item["cells"][:1] if "cells" in item else item.get("metadata", {}).get("name")


def _without_noise(node: Obj) -> Obj:
    """Mask what tells how busy the rest of the cluster is: the version of a list or a bookmark, and old ages."""
    metadata = node.get("metadata")
    if isinstance(metadata, dict) and not metadata.get("uid") and not metadata.get("name"):
        opaque = {key: f"<{key}>" for key in ("resourceVersion", "continue") if metadata.get(key)}
        node = node | {"metadata": metadata | opaque}
    if node.get("kind") == "Table" and node.get("columnDefinitions") and node.get("rows"):
        ages = {index for index, column in enumerate(node["columnDefinitions"]) if column["name"] == "Age"}
        node = node | {"rows": [row | {"cells": _masked_ages(row["cells"], ages)} for row in node["rows"]]}
    return node


def _masked_ages(cells: list[Any], ages: set[int]) -> list[Any]:
    return ["<age>" if index in ages and _ANY_AGE.fullmatch(str(cell)) else cell for index, cell in enumerate(cells)]
