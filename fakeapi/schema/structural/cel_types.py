"""Type-checks rules against their schema. The engine knows objects only as protobuf messages, so each becomes one."""

from functools import cached_property
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, duration_pb2, struct_pb2, timestamp_pb2

from fakeapi.meta.objects import Obj

from ..cel import engine
from .cel_values import names_of
from .props import EMBEDDED, additional, items, properties

_Field = descriptor_pb2.FieldDescriptorProto
_WELL_KNOWN = (duration_pb2, struct_pb2, timestamp_pb2)
_SCALARS = {
    "string": _Field.TYPE_STRING,
    "integer": _Field.TYPE_INT64,
    "number": _Field.TYPE_DOUBLE,
    "boolean": _Field.TYPE_BOOL,
}
_FORMATS = {"duration": "Duration", "date": "Timestamp", "date-time": "Timestamp"}
_STRING = {"type": "string"}
_META_FIELDS: dict[str, Obj] = {
    "apiVersion": _STRING,
    "kind": _STRING,
    "metadata": {"type": "object", "properties": {"name": _STRING, "generateName": _STRING}},
}
_FIRST_NUMBER = 20000
"""Past the field numbers that protobuf reserves."""


class Checker:
    """Checks the types in the CEL rules of one schema."""

    def __init__(self) -> None:
        self._pool: Any = descriptor_pool.DescriptorPool()
        for module in _WELL_KNOWN:
            self._pool.AddSerializedFile(module.DESCRIPTOR.serialized_pb)
        self._declared = 0

    @cached_property
    def _environment(self) -> Any:
        return engine.environment(self._pool)

    def declare(self, props: Obj) -> str:
        """An expression of the schema's type."""
        package = f"schema{self._declared}"
        imports = [module.DESCRIPTOR.name for module in _WELL_KNOWN]
        file = descriptor_pb2.FileDescriptorProto(name=package, package=package, dependency=imports)
        holder = _message(file, {"type": "object", "properties": {"value": props}})
        self._pool.Add(file)
        self._declared += 1
        return f"{holder}{{}}.value"

    def result_type(self, text: str, declared: str, *, optional_old: bool) -> str:
        """Raises CelError or Unavailable."""
        bindings = {"self": declared, "oldSelf": "optional.of(self)" if optional_old else "self"}
        return engine.compile_in(self._environment, text, bindings).result


def _message(file: descriptor_pb2.FileDescriptorProto, props: Obj) -> str:
    message = file.message_type.add(name=f"Object{len(file.message_type)}")
    full_name = f".{file.package}.{message.name}"
    named = properties(props)
    if EMBEDDED in props:
        named = named | _META_FIELDS
        if declared := properties(properties(props).get("metadata", {})):
            named["metadata"] = {"type": "object", "properties": declared | properties(named["metadata"])}
    spelled = {spelling: inner for name, inner in named.items() for spelling in names_of(name)}
    taken = set(spelled)
    for number, (name, inner) in enumerate(spelled.items(), _FIRST_NUMBER):
        field = message.field.add(name=name, json_name=name, number=number, label=_Field.LABEL_REPEATED)
        if inner.get("type") == "array":
            _set_type(file, field, items(inner) or {})
        elif (
            (other := additional(inner)) is not None
            and (entry_name := _entry_name(name)) not in taken
            and entry_name.isidentifier()
        ):
            taken.add(entry_name)
            entry = message.nested_type.add(name=entry_name, options={"map_entry": True})
            entry.field.add(name="key", number=1, label=_Field.LABEL_OPTIONAL, type=_Field.TYPE_STRING)
            _set_type(file, entry.field.add(name="value", number=2, label=_Field.LABEL_OPTIONAL), other)
            field.type, field.type_name = _Field.TYPE_MESSAGE, f"{full_name}.{entry.name}"
        else:
            field.label = _Field.LABEL_OPTIONAL
            _set_type(file, field, inner)
    return full_name


def _entry_name(name: str) -> str:
    """What protobuf demands that the entries of a map field be called."""
    return "".join(word[:1].upper() + word[1:] for word in name.split("_")) + "Entry"


def _set_type(file: descriptor_pb2.FileDescriptorProto, field: descriptor_pb2.FieldDescriptorProto, props: Obj) -> None:
    """Protobuf has no list or map directly within another, so such a one is of any type."""
    kind = props.get("type", "")
    form = props.get("format") if kind == "string" else None
    if kind in _SCALARS and form not in _FORMATS:
        field.type = _Field.TYPE_BYTES if form == "byte" else _SCALARS[kind]
    elif kind == "object" and additional(props) is None:
        field.type, field.type_name = _Field.TYPE_MESSAGE, _message(file, props)
    else:
        field.type, field.type_name = _Field.TYPE_MESSAGE, f".google.protobuf.{_FORMATS.get(form or '', 'Value')}"
