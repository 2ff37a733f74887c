"""Finds the type of each part of an expression, and the overloads that each call may mean.

Upstream: github.com/google/cel-go/checker, with the validators that Kubernetes turns on.
"""

from collections.abc import Iterator, Mapping

from . import types
from .errors import CelError, CompileError
from .library import FUNCTIONS, formatting
from .syntax import Node
from .types import BOOL, DYN, ERROR, INT, Type, list_of, map_of, optional_of
from .values import TypeName, type_name

_TYPE_NAMES = {
    each.name: Type("type", (each,))
    for each in map(
        types.parse,
        "bool bytes double int uint string null type list<dyn> map<dyn,dyn> optional<dyn> duration timestamp".split(),  # noqa: SIM905
    )
}
_UNKNOWN = Type("$T")
_Scope = Mapping[str, Type]


def check(text: str, tree: Node, variables: _Scope) -> None:
    """Completes the tree in place. Raises CompileError."""
    checker = _Checker()
    checker.visit(tree, variables)
    for node in tree.walk():
        node.type = checker.bindings.resolved(node.type, final=True)
    if issues := checker.issues or list(_in_literals(tree, may_mix=False)):
        raise CompileError.at(text, issues)


def _dotted(node: Node) -> str:
    """Returns `a.b.c` for a chain of selections that starts at a name, and otherwise nothing."""
    if node.kind == "select":
        return (start := _dotted(node.children[0])) and f"{start}.{node.name}"
    return node.name if node.kind == "name" else ""


def _unwrapped(given: Type) -> tuple[Type, bool]:
    return (given.params[0], True) if given.name == "optional_type" else (given, False)


