"""PodTemplate. Upstream: pkg/registry/core/podtemplate."""

from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .podspec import default_spec, drop_disabled, keep_refused_empties, template_warnings, validate_template


class PodTemplateStrategy(Strategy):
    rechecks_name_prefix = False
    counts_generations = True
    returns_deleted = True

    def default(self, draft: Obj) -> None:
        default_spec(draft["template"]["spec"])
        keep_refused_empties(draft, "template", "spec")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        drop_disabled(draft["template"]["spec"])

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        drop_disabled(draft["template"]["spec"])

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return bool(new["template"] != old["template"])

    def validate(self, obj: Obj) -> Errors:
        return validate_template("template", obj["template"])

    def warnings(self, new: Obj, old: Obj | None) -> list[str]:
        return template_warnings("template", new["template"]) if old is None or self.is_new_generation(new, old) else []


def _listed(obj: Obj, name: str) -> str:
    return ",".join(container.get(name, "") for container in obj["template"]["spec"]["containers"])


def _labels(obj: Obj, now: float) -> str:
    labels = dig(obj, "template", "metadata", "labels", default={})
    return ",".join(f"{key}={value}" for key, value in sorted(labels.items())) or "<none>"


POD_TEMPLATES = Resource(
    api_version="v1",
    kind="PodTemplate",
    plural="podtemplates",
    namespaced=True,
    strategy=PodTemplateStrategy(),
    columns=(
        NAME,
        Column("Containers", lambda obj, now: _listed(obj, "name")),
        Column("Images", lambda obj, now: _listed(obj, "image")),
        Column("Pod Labels", _labels),
    ),
)
