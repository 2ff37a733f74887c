"""Markdown tables, printed a row at a time, and the verdict on a figure."""

import sys
from collections.abc import Callable

MIB = 2**20
Unit = Callable[[float], str]


def table(title: str, *header: str) -> None:
    print(f"\n### {title}\n")
    row(*header)
    row("---", *["---:"] * (len(header) - 1))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def progress(text: str) -> None:
    """Goes to standard error, so that standard output is the tables alone."""
    print(text, file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{2 if seconds < 0.01 else 1}f} ms"


def memory(size: float) -> str:
    return f"{size / MIB:,.1f} MiB"


def times(ratio: float) -> str:
    return f"{round(ratio, 2):g}x"


def percent(share: float) -> str:
    return f"{round(share * 100, 1):g}%"


def count(number: float) -> str:
    return f"{number:,.0f}"


def at_least(figure: float, target: float, unit: Unit) -> tuple[str, str, str]:
    """The cells for the figure, the target and the verdict."""
    return unit(figure), f"at least {unit(target)}", "met" if figure >= target else _missed(figure, target, unit)


def at_most(figure: float, target: float, unit: Unit) -> tuple[str, str, str]:
    return unit(figure), f"at most {unit(target)}", "met" if figure <= target else _missed(figure, target, unit)


def _missed(figure: float, target: float, unit: Unit) -> str:
    gap = abs(figure - target)
    return f"**missed by {percent(gap / target) if unit is times else unit(gap)}**"
