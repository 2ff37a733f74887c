"""Shell patterns and POSIX regular expressions, matched by RE2 so that none takes long."""

import re
from functools import lru_cache
from typing import Any

import re2

from .errors import Unknown

_BRACKET = r"\[[!^]?\]?(?:\[:[a-z]+:\]|[^\]])*\]"


@lru_cache(maxsize=512)
def _compiled(expression: str) -> Any:
    options = re2.Options()
    options.longest_match, options.log_errors = True, False
    try:
        return re2.compile(expression, options)
    except re2.error:
        raise Unknown(f"the pattern {expression[:60]} is not simulated") from None


def _literal(char: str) -> str:
    return char if char.isascii() and char.isalnum() else f"\\x{{{ord(char):x}}}"


def escape(text: str) -> str:
    """Returns the shell pattern that matches only this text."""
    return re.sub(r"([][*?\\])", r"\\\1", text)


def glob(pattern: str) -> Any:
    def translated(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "[" and len(token) > 2:
            return "[^" + token[2:] if token[1] == "!" else token
        return {"*": ".*", "?": "."}.get(token) or "".join(map(_literal, token.removeprefix("\\") or token))

    return _compiled("(?s)" + re.sub(rf"(?s){_BRACKET}|\\.|.", translated, pattern))


def regex(pattern: str, *, extended: bool, ignore_case: bool = False, around: str = "{}") -> Any:
    """Compiles a basic or an extended expression. `around` is RE2 syntax to put it in."""

    def translated(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "[":
            return token.replace("\\", "\\\\")
        if token in ("\\<", "\\>"):
            return "\\b"
        if extended:
            return token
        if token[-1] in "(){}|+?":
            return token[1:] or "\\" + token
        before, after = pattern[: match.start()], pattern[match.end() :]
        is_first, is_last = not before or before.endswith(("\\(", "\\|")), not after or after.startswith(("\\)", "\\|"))
        is_plain = {"*": is_first, "^": not is_first, "$": not is_last}.get(token)
        return "\\" + token if is_plain else token

    return _compiled("(?i)" * ignore_case + around.replace("{}", re.sub(rf"(?s){_BRACKET}|\\.|.", translated, pattern)))


def fixed(text: str) -> str:
    """Returns the extended expression that matches only this text."""
    return re.sub(r"([][.*+?(){}|^$\\])", r"\\\1", text)
