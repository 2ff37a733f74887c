"""Lines of text whose parts have a role. A terminal colours the roles; the words say everything without."""

import textwrap
from collections.abc import Iterable

Span = tuple[str, str]
"""Text and its role: `title`, `faint`, `good`, `trouble`, `old`, `new` or none."""
Line = list[Span]

_NARROWEST = 20


def plain(lines: Iterable[Line]) -> list[str]:
    return ["".join(text for text, _ in line).rstrip() for line in lines]


def length(line: Line) -> int:
    return sum(len(text) for text, _ in line)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey: names and messages come from any client."""
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def wrapped(head: Line, text: str, role: str, width: int, margin: Line | None = None) -> list[Line]:
    """`text` after `head`. What does not fit goes on below, after `margin`."""
    indent = length(head)
    first, *rest = textwrap.wrap(printable(text), max(_NARROWEST, width - indent), break_on_hyphens=False) or [""]
    below = [*(margin or ()), (" " * (indent - length(margin or [])), "")]
    return [[*head, (first, role)], *([*below, (part, role)] for part in rest)]
