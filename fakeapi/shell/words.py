"""Finds the quotes and expansions in a word. The parser's tree has their places, but is not exact about their text."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import tree_sitter
import tree_sitter_bash

from .errors import Unknown


class Text(NamedTuple):
    text: str
    quoted: bool


class Parameter(NamedTuple):
    name: str
    operator: str
    """As in `${name:-operand}`. It is `length` for `${#name}`."""
    operand: "Word"
    quoted: bool


class Substitution(NamedTuple):
    script: str
    quoted: bool


class Arithmetic(NamedTuple):
    expression: "Word"
    quoted: bool


Part = Text | Parameter | Substitution | Arithmetic
Word = tuple[Part, ...]

NAME = "[A-Za-z_][A-Za-z0-9_]*"
_BARE = re.compile(rf"{NAME}|[0-9@*#?$!-]")
_BRACED = re.compile(rf"(#(?=[^}}:]))?(BASH_REMATCH\[[0-9]\]|{NAME}|[0-9]+|[@*#?$!-])(:?[-=?+]|##?|%%?|//?|:|(?=\}}))")
_BLANKS = re.compile(r"(?:[ \t]|\\\n)*")
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*)`", re.S)
_DOLLAR_QUOTES = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.S)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|0[0-7]{0,3}|[0-7]{1,3}|.)", re.S)
_LETTERS = dict(zip("abefnrtv\\", "\a\b\x1b\f\n\r\t\v\\", strict=True))
_TEST_BRACKET = re.compile(r"(?<![^\s;&|(!`])\[(?=[ \t])")
_MAX_REPAIRS = 50
_WORD_ENDS = " \t\n;&|<>()"


@cache
def _language() -> tree_sitter.Language:
    return tree_sitter.Language(tree_sitter_bash.language())


def tree_of(script: str) -> tuple[str, tree_sitter.Node]:
    """Parses a script. Returns the text that the tree's offsets refer to, which means the same as the script.

    The grammar has two weaknesses. It reads `[ ... ]` as an expression, and often wrongly, so it is shown another
    command of that length. And after a long pipeline it can miss the end of a line, so a `;` is put there.
    """
    script += "\n"
    for _ in range(_MAX_REPAIRS):
        masked = re.sub("[\0\x80-\xff]", "x", _TEST_BRACKET.sub("t", script))
        root = tree_sitter.Parser(_language()).parse(masked.encode()).root_node
        if "|" not in script or (at := _missed_line_end(script, root)) is None:
            break
        script = f"{script[:at]};{script[at:]}"
    return script, root


def _missed_line_end(script: str, root: tree_sitter.Node) -> int | None:
    pending = [root]
    while pending:
        children = (node := pending.pop()).children
        if node.type in ("command", "file_redirect", "redirected_statement"):
            for left, right in pairwise(child for child in children if child.type != "comment"):
                if re.match(r"[ \t]*[#\n]", script[left.end_byte : right.start_byte + 1]) and left.is_named:
                    return left.end_byte
        pending += reversed(children)
    return None


def unescape(text: str, quotes: str = "") -> str:
    """Replaces the backslash escapes of `echo -e` and `printf`. `quotes` are further characters that can be escaped."""

    def replaced(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567":
            return chr(int(code, 8) % 256)
        if len(code) > 1:
            return chr(int(code[1:], 16))
        return code if code in quotes else _LETTERS.get(code, match[0])

    return _ESCAPE.sub(replaced, text)


def split(text: str, operators: tuple[str, ...] = ()) -> list[Word]:
    """Returns the words of one command. Each of the `operators` counts as a word."""
    words: list[Word] = []
    at = 0
    while (at := _skip_blanks(text, at)) < len(text) and text[at] != "#":
        if operators and words and literal(words[-1]) == "=~":
            word, at = scan(text, at, " \t\n")
            words.append(word)
        elif operator := next((each for each in operators if text.startswith(each, at)), ""):
            words.append((Text(operator, False),))
            at += len(operator)
        elif text[at] in _WORD_ENDS:
            raise Unknown(f"the syntax of `{text.strip()[:60]}` is not simulated")
        else:
            word, at = scan(text, at, _WORD_ENDS)
            words.append(word)
    return words


def _skip_blanks(text: str, at: int) -> int:
    match = _BLANKS.match(text, at)
    return match.end() if match else at


def scan(text: str, at: int, ends: str, *, quoted: bool = False, here: bool = False) -> tuple[Word, int]:
    """Reads up to one of `ends`. `quoted` text is within double quotes, or if `here` is set, in a here-document."""
    parts: list[Part] = []
    plain = re.compile(f"[^{re.escape(ends)}\\\\'\"$`]+")
    while at < len(text) and (char := text[at]) not in ends:
        if match := plain.match(text, at):
            parts.append(Text(match[0], quoted))
            at = match.end()
        elif char == "\\":
            following = text[at + 1 : at + 2]
            if following != "\n":
                escapes = following and (not quoted or following in "$`\\" + ends + '"' * (not here))
                parts.append(Text(following if escapes else char + following, True))
            at += 2
        elif char == "'" and not quoted:
            end = _closed(text, text.find("'", at + 1))
            parts.append(Text(text[at + 1 : end], True))
            at = end + 1
        elif char == '"' and not here:
            inner, end = scan(text, at + 1, '"', quoted=True)
            parts += inner or [Text("", True)]
            at = _closed(text, end) + 1
        elif char in "$`":
            part, at = _expansion(text, at, quoted)
            parts.append(part)
        else:
            parts.append(Text(char, quoted))
            at += 1
    return tuple(parts), at


def _closed(text: str, end: int) -> int:
    if not 0 <= end < len(text):
        raise Unknown("a quote or a bracket is not closed")
    return end


def _expansion(text: str, at: int, quoted: bool) -> tuple[Part, int]:
    if match := _BACKTICKS.match(text, at):
        return Substitution(re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", match[1]), quoted), match.end()
    if text[at] == "`":
        _closed(text, -1)
    if text.startswith("$((", at):
        end = at + 2
        while text.count("(", at, end) != text.count(")", at, end):
            end = _closed(text, text.find(")", end)) + 1
        return Arithmetic(scan(text[at + 3 : end - 2], 0, "", quoted=True)[0], quoted), end
    if text.startswith("$(", at):
        end = _closed(text, text.find(")", at))
        for _ in range(200):
            if not tree_of(text[at + 2 : end])[1].has_error:
                return Substitution(text[at + 2 : end], quoted), end + 1
            end = _closed(text, text.find(")", end + 1))
        _closed(text, -1)
    if text.startswith("${", at):
        if not (match := _BRACED.match(text, at + 2)):
            raise Unknown(f"the expansion `{text[at : at + 30]}` is not simulated")
        operator = "length" if match[1] else match[3]
        operand, end = scan(text, match.end(), "}", quoted=quoted and not operator.startswith(("#", "%", "/")))
        return Parameter(match[2], operator, operand, quoted), _closed(text, end) + 1
    if match := _BARE.match(text, at + 1):
        return Parameter(match[0], "", (), quoted), match.end()
    if not quoted and (match := _DOLLAR_QUOTES.match(text, at)):
        return Text(unescape(match[1], "'\""), True), match.end()
    return Text("$", quoted), at + 1


def literal(word: Word) -> str | None:
    """Returns the text of a word that has neither quotes nor expansions."""
    return word[0].text if len(word) == 1 and isinstance(word[0], Text) and not word[0].quoted else None


def assignment(word: Word) -> tuple[str, Word] | None:
    """Returns the name and the value of a word such as `A=b`."""
    first = word[0]
    if isinstance(first, Text) and not first.quoted and (match := re.match(rf"({NAME})(\+?)=", first.text)):
        if match[2]:
            raise Unknown("`+=` is not simulated")
        return match[1], (Text(first.text[match.end() :], False), *word[1:])
    return None
