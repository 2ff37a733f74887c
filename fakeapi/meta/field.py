"""Errors about one field of an object, in the real server's words.

Upstream: k8s.io/apimachinery/pkg/util/validation/field.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t"} | {
    "\v": "\\v"
}


class FieldError(NamedTuple):
    reason: str
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


class Verbatim(str):
    """A value that is already written as the message should show it."""


def quote(text: str) -> str:
    """Quotes a string as Go's `%q` does."""
    if text.isprintable():
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return '"' + "".join(_ESCAPES.get(char) or (char if char.isprintable() else _escape(char)) for char in text) + '"'


def _escape(char: str) -> str:
    point = ord(char)
    return f"\\x{point:02x}" if point < 0x80 else f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"


def show(value: Any) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Verbatim) else quote(value)
    text = orjson.dumps(value).decode()
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")


def _error(reason: str, path: str, summary: str, detail: str = "") -> FieldError:
    return FieldError(reason, path, f"{summary}: {detail}" if detail else summary)


def required(path: str, detail: str = "") -> FieldError:
    return _error("FieldValueRequired", path, "Required value", detail)


def invalid(path: str, value: Any, detail: str) -> FieldError:
    return _error("FieldValueInvalid", path, f"Invalid value: {show(value)}", detail)


def wrong_type(path: str, value: Any, detail: str) -> FieldError:
    return invalid(path, value, detail)._replace(reason="FieldValueTypeInvalid")


def immutable(path: str, value: Any) -> FieldError:
    return invalid(path, value, "field is immutable")


def forbidden(path: str, detail: str) -> FieldError:
    return _error("FieldValueForbidden", path, "Forbidden", detail)


def duplicate(path: str, value: Any, detail: str = "") -> FieldError:
    return _error("FieldValueDuplicate", path, f"Duplicate value: {show(value)}", detail)


def not_found(path: str, value: Any) -> FieldError:
    return _error("FieldValueNotFound", path, f"Not found: {show(value)}")


def unsupported(path: str, value: Any, supported: Iterable[str]) -> FieldError:
    listed = ", ".join(map(quote, supported))
    detail = listed and f"supported values: {listed}"
    return _error("FieldValueNotSupported", path, f"Unsupported value: {show(value)}", detail)


def too_long(path: str, limit: int) -> FieldError:
    return _error("FieldValueTooLong", path, "Too long", f"may not be more than {limit} byte{'s' * (limit != 1)}")


def too_many(path: str, count: int, limit: int) -> FieldError:
    return _error(
        "FieldValueTooMany", path, f"Too many: {count}", f"must have at most {limit} item{'s' * (limit != 1)}"
    )


def internal(path: str, detail: str) -> FieldError:
    return _error("InternalError", path, "Internal error", detail)


def summary(errors: Iterable[object]) -> str:
    """One error as it is, several in brackets; each once."""
    texts = list(dict.fromkeys(map(str, errors)))
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
