"""Validation of what each version of a definition declares: schema, subresources, columns and selectable fields."""

from collections.abc import Iterator

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig

_PARTS = ("schema", "subresources", "additionalPrinterColumns", "selectableFields")
_COLUMN_TYPES = ("boolean", "date", "integer", "number", "string")
_COLUMN_FORMATS = ("byte", "date", "date-time", "double", "float", "int32", "int64", "password")
_MAX_SELECTABLE = 8
_MAX_WARNING = 256
# What a root schema may say if the status is validated apart from the rest.
_BESIDE_STATUS = """description type format title maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength
pattern maxItems minItems uniqueItems multipleOf required items properties externalDocs example
x-kubernetes-preserve-unknown-fields x-kubernetes-validations""".split()  # noqa: SIM905


def common_parts(versions: list[Obj]) -> Obj:
    first = versions[0] if versions else {}
    return {name: first[name] for name in _PARTS if name in first and all(v.get(name) == first[name] for v in versions)}


def deprecation(path: str, version: Obj) -> Errors:
    if (warning := version.get("deprecationWarning")) is None:
        return
    path = f"{path}.deprecationWarning"
    if not version.get("deprecated"):
        yield field.invalid(path, warning, "can only be set for deprecated versions")
    elif len(warning.encode()) > _MAX_WARNING:
        yield field.invalid(path, warning, f"must be <= {_MAX_WARNING} characters long")
    elif not warning:
        yield field.invalid(path, warning, "must not be an empty string")
    elif not warning.isprintable():
        index = next(index for index, char in enumerate(warning) if not char.isprintable())
        detail = "must only contain printable UTF-8 characters; non-printable character found at index"
        yield field.invalid(path, warning, f"{detail} {len(warning[:index].encode())}")


def parts(path: str, declared: Obj, versions: list[Obj], earlier: list[Obj]) -> Errors:
    """`declared` holds for `versions`: for one, or at the path `spec` for all. `earlier` are the stored versions."""
    if (props := dig(declared, "schema", "openAPIV3Schema")) is not None:
        has_status = any(dig(version, "subresources", "status") is not None for version in versions)
        is_new = not any(
            each["name"] == versions[0]["name"] and each.get("schema") == declared["schema"] for each in earlier
        )
        at = f"{path}.{'validation' if path == 'spec' else 'schema'}.openAPIV3Schema"
        yield from _schema(at, props, has_status=has_status, is_new=is_new)
    if (scale := dig(declared, "subresources", "scale")) is not None:
        yield from _scale(f"{path}.subresources.scale", scale)
    for index, column in enumerate(declared.get("additionalPrinterColumns", ())):
        yield from _column(f"{path}.additionalPrinterColumns[{index}]", column)
    if selectable := declared.get("selectableFields"):
        is_empty = props is None and path == "spec" and declared.get("schema") is not None  # which counts as included
        yield from _selectable(path, selectable, {} if is_empty else props)


def _schema(path: str, props: Obj, *, has_status: bool, is_new: bool) -> Errors:
    from fakeapi.schema import structural

    return structural.problems(path, props, list(_beside_status(path, props)) if has_status else (), is_new=is_new)


def _beside_status(path: str, props: Obj) -> Errors:
    """Only the first fault counts, and the real server comes to `id`, `$schema` and `$ref` before the type."""
    if props.get("type", "object") != "object" and props.keys().isdisjoint(("id", "$schema", "$ref")):
        detail = 'only "object" is allowed as the type at the root of the schema if the status subresource is enabled'
        yield field.invalid(f"{path}.type", props["type"], detail)
    elif any(name not in _BESIDE_STATUS for name in props):
        go_names = (name.replace("x-kubernetes", "x").split("-") for name in _BESIDE_STATUS)
        listed = " ".join("".join(word[0].upper() + word[1:] for word in words) for words in go_names)
        detail = f"only [{listed}] fields are allowed at the root of the schema if the status subresource is enabled"
        yield field.invalid(path, props, detail)


