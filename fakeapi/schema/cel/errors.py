"""How compiling or running an expression fails."""

from collections.abc import Iterable

_MAX_ISSUES = 100


class CelError(Exception):
    """An expression fails as it runs. `&&`, `||`, `all` and `exists` pass over it if their result is certain anyway."""


class CompileError(CelError):
    """An expression has wrong syntax or wrong types."""

    @classmethod
    def at(cls, text: str, issues: Iterable[tuple[int, str]]) -> "CompileError":
        """Each issue is an offset into the text and a message."""
        found = sorted(issues, key=lambda issue: issue[0])[:_MAX_ISSUES]
        return cls("\n".join(_pointed_out(text, *issue) for issue in found))


class CostExceeded(Exception):
    """One run of an expression costs more than Kubernetes allows. Nothing in the expression can pass over this."""

    def __init__(self) -> None:
        super().__init__("operation cancelled: actual cost limit exceeded")


class OutOfBudget(Exception):
    """The expressions that one request runs have together cost more than Kubernetes allows."""

    def __init__(self) -> None:
        super().__init__("validation failed due to running out of cost budget, no further validation rules will be run")


class Unavailable(Exception):
    """A real cluster could run the expression. The message says why fakeapi cannot."""


def _pointed_out(text: str, offset: int, message: str) -> str:
    start = text.rfind("\n", 0, offset) + 1
    line, column = text[start:].partition("\n")[0].replace("\t", " "), offset - start
    number = text.count("\n", 0, offset) + 1
    dots = "".join("." if char.isascii() else "\uff0e" for char in line[:column])
    caret = "^" if line[column : column + 1].isascii() else "\uff3e"
    return f"ERROR: <input>:{number}:{column + 1}: {message}\n | {line}\n | {dots}{caret}"
