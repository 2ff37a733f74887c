"""Joins Go's types with the real server's OpenAPI documents into the catalog's entries."""

from collections.abc import Iterable
from typing import Any

from .gotypes import GoType

META = "io.k8s.apimachinery.pkg.apis.meta.v1"
APIEXTENSIONS = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1"

# Structs that write their own JSON.
SCALARS = {
    f"{META}.Time": "time",
    f"{META}.MicroTime": "microtime",
    f"{META}.Duration": "duration",
    f"{META}.FieldsV1": "any",
    f"{APIEXTENSIONS}.JSON": "any",
    "io.k8s.apimachinery.pkg.runtime.RawExtension": "any",
    "io.k8s.apimachinery.pkg.api.resource.Quantity": "quantity",
    "io.k8s.apimachinery.pkg.util.intstr.IntOrString": "intorstring",
}
# Structs whose JSON is one of their fields alone, and the names that we give to those fields.
UNIONS = {
    f"{APIEXTENSIONS}.JSONSchemaPropsOrArray": ("schema", "schemas"),
    f"{APIEXTENSIONS}.JSONSchemaPropsOrBool": ("allows", "schema"),
    f"{APIEXTENSIONS}.JSONSchemaPropsOrStringArray": ("schema", "property"),
}


def package_name(import_path: str) -> str:
    """`k8s.io/api/apps/v1` is `io.k8s.api.apps.v1`, as in OpenAPI."""
    host, _, rest = import_path.partition("/")
    return ".".join([*reversed(host.split(".")), *rest.split("/")])


def full_name(go_type: GoType) -> str:
    return f"{package_name(go_type.package)}.{go_type.name}"


class Catalog:
    def __init__(self, openapi: dict[str, Any]) -> None:
        self.openapi = openapi
        self.entries: dict[str, dict[str, Any]] = {}

    def add(self, structs: Iterable[GoType]) -> None:
        """Adds these types and all that they use. A type that is present already stays as it is."""
        for struct in structs:
            self._type(struct)

    def _type(self, go_type: GoType) -> str:
        match go_type.kind:
            case "slice":
                return "bytes" if go_type.element.kind == "byte" else "[]" + self._type(go_type.element)
            case "map":
                return "{}" + self._type(go_type.element)
            case "pointer":
                return self._type(go_type.element)
            case "struct":
                name = full_name(go_type)
                if name not in SCALARS and name not in self.entries:
                    self._struct(name, go_type, self.openapi.get(name, {}))
                return SCALARS.get(name, name)
        return go_type.kind

    def _struct(self, name: str, go_type: GoType, published: dict[str, Any]) -> None:
        entry = self.entries[name] = {"fields": []}
        if self.openapi.get(name, {}).get("x-kubernetes-map-type") == "atomic":
            entry["atomic"] = True
        if name in UNIONS:
            entry["union"] = True
        for position, (field_type, tags) in enumerate(go_type.fields()):
            json_tag = UNIONS[name][position] if name in UNIONS else tags.get("json", "-")
            if not json_tag.partition(",")[0] and (inlined := full_name(field_type)) not in self.entries:
                # OpenAPI may describe an inlined struct, such as VolumeSource, only as part of its host.
                self._struct(inlined, field_type, self.openapi.get(inlined, published))
            if json_tag != "-":
                entry["fields"].append(self._field(field_type, json_tag, tags, published))

    def _field(self, go_type: GoType, json_tag: str, tags: dict[str, str], published: dict[str, Any]) -> dict[str, Any]:
        name, *options = json_tag.split(",")
        marks = published.get("properties", {}).get(name, {})
        merge_key, strategy = tags.get("patchMergeKey"), tags.get("patchStrategy", "")
        field = {
            "name": name,
            "type": self._type(go_type),
            "number": int(tags["protobuf"].split(",")[1]) if "protobuf" in tags else None,
            "pointer": go_type.kind == "pointer",
            "omit": "zero" if "omitzero" in options else "empty" if "omitempty" in options else None,
            "wrapped": _is_wrapped(go_type),
            "itemsWrapped": go_type.kind == "map" and _is_wrapped(go_type.element),
            "required": name in published.get("required", ()),
            "patch": strategy,
            "mergeKey": merge_key,
            "atomic": marks.get("x-kubernetes-map-type") == "atomic",
            "granular": marks.get("x-kubernetes-map-type") == "granular",
            "listType": marks.get("x-kubernetes-list-type"),
            "listKeys": marks.get("x-kubernetes-list-map-keys"),
        }
        if field["type"].startswith("[]") and not field["listType"] and "merge" in strategy:
            field |= {"listType": "map", "listKeys": [merge_key]} if merge_key else {"listType": "set"}
        entry = {key: value for key, value in field.items() if value or key == "name"}
        return entry if marks.get("default", {}) == {} else entry | {"default": marks["default"]}


def _is_wrapped(go_type: GoType) -> bool:
    """A named slice or map that marshals itself is, in protobuf, a message with the one field `items`."""
    return go_type.kind in ("slice", "map") and bool(go_type.package) and "MarshalToSizedBuffer" in go_type.methods
