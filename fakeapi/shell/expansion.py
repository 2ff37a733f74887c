"""Expands words: parameters, substitutions and arithmetic, then field splitting and path names."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from . import arithmetic, patterns
from .errors import ShellError, Unknown, limited
from .machine import Steps
from .state import State
from .words import Arithmetic, Parameter, Substitution, Text, Word, literal

_SPECIAL = re.compile(r"[*?\[{~]")


class Piece(NamedTuple):
    text: str
    quoted: bool
    splits: bool = False


_NEXT_FIELD = Piece(" ", True, True)
"""Stands between the arguments in `$@`."""


def text_of(shell: State, word: Word) -> Steps[str]:
    """Expands a word that stays one, such as the value of an assignment."""
    return limited("".join(piece.text for piece in (yield from _pieces(shell, word))))


def pattern_of(shell: State, word: Word) -> Steps[str]:
    return _as_pattern((yield from _pieces(shell, word)))


def regex_of(shell: State, word: Word) -> Steps[str]:
    pieces = yield from _pieces(shell, word)
    return "".join(patterns.fixed(piece.text) if piece.quoted and shell.is_bash else piece.text for piece in pieces)


def _as_pattern(pieces: Iterable[Piece]) -> str:
    return "".join(patterns.escape(piece.text) if piece.quoted else piece.text for piece in pieces)


def fields_of(shell: State, word: Word) -> Steps[list[str]]:
    if (plain := literal(word)) is not None and not _SPECIAL.search(plain):
        return [plain]
    if shell.is_bash and any(_has_braces(part) for part in word):
        if not (bounds := re.fullmatch(r"\{([1-9][0-9]{0,3}|0)\.\.([0-9]{1,4})\}", plain or "")):
            raise Unknown("this brace expansion is not simulated")
        first, last = int(bounds[1]), int(bounds[2])
        return [str(number) for number in (range(first, last + 1) or range(first, last - 1, -1))]
    fields = []
    for pieces in _split((yield from _pieces(shell, word)), shell.variables.get("IFS")):
        is_pattern = any(not piece.quoted and re.search(r"[*?]|\[.+\]", piece.text) for piece in pieces)
        found = _paths(shell, _as_pattern(pieces)) if is_pattern and not shell.options.get("f") else []
        fields += found or [limited("".join(piece.text for piece in pieces))]
    shell.machine.spend(len(fields) // 16)
    return fields


def _has_braces(part: object) -> bool:
    return isinstance(part, Text) and not part.quoted and bool(re.search(r"\{[^}]*(,|\.\.)", part.text))


def _split(pieces: list[Piece], separators: str | None) -> list[list[Piece]]:
    separators = " \t\n" if separators is None else separators
    fields: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece is _NEXT_FIELD:
            fields += [[]] if fields[-1] else []
        elif not piece.splits or not separators:
            fields[-1] += [piece] if piece.text or piece.quoted else []
        else:
            for index, part in enumerate(re.split(f"({delimiter(separators)})", piece.text)):
                if index % 2 == 0:
                    fields[-1] += [Piece(part, False)] if part else []
                elif fields[-1] or part.strip(" \t\n"):
                    fields.append([])
    return fields if fields[-1] else fields[:-1]


def delimiter(separators: str) -> str:
    """Returns the regular expression for what stands between two fields, given a value of IFS that is not empty."""
    blank = "".join(char for char in separators if char in " \t\n")
    other = re.escape("".join(char for char in separators if char not in blank))
    if blank and other:
        return f"[{blank}]*[{other}][{blank}]*|[{blank}]+"
    return f"[{other}]" if other else f"[{blank}]+"


def _paths(shell: State, pattern: str) -> list[str]:
    files, lenient = shell.machine.files, shell.machine.host.lenient
    found = ["/" if pattern.startswith("/") else ""]
    for segment in filter(None, pattern.split("/")):
        if not re.search(r"(?<!\\)[*?\[]", segment):
            found = [posixpath.join(folder, re.sub(r"\\(.)", r"\1", segment)) for folder in found]
            continue
        found = [
            posixpath.join(folder, name)
            for folder in found
            for name in files.names(shell.path(folder or "."), partly=lenient)
            if patterns.glob(segment).fullmatch(name) and (segment[0] == "." or name[0] != ".")
        ]
    entries = {path: (files.known if lenient else files.find)(shell.path(path)) for path in found}
    slash = "/" if pattern.endswith("/") else ""
    return [path + slash for path, entry in entries.items() if entry and (entry.is_folder or not slash)]


def _pieces(shell: State, word: Word, *, is_operand: bool = False) -> Steps[list[Piece]]:
    pieces: list[Piece] = []
    for part in word:
        match part:
            case Text(text, False) if part is word[0] and (text.startswith("~/") or word == (("~", False),)):
                pieces += [Piece(shell.get("HOME") or "", True), Piece(text[1:], False)]
            case Text(text, quoted):
                pieces.append(Piece(text, quoted, is_operand and not quoted))
            case Parameter():
                pieces += yield from _parameter(shell, part)
            case Substitution(script, quoted):
                pieces.append(Piece((yield from shell.capture(script)), quoted, not quoted))
            case Arithmetic(expression, quoted):
                pieces.append(Piece(str(calculate(shell, (yield from text_of(shell, expression)))), quoted, not quoted))
    return pieces


def calculate(shell: State, expression: str) -> int:
    return arithmetic.evaluate(expression, lambda name: shell.get(name) or "", shell.set)


def _parameter(shell: State, parameter: Parameter) -> Steps[list[Piece]]:
    name, operator, operand, quoted = parameter
    if not operator and (name == "@" or (name == "*" and not quoted)):
        return [piece for each in shell.arguments for piece in (_NEXT_FIELD, Piece(each, quoted, not quoted))][1:]
    value = shell.get(name, has_default=operator.endswith(("-", "=", "+")))
    if operator.endswith(("-", "=", "?", "+")):
        is_missing = value is None or (operator[0] == ":" and not value)
        if is_missing == (operator[-1] == "+"):
            return [Piece(value or "", quoted, not quoted)]
        if operator[-1] in "-+":
            return [Piece("", quoted), *(yield from _pieces(shell, operand, is_operand=True))]
        value = yield from text_of(shell, operand)
        if operator[-1] == "?":
            raise ShellError(f"{name}: {value or 'parameter not set' + ' or null' * (operator[0] == ':')}")
        shell.set(name, value)
    elif value is None and shell.options.get("u"):
        raise ShellError(f"{name}: parameter not set")
    elif operator:
        value = yield from _edited(shell, value or "", operator, operand)
    return [Piece(shell.machine.handle(value or ""), quoted, not quoted)]


def _edited(shell: State, value: str, operator: str, operand: Word) -> Steps[str]:
    if operator == "length":
        return str(len(value))
    if operator == ":":
        offset, colon, length = (yield from text_of(shell, operand)).partition(":")
        return value[calculate(shell, offset) :][: calculate(shell, length) if colon else None]
    if operator[0] == "/":
        pieces = yield from _pieces(shell, operand)
        at = next(
            (at for at, piece in enumerate(pieces) if not (piece.quoted or piece.splits) and "/" in piece.text), -1
        )
        old, _, new = pieces[at].text.partition("/") if at >= 0 else ("", "", "")
        pattern = _as_pattern([*pieces[:at], Piece(old, False)] if at >= 0 else pieces)
        if pattern.startswith(("#", "%")):
            raise Unknown("an anchored replacement is not simulated")
        new += "".join(piece.text for piece in pieces[at + 1 :]) if at >= 0 else ""
        return patterns.glob(pattern).sub(lambda _: new, value, int(operator == "/")) if pattern else value
    matcher, sizes = patterns.glob((yield from pattern_of(shell, operand))), range(len(value) + 1)
    for size in reversed(sizes) if len(operator) == 2 else sizes:
        shell.machine.spend(size // 1024)
        cut = size if operator[0] == "#" else len(value) - size
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if matcher.fullmatch(removed):
            return kept
    return value
