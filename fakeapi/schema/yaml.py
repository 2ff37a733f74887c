"""Reads YAML as Kubernetes does, into plain JSON data.

Only PyYAML's parser is used. Its loaders read scalars by other rules, recurse, and expand aliases without limit.
"""

import base64
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import orjson

from fakeapi.meta.field import quote
from fakeapi.meta.objects import copy

from .scalars import Duplicate

MAX_DEPTH = 200
"""Kubernetes allows 10,000 levels. orjson writes 254, and lists and watch events add a few."""
MAX_ALIASED_CHARACTERS = 32 * 2**20

_TAG = "tag:yaml.org,2002:"
_WORDS: dict[str, Any] = {
    spelling: value
    for value, words in (
        (None, ("", "~", "null")),
        (True, ("y", "yes", "true", "on")),
        (False, ("n", "no", "false", "off")),
        (math.inf, (".inf", "+.inf")),
        (-math.inf, ("-.inf",)),
        (math.nan, (".nan",)),
    )
    for word in words
    for spelling in (word, word.title().replace("Nan", "NaN"), word.upper())
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_TAGGED_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}
_NO_KEY, _MERGE = object(), object()


class YamlError(ValueError):
    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem, line)
        self.problem, self.line = problem, line

    def __str__(self) -> str:
        return f"yaml: line {self.line}: {self.problem}"


def load_first(data: bytes, duplicates: list[str] | None = None) -> Any:
    """The first document, or None. Of duplicate keys the last wins, and `duplicates` gains a Duplicate for each."""
    return next((value for _, value in documents(data, duplicates)), None)


def documents(data: bytes, duplicates: list[str] | None = None) -> Iterator[tuple[int, Any]]:
    """Every document with its first line. The data is UTF-8, or UTF-16 with a byte order mark."""
    import yaml

    parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        events = yaml.parse(data, parser)
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                yield _Builder(duplicates).build(events)
    except yaml.MarkedYAMLError as error:
        mark, start = error.problem_mark, error.context_mark
        within = f" ({error.context} from line {start.line + 1})" if start and mark and start.line != mark.line else ""
        raise YamlError(f"{error.problem}{within}", mark.line + 1 if mark else 1) from None
    except yaml.reader.ReaderError as error:
        raise YamlError(error.reason, data.count(b"\n", 0, error.position) + 1) from None
    except UnicodeDecodeError:  # a tag may spell any bytes
        raise YamlError("a tag is not valid UTF-8", 1) from None


def dump(value: Any) -> str:
    """JSON data as Kubernetes writes it: keys sorted, and quotes on any string that some reader would take for more."""
    import yaml

    resolver = yaml.resolver.Resolver()

    def events(part: Any) -> Iterator[Any]:
        if isinstance(part, dict):
            yield yaml.MappingStartEvent(None, None, True, flow_style=False)
            for key in sorted(part):
                yield from events(key)
                yield from events(part[key])
            yield yaml.MappingEndEvent()
        elif isinstance(part, list):
            yield yaml.SequenceStartEvent(None, None, True, flow_style=False)
            for item in part:
                yield from events(item)
            yield yaml.SequenceEndEvent()
        elif isinstance(part, str):
            tag = resolver.resolve(yaml.ScalarNode, part, (True, False))  # type: ignore[no-untyped-call]
            is_text = tag == f"{_TAG}str" and isinstance(_unquoted(part), str)
            yield yaml.ScalarEvent(
                None, None, (True, True), part, style="|" if "\n" in part else None if is_text else '"'
            )
        else:
            yield yaml.ScalarEvent(None, None, (True, False), orjson.dumps(part).decode())

    opening, closing = (
        (yaml.StreamStartEvent(), yaml.DocumentStartEvent()),
        (yaml.DocumentEndEvent(), yaml.StreamEndEvent()),
    )
    emitter = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    text: str = yaml.emit(chain(opening, events(value), closing), Dumper=emitter, allow_unicode=True)
    return text


def number(value: float) -> int | float:
    """As Go reads it back from its own JSON, where 1e3 and 2.0 are whole numbers. Raises ValueError."""
    if not math.isfinite(value):
        raise ValueError(f"json: unsupported value: {'NaN' if math.isnan(value) else '+Inf' if value > 0 else '-Inf'}")
    return int(value) if value.is_integer() and abs(value) < 2**63 else value


