"""Template, and `processedtemplates`."""

import re
from collections.abc import Iterable

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.field import FieldError
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.rest.strategy import Strategy

from . import processing

API_VERSION = "template.openshift.io/v1"
_DESCRIPTION_WIDTH = 80


def validate_parameters(template: Obj, prefix: str = "") -> Errors:
    for index, parameter in enumerate(template.get("parameters", ())):
        path, name = f"{prefix}parameters[{index}].name", parameter["name"]
        if not name:
            yield field.required(path)
        elif not re.fullmatch(processing.NAME, name):
            yield field.invalid(path, name, f"does not match ^{processing.NAME}$")


class TemplateStrategy(Strategy):
    returns_deleted = True

    def validate(self, obj: Obj) -> Errors:
        return validate_parameters(obj)


class Processing(Storage):
    """Stores nothing: it answers with the processed Template."""

    async def create(self, call: Call, draft: Obj) -> Obj:
        def refuse(problems: Iterable[FieldError]) -> None:
            errors.refuse_invalid(call.resource.group, "Template", draft["metadata"].get("name", ""), problems)

        refuse(validate_parameters(draft))
        refuse(processing.fill_parameters(draft, call.registry.entropy))
        refuse(processing.unusable_objects(draft))
        return processing.substituted(draft)


def _description(template: Obj, now: float) -> str:
    first, newline, _ = annotations_of(template).get("description", "").partition("\n")
    text = f"{first}..." if newline else first
    return f"{text[: _DESCRIPTION_WIDTH - 3].strip()}..." if len(text) > _DESCRIPTION_WIDTH else text


def _parameters(template: Obj, now: float) -> str:
    parameters = template.get("parameters", ())
    unset = [parameter for parameter in parameters if "value" not in parameter]
    blank = sum("generate" not in parameter for parameter in unset)
    state = f"{blank} blank" if blank else f"{len(unset)} generated" if unset else "all set"
    return f"{len(parameters)} ({state})"


TEMPLATES = Resource(
    api_version=API_VERSION,
    kind="Template",
    plural="templates",
    namespaced=True,
    strategy=TemplateStrategy(),
    columns=(
        NAME,
        Column("Description", _description),
        Column("Parameters", _parameters),
        Column("Objects", lambda template, now: len(template["objects"] or ())),
    ),
)
PROCESSED_TEMPLATES = Resource(
    api_version=API_VERSION,
    kind="Template",
    plural="processedtemplates",
    own_singular="processedtemplate",
    namespaced=True,
    verbs=("create",),
    storage=Processing(),
)
