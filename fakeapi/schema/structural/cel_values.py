"""What a rule sees of a value: fields by their escaped names, and strings as the type that their format names."""

import base64
import re
from functools import lru_cache
from typing import Any

from fakeapi.meta.objects import Obj

from .. import formats
from ..cel import RESERVED_WORDS, CelError
from ..cel.values import NANOS, Duration, Unordered
from .props import LIST_KEYS, LIST_TYPE, additional, items, properties

_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
TYPED_FORMATS = ("byte", "duration", "date", "date-time")


@lru_cache(maxsize=4096)
def names_of(name: str) -> tuple[str, ...]:
    """How a rule may spell a property. Some it cannot."""
    if name in RESERVED_WORDS:
        return f"__{name}__", name
    if not re.fullmatch(r"[a-zA-Z_./-][a-zA-Z0-9_./-]*", name):
        return ()
    return (re.sub("__|[./-]", lambda found: _ESCAPES[found[0]], name),)


def converted(props: Obj | None, value: Any) -> Any:
    """A property that is null counts as absent."""
    if props is None:
        return value
    if isinstance(value, dict):
        named, other = properties(props), additional(props)
        result = {}
        for name, part in value.items():
            if name not in named:
                result[name] = converted(other, part)
            elif part is not None:
                result.update(dict.fromkeys(names_of(name) or (name,), converted(named[name], part)))
        return result
    if isinstance(value, list):
        seen = [converted(items(props), item) for item in value]
        if props.get(LIST_TYPE, "atomic") == "atomic":
            return seen
        return Unordered(seen, tuple((names_of(key) or (key,))[0] for key in props.get(LIST_KEYS, ())))
    if type(value) is int and props.get("type") == "number":
        return float(value)
    if type(value) is float and props.get("type") == "integer":
        return int(value)
    if type(value) is str and props.get("format") in TYPED_FORMATS:
        try:
            return _parsed(props["format"], value)
        except (ValueError, OverflowError, CelError):
            return value
    return value


def _parsed(form: str, text: str) -> Any:
    from ..cel.library import times

    if form == "byte":
        return base64.b64decode(text)
    if form == "duration":
        return Duration(round(formats.seconds(text) * NANOS))
    return times.timestamp(f"{text}T00:00:00Z" if form == "date" else text.upper())