class _Checker:
    def __init__(self) -> None:
        self.bindings = types.Bindings()
        self.issues: list[tuple[int, str]] = []

    def visit(self, node: Node, scope: _Scope) -> Type:
        node.type = self.bindings.resolved(getattr(self, f"_{node.kind}")(node, scope))
        return node.type

    def _refuse(self, node: Node, message: str) -> Type:
        self.issues.append((node.offset, message))
        return ERROR

    def _undeclared(self, node: Node, scope: _Scope) -> Type:
        return self._refuse(node, f"undeclared reference to '{node.name}' (in container '')")

    _struct = _undeclared

    def _expect(self, node: Node, wanted: Type) -> bool:
        if not (agrees := self.bindings.agree((node.type, wanted))):
            self._refuse(node, f"expected type '{wanted}' but found '{node.type}'")
        return agrees

    def _literal(self, node: Node, scope: _Scope) -> Type:
        return Type(type_name(node.value))

    def _name(self, node: Node, scope: _Scope) -> Type:
        if node.name in scope:
            return scope[node.name]
        if node.name in _TYPE_NAMES:
            node.value = TypeName(node.name)
            return _TYPE_NAMES[node.name]
        return self._undeclared(node, scope)

    def _select(self, node: Node, scope: _Scope) -> Type:
        if (name := _dotted(node)) in scope or name in _TYPE_NAMES:
            node.kind, node.name, node.children = "name", name, []
            return self._name(node, scope)
        return self._field(node, node.name, scope)

    def _has(self, node: Node, scope: _Scope) -> Type:
        self._field(node, node.name, scope)
        return BOOL

    def _field(self, node: Node, name: str, scope: _Scope, *, optional: bool = False) -> Type:
        holder, in_optional = _unwrapped(self.visit(node.children[0], scope))
        found = DYN
        if holder.name == "map":
            found = holder.params[1]
        elif holder.fields is types.HIDDEN:
            found = self._refuse(node, f"unexpected failed resolution of '{holder}'")
        elif holder.fields is not None:
            # A field whose name is a reserved word may be spelled with or without its escape.
            known = holder.fields.get(name) or holder.fields.get(f"__{name}__")
            found = known or self._refuse(node, f"undefined field '{name}'")
        elif not holder.is_open:
            self._refuse(node, f"type '{holder}' does not support field selection")
        return optional_of(found) if optional or in_optional else found

    def _method(self, node: Node, scope: _Scope) -> Type:
        if (name := f"{_dotted(node.children[0])}.{node.name}") in FUNCTIONS:
            node.kind, node.name, node.children = "call", name, node.children[1:]
        return self._call(node, scope)

    def _call(self, node: Node, scope: _Scope) -> Type:
        if node.name == "_?._":
            return self._field(node, node.children[1].value, scope, optional=True)
        given = [self.visit(child, scope) for child in node.children]
        if node.name in ("_&&_", "_||_"):
            return BOOL if all([self._expect(child, BOOL) for child in node.children]) else ERROR  # noqa: C419
        if node.name not in FUNCTIONS:
            return self._undeclared(node, scope)
        return self._resolve(node, node.name, given, is_method=node.kind == "method")

    def _resolve(self, node: Node, name: str, given: list[Type], *, is_method: bool = False) -> Type:
        results = []
        for overload in FUNCTIONS[name]:
            if overload.is_method == is_method and len(overload.params) == len(given):
                result, *params = self.bindings.fresh(overload.result, *overload.params)
                if self.bindings.agree(*zip(given, params, strict=True)):
                    node.overloads += (overload,)
                    results.append(self.bindings.resolved(result))
        if results:
            return results[0] if len(set(results)) == 1 else DYN
        shown = [str(self.bindings.resolved(each, final=True)) for each in given]
        receiver = f"{shown.pop(0)}." if is_method else ""
        return self._refuse(
            node, f"found no matching overload for '{name}' applied to '{receiver}({', '.join(shown)})'"
        )

    def _common(self, nodes: list[Node], scope: _Scope) -> Type:
        """Returns the type that the items of a literal share."""
        shared = None
        for node in nodes:
            own = self.visit(node, scope)
            if node.is_optional:
                own, was_optional = _unwrapped(own)
                if not was_optional and own != DYN:
                    self._refuse(node, f"expected type '{optional_of(own)}' but found '{own}'")
            if shared is None:
                shared = own
            else:
                shared = types.more_general(shared, own) if self.bindings.agree((shared, own)) else DYN
        return shared or self.bindings.fresh(_UNKNOWN)[0]

    def _list(self, node: Node, scope: _Scope) -> Type:
        return list_of(self._common(node.children, scope))

    def _map(self, node: Node, scope: _Scope) -> Type:
        return map_of(self._common(node.children[::2], scope), self._common(node.children[1::2], scope))

    def _bind(self, node: Node, scope: _Scope) -> Type:
        return self.visit(node.children[1], {**scope, node.name: self.visit(node.children[0], scope)})

    def _macro(self, node: Node, scope: _Scope) -> Type:
        source, *parts = node.children
        bound = self._bound(node, self.visit(source, scope))
        inner = {**scope, **dict(zip(node.variables, bound, strict=True))}
        *guard, body = (self.visit(part, inner) for part in parts)
        if node.name in ("all", "exists"):
            self._expect(parts[0], BOOL)
            return BOOL
        if node.name == "exists_one":
            self._resolve(node, "_?_:_", [body, INT, INT])
            return BOOL
        if node.name == "transformMapEntry":
            result = body if self._expect(parts[-1], map_of(DYN, DYN)) else ERROR
        elif node.name == "filter":
            guard, result = [body], list_of(bound[0])
        else:
            result = map_of(bound[0], body) if node.name == "transformMap" else list_of(body)
        if guard:
            self._resolve(node, "_?_:_", [guard[0], result, result])
        return result

    def _bound(self, macro: Node, source: Type) -> list[Type]:
        """Returns the types of a macro's variables."""
        count = len(macro.variables)
        if source.name == "list":
            return [INT, source.params[0]][-count:]
        if source.name == "map":
            return list(source.params[:count])
        if source.is_open:
            return [DYN] * count
        why = "cannot be range of a comprehension (must be list, map, or dynamic)"
        return [self._refuse(macro.children[0], f"expression of type '{source}' {why}")] * count


def _in_literals(node: Node, *, may_mix: bool) -> Iterator[tuple[int, str]]:
    """Finds lists and maps of mixed types, and constant arguments that no run could accept."""
    if node.kind in ("list", "map") and not may_mix:
        for group in [node.children] if node.kind == "list" else [node.children[::2], node.children[1::2]]:
            found = [(_unwrapped(each.type)[0] if each.is_optional else each.type, each) for each in group]
            if odd := next((pair for pair in found if pair[0] != found[0][0]), None):
                yield odd[1].offset, f"expected type '{found[0][0]}' but found '{odd[0]}'"
    is_call = node.kind in ("call", "method")
    if is_call and node.name in ("duration", "timestamp", "matches"):
        argument = node.children[node.kind == "method"]
        try:
            if argument.kind == "literal":
                node.overloads[0].run(*([""] if node.name == "matches" else []), argument.value)
        except CelError:
            yield argument.offset, f"invalid {node.name} argument"
    if is_format := is_call and node.name == "format":
        yield from formatting.issues(node)
    for child in node.children:
        yield from _in_literals(child, may_mix=may_mix or is_format)
