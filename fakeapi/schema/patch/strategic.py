"""Strategic merge patch: a merge patch in which the schema, and directives such as `$patch`, say how lists merge."""

from typing import Any

from fakeapi.meta.objects import Obj

from ..model import ANY, Schema

_ORDER, _DELETE_FROM = "$setElementOrder/", "$deleteFromPrimitiveList/"


class PatchError(ValueError):
    pass


class MalformedDirective(PatchError):
    pass


def go_value(value: Any) -> str:
    """Formats a value as Go's `%v` does, which is how error messages quote a patch."""
    if isinstance(value, dict):
        return f"map[{' '.join(f'{key}:{go_value(value[key])}' for key in sorted(value))}]"
    if isinstance(value, list):
        return f"[{' '.join(map(go_value, value))}]"
    return "<nil>" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def apply_patch(schema: Schema, obj: Obj, patch: Obj) -> Obj:
    """The patched object, which shares what is unchanged. Raises PatchError."""
    if "$patch" in patch:
        if patch["$patch"] == "replace":
            return {name: value for name, value in patch.items() if name != "$patch"}
        if patch["$patch"] == "delete":
            return {}
        raise PatchError(f"unknown patch type: {go_value(patch['$patch'])} in map: {go_value(patch)}")
    result = _retained(obj, patch)
    for name, value in patch.items():
        if name.startswith((_ORDER, _DELETE_FROM)):
            if not isinstance(value, list):
                raise MalformedDirective("invalid patch format of setElementOrder or deleteFromPrimitiveList")
        elif value is None:
            result.pop(name, None)
        elif name != "$retainKeys":
            current = result.get(name)
            if isinstance(value, dict) and "$patch" in value and not isinstance(current, dict):
                if value["$patch"] == "replace":
                    result[name] = apply_patch(ANY, {}, value)
            else:
                result[name] = _merge(_schema_at(schema, name), current, value)
    for name, value in patch.items():
        target = name.partition("/")[2]
        if name.startswith(_DELETE_FROM) and isinstance(result.get(target), list):
            doomed = _positions("", value)
            result[target] = [item for item in result[target] if _identity("", item) not in doomed]
        elif name.startswith(_ORDER) and isinstance(result.get(target), list):
            key = _schema_at(schema, target).merge_key
            _check_order(key, patch.get(target), value)
            before = obj.get(target)
            result[target] = _ordered(key, result[target], value, before if isinstance(before, list) else [])
    return result


def _schema_at(schema: Schema, name: str) -> Schema:
    return schema.fields[name].schema if name in schema.fields else schema.item or ANY


def _retained(obj: Obj, patch: Obj) -> Obj:
    if "$retainKeys" not in patch:
        return dict(obj)
    listed = patch["$retainKeys"]
    keep = {name for name in listed if isinstance(name, str)} if isinstance(listed, list) else None
    if keep is None or any(
        value is not None and not name.startswith("$") and name not in keep for name, value in patch.items()
    ):
        raise MalformedDirective("invalid patch format of retainKeys")
    return {name: value for name, value in obj.items() if name in keep}


def _merge(schema: Schema, current: Any, patch: Any) -> Any:
    if isinstance(patch, dict):
        keeps = isinstance(current, dict) and "replace" not in schema.patch
        return apply_patch(schema, current if keeps else {}, patch)
    if not isinstance(patch, list):
        return patch
    if "merge" not in schema.patch or not isinstance(current, list):
        return [_merge(schema.item or ANY, None, item) for item in patch if not _is_directive(item)]
    if any(isinstance(item, dict) != bool(schema.merge_key) for item in patch):
        raise PatchError(f"list element types are not identical: [{go_value(current)} {go_value(patch)}]")
    if not schema.merge_key:
        distinct = {_identity("", item): item for item in current + patch}
        return _ordered("", list(distinct.values()), patch, current)
    return _merge_by_key(schema, current, patch)


def _is_directive(item: Any) -> bool:
    return isinstance(item, dict) and "$patch" in item


def _merge_by_key(schema: Schema, current: list[Obj], patch: list[Obj]) -> list[Obj]:
    key, items = schema.merge_key, [item for item in patch if not _is_directive(item)]
    doomed = set()
    for directive in filter(_is_directive, patch):
        if directive["$patch"] == "replace":
            return items
        if directive["$patch"] == "merge":
            raise PatchError("merging lists cannot yet be specified in the patch")
        if directive["$patch"] != "delete":
            raise PatchError(f"unknown patch type: {go_value(directive['$patch'])} in map: {go_value(directive)}")
        doomed.add(_identity(key, directive))
    current = [item for item in current if _identity(key, item) not in doomed]
    result, positions = list(current), _positions(key, current)
    for item in items:
        position = positions.setdefault(_identity(key, item), len(result))
        if position == len(result):
            result.append({})
        result[position] = apply_patch(schema.item or ANY, result[position], item)
        if item[key] is None:  # it still names the item, and decoding drops it
            result[position][key] = None
    return _ordered(key, result, items, current)


def _identity(key: str, item: Any) -> str:
    if key and (not isinstance(item, dict) or key not in item):
        raise PatchError(f"map: {go_value(item)} does not contain declared merge key: {key}")
    return repr(item[key] if key else item)


def _positions(key: str, items: list[Any]) -> dict[str, int]:
    return {_identity(key, item): position for position, item in reversed(list(enumerate(items)))}


def _check_order(key: str, patched: Any, order: list[Any]) -> None:
    """The items of the patch must come in the order that its directive gives."""
    items = [item for item in patched if not _is_directive(item)] if isinstance(patched, list) else []
    remaining = iter([_identity(key, item) for item in order])
    if order and not all(_identity(key, item) in remaining for item in items):
        raise PatchError(
            f"The order in patch list:\n{go_value(patched)}\n doesn't match $setElementOrder list:\n{go_value(order)}\n"
        )


def _ordered(key: str, merged: list[Any], wanted: list[Any], before: list[Any]) -> list[Any]:
    """What `wanted` names comes in its order. Any other item goes ahead of those that it preceded before."""
    rank, was_at = _positions(key, wanted), _positions(key, before)
    named = sorted(
        (item for item in merged if _identity(key, item) in rank), key=lambda item: rank[_identity(key, item)]
    )
    others = [item for item in reversed(merged) if _identity(key, item) not in rank]
    result = []
    for item in named:
        while others and was_at.get(_identity(key, others[-1]), len(before)) < was_at.get(_identity(key, item), -1):
            result.append(others.pop())
        result.append(item)
    return result + others[::-1]
