"""PriorityClass. Upstream: pkg/registry/scheduling/priorityclass."""

from fakeapi.meta import checks, errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of
from fakeapi.meta.settings import Settings
from fakeapi.resources.core.podspec.rules import chosen
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..install import Bootstrap

HIGHEST_USER_PRIORITY = 1_000_000_000
SYSTEM_CLASSES = {
    "system-node-critical": (2_000_001_000, "must not be moved from their current node"),
    "system-cluster-critical": (
        2_000_000_000,
        "must run in the cluster, but can be moved to another node if necessary",
    ),
}


class PriorityClassStrategy(Strategy):
    rechecks_name_prefix = False
    counts_generations = True

    def default(self, draft: Obj) -> None:
        draft.setdefault("preemptionPolicy", "PreemptLowerPriority")

    def validate_create(self, obj: Obj) -> Errors:
        if name_of(obj).startswith("system-"):
            if problem := _not_a_system_class(obj):
                reserved = "priority class names with 'system-' prefix are reserved for system use only"
                yield field.forbidden("metadata.name", f"{reserved}. error: {problem}")
        elif obj["value"] > HIGHEST_USER_PRIORITY:
            detail = f"maximum allowed value of a user defined priority is {HIGHEST_USER_PRIORITY}"
            yield field.forbidden("value", detail)
        yield from chosen("preemptionPolicy", obj["preemptionPolicy"], ("PreemptLowerPriority", "Never"))

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        if new["value"] != old["value"]:
            yield field.forbidden("value", "may not be changed in an update.")
        yield from checks.unchanged("preemptionPolicy", new["preemptionPolicy"], old["preemptionPolicy"])

    def on_delete(self, marked: Obj, call: WriteContext) -> Obj:
        if call.name in SYSTEM_CLASSES:
            raise errors.forbidden(call.resource, call.name, "this is a system priority class and cannot be deleted")
        return marked


def _not_a_system_class(obj: Obj) -> str:
    if (name := name_of(obj)) not in SYSTEM_CLASSES:
        return f"{name} is not a known system priority class"
    if obj["value"] != (value := SYSTEM_CLASSES[name][0]):
        return f"value of {name} PriorityClass must be {value}"
    return f"globalDefault of {name} PriorityClass must be false" if "globalDefault" in obj else ""


PRIORITY_CLASSES = Resource(
    api_version="scheduling.k8s.io/v1",
    kind="PriorityClass",
    plural="priorityclasses",
    short_names=("pc",),
    namespaced=False,
    strategy=PriorityClassStrategy(),
    columns=(
        NAME,
        Column("Value", lambda obj, now: obj["value"], "integer"),
        Column("Global-Default", lambda obj, now: obj.get("globalDefault", False), "boolean"),
        AGE,
        Column("PreemptionPolicy", lambda obj, now: obj["preemptionPolicy"]),
    ),
)


def _system_classes(settings: Settings) -> list[Obj]:
    return [
        {
            "apiVersion": PRIORITY_CLASSES.api_version,
            "kind": PRIORITY_CLASSES.kind,
            "metadata": {"name": name},
            "value": value,
            "description": f"Used for system critical pods that {need}.",
        }
        for name, (value, need) in SYSTEM_CLASSES.items()
    ]


SYSTEM_CLASS_SEED = Bootstrap(10, _system_classes)
