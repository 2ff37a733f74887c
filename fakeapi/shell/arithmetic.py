"""Evaluates the text of `$((...))` after its expansion, in 64-bit integers."""

import operator
import re
from collections.abc import Callable

from .errors import ShellError, Unknown

_TOKEN = re.compile(r"\w+|<<=?|>>=?|\+\+|--|\*\*|&&|\|\||[-+*/%&|^<>=!]=|\S")
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "**")
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS) for symbol in symbols.split()}


def quotient(left: int, right: int) -> int:
    """Rounds towards zero, as C does."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "||": lambda left, right: bool(left or right),
    "&&": lambda left, right: bool(left and right),
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": quotient,
    "%": lambda left, right: left - right * quotient(left, right),
    "<<": lambda left, right: left << right % 64,
    ">>": lambda left, right: left >> right % 64,
    "**": lambda left, right: pow(left, max(right, 0), 2**64),
}


def _wrapped(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def evaluate(text: str, get: Callable[[str], str], assign: Callable[[str, str], object]) -> int:
    if not (tokens := _TOKEN.findall(text)):
        return 0
    expression = _Expression(tokens, get, assign)
    value = expression.whole(True)
    expression.expect("")
    return value


class _Expression:
    """Where a method's `live` is false, it reads the operand that `&&`, `||` or `?:` passes over."""

    def __init__(self, tokens: list[str], get: Callable[[str], str], assign: Callable[[str, str], object]) -> None:
        self._tokens, self._get, self._assign = ["", "", *reversed(tokens)], get, assign

    def expect(self, token: str) -> None:
        if self._tokens.pop() != token:
            raise ShellError("arithmetic syntax error")

    def _takes(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())

    def whole(self, live: bool) -> int:
        name, symbol = self._tokens[-1], self._tokens[-2]
        if name.isidentifier() and symbol.endswith("=") and symbol not in _PRECEDENCE:
            del self._tokens[-2:]
            value = self.whole(live)
            if symbol != "=":
                value = self._apply(symbol[:-1], self._variable(name, live), value, live)
            return self._store(name, value, live)
        value = self._binary(0, live)
        if self._takes("?"):
            chosen = self.whole(live and bool(value))
            self.expect(":")
            other = self.whole(live and not value)
            return chosen if value else other
        return self.whole(live) if self._takes(",") else value

    def _binary(self, level: int, live: bool) -> int:
        left = self._operand(live)
        while _PRECEDENCE.get(symbol := self._tokens[-1], -1) >= level:
            self._tokens.pop()
            decided = (symbol == "&&" and not left) or (symbol == "||" and bool(left))
            right = self._binary(_PRECEDENCE[symbol] + (symbol != "**"), live and not decided)
            left = self._apply(symbol, left, right, live)
        if symbol in ("++", "--"):  # as in `1--2`
            self._tokens[-1:] = symbol
            self._tokens.append(str(left % 2**64))
            return self._binary(level, live)
        return left

    def _apply(self, symbol: str, left: int, right: int, live: bool) -> int:
        if live and symbol in "/%" and not right:
            raise ShellError("divide by zero")
        if symbol in "/%" and not right:
            raise Unknown("shells differ on a division in an operand that is passed over")
        return _wrapped(OPERATIONS[symbol](left, right)) if live else 0

    def _operand(self, live: bool) -> int:
        token = self._tokens.pop()
        if token == "(":
            value = self.whole(live)
            self.expect(")")
            return value
        if token in ("++", "--") and (name := self._tokens[-1]).isidentifier():
            return self._store(name, self._variable(self._tokens.pop(), live) + int(token[0] + "1"), live)
        if token in ("-", "+", "!", "~", "++", "--"):
            value = self._operand(live)
            return _wrapped({"-": -value, "!": int(not value), "~": ~value}.get(token, value))
        if token.isidentifier():
            value = self._variable(token, live)
            if self._tokens[-1] in ("++", "--"):
                self._store(token, value + int(self._tokens.pop()[0] + "1"), live)
            return value
        if not re.fullmatch("0[xX][0-9a-fA-F]{1,30}|0[0-7]{0,30}|[1-9][0-9]{0,30}", token):
            raise ShellError("arithmetic syntax error")
        if self._tokens[-1] == "#":
            raise Unknown("numbers with a base are not simulated")
        return _wrapped(int(token, 16 if "x" in token.lower() else 8 if token[0] == "0" else 10))

    def _variable(self, name: str, live: bool) -> int:
        return evaluate(self._get(name), self._get, self._assign) if live else 0

    def _store(self, name: str, value: int, live: bool) -> int:
        if live:
            self._assign(name, str(value))
        return value