def _unquoted(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    digits = text if text[0] == "." else text.replace("_", "")
    if (found := _INTEGER.fullmatch(digits)) and -(2**63) <= (whole := int(digits, 8 if found["octal"] else 0)) < 2**64:
        return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(real := float(digits)):
        return real
    return text


def _scalar(event: Any) -> Any:
    text = event.value
    if event.tag is None:
        return text if event.style else _unquoted(text)
    tag = event.tag.removeprefix(_TAG)
    if tag == "binary":
        try:
            return base64.b64decode("".join(text.split()), validate=True).decode(errors="replace")
        except ValueError:
            raise ValueError("!!binary value contains invalid base64 data") from None
    if tag not in _TAGGED_TYPES:
        return text
    if type(value := _unquoted(text)) not in _TAGGED_TYPES[tag]:
        raise ValueError(f"cannot decode `{text:.60}` as a !!{tag}")
    return value


def _key(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, dict | list):
        raise ValueError("invalid map key: it must be a string, a number or a boolean")
    return str(number(value) if isinstance(value, float) else value).lower()


def _allowed_alias_share(nodes: int) -> float:
    """99% of a document of up to 400,000 nodes may come from aliases, falling to 10% at 4,000,000."""
    return 0.99 - 0.89 * min(max((nodes - 400_000) / 3_600_000, 0), 1)


class _Anchored(NamedTuple):
    value: Any
    nodes: int
    characters: int
    height: int


@dataclass(slots=True)
class _Open:
    """A mapping or sequence whose end has not come yet."""

    value: Any
    anchor: str | None
    nodes_before: int
    characters_before: int
    line: int
    height: int = 1
    key: Any = _NO_KEY


class _Builder:
    """Builds one document. It knows what an alias costs before it expands it."""

    def __init__(self, duplicates: list[str] | None) -> None:
        self._duplicates = duplicates
        self._open: list[_Open] = []
        self._anchors: dict[str, _Anchored | None] = {}
        self._nodes = self._characters = self._aliased_nodes = self._aliased_characters = 0
        self._root: Any = None
        self._line = 0
        """Where the value starts that is being added."""

    def build(self, events: Iterator[Any]) -> tuple[int, Any]:
        handlers = {
            "ScalarEvent": self._scalar,
            "AliasEvent": self._alias,
            "MappingStartEvent": lambda event: self._start(event, {}),
            "SequenceStartEvent": lambda event: self._start(event, []),
            "MappingEndEvent": self._end,
            "SequenceEndEvent": self._end,
        }
        first_line = 0
        for event in events:
            if (handle := handlers.get(type(event).__name__)) is None:
                break
            self._line = event.start_mark.line + 1
            first_line = first_line or self._line
            try:
                handle(event)
            except ValueError as error:
                raise YamlError(str(error), event.start_mark.line + 1) from None
        return first_line, self._root

    def _scalar(self, event: Any) -> None:
        value = _scalar(event)
        self._nodes += 1
        self._characters += len(event.value)
        if event.anchor:
            self._anchors[event.anchor] = _Anchored(value, 1, len(event.value), 0)
        self._add(value, 0, merges=value == "<<" and (event.implicit[0] or event.tag == f"{_TAG}merge"))

    def _start(self, event: Any, value: Any) -> None:
        self._check_depth(1)
        if event.anchor:
            self._anchors[event.anchor] = None
        self._open.append(_Open(value, event.anchor, self._nodes, self._characters, self._line))
        self._nodes += 1

    def _end(self, event: Any) -> None:
        done = self._open.pop()
        if done.anchor and self._anchors[done.anchor] is None:
            size = self._nodes - done.nodes_before, self._characters - done.characters_before
            self._anchors[done.anchor] = _Anchored(done.value, *size, done.height)
        self._line = done.line
        self._add(done.value, done.height)

    def _alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            raise ValueError(f"unknown anchor '{event.anchor}' referenced")
        if (anchored := self._anchors[event.anchor]) is None:
            raise ValueError(f"anchor '{event.anchor}' value contains itself")
        self._nodes += 1 + anchored.nodes
        self._aliased_nodes += anchored.nodes
        self._characters += anchored.characters
        self._aliased_characters += anchored.characters
        too_many = self._nodes > 1000 and self._aliased_nodes / self._nodes > _allowed_alias_share(self._nodes)
        if too_many or self._aliased_characters > MAX_ALIASED_CHARACTERS:
            raise ValueError("document contains excessive aliasing")
        self._check_depth(anchored.height)
        self._add(copy(anchored.value) if anchored.height else anchored.value, anchored.height)

    def _check_depth(self, more: int) -> None:
        if len(self._open) + more > MAX_DEPTH:
            raise ValueError(f"exceeded max depth of {MAX_DEPTH}")

    def _add(self, value: Any, height: int, *, merges: bool = False) -> None:
        parent = self._open[-1] if self._open else None
        if parent is not None and parent.key is _NO_KEY and isinstance(parent.value, dict):
            parent.key = _MERGE if merges else _key(value)
            return
        if isinstance(value, float):
            value = number(value)
        if parent is None:
            self._root = value
            return
        parent.height = max(parent.height, height + 1)
        if isinstance(parent.value, list):
            parent.value.append(value)
        elif parent.key is _MERGE:
            self._merge(parent, value)
        else:
            self._set(parent, parent.key, value)
        parent.key = _NO_KEY

    def _merge(self, parent: _Open, value: Any) -> None:
        """Unlike in the YAML standard, a merge also overrides the keys that stand before it."""
        for source in reversed(value) if isinstance(value, list) else [value]:
            if not isinstance(source, dict):
                raise ValueError("map merge requires map or sequence of maps as the value")
            for key, item in source.items():
                self._set(parent, key, item)

    def _set(self, parent: _Open, key: str, value: Any) -> None:
        if key in parent.value and self._duplicates is not None and len(self._duplicates) < 100:
            self._duplicates.append(Duplicate(f"line {self._line}: key {quote(key[:1000])} already set in map"))
        parent.value[key] = value
