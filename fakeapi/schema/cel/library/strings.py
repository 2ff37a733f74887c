"""Functions of strings: CEL's own, version 2 of its string extensions, and Kubernetes' `find` and `findAll`."""

import itertools
from collections.abc import Iterator
from typing import Any

from ... import patterns
from ..errors import CelError
from ..functions import declare, regex_cost, scan, scans_first, scans_first_twice, traverses_first
from ..values import check_size

_QUOTED = str.maketrans(
    {"\a": r"\a", "\b": r"\b", "\f": r"\f", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\v": r"\v", "\\": r"\\", '"': r"\""}
)


def pattern(text: str) -> Any:
    try:
        return patterns.compiled(text)
    except ValueError as error:
        raise CelError(str(error)) from None


def _matches(text: str, regex: str) -> bool:
    return pattern(regex).search(text) is not None


def _find_all(text: str, regex: str, limit: int = -1) -> list[str]:
    def found(compiled: Any) -> Iterator[str]:
        end = -1
        for match in compiled.finditer(text):
            if match.end() != end:  # Go passes over an empty match right after another
                yield match.group()
            end = match.end()

    try:
        return list(itertools.islice(found(pattern(regex)), None if limit < 0 else limit))
    except CelError as error:
        raise CelError(f"Illegal regex: {error}") from None


def _position(text: str, position: int) -> int:
    if not 0 <= position <= len(text):
        raise CelError(f"index out of range: {position}")
    return position


def _substring(text: str, start: int, end: int | None = None) -> str:
    if end is not None and start > end:
        raise CelError(f"invalid substring range. start: {start}, end: {end}")
    return text[_position(text, start) : None if end is None else _position(text, end)]


def _index_of(text: str, part: str, start: int = 0) -> int:
    if start < 0:
        raise CelError(f"index out of range: {start}")
    return text.find(part, start) if part else min(start, len(text))


def _last_index_of(text: str, part: str, start: int | None = None) -> int:
    if start is None:
        return text.rfind(part)
    if start < 0:
        raise CelError(f"index out of range: {start}")
    if not part:
        return min(start, len(text))
    return text.rfind(part, 0, start + len(part)) if start < len(text) else -1


def _split(text: str, separator: str, limit: int = -1) -> list[str]:
    if limit == 0:
        return []
    if separator:
        return text.split(separator, limit - 1 if limit > 0 else -1)
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


def _replace(text: str, old: str, new: str, limit: int = -1) -> str:
    count = text.count(old)
    check_size(len(new) * (count if limit < 0 else min(count, limit)))
    return text.replace(old, new, limit)


def _join(items: list[Any], separator: str = "") -> str:
    if items and not isinstance(items[0], str):
        raise CelError(f"no such overload: join(list{', string' if separator else ''})")
    for item in items:
        if not isinstance(item, str):
            raise CelError(f"join: invalid input: {item}")
    return separator.join(items)


def _join_cost(items: list[Any], separator: str = "") -> int:
    return scan(
        2 * (sum(len(item) for item in items if isinstance(item, str)) + len(separator) * max(len(items) - 1, 0))
    )


def quoted(text: str) -> str:
    return f'"{text.translate(_QUOTED)}"'


OVERLOADS = [
    *declare({"bool matches string string": _matches}),
    *declare({"string .charAt string int": lambda text, at: text[_position(text, at) : at + 1]}),
    *declare({"bool .contains string string": str.__contains__}, lambda text, part: scan(len(text)) * scan(len(part))),
    *declare({"string .join list<string>": _join, "string .join list<string> string": _join}, _join_cost),
    *declare(
        {
            "bool .matches string string": _matches,
            "string .find string string": lambda text, regex: "".join(_find_all(text, regex, 1)),
            "list<string> .findAll string string": _find_all,
            "list<string> .findAll string string int": _find_all,
        },
        lambda text, regex, limit=0: regex_cost(len(text), len(regex)),
    ),
    *declare(
        {
            "bool .startsWith string string": str.startswith,
            "bool .endsWith string string": str.endswith,
            "string .lowerAscii string": lambda text: text.encode().lower().decode(),
            "string .upperAscii string": lambda text: text.encode().upper().decode(),
            "string .substring string int": _substring,
            "string .substring string int int": _substring,
            "string .trim string": str.strip,
            "string strings.quote string": quoted,
        },
        scans_first,
    ),
    *declare(
        {
            "list<string> .split string string": _split,
            "list<string> .split string string int": _split,
            "string .replace string string string": _replace,
            "string .replace string string string int": _replace,
        },
        scans_first_twice,
    ),
    *declare(
        {
            "int .indexOf string string": _index_of,
            "int .indexOf string string int": _index_of,
            "int .lastIndexOf string string": _last_index_of,
            "int .lastIndexOf string string int": _last_index_of,
        },
        traverses_first,
    ),
]
