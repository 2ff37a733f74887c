"""Turns a checked expression into Python closures, which count their cost as Kubernetes does.

Upstream: github.com/google/cel-go/interpreter. What upstream folds into a constant, such as a list of literals, costs
nothing here either.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .errors import CelError, CostExceeded
from .functions import Overload
from .library import FUNCTIONS
from .library.standard import index, lookup
from .library.strings import pattern
from .syntax import Node
from .values import NONE, Optional, contains, type_name

CALL_LIMIT = 1_000_000
_CONVERSIONS = ("bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint")
# Upstream counts these by their operands only if the checker could tell which overload is meant.
_COSTED_BY_OVERLOAD = ("_+_", "_<_", "_<=_", "_>_", "_>=_", "@in", "bytes", "string")
_ABSENT: Any = object()


class Frame:
    """The variables of one run, and what it has cost so far."""

    __slots__ = ("cost", "values")

    def __init__(self, values: dict[str, Any]) -> None:
        self.cost, self.values = 0, values


Step = Callable[[Frame], Any]


def build(node: Node) -> Step:
    """Raises CelError if a constant part of the expression fails."""
    step = _BUILDERS[node.kind](node)
    if node.kind != "literal" and _is_constant(node):
        value = step(Frame({}))
        return lambda frame: value
    return step


def _is_constant(node: Node) -> bool:
    foldable = node.kind in ("literal", "list", "map") or (node.kind == "call" and node.name in _CONVERSIONS)
    return foldable and all(map(_is_constant, node.children))


def _is_path(node: Node) -> bool:
    return node.kind in ("name", "select") or node.name in ("_[_]", "_[?_]", "_?._", "_?_:_")


def _no_overload() -> CelError:
    return CelError("no such overload")


def _literal(node: Node) -> Step:
    value = node.value
    return lambda frame: value


def _name(node: Node) -> Step:
    if node.value is not None:
        return _literal(node)
    name = node.name

    def read(frame: Frame) -> Any:
        frame.cost += 1
        try:
            return frame.values[name]
        except KeyError:
            raise CelError(f"no such attribute(s): {name}") from None

    return read


def _select(node: Node) -> Step:
    holder, name, cost = build(node.children[0]), node.name, 1 if _is_path(node.children[0]) else 2

    def select(frame: Frame) -> Any:
        value = holder(frame)
        frame.cost += cost
        return value[name] if isinstance(value, dict) and name in value else index(value, name)

    return select


def _has(node: Node) -> Step:
    holder, name, cost = build(node.children[0]), node.name, 0 if _is_path(node.children[0]) else 1

    def has(frame: Frame) -> bool:
        value = holder(frame)
        frame.cost += cost
        return name in value if isinstance(value, dict) else lookup(value, name).present

    return has


def _present(value: Any) -> bool:
    if not isinstance(value, Optional):
        raise CelError(f"cannot initialize optional entry from non-optional value {value}")
    return value.present


def _list(node: Node) -> Step:
    items = [(build(child), child.is_optional) for child in node.children]

    def make(frame: Frame) -> list[Any]:
        frame.cost += 10
        made = [(step(frame), optional) for step, optional in items]
        return [value.value if optional else value for value, optional in made if not optional or _present(value)]

    return make


def _key(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        raise CelError(f"unsupported key type: {type_name(value)}")
    return value


def _map(node: Node) -> Step:
    pairs = zip(node.children[::2], node.children[1::2], strict=True)
    entries = [(build(key), build(value), value.is_optional) for key, value in pairs]

    def make(frame: Frame) -> dict[Any, Any]:
        frame.cost += 30
        made = [(_key(key(frame)), step(frame), optional) for key, step, optional in entries]
        return {key: value.value if opt else value for key, value, opt in made if not opt or _present(value)}

    return make


def _decide(frame: Frame, steps: Iterable[Step], decisive: bool) -> bool:
    """Runs `||` or `&&`. One decisive operand settles it, even if another fails."""
    failure = None
    for step in steps:
        try:
            value: object = step(frame)
            if value is decisive:
                return decisive
            if type(value) is not bool:
                raise _no_overload()
        except CelError as error:
            failure = failure or error
    if failure:
        raise failure
    return not decisive


def _truth(value: Any) -> bool:
    if type(value) is not bool:
        raise _no_overload()
    return value


def _call(node: Node) -> Step:
    steps = [build(child) for child in node.children]
    if node.name in ("_&&_", "_||_"):
        decisive = node.name == "_||_"
        return lambda frame: _decide(frame, steps, decisive)
    if node.name == "_?_:_":
        return _conditional(node, *steps)
    if node.name in ("_[_]", "_[?_]", "_?._"):
        return _indexing(node, *steps)
    if node.name in ("or", "orValue"):
        return _fallback(node, *steps)
    if node.name == "@in" and node.children[1].kind == "list" and _is_constant(node.children[1]):
        members, wanted = steps[1](Frame({})), steps[0]
        return lambda frame: contains(members, wanted(frame))
    if node.name in ("matches", "find", "findAll") and node.children[1].kind == "literal":
        pattern(node.children[1].value)
    return _function(node, steps)


def _conditional(node: Node, test: Step, *branches: Step) -> Step:
    refunds = [int(_is_path(child)) for child in node.children[1:]]

    def choose(frame: Frame) -> Any:
        chosen = not _truth(test(frame))
        frame.cost -= refunds[chosen]
        return branches[chosen](frame)

    return choose


def _indexing(node: Node, holder: Step, key: Step) -> Step:
    read = index if node.name == "_[_]" else lookup
    cost = 2 - sum(map(_is_path, node.children))

    def step(frame: Frame) -> Any:
        frame.cost += cost
        found = read(holder(frame), key(frame))
        frame.cost -= found is NONE  # a step to what is absent is free
        return found

    return step


def _fallback(node: Node, first: Step, second: Step) -> Step:
    def step(frame: Frame) -> Any:
        if type(value := first(frame)) is not Optional:
            raise _no_overload()
        if not value.present:
            return second(frame)
        return value if node.name == "or" else value.value

    return step


def _function(node: Node, steps: list[Step]) -> Step:
    chosen: dict[tuple[type, ...], Overload] = {}
    is_flat = len(node.overloads) > 1 and node.name in _COSTED_BY_OVERLOAD

    def call(frame: Frame) -> Any:
        args = [step(frame) for step in steps]
        if (overload := chosen.get(classes := tuple(map(type, args)))) is None:
            overload = chosen[classes] = _overload(node, tuple(map(type_name, args)))
        if overload.cost is None or is_flat:
            frame.cost += 1
        else:
            frame.cost += overload.cost(*args)
            if frame.cost > CALL_LIMIT:
                raise CostExceeded
        return overload.run(*args)

    return call


def _overload(node: Node, names: tuple[str, ...]) -> Overload:
    if found := next((each for each in node.overloads if each.takes(names)), None):
        return found
    if node.name[0] == "_" or node.name == "size":
        is_known = any(each.params[0].name == names[0] for each in FUNCTIONS[node.name])
        raise _no_overload() if is_known else CelError(f"no such overload: {node.name}")
    if node.name[0] in "!-@" or node.name in ("matches", "contains", "startsWith", "endsWith"):
        raise _no_overload()
    raise CelError(f"no such overload: {node.name}({', '.join(names)})")


def _turns(frame: Frame, source: Any, names: tuple[str, ...], cost: int, body: Step) -> Iterator[Step]:
    """Binds a macro's variables to each item in turn, and yields the body to be run."""
    if not isinstance(source, list | dict):
        raise CelError(f"got 'types.{type_name(source).removesuffix('_type').title()}', expected iterable type")
    values, first, last = frame.values, names[0], names[-1]
    pairs = enumerate(source) if isinstance(source, list) else source.items()
    keys_only = len(names) == 1 and isinstance(source, dict)
    for key, value in pairs:
        values[first] = key
        values[last] = key if keys_only else value
        frame.cost += cost
        if frame.cost > CALL_LIMIT:
            raise CostExceeded
        yield body


