"""The Common Expression Language, as Kubernetes has it.

An expression goes through four steps. `syntax` parses it with cel-expr-python, an optional dependency that is imported
on first use. `checker` finds its types, `cost` estimates the most that it can cost, and `interpreter` runs it and
counts what it does cost. Those three are our own, because Kubernetes refuses rules and objects by costs that the
library does not count. `program.Program` strings the steps together.
"""

from .errors import CelError, Unavailable

__all__ = ["RESERVED_WORDS", "CelError", "Unavailable"]

RESERVED_WORDS = """true false null in as break const continue else for function if import let loop package namespace
return var void while""".split()  # noqa: SIM905
