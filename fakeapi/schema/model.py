"""The shape of a value. Built-in kinds get theirs from the catalog."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Decoder = Callable[[Any, list[str]], Any]
"""Makes a fresh, canonical value of a raw one, and notes the names of the unknown fields that it drops."""


@dataclass(slots=True, eq=False)
class Schema:
    type: str
    """object, map, list, any, or a key of `scalars.DECODERS`."""
    name: str = ""
    """The full name of an object's type in the catalog."""
    fields: dict[str, "Field"] = field(default_factory=dict)
    """An object's fields as JSON has them: those of inlined structs included."""
    declared: list["Field"] = field(default_factory=list)
    """An object's fields as protobuf has them: an inlined struct is one field without a name."""
    item: "Schema | None" = None
    """The items of a list or map. For an object, those of the keys that `fields` does not name, if it keeps any."""
    atomic: bool = False
    """One manager owns it as a whole."""
    closed: bool = False
    """Its decoder refuses unknown fields itself."""
    tolerant: bool = False
    """An apply may name unknown fields in it, which are dropped only afterwards."""
    union: bool = False
    """An object whose JSON is one of its fields alone."""
    list_keys: tuple[str, ...] = ()
    """What identifies an item of a list that is not atomic. With none, the list is a set."""
    patch: tuple[str, ...] = ()
    """How a strategic merge patch treats it: merge, retainKeys, replace."""
    merge_key: str = ""
    decoder: Decoder | None = None
    blanks: dict[tuple[str, ...], dict[str, Any]] = field(default_factory=dict, init=False)
    """Kept for `ownership.ownable_of_nothing`."""


@dataclass(slots=True, eq=False)
class Field:
    name: str
    schema: Schema
    number: int = 0
    pointer: bool = False
    """Its zero value differs from its absence."""
    omit: str = ""
    """`empty` or `zero` as in Go's omitempty and omitzero. Otherwise it is always written."""
    required: bool = False
    default: Any = None
    wrapped: bool = False
    """In protobuf, the list or map sits in a message of its own."""
    items_wrapped: bool = False


ANY = Schema("any")
