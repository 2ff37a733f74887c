"""What kinds share that are checked and stored, but that nothing in fakeapi acts on."""

from collections.abc import Iterable
from typing import Any

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj
from fakeapi.rest.strategy import Strategy
from fakeapi.schema import types
from fakeapi.schema.model import Schema


class CatalogStrategy(Strategy):
    """Checks the kind's own rules, and then that no required field is missing."""

    def check(self, obj: Obj) -> Iterable[FieldError]:
        """The kind's own rules, in the real server's words."""
        return ()

    def validate(self, obj: Obj) -> Iterable[FieldError]:
        """What passes the kind's own rules must still have every field that the catalog requires."""
        spec = types.of_kind(obj["apiVersion"], obj["kind"]).fields["spec"].schema
        return list(self.check(obj)) or missing_fields("spec", spec, obj["spec"])


class InertStrategy(CatalogStrategy):
    """Says on each create and update that the object has no effect."""

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return [f"fakeapi stores this {new['kind']} but does not act on it"]


def missing_fields(path: str, schema: Schema, value: Any) -> Errors:
    """The required fields that are absent or empty. A number is never empty."""
    if schema.type == "object":
        for name, described in schema.fields.items():
            if described.required and value.get(name) in (None, "", []):
                yield field.required(f"{path}.{name}")
            elif value.get(name) is not None:
                yield from missing_fields(f"{path}.{name}", described.schema, value[name])
    elif schema.item is not None:
        for key, item in value.items() if schema.type == "map" else enumerate(value):
            yield from missing_fields(f"{path}[{key}]", schema.item, item)