def _macro(node: Node) -> Step:
    source, *parts = map(build, node.children)
    names, run = node.variables, _MACROS.get(node.name) or _collect

    def step(frame: Frame) -> Any:
        items, values = source(frame), frame.values
        hidden = [(name, values.get(name, _ABSENT)) for name in names]
        try:
            return run(node, frame, items, parts)
        finally:
            values.update(pair for pair in hidden if pair[1] is not _ABSENT)

    return step


def _quantify(node: Node, frame: Frame, source: Any, parts: list[Step]) -> bool:
    exists = node.name == "exists"
    frame.cost += 1
    return _decide(frame, _turns(frame, source, node.variables, 3 + exists, parts[0]), exists)


def _exactly_one(node: Node, frame: Frame, source: Any, parts: list[Step]) -> bool:
    count = sum(_truth(test(frame)) for test in _turns(frame, source, node.variables, 0, parts[0]))
    frame.cost += 2 + 2 * count
    return count == 1


def _collect(node: Node, frame: Frame, source: Any, parts: list[Step]) -> Any:
    """Runs `map`, `filter` and the `transform` macros."""
    is_filter, first = node.name == "filter", node.variables[0]
    guard = parts[0] if is_filter or len(parts) == 2 else None
    cost = {"transformMap": 3, "transformMapEntry": 2}.get(node.name, 12 + is_filter)
    made: Any = {} if node.name.startswith("transformMap") else []
    frame.cost += 1
    for body in _turns(frame, source, node.variables, 0, parts[-1]):
        if guard and not _truth(guard(frame)):
            continue
        frame.cost += cost
        value = frame.values[first] if is_filter else body(frame)
        if isinstance(made, list):
            made.append(value)
        else:
            _insert(made, {frame.values[first]: value} if node.name == "transformMap" else value)
    return made


def _insert(made: dict[Any, Any], entries: Any) -> None:
    if not isinstance(entries, dict):
        raise _no_overload()
    for key, value in entries.items():
        if key in made:
            raise CelError(f"insert failed: key {key} already exists")
        made[key] = value


def _bind(node: Node) -> Step:
    value, body = map(build, node.children)

    def step(frame: Frame) -> Any:
        outer = frame.values
        frame.values = outer | {node.name: value(frame)}
        try:
            return body(frame)
        finally:
            frame.values = outer

    return step


_MACROS: dict[str, Callable[..., Any]] = {"all": _quantify, "exists": _quantify, "exists_one": _exactly_one}
_BUILDERS = {
    "literal": _literal,
    "name": _name,
    "select": _select,
    "has": _has,
    "call": _call,
    "method": _call,
    "list": _list,
    "map": _map,
    "macro": _macro,
    "bind": _bind,
}
