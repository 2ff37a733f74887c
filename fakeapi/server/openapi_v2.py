"""OpenAPI v2, which Terraform plans by, and with which kubectl checks a `kind: List`.

Upstream: k8s.io/kube-openapi/pkg/builder, and k8s.io/apiextensions-apiserver/pkg/controller/openapi for custom kinds.
"""

from collections.abc import Iterable

from fakeapi.meta.objects import Obj, put
from fakeapi.registry import patch
from fakeapi.rest.interfaces import Resource
from fakeapi.schema import types
from fakeapi.schema.model import Schema

from .openapi import GVK, SCALARS, path_of, with_merge_rules
from .version import VERSION

_APIEXTENSIONS = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1"
_NAMED_SCALARS: dict[str, tuple[str, Obj]] = {
    "time": (f"{types.META}.Time", SCALARS["time"]),
    "microtime": (f"{types.META}.MicroTime", SCALARS["time"]),
    "duration": (f"{types.META}.Duration", SCALARS["string"]),
    "quantity": ("io.k8s.apimachinery.pkg.api.resource.Quantity", SCALARS["string"]),
    "intorstring": ("io.k8s.apimachinery.pkg.util.intstr.IntOrString", {"type": "string", "format": "int-or-string"}),
}
_ONLY_IN_V3 = ("allOf", "anyOf", "oneOf", "not", "nullable", "default")
_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"


def document(resources: Iterable[Resource]) -> Obj:
    definitions, paths = _Definitions(), {}
    for resource in resources:
        kind = {"group": resource.group, "kind": resource.kind, "version": resource.version}
        definitions.add_resource(resource, kind)
        scope = "/namespaces/{namespace}" if resource.namespaced else ""
        collection = f"/{path_of(resource.api_version)}{scope}/{resource.plural}"
        operation = {"responses": {"200": {"description": "OK"}}, GVK: kind}
        paths[collection] = {"post" if "create" in resource.verbs else "get": operation}
        if "patch" in resource.verbs:
            names = ("dryRun", "fieldManager", "fieldValidation")
            parameters = [{"name": name, "in": "query", "type": "string"} for name in names]
            accepted = {"consumes": patch.accepted_types(resource.strategy), "parameters": parameters}
            paths[f"{collection}/{{name}}"] = {"patch": operation | accepted}
    info = {"title": "Kubernetes", "version": f"{VERSION['major']}.{VERSION['minor']}"}
    return {"swagger": "2.0", "info": info, "paths": paths, "definitions": dict(sorted(definitions.by_name.items()))}


class _Definitions:
    def __init__(self) -> None:
        self.by_name: Obj = {}

    def add_resource(self, resource: Resource, kind: Obj) -> None:
        name = resource.schema.name
        if resource.own_openapi is None:
            self._describe(resource.schema)
        elif resource.own_openapi.get(_KEEPS_UNKNOWN):
            self.by_name[name] = {"type": "object"}
        else:
            self.by_name[name] = self._custom(resource.own_openapi, is_resource=True)
        self.by_name[name].setdefault(GVK, []).append(kind)
        if "list" in resource.verbs:
            items = {"type": "array", "items": _reference(name)}
            self.by_name[f"{name.rpartition('.')[0]}.{resource.list_kind}"] = {
                "type": "object",
                "required": ["items"],
                "properties": self._common("ListMeta") | {"items": items},
                GVK: [kind | {"kind": resource.list_kind}],
            }

    def _common(self, metadata: str) -> Obj:
        described = self._describe(types.named(f"{types.META}.{metadata}"))
        return {"apiVersion": SCALARS["string"], "kind": SCALARS["string"], "metadata": described}

    def _describe(self, schema: Schema, within: str = "") -> Obj:
        """Returns the schema or a reference to it. `within` is the name of the type whose field it is."""
        if schema.type in _NAMED_SCALARS or schema.type == "any":
            name, described = _NAMED_SCALARS.get(schema.type) or _free_form(within)
            self.by_name[name] = described
            return _reference(name)
        if schema.type in SCALARS:
            return dict(SCALARS[schema.type])
        if schema.item is not None and not schema.name:
            inner = self._describe(schema.item, within)
            if schema.type == "list":
                return {"type": "array", "items": inner}
            return {"type": "object", "additionalProperties": inner}
        if schema.name not in self.by_name:
            described = self.by_name[schema.name] = {}
            if not schema.union:
                fields = schema.fields.values()
                described["type"] = "object"
                put(described, "required", [field.name for field in fields if field.required])
                properties = {
                    field.name: with_merge_rules(self._describe(field.schema, schema.name), field.schema)
                    for field in fields
                }
                put(described, "properties", properties)
        return _reference(schema.name)

    def _custom(self, props: Obj, *, is_resource: bool = False) -> Obj:
        """Returns a CRD's schema without all that v2 cannot say, or that would make kubectl refuse a valid object."""
        shown = {name: part for name, part in props.items() if name not in _ONLY_IN_V3}
        if props.get("nullable") or props.get(_KEEPS_UNKNOWN):
            for name in ("type", "items", "properties"):
                shown.pop(name, None)
        if "properties" in shown:
            shown["properties"] = {name: self._custom(each) for name, each in shown["properties"].items()}
        for name in ("items", "additionalProperties"):
            if isinstance(shown.get(name), dict):
                shown[name] = self._custom(shown[name])
        values = props.get("additionalProperties")
        own = props.get("properties", {})
        required = [
            name
            for name in props.get("required", ())
            if not own.get(name, values if isinstance(values, dict) else {}).get("nullable")
        ]
        embedded = props.get("x-kubernetes-embedded-resource") and not props.get(_KEEPS_UNKNOWN)
        if embedded or is_resource:
            shown["properties"] = shown.get("properties", {}) | self._common("ObjectMeta")
        put(shown, "required", list(dict.fromkeys([*required, "kind", "apiVersion"])) if embedded else required)
        return shown


def _free_form(within: str) -> tuple[str, Obj]:
    """Returns the Go type of a field that holds any JSON, which follows from the type that has the field."""
    if within == f"{types.META}.ManagedFieldsEntry":
        return f"{types.META}.FieldsV1", {"type": "object"}
    if within.startswith(("io.k8s.api.", "com.github.openshift.")):
        return "io.k8s.apimachinery.pkg.runtime.RawExtension", {"type": "object"}
    return f"{_APIEXTENSIONS}.JSON", {}


def _reference(name: str) -> Obj:
    return {"$ref": f"#/definitions/{name}"}