def unknown_formats(crd: Obj) -> Iterator[str]:
    """The formats of strings that the real server warns about. It counts the `k8s-` ones among them."""
    from fakeapi.schema import formats
    from fakeapi.schema.structural.props import alternatives, children

    def within(props: Obj) -> Iterator[str]:
        name = props.get("format") if props.get("type") == "string" else None
        if name and (formats.check_of(name) is None or name.startswith("k8s")):
            yield name
        for _, inner in (*children("", props), *alternatives("", props)):
            yield from within(inner)

    for version in crd["spec"]["versions"]:
        yield from within(version["schema"]["openAPIV3Schema"])


def _simple_path(path: str, value: str) -> Errors:
    if not value.startswith("."):
        yield field.invalid(path, value, "must be a simple json path starting with .")


def _scale(path: str, scale: Obj) -> Errors:
    for name, roots in (
        ("specReplicasPath", (".spec",)),
        ("statusReplicasPath", (".status",)),
        ("labelSelectorPath", (".spec", ".status")),
    ):
        at, value = f"{path}.{name}", scale.get(name, "")
        if not value:
            if name != "labelSelectorPath":
                yield field.required(at)
        elif not value.startswith("."):
            yield from _simple_path(at, value)
        elif not value.startswith(tuple(f"{root}." for root in roots)):
            under = roots[0] if len(roots) == 1 else f"either {' or '.join(roots)}"
            yield field.invalid(at, value, f"should be a json path under {under}")


def _column(path: str, column: Obj) -> Errors:
    if not column["name"]:
        yield field.required(f"{path}.name")
    types = f"must be one of {','.join(_COLUMN_TYPES)}"
    if not column["type"]:
        yield field.required(f"{path}.type", types)
    elif column["type"] not in _COLUMN_TYPES:
        yield field.invalid(f"{path}.type", column["type"], types)
    if "format" in column and column["format"] not in _COLUMN_FORMATS:
        yield field.invalid(f"{path}.format", column["format"], f"must be one of {','.join(_COLUMN_FORMATS)}")
    if column["jsonPath"]:
        yield from _simple_path(f"{path}.JSONPath", column["jsonPath"])
    else:
        yield field.required(f"{path}.JSONPath")


def _selectable(parent: str, selectable: list[Obj], props: Obj | None) -> Errors:
    from fakeapi.schema.structural.structure import unreadable

    path = f"{parent}.selectableFields"
    if props is None:
        # The real server's message for one version says the opposite of what it means.
        when = (
            "`version.schema.openAPIV3Schema` is not" if path.startswith("spec.versions") else "validations.schema is"
        )
        yield field.invalid(path, "", f"may only be set when {when} included")
        return
    yield from unreadable(f"{parent}.schema.openAPIV3Schema", props)
    seen: set[str] = set()
    for index, each in enumerate(selectable):
        at, value = f"{path}[{index}].jsonPath", each["jsonPath"]
        if not value:
            yield field.required(at)
            continue
        try:
            target = _schema_at(props, value)
        except ValueError as error:
            yield field.invalid(at, value, f"is an invalid path: {error}")
            continue
        if value.split(".")[1] == "metadata":
            yield field.invalid(at, value, "must not point to fields in metadata")
        if target.get("type") not in ("string", "boolean", "integer"):
            detail = "Enum string fields and strings with formats are allowed."
            yield field.invalid(at, value, f"must point to a field of type string, boolean or integer. {detail}")
        if value in seen:
            yield field.duplicate(at, value)
        seen.add(value)
    if len(seen) > _MAX_SELECTABLE:
        yield field.too_many(path, len(seen), _MAX_SELECTABLE)


def _schema_at(props: Obj, path: str) -> Obj:
    dotted, bracket, _ = path.partition("[")
    lead, *steps = dotted.split(".")
    if lead:
        raise ValueError(f"expected [ or . but got: {lead}")
    for step in steps:
        inner = props["properties"].get(step) if "properties" in props else props.get("additionalProperties")
        if not isinstance(inner, dict):
            raise ValueError("does not refer to a valid field")
        props = inner
    if bracket:
        raise ValueError("array notation is not allowed")
    return props
