"""BuildConfig. It has no `status` subresource: its status is written with the rest."""

from collections.abc import Iterable

from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Resource, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext

from .binary import InstantiateBinary
from .build import pipeline_warnings, source_cell
from .defaults import default_spec, default_triggers
from .generator import Instantiate
from .model import API_VERSION
from .validation import validate_config
from .webhooks import Webhooks

HISTORY_LIMIT = 5


class BuildConfigStrategy(Strategy):
    counts_generations = True
    needs_resource_version = True

    def default(self, draft: Obj) -> None:
        draft["spec"].setdefault("runPolicy", "Serial")
        default_spec(draft["spec"])
        default_triggers(draft["spec"])

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        draft["spec"].setdefault("successfulBuildsHistoryLimit", HISTORY_LIMIT)
        draft["spec"].setdefault("failedBuildsHistoryLimit", HISTORY_LIMIT)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["status"]["lastVersion"] = max(draft["status"]["lastVersion"], old["status"]["lastVersion"])

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return bool(new["spec"] != old["spec"] or new["status"]["lastVersion"] != old["status"]["lastVersion"])

    def validate(self, obj: Obj) -> Errors:
        return validate_config(obj["spec"], obj["metadata"].get("namespace", ""))

    def warnings(self, new: Obj, old: Obj | None) -> Iterable[str]:
        return pipeline_warnings(new)


def _from(config: Obj, now: float) -> str:
    spec = config["spec"]
    return dig(spec, "strategy", "customStrategy", "from", "name") or source_cell(spec)


BUILD_CONFIGS = Resource(
    api_version=API_VERSION,
    kind="BuildConfig",
    plural="buildconfigs",
    short_names=("bc",),
    categories=("all",),
    namespaced=True,
    strategy=BuildConfigStrategy(),
    subresources=(
        Subresource("instantiate", ("create",), "BuildRequest", storage=Instantiate()),
        Subresource(
            "instantiatebinary",
            ("create",),
            "BinaryBuildRequestOptions",
            storage=InstantiateBinary(),
            raw=True,
            discards_body=True,
        ),
        Subresource("webhooks", ("create",), "Build", storage=Webhooks(), raw=True),
    ),
    columns=(
        NAME,
        Column("Type", lambda config, now: config["spec"]["strategy"]["type"]),
        Column("From", _from),
        Column("Latest", lambda config, now: str(config["status"]["lastVersion"])),
    ),
)
