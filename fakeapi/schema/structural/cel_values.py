"""What a rule sees of a value: fields by their escaped names, and strings as the type that their format names."""

import base64
import datetime
import re
from functools import lru_cache
from typing import Any

from fakeapi.meta.objects import Obj

from .. import formats
from .props import LIST_TYPE, additional, identity, items, key_of, old_field, old_items, properties

_RESERVED = re.compile(
    "true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while"
)
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
TYPED_FORMATS = ("byte", "duration", "date", "date-time")


@lru_cache(maxsize=4096)
def names_of(name: str) -> tuple[str, ...]:
    """How a rule may spell a property. Some it cannot."""
    if _RESERVED.fullmatch(name):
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
        return [converted(items(props), item) for item in value]
    if type(value) is int and props.get("type") == "number":
        return float(value)
    if type(value) is str and props.get("format") in TYPED_FORMATS:
        try:
            return _parsed(props["format"], value)
        except (ValueError, OverflowError):
            return value
    return value


def _parsed(form: str, text: str) -> Any:
    from ..cel import wellknown

    if form == "byte":
        return base64.b64decode(text)
    if form == "duration":
        return wellknown.of(datetime.timedelta(seconds=formats.seconds(text)))
    return wellknown.of(datetime.datetime.fromisoformat(text.upper()))


def in_order_of(props: Obj | None, old: Any, new: Any) -> Any:
    """`old`, with those sets and keyed lists in the order of `new` that hold the same items: CEL calls them equal."""
    if props is None or old == new:
        return old
    if isinstance(old, dict):
        named, other = properties(props), additional(props)
        return {name: in_order_of(named.get(name, other), part, old_field(new, name)) for name, part in old.items()}
    if not isinstance(old, list) or not isinstance(new, list) or len(old) != len(new):
        return old
    if props.get(LIST_TYPE) == "set":
        return new if set(map(identity, old)) == set(map(identity, new)) else old
    if props.get(LIST_TYPE) == "map" and _keys(props, old) == _keys(props, new):
        old = old_items(props, new, old)
    return [in_order_of(items(props), before, after) for before, after in zip(old, new, strict=True)]


def _keys(props: Obj, entries: list[Any]) -> set[bytes]:
    return {identity(key_of(props, entry) if isinstance(entry, dict) else None) for entry in entries}
