"""Checks a policy's expressions against the schemas of the kinds that it names. This never changes what is admitted.

Upstream: k8s.io/apiserver/pkg/admission/plugin/policy/validating/typechecking.go.
"""

import itertools
from functools import lru_cache

from fakeapi.meta.objects import Obj
from fakeapi.resources.admissionregistration import expressions
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.served import ServedResources
from fakeapi.schema.cel.errors import CelError
from fakeapi.schema.cel.library.authorizer import AUTHORIZER
from fakeapi.schema.cel.types import Type
from fakeapi.schema.model import Schema
from fakeapi.schema.structural.cel_types import type_of
from fakeapi.schema.structural.props import EMBEDDED, INT_OR_STRING

_MAX_KINDS = 10
_TIME = {"type": "string", "format": "date-time"}
_SCALARS: dict[str, Obj] = {
    "string": {"type": "string"},
    "duration": {"type": "string"},
    "bool": {"type": "boolean"},
    "int32": {"type": "integer"},
    "int64": {"type": "integer"},
    "float": {"type": "number"},
    "bytes": {"type": "string", "format": "byte"},
    "time": _TIME,
    "microtime": _TIME,
    "intorstring": {INT_OR_STRING: True},
    "any": {"type": "object"},
}
"""A quantity has no type in OpenAPI, so to the checker a field that holds one does not exist."""


def expression_warnings(spec: Obj, served: ServedResources[Resource]) -> list[Obj]:
    common = {**expressions.declarations(), "authorizer": AUTHORIZER}
    if (kind := spec.get("paramKind")) and (source := served.of_kind(kind["apiVersion"], kind["kind"])):
        common["params"] = _type(source)
    scopes = {}
    for resource in _named(spec["matchConstraints"]["resourceRules"], served):
        scope = common | dict.fromkeys(("object", "oldObject"), _type(resource))
        expressions.compile_variables(spec, scope)
        scopes[f"{resource.group}/{resource.version}, Kind={resource.kind}"] = scope
    warnings = []
    for index, validation in enumerate(spec.get("validations", ())):
        for part in filter(validation.__contains__, ("expression", "messageExpression")):
            found = {name: expressions.compiled(validation[part], scope) for name, scope in scopes.items()}
            lines = [
                f"{name}: {str(why).removeprefix('compilation failed: ')}\n"
                for name, why in found.items()
                if isinstance(why, CelError)
            ]
            if lines:
                warnings.append({"fieldRef": f"spec.validations[{index}].{part}", "warning": "\n".join(lines)})
    return warnings


def _named(rules: list[Obj], served: ServedResources[Resource]) -> list[Resource]:
    """Returns the first ten resources that the rules name without a wildcard."""
    named = (
        served.at(f"{group}/{version}".removeprefix("/"), plural)
        for rule in rules
        for group, version, plural in itertools.product(
            *(sorted(rule[key]) for key in ("apiGroups", "apiVersions", "resources"))
        )
    )
    found = list(dict.fromkeys(filter(None, named)))[:_MAX_KINDS]
    return sorted(found, key=lambda resource: (resource.group, resource.version, resource.kind))


@lru_cache(maxsize=64)
def _type(resource: Resource) -> Type:
    props = _props(resource.schema, ())
    if own := resource.own_openapi:
        props = own | {"properties": own.get("properties", {}) | {"metadata": props["properties"]["metadata"]}}
        props["properties"] |= dict.fromkeys(("apiVersion", "kind"), _SCALARS["string"])
    found = type_of(props | {EMBEDDED: True, "type": "object"}, resource.kind)
    assert found is not None
    return found


def _props(schema: Schema, above: tuple[str, ...]) -> Obj:
    """Returns a type of the catalog as an OpenAPI schema. A type within itself is an object without fields."""
    if schema.type in ("list", "map"):
        assert schema.item is not None
        item = _props(schema.item, above)
        return (
            {"type": "array", "items": item}
            if schema.type == "list"
            else {"type": "object", "additionalProperties": item}
        )
    if schema.type != "object":
        return _SCALARS.get(schema.type, {})
    fields = {} if schema.name and schema.name in above else schema.fields
    return {
        "type": "object",
        "properties": {name: _props(each.schema, (*above, schema.name)) for name, each in fields.items()},
    }
