"""OpenAPI v3: as much as clients need to explain a kind, to leave validation to the server, and to build a patch."""

from fakeapi.meta.objects import Obj, put
from fakeapi.registry import patch
from fakeapi.rest.interfaces import Resource
from fakeapi.schema import types
from fakeapi.schema.model import Field, Schema

from .version import VERSION

SCALARS: dict[str, Obj] = {
    "string": {"type": "string"},
    "bool": {"type": "boolean"},
    "int32": {"type": "integer", "format": "int32"},
    "int64": {"type": "integer", "format": "int64"},
    "float": {"type": "number", "format": "double"},
    "bytes": {"type": "string", "format": "byte"},
    "time": {"type": "string", "format": "date-time"},
    "microtime": {"type": "string", "format": "date-time"},
    "duration": {"type": "string"},
    "any": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
}
_NAMED_SCALARS: dict[str, tuple[str, Obj]] = {
    "quantity": ("io.k8s.apimachinery.pkg.api.resource.Quantity", {"oneOf": [{"type": "string"}, {"type": "number"}]}),
    "intorstring": (
        "io.k8s.apimachinery.pkg.util.intstr.IntOrString",
        {"format": "int-or-string", "oneOf": [{"type": "integer"}, {"type": "string"}]},
    ),
}
GVK = "x-kubernetes-group-version-kind"


def path_of(api_version: str) -> str:
    return f"apis/{api_version}" if "/" in api_version else f"api/{api_version}"


def index(api_versions: list[str]) -> Obj:
    return {"paths": {path: {"serverRelativeURL": f"/openapi/v3/{path}"} for path in map(path_of, api_versions)}}


def document(resources: list[Resource]) -> Obj:
    """Returns the OpenAPI v3 document of the resources of one group and version."""
    components: Obj = {}
    paths = {}
    for resource in resources:
        kind = {"group": resource.group, "version": resource.version, "kind": resource.kind}
        if resource.own_openapi is None:
            _describe(resource.schema, components)
        else:
            components[resource.schema.name] = _published(resource.own_openapi, components, is_resource=True)
        components[resource.schema.name][GVK] = [kind]
        scope = "/namespaces/{namespace}" if resource.namespaced else ""
        collection = f"/{path_of(resource.api_version)}{scope}/{resource.plural}"
        paths[collection] = {"post" if "create" in resource.verbs else "get": {GVK: kind, "responses": {}}}
        if "patch" in resource.verbs:
            paths[f"{collection}/{{name}}"] = {"patch": _patch_operation(resource) | {GVK: kind}}
    info = {"title": "Kubernetes", "version": VERSION["gitVersion"]}
    return {"openapi": "3.0.0", "info": info, "paths": paths, "components": {"schemas": components}}


def _published(props: Obj, components: Obj, *, is_resource: bool = False) -> Obj:
    """A schema as its author wrote it, with the fields that every resource has, also an embedded one."""
    shown = dict(props)
    if "properties" in props:
        shown["properties"] = {name: _published(each, components) for name, each in props["properties"].items()}
    for name in ("items", "additionalProperties"):
        if isinstance(props.get(name), dict):
            shown[name] = _published(props[name], components)
    if (embedded := props.get("x-kubernetes-embedded-resource")) or is_resource:
        metadata = _describe(types.named(f"{types.META}.ObjectMeta"), components)
        common = {"apiVersion": SCALARS["string"], "kind": SCALARS["string"], "metadata": metadata}
        shown["properties"] = shown.get("properties", {}) | common
        if embedded:
            shown["required"] = list(dict.fromkeys([*props.get("required", ()), "kind", "apiVersion"]))
    return shown


def _patch_operation(resource: Resource) -> Obj:
    names = ("dryRun", "fieldManager", "fieldValidation")
    content = {kind: {"schema": {"type": "object"}} for kind in patch.accepted_types(resource.strategy)}
    return {
        "parameters": [{"name": name, "in": "query", "schema": {"type": "string"}} for name in names],
        "requestBody": {"content": content, "required": True},
        "responses": {"200": {"description": "OK"}},
    }


def _describe(schema: Schema, components: Obj) -> Obj:
    """The schema or a reference to it. Adds the named types that it uses to `components`."""
    if schema.type in SCALARS:
        return dict(SCALARS[schema.type])
    if schema.item is not None and not schema.name:
        inner = _describe(schema.item, components)
        return (
            {"type": "array", "items": inner}
            if schema.type == "list"
            else {"type": "object"} | {"additionalProperties": inner}
        )
    name, described = _NAMED_SCALARS.get(schema.type, (schema.name, {}))
    if name not in components:
        described = components[name] = dict(described)
        if schema.type == "object" and not schema.union:
            described["type"] = "object"
            described["properties"] = {field.name: _property(field, components) for field in schema.fields.values()}
            put(described, "required", [field.name for field in schema.fields.values() if field.required])
    return {"allOf": [{"$ref": f"#/components/schemas/{name}"}]}


def _property(field: Field, components: Obj) -> Obj:
    described = _describe(field.schema, components)
    put(described, "default", field.default)
    return with_merge_rules(described, field.schema)


def with_merge_rules(described: Obj, schema: Schema) -> Obj:
    """Adds to the description of a field how patches and applies treat it."""
    put(described, "x-kubernetes-patch-strategy", ",".join(schema.patch))
    put(described, "x-kubernetes-patch-merge-key", schema.merge_key)
    if schema.type == "list":
        described["x-kubernetes-list-type"] = "atomic" if schema.atomic else "map" if schema.list_keys else "set"
        put(described, "x-kubernetes-list-map-keys", schema.list_keys)
    elif schema.atomic:
        described["x-kubernetes-map-type"] = "atomic"
    return described
