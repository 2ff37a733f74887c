"""Reads JSON as Go does: strict about syntax, lenient about bad UTF-8, and aware of duplicate keys."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import orjson

MAX_DEPTH = 200
_ENCODER_DEPTH = 254
_MAX_DUPLICATES = 100


class NumberTooLarge(ValueError):
    """The syntax is right, but no float holds the number."""


class Located(str):
    """The path of a field, which also knows where in the body the field stands."""

    position: tuple[float, ...]
    """At each level, the number of keys or items before it."""

    @classmethod
    def at(cls, path: str, position: Iterable[float]) -> "Located":
        made = cls(path)
        made.position = tuple(position)
        return made


class _Pairs(list[tuple[str, Any]]):
    """An object, with its duplicates."""


def load(data: bytes, duplicates: list[str] | None = None) -> Any:
    """Raises ValueError. Adds the paths of duplicate keys, of which the last wins, to `duplicates`."""
    try:
        value, repaired = orjson.loads(data), False
    except orjson.JSONDecodeError:
        value, repaired = orjson.loads(_repaired(data)), True
    if data.count(b"{") + data.count(b"[") > MAX_DEPTH:
        _check_depth(value)
    if duplicates is not None and (repaired or _may_have_lost_keys(data, value)):
        try:
            pairs = json.loads(_text(data), object_pairs_hook=_Pairs)
            duplicates += islice(_duplicates(pairs, [], []), _MAX_DUPLICATES)
        except RecursionError:
            raise ValueError("exceeded max depth") from None
    return value


def valid_text(text: str) -> str:
    """With U+FFFD for each lone surrogate, which is also how Python holds a byte that is not UTF-8."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _text(data: bytes) -> str:
    return valid_text(data.decode(errors="surrogateescape"))


def _may_have_lost_keys(data: bytes, value: Any) -> bool:
    """A key that was dropped takes its colon with it."""
    return orjson.dumps(value).count(b":") != data.count(b":") or b"\\u003a" in data or b"\\u003A" in data


def _check_depth(value: Any) -> None:
    """What is stored must be encodable, also inside a list or watch event, so the encoder's limit is the test."""
    for _ in range(_ENCODER_DEPTH - MAX_DEPTH):
        value = [value]
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise ValueError("exceeded max depth") from None


def _repaired(data: bytes) -> bytes:
    """With invalid UTF-8 and lone surrogates as U+FFFD. Any other fault is raised."""
    text = _text(data)
    try:
        value = json.loads(text, parse_constant=_refuse_constant, parse_float=_number, parse_int=_number)
        return valid_text(json.dumps(value, ensure_ascii=False)).encode()
    except RecursionError:
        raise ValueError("exceeded max depth") from None
    except json.JSONDecodeError as error:
        raise ValueError(_syntax_error(text, error)) from None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"invalid character '{name.lstrip('-')[0]}' looking for beginning of value")


def _number(text: str) -> int | float:
    if math.isinf(float(text)):
        raise NumberTooLarge(f"json: cannot unmarshal number {text} into Go value of type float64")
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _syntax_error(text: str, error: json.JSONDecodeError) -> str:
    if error.pos >= len(text) or error.msg.startswith("Unterminated"):
        return "unexpected end of JSON input"
    position, message = error.pos, error.msg
    word = next((word for word in ("null", "true", "false") if word[0] == text[position]), "")
    if word and message == "Expecting value":
        at = next((i for i, char in enumerate(text[position : position + len(word)]) if char != word[i]), None)
        if at is None:
            return "unexpected end of JSON input"
        return f"invalid character {chr(text[position + at].encode()[0])!r} in literal {word} (expecting {word[at]!r})"
    if message.startswith("Illegal trailing comma"):
        position = len(text) - len(text[position + 1 :].lstrip())
        message = "Expecting property" if "object" in message else ""
    contexts = {
        "Extra data": "after top-level value",
        "Expecting property": "looking for beginning of object key string",
        "Expecting ':'": "after object key",
        "Expecting ','": "after object key:value pair",
        "Invalid": "in string literal",
    }
    context = next((said for start, said in contexts.items() if message.startswith(start)), None)
    return f"invalid character {chr(text[position].encode()[0])!r} {context or 'looking for beginning of value'}"


def _duplicates(value: Any, steps: list[str], position: list[int]) -> Iterator[str]:
    """A path is joined only when it is needed, since a long key may have many values below it."""
    seen: Counter[str] = Counter()
    for index, part in enumerate(value if isinstance(value, list) else ()):
        step, place = f"[{index}]", index
        if isinstance(value, _Pairs):
            name, part = part
            seen[name] += 1
            step, place = f".{name:.1000}", len(seen) - 1
            if seen[name] == 2:
                yield Located.at("".join([*steps, step]).removeprefix("."), (*position, place + 0.5))
        if isinstance(part, list):
            steps.append(step)
            position.append(place)
            yield from _duplicates(part, steps, position)
            steps.pop()
            position.pop()
