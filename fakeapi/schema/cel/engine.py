"""Compiles and runs expressions with cel-expr-python."""

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

_VARIABLES = ("self", "oldSelf", "object", "oldObject", "request")
_EXTENSIONS = "extensions: [{name: two-var-comprehensions}, {name: sets}]"
_LACKING = (
    r"(?<![.\w])(authorizer\b|format\.\w+(?=\()|optional\.unwrap\b|(?:semver|isSemver)(?=\s*\())"
    r"|\.(transformMap|transformMapEntry|unwrapOpt)\s*\("
)
_FAULT = r"ERROR: <input>:(-?\d+):(\d+): (.*)"
# What only this engine's checker objects to: order among numbers of two types, null, and the echo of another fault.
_ALLOWED = r"'_[<>]=?_' applied to '\((u?int|double), (u?int|double)\)'|applied to .*null_type|\*error\*"
_STRING = r"""(?s)//[^\n]*|\b[rR]('''|\"\"\"|'|").*?\1|('''|\"\"\"|'|")(?:\\.|[^\\])*?\2"""
_GO_WORDS = {
    r" not found in struct '.*'": "",
    r"expression of type ('.*') cannot be the operand of a select.*": r"type \1 does not support field selection",
    r"cannot be the range of": "cannot be range of",
    r"^Key not found in map : \"?(.*?)\"?$": r"no such key: \1",
    r"^No matching overloads found.*": "no such overload",
    r"^divide by zero": "division by zero",
    r"^Index error: index=(-?\d+).*": r"index out of bounds: \1",
    r"^cannot convert (\w+) to (\w+)$": r"type conversion error from '\1' to '\2'",
}


class CelError(Exception):
    """An expression does not compile, or fails as it runs."""


class Unavailable(Exception):
    """A real cluster could run the expression. The message says why fakeapi cannot."""


class Compiled(NamedTuple):
    expression: Any
    result: str
    """The name of its type in lower case. `dyn` is any type. Empty if it is not known."""


def _library() -> Any:
    try:
        from cel_expr_python import cel
    except ImportError:
        raise Unavailable("CEL needs the extra kube-fakeapi[cel]") from None
    return cel


def environment(pool: Any = None, variables: tuple[str, ...] = ()) -> Any:
    """`pool` holds protobuf types that expressions may name. The variables are of any type."""
    cel = _library()
    from cel_expr_python.ext import ext_optional, ext_strings

    from . import library

    return cel.NewEnv(
        descriptor_pool=pool,
        config=cel.NewEnvConfigFromYaml(_EXTENSIONS),
        variables=dict.fromkeys(variables, cel.Type.DYN),
        extensions=[ext_strings.ExtStrings(), ext_optional.ExtOptional(), library.extension()],
    )


def compile_in(env: Any, text: str, bindings: Mapping[str, str]) -> Compiled:
    """`bindings` gives names to other expressions, for use in this one."""
    opening = "".join(f"[{value}].map({name}, " for name, value in bindings.items())
    try:
        env.compile(text, disable_check=True)
    except RuntimeError as error:
        raise CelError(_report(text, _faults(error, 0))) from None
    if lacking := _lacking(text):
        raise Unavailable(f"it lacks {lacking}")
    bound = f"{opening}\n{text}\n{')[0]' * len(bindings)}"
    try:
        expression = env.compile(bound)
    except RuntimeError as error:
        faults = [fault for fault in _faults(error, 1) if not re.search(_ALLOWED, fault[2])]
        if faults:
            raise CelError(_report(text, faults)) from None
        return Compiled(env.compile(bound, disable_check=True), "")
    return Compiled(expression, expression.return_type().name().lower())


def _lacking(text: str) -> str:
    """Something that Kubernetes has and the engine does not. A macro's variable may have such a name too."""
    code = re.sub(_STRING, "''", text)
    names = (found[1] or found[2] for found in re.finditer(_LACKING, code))
    return next((name for name in names if not re.search(rf"\(\s*{name.partition('.')[0]}\s*,", code)), "")


def _faults(error: Exception, lines_before: int) -> list[tuple[int, int, str]]:
    """Each with its line and column."""
    found = [(int(line) - lines_before, int(column), what) for line, column, what in re.findall(_FAULT, str(error))]
    return found or [(1, 1, str(error))]


def _report(text: str, faults: list[tuple[int, int, str]]) -> str:
    lines = dict(enumerate(text.split("\n"), 1))
    return "\n".join(
        f"ERROR: <input>:{line}:{column}: {_reworded(what)}\n | {lines.get(line, '')}\n | {'.' * (column - 1)}^"
        for line, column, what in faults
    )


def _reworded(message: str) -> str:
    for pattern, replacement in _GO_WORDS.items():
        message = re.sub(pattern, replacement, message)
    return message


@lru_cache(maxsize=4096)
def mentions(text: str, variable: str) -> bool:
    return variable in text and re.search(rf"(?<![.\w])(?<!\.\?){variable}\b", re.sub(_STRING, "''", text)) is not None


@cache
def _untyped() -> Any:
    return environment(variables=_VARIABLES)


@lru_cache(maxsize=4096)
def _compiled(text: str, optional: str) -> Compiled:
    return compile_in(_untyped(), text, {optional: f"{optional}[?0]"} if optional else {})


def program(text: str, optional: str = "") -> Callable[[Mapping[str, Any]], Any]:
    """`optional` names a variable that is given as a list of at most one value, and seen as an optional."""
    failure = _library().Type.ERROR
    expression = _compiled(text, optional).expression

    def run(variables: Mapping[str, Any]) -> Any:
        try:
            result = expression.eval(data=dict(variables))
        except RuntimeError as error:
            if "Iteration budget" in str(error):
                raise Unavailable("it takes more than 10,000 iterations") from None
            raise CelError(_without_code(str(error))) from None
        if result.type() == failure:
            raise CelError(_without_code(result.value()))
        return result.plain_value()

    return run


def _without_code(message: str) -> str:
    return _reworded(re.sub(r"^[A-Z_]+: (ValueError: )?| \[[A-Z_]+\]$", "", message))


def condition(expression: str) -> Callable[[Mapping[str, Any]], bool]:
    """A test of `object`, `oldObject` and `request`. Making it and calling it raise CelError or Unavailable."""
    run = program(expression)
    found = _compiled(expression, "").result
    # On a real cluster the fields of `request` have types.
    if found not in ("bool", "") and not (found == "dyn" and mentions(expression, "request")):
        raise CelError(f"must evaluate to bool but got {found}")

    def holds(variables: Mapping[str, Any]) -> bool:
        if not isinstance(result := run(variables), bool):
            raise CelError("must evaluate to bool")
        return result

    return holds
