"""Compiles an expression, and runs it within a budget."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from . import checker, cost, interpreter, syntax
from .errors import CelError, CompileError, CostExceeded, OutOfBudget
from .types import Type

_MAX_MESSAGE = 5 * 1024


class Budget:
    """What the expressions of one request may still cost together."""

    def __init__(self, left: int = 10_000_000) -> None:
        self.left = left


class Program:
    """Making one raises Unavailable, CompileError, or a plain CelError if a constant in the expression fails."""

    def __init__(self, text: str, variables: Mapping[str, Type]) -> None:
        self.text = text
        self._tree = syntax.parse(text)
        checker.check(text, self._tree, variables)
        self._step = interpreter.build(self._tree)
        self.type = self._tree.type

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables that it reads."""
        return frozenset(node.name for node in self._tree.walk() if node.kind == "name")

    def max_cost(self, root: Type) -> int:
        return cost.estimate(self._tree, root)

    def run(self, variables: Mapping[str, Any], budget: Budget) -> Any:
        """Raises CelError, CostExceeded or OutOfBudget."""
        frame = interpreter.Frame(dict(variables))
        try:
            result = self._step(frame)
        finally:
            budget.left -= min(frame.cost, interpreter.CALL_LIMIT + 1)
            if budget.left < 0:
                raise OutOfBudget
        if frame.cost > interpreter.CALL_LIMIT:
            raise CostExceeded
        return result


def why_not_compiled(error: CelError) -> str:
    return f"{'compilation' if isinstance(error, CompileError) else 'program instantiation'} failed: {error}"


def as_message(result: Any) -> str:
    """Returns the result of a `messageExpression`, or nothing if Kubernetes would not show it."""
    text = result.strip() if isinstance(result, str) else ""
    return text if len(text.encode()) <= _MAX_MESSAGE and "\n" not in text else ""
