"""`test`, `[`, `[[` and `expr`."""

import re
import stat

from .. import patterns
from ..arithmetic import OPERATIONS
from ..errors import Unknown, UnknownFile
from ..expansion import pattern_of, regex_of, text_of
from ..machine import Steps
from ..state import State
from ..words import Word, literal
from .call import Call, Failure, program

_NUMERIC = {"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
_BINARY = (*_NUMERIC, "=", "==", "!=", "<", ">", "=~")
_UNARY = ("-n", "-z", "-e", "-f", "-d", "-s", "-r", "-w", "-x", "-t")
_RIGHT_SIDES = {"=": pattern_of, "==": pattern_of, "!=": pattern_of, "=~": regex_of}
_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,18}\s*")


class _Test:
    """Reads the arguments of `test` from the left. With `extended` they are those of `[[`."""

    def __init__(self, shell: State, arguments: list[str], *, extended: bool = False) -> None:
        self._shell, self._rest, self._extended = shell, list(arguments), extended
        self._or, self._and = ("||", "&&") if extended else ("-o", "-a")

    def status(self) -> int:
        try:
            holds = bool(self._rest) and self._any()
            if self._rest and self._rest[0].startswith("-"):
                raise Unknown(f"the test {self._rest[0]} is not simulated")
            if self._rest:
                raise Failure(f"{self._rest[0]}: unknown operand")
        except Failure as failure:
            self._shell.complain(str(failure))
            return 2
        return int(not holds)

    def _takes(self, token: str) -> bool:
        return self._rest[:1] == [token] and bool(self._rest.pop(0))

    def _any(self) -> bool:
        holds = self._all()
        return self._any() or holds if self._takes(self._or) else holds

    def _all(self) -> bool:
        holds = self._one()
        return self._all() and holds if self._takes(self._and) else holds

    def _one(self) -> bool:
        rest = self._rest
        if not rest:
            raise Failure("argument expected")
        if len(rest) > 2 and rest[1] in _BINARY:
            return self._compare(rest.pop(0), rest.pop(0), rest.pop(0))
        first = rest.pop(0)
        if rest and first == "!":
            return not self._one()
        if rest and first == "(":
            holds = self._any()
            if not self._takes(")"):
                raise Failure("closing paren expected")
            return holds
        if rest and first in _UNARY:
            return self._unary(first[1], rest.pop(0))
        if len(rest) == 1 and rest[0] in _BINARY:
            raise Failure("argument expected")
        if rest and re.fullmatch("-[a-zA-Z]", first):
            raise Unknown(f"the test {first} is not simulated")
        return bool(first)

    def _compare(self, left: str, operator: str, right: str) -> bool:
        if operator in _NUMERIC:
            for operand in (left, right):
                if not _INTEGER.fullmatch(operand):
                    if self._extended:
                        raise Unknown("arithmetic within `[[` is not simulated")
                    raise Failure(f"{operand}: bad number" if operand else "out of range")
            return bool(OPERATIONS[_NUMERIC[operator]](int(left), int(right)))
        if operator == "=~":
            match = patterns.regex(right, extended=True).search(left)
            groups = [match.group(), *match.groups()] if match else []
            for index, group in enumerate([*groups, *[None] * 10][:10] if self._shell.is_bash else ()):
                self._shell.set(f"BASH_REMATCH[{index}]", (group or "") if index < len(groups) else None)
            return bool(match)
        if operator in "<>":
            return left < right if operator == "<" else left > right
        return (bool(patterns.glob(right).fullmatch(left)) if self._extended else left == right) != (operator == "!=")

    def _unary(self, letter: str, operand: str) -> bool:
        machine = self._shell.machine
        if letter in "nzt":
            return {"n": bool(operand), "z": not operand, "t": machine.host.terminal}[letter]
        try:
            entry = machine.files.find(self._shell.path(operand)) if operand else None
        except UnknownFile:
            if not machine.host.lenient:
                raise
            entry = None
        if entry is None:
            return False
        if letter == "w":
            return machine.files.is_writable(self._shell.path(operand))
        size, mode = entry.is_folder or bool(entry.data), entry.mode
        return {"f": stat.S_ISREG(mode), "d": entry.is_folder, "s": size, "x": bool(mode & 0o111)}.get(letter, True)


@program("test", "[")
def _test(call: Call) -> int:
    if call.name == "[" and call.arguments[-1:] != ["]"]:
        call.shell.complain("missing ]")
        return 2
    return _Test(call.shell, call.arguments[: -1 if call.name == "[" else None]).status()


def conditional(shell: State, words: list[Word]) -> Steps[int]:
    arguments = []
    for before, word in zip([(), *words], words, strict=False):
        arguments.append((yield from _RIGHT_SIDES.get(literal(before) or "", text_of)(shell, word)))
    return _Test(shell, arguments, extended=True).status()


@program("expr")
def _expr(call: Call) -> int:
    """Takes integers with operators between them, or one comparison of text."""
    values: list[str] = list(call.arguments)
    if len(values) == 2 and values[0] == "length":
        values = [str(len(values[1]))]
    if len(values) == 3 and values[1] in ("=", "!=") and not _INTEGER.fullmatch(values[0]):
        values = [str(int((values[0] == values[2]) == (values[1] == "=")))]
    for level in (("*", "/", "%"), ("+", "-"), ("=", "!=", "<", "<=", ">", ">=")):
        while at := next((at for at in range(1, len(values) - 1, 2) if values[at] in level), 0):
            left, operator, right = call.number(values[at - 1]), values[at], call.number(values[at + 1])
            if operator in "/%" and not right:
                raise Failure("division by zero", 2)
            values[at - 1 : at + 2] = [str(int(OPERATIONS["==" if operator == "=" else operator](left, right)))]
    if len(values) != 1:
        raise call.unknown()
    call.print(values)
    return int(values[0] in ("", "0"))
