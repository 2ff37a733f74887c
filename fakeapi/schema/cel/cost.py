"""Estimates the most that an expression can cost, by which Kubernetes refuses the rules of a CRD.

Upstream: github.com/google/cel-go/checker/cost.go and k8s.io/apiserver/pkg/cel/library/cost.go.

A name or a selection costs 1, a list 10 and a map 30, and a function costs by the sizes of its arguments. A macro costs
its body once for each item. So `self.all(x, x > 0)`, on a list of at most 100 items, costs 1 + 100 * (3 + 2) + 1.
The size of a value comes from the schema, if the expression reaches it by a plain path. Otherwise it has no bound.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from .functions import regex_cost, scan
from .syntax import Node
from .types import BOOL, BYTES, DOUBLE, DURATION, INT, STRING, TIMESTAMP, UINT, Type

UNBOUNDED = 2**64 - 1
_SCALARS = (BOOL, DOUBLE, DURATION, INT, TIMESTAMP, UINT)
_CHEAP_TO_COMPARE = ("net.IP", "net.CIDR", "kubernetes.Quantity", "kubernetes.Semver")
# What a macro costs beside its body: once, and for each item. These are the costs of the code that it stands for.
_MACROS = {
    "all": (1, 3),
    "exists": (1, 4),
    "exists_one": (2, 2),
    "map": (11, 12),
    "filter": (11, 13),
    "transformList": (11, 12),
    "transformMap": (31, 3),
    "transformMapEntry": (31, 2),
}


class _Value(NamedTuple):
    """What is known about a part of the expression."""

    cost: int = 0
    size: int | None = None
    path: tuple[str, ...] = ()
    entries: tuple[int, int] | None = None
    """The sizes of the keys and of the values, in a list or map that the expression itself makes."""
    least: int = 0
    """The size that a literal is sure to have."""

    @property
    def most(self) -> int:
        return UNBOUNDED if self.size is None else min(self.size, UNBOUNDED)


_Scope = Mapping[str, _Value]


def estimate(tree: Node, root: Type) -> int:
    """`root` is the type of `self`, with the sizes that its schema allows."""
    return _Estimator(root).visit(tree, {}).cost


def _wider(left: tuple[int, int] | None, right: tuple[int, int] | None) -> tuple[int, int] | None:
    return left and right and (max(left[0], right[0]), max(left[1], right[1]))


class _Estimator:
    def __init__(self, root: Type) -> None:
        self._root = root

    def _size_at(self, path: tuple[str, ...]) -> int | None:
        """As upstream does, this takes whatever a path starts with for `self`."""
        found: Type | None = self._root if path else None
        for step in path[1:]:
            if found is None:
                break
            if step in ("@items", "@values"):
                found = found.params[-1] if found.params else None
            elif step == "@keys":
                found = found.params[0] if found.name == "map" else None
            else:
                found = (found.fields or {}).get(step)
        return None if found is None else found.max_size

    def visit(self, node: Node, scope: _Scope) -> _Value:
        found: _Value = getattr(self, f"_{node.kind}")(node, scope)
        size = self._size_at(found.path) if found.size is None else found.size
        held = node.type.params[0] if node.type.name == "optional_type" else node.type
        if size is None and held in _SCALARS:
            size = 1
        return found._replace(cost=min(found.cost, UNBOUNDED), size=size)

    def _literal(self, node: Node, scope: _Scope) -> _Value:
        size = len(node.value) if isinstance(node.value, str | bytes) else 1
        return _Value(0, size, least=size)

    def _name(self, node: Node, scope: _Scope) -> _Value:
        if (local := scope.get(node.name)) is None:
            return _Value(1, path=(node.name,))
        if node.name.startswith("@"):
            return local
        by_path = self._size_at(local.path)
        return local._replace(cost=1, size=local.size if by_path is None else by_path)

    def _select(self, node: Node, scope: _Scope) -> _Value:
        holder, of = self.visit(node.children[0], scope), node.children[0].type
        return _Value(holder.cost + (of.name == "map" or of.fields is not None), path=(*holder.path, node.name))

    def _has(self, node: Node, scope: _Scope) -> _Value:
        return _Value(self.visit(node.children[0], scope).cost)

    def _list(self, node: Node, scope: _Scope) -> _Value:
        items = [self.visit(child, scope) for child in node.children]
        largest = max((item.most for item in items), default=0)
        return _Value(10 + sum(item.cost for item in items), len(items), entries=(1, largest))

    def _map(self, node: Node, scope: _Scope) -> _Value:
        parts = [self.visit(child, scope) for child in node.children]
        keys, values = (max((part.most for part in parts[start::2]), default=0) for start in (0, 1))
        return _Value(30 + sum(part.cost for part in parts), len(parts) // 2, entries=(keys, values))

    def _bind(self, node: Node, scope: _Scope) -> _Value:
        bound = self.visit(node.children[0], scope)
        result = self.visit(node.children[1], {**scope, node.name: bound})
        # The parser names the receiver of `optMap` to evaluate it once. Go's repeats it, and pays each time.
        return _Value(
            result.cost + (0 if node.name.startswith("@") else 10 + bound.cost), result.size, entries=result.entries
        )

    def _macro(self, node: Node, scope: _Scope) -> _Value:
        source = self.visit(node.children[0], scope)
        is_list = node.children[0].type.name == "list"
        steps = ("@indices", "@items") if is_list else ("@keys", "@values")
        sizes = source.entries or (None, None)
        bound = [_Value(0, size, (*source.path, step)) for size, step in zip(sizes, steps, strict=True)]
        if len(node.variables) == 1:
            bound = [bound[is_list]]
        inner = {**scope, **dict(zip(node.variables, bound, strict=True))}
        parts = [self.visit(child, inner) for child in node.children[1:]]
        once, each = _MACROS[node.name]
        cost = source.cost + once + source.most * (each + sum(part.cost for part in parts))
        if node.type == BOOL:
            return _Value(cost, 1)
        item = (
            self.visit(Node("name", 0, node.variables[0], type=node.type.params[0]), inner)
            if node.name == "filter"
            else parts[-1]
        )
        return _Value(cost, source.most, entries=(1, item.most) if node.type.name == "list" else None)

    def _call(self, node: Node, scope: _Scope) -> _Value:
        args = [self.visit(child, scope) for child in node.children]
        spent = sum(arg.cost for arg in args)
        if node.name in ("_&&_", "_||_"):
            return _Value(spent)
        if node.name == "_?._":
            return _Value(spent + 1)
        if node.name == "dyn":
            return _Value(spent + 1, args[0].size, entries=args[0].entries)
        if node.name == "_?_:_":
            test, yes, no = args
            entries = _wider(yes.entries, no.entries)
            least = min(yes.least, no.least)
            return _Value(test.cost + max(yes.cost, no.cost), max(yes.most, no.most), (), entries, least)
        if node.name == "_[_]":
            step = {"list": "@items", "map": "@values"}.get(node.overloads[0].params[0].name)
            return _Value(spent + 1, args[0].entries and args[0].entries[1], (*args[0].path, step) if step else ())
        found = [self._function(node, overload.params, args) for overload in node.overloads]
        size = max((size for _, size in found if size is not None), default=None)
        entries = _wider(args[0].entries, args[1].entries) if node.name == "_+_" else None
        return _Value(spent + max(cost for cost, _ in found), size, entries=entries)

    _method = _call

    def _function(self, node: Node, params: tuple[Type, ...], args: list[_Value]) -> tuple[int, int | None]:
        """Returns the cost of one overload, and the size of its result if that is known."""
        first, second, *_ = (*(arg.most for arg in args), 0, 0)
        on_text = bool(params) and params[0] in (STRING, BYTES)
        match node.name:
            case "_==_" if node.children[0].type.name in _CHEAP_TO_COMPARE:
                return 1, None
            case "_==_" if node.children[0].type.name == "kubernetes.URL":
                return scan(args[1].size or 1), None
            case "_==_" | "_!=_":
                return scan(min(first, second)), None
            case "_<_" | "_<=_" | "_>_" | "_>=_" if on_text:
                return scan(min(first, second)), None
            case "_+_" if on_text or params[0].name == "list":
                return scan(min(first + second, UNBOUNDED)) if on_text else 1, first + second
            case "@in" if params[1].name == "list":
                return second, None
            case "bytes" if params[0] == STRING:
                return scan(first), first * 4
            case "string" if params[0] == BYTES:
                return scan(first), first
            case "strings.quote":
                return scan(first), first * 2 + 2
            case "startsWith" | "endsWith":
                return scan(second), None
            case "contains":
                return scan(first) * scan(second), None
            case "matches" | "find" | "findAll" if node.kind == "method":
                return regex_cost(first, second), None if node.name == "matches" else first
            case "url" | "lowerAscii" | "upperAscii" | "substring" | "trim":
                return scan(first), first
            case "format" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity" | "semver" | "isSemver":
                return scan(first), None
            case "ip" if on_text:
                return scan(first), None
            case "ip.isCanonical":
                return scan(2 * first), None
            case "containsIP" | "containsCIDR":
                return (4 if node.name == "containsIP" else 7) + (scan(second) if params[1] == STRING else 0), None
            case "validate":
                return scan(second) * 32, None
            case "sets.contains" | "sets.intersects" | "sets.equivalent":
                return 1 + first * second * (2 if node.name == "sets.equivalent" else 1), None
            case "split":
                limit = node.children[2].value if len(args) == 3 else None
                return scan(2 * first), first if limit is None else limit % 2**64
            case "replace":
                return scan(2 * first), _replaced_size(*args[:3])
            case "join" | "isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf":
                return self._over_items(node, args[0], second)
        return 1, None

    def _over_items(self, node: Node, receiver: _Value, separator: int) -> tuple[int, int | None]:
        count, of = receiver.most, node.children[0].type
        item_size = self._size_at((*receiver.path, "@items")) if receiver.path else None
        item_size = UNBOUNDED if item_size is None else item_size
        if node.name == "join":
            size = min((count * item_size if of.params else 0) + separator * max(count - 1, 0), UNBOUNDED)
            return scan(size), size
        if not of.params:
            return scan(count), None
        return count * (1 + (scan(item_size) if of.params[0] in (STRING, BYTES) else 0)), None


def _replaced_size(text: _Value, old: _Value, new: _Value) -> int:
    if old.least == 0:
        return (text.most + 1) * new.most + text.most
    return text.most if new.most <= old.least else math.ceil(text.most / old.least) * new.most
