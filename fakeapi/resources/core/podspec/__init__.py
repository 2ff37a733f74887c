"""The pod spec, wherever it appears: its defaults, its validation and its warnings."""

from fakeapi.meta import checks
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj

from .defaults import default_template

__all__ = ["default_template", "template_warnings", "validate_template"]


def validate_template(path: str, template: Obj) -> Errors:
    yield from checks.labels(f"{path}.labels", template.get("metadata", {}).get("labels", {}))


def template_warnings(path: str, template: Obj) -> list[str]:
    return []
