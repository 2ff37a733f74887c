"""The types of CEL, and how the checker makes two of them agree."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

_SHORT_NAMES = {"null_type": "null", "google.protobuf.Duration": "duration", "google.protobuf.Timestamp": "timestamp"}
_NEVER_NULL = ("bool", "bytes", "double", "int", "uint", "string", "list", "map", "type")


@dataclass(frozen=True)
class Type:
    name: str
    """A name that starts with `$` is a type variable."""
    params: tuple["Type", ...] = ()
    fields: Mapping[str, "Type"] | None = field(default=None, compare=False)
    """The fields of an object. Any other type has None."""
    max_size: int = field(default=0, compare=False)
    """The most items or bytes that the schema allows a value, for the estimate of costs."""
    min_json: int = field(default=1, compare=False)
    """The length of the shortest value in JSON, which limits how many fit into a request."""

    def __str__(self) -> str:
        """Returns the type as the checker's messages spell it."""
        name = _SHORT_NAMES.get(self.name, self.name)
        return f"{name}({', '.join(map(str, self.params))})" if self.params else name

    @property
    def full_name(self) -> str:
        return f"{self.name}({', '.join(each.full_name for each in self.params)})" if self.params else self.name

    @property
    def is_variable(self) -> bool:
        return self.name.startswith("$")

    @property
    def is_open(self) -> bool:
        """Whether a value of this type may turn out to be anything."""
        return self.name in ("dyn", "!error!") or self.is_variable


BOOL, BYTES, DOUBLE, INT, UINT, STRING = map(Type, ("bool", "bytes", "double", "int", "uint", "string"))
NULL, DURATION, TIMESTAMP = map(Type, _SHORT_NAMES)
DYN, ERROR = Type("dyn"), Type("!error!")
HIDDEN: Mapping[str, Type] = {}
"""The fields of an object that only functions can look into."""
_SPELLINGS = {short: Type(name) for name, short in _SHORT_NAMES.items()} | {"optional": Type("optional_type")}


def list_of(item: Type) -> Type:
    return Type("list", (item,))


def map_of(key: Type, value: Type) -> Type:
    return Type("map", (key, value))


def optional_of(value: Type) -> Type:
    return Type("optional_type", (value,))


def object_of(name: str, /, **fields: Type) -> Type:
    return Type(name, fields=fields)


def opaque(spelling: str, name: str, *, is_object: bool = True) -> Type:
    """Declares a type that only functions can look into. `parse` knows it by `spelling` from then on."""
    _SPELLINGS[spelling] = Type(name, fields=HIDDEN if is_object else None)
    return _SPELLINGS[spelling]


def parse(text: str) -> Type:
    """Reads a type such as `map<string,list<$A>>`."""
    open_types: list[list[Type]] = [[]]
    for token in re.findall(r"[<>]|[^<>,]+", text):
        if token == "<":
            open_types.append([])
        elif token == ">":
            params = tuple(open_types.pop())
            open_types[-1][-1] = replace(open_types[-1][-1], params=params)
        else:
            open_types[-1].append(_SPELLINGS.get(token) or Type(token))
    return open_types[0][0]


def more_general(left: Type, right: Type) -> Type:
    return left if _covers(left, right) else right


def _covers(wide: Type, narrow: Type) -> bool:
    if wide == DYN or wide.is_variable:
        return True
    return wide.name == narrow.name and (wide.name == "type" or all(map(_covers, wide.params, narrow.params)))


class Bindings:
    """What the type variables of one expression have turned out to be."""

    def __init__(self) -> None:
        self._bound: dict[str, Type] = {}
        self._made = 0

    def fresh(self, *templates: Type) -> list[Type]:
        """Returns the types with variables that nothing else uses."""
        self._made += 1
        return [self._renamed(each) for each in templates]

    def _renamed(self, template: Type) -> Type:
        if template.is_variable:
            return Type(f"{template.name}{self._made}")
        return Type(template.name, tuple(map(self._renamed, template.params))) if template.params else template

    def resolved(self, given: Type, *, final: bool = False) -> Type:
        """In a `final` type, a variable that nothing has decided is `dyn`."""
        if given.is_variable:
            if given.name in self._bound:
                return self.resolved(self._bound[given.name], final=final)
            return DYN if final else given
        if not given.params:
            return given
        return Type(given.name, tuple(self.resolved(each, final=final) for each in given.params))

    def agree(self, *pairs: tuple[Type, Type]) -> bool:
        """Binds variables so that each pair agrees. If that cannot be done, nothing is bound."""
        before = dict(self._bound)
        if all(self._unify(*pair) for pair in pairs):
            return True
        self._bound = before
        return False

    def _unify(self, left: Type, right: Type) -> bool:
        if left == right:
            return True
        if right.is_variable:
            return self._bind(right, left)
        if left.is_variable:
            return self._bind(left, right)
        if left.is_open or right.is_open:
            return True
        if NULL in (left, right):
            return left.name not in _NEVER_NULL and right.name not in _NEVER_NULL
        return left.name == right.name and (left.name == "type" or all(map(self._unify, left.params, right.params)))

    def _bind(self, variable: Type, value: Type) -> bool:
        if (earlier := self._bound.get(variable.name)) is not None:
            if not self._unify(value, earlier):
                return False
            value = more_general(value, earlier)
        if self._occurs(variable, value):
            return earlier is not None or self.resolved(value) == variable
        self._bound[variable.name] = value
        return True

    def _occurs(self, variable: Type, within: Type) -> bool:
        inner = (self._bound[within.name],) if within.name in self._bound else within.params
        return within == variable or any(self._occurs(variable, each) for each in inner)
