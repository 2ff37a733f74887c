"""DeploymentConfig."""

from fakeapi.meta import errors, field, selectors
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of
from fakeapi.resources.autoscaling.scale import SCALE_COLUMNS, ScaleREST
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import triggers
from .actions import Instantiate, Rollback
from .defaults import HISTORY_LIMIT, default_config
from .log import DeploymentLog
from .rollouts import API_VERSION
from .validation import validate_config


class DeploymentConfigStrategy(Strategy):
    counts_generations = True
    status_keeps = ("labels",)

    def default(self, draft: Obj) -> None:
        default_config(draft)

    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        """A client may raise `latestVersion` by one, which is how a rollback starts."""
        version = draft["status"]["latestVersion"]
        super().reset_status(draft, old, call)
        if old is not None and version == old["status"]["latestVersion"] + 1:
            draft["status"] = old["status"] | {"latestVersion": version}

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        if "template" not in draft["spec"]:
            why = "unable to apply image policy against objects of type *apps.DeploymentConfig"
            raise errors.forbidden(call.resource, call.name, f"{why}: No list of images available for this object")
        draft["spec"].setdefault("revisionHistoryLimit", HISTORY_LIMIT)
        for trigger in triggers.image_triggers(draft):
            trigger["from"].setdefault("namespace", call.namespace)
            trigger.pop("lastTriggeredImage", None)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        for trigger in triggers.image_triggers(draft):
            trigger["from"].setdefault("namespace", call.namespace)

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        return bool(new["spec"] != old["spec"] or new["status"]["latestVersion"] != old["status"]["latestVersion"])

    def validate(self, obj: Obj) -> Errors:
        return validate_config(obj)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for name in ("latestVersion", "observedGeneration"):
            if (value := new["status"][name]) < 0:
                yield field.invalid(f"status.{name}", value, f"{name} cannot be negative")
            if value < old["status"][name]:
                yield field.invalid(f"status.{name}", value, f"{name} cannot be decremented")


class InstantiateStrategy(DeploymentConfigStrategy):
    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        """The new version and its cause are what this write is for."""


def _scale_selector(config: Obj) -> Obj:
    labels = dict(sorted((config["spec"]["selector"] | {"deploymentconfig": name_of(config)}).items()))
    return {"selector": labels, "targetSelector": str(selectors.of_labels(labels))}


def _desired(config: Obj, now: float) -> str:
    return f"{config['spec']['replicas']}{' (during test)' if config['spec']['test'] else ''}"


def _triggered_by(config: Obj, now: float) -> str:
    shown = {
        "config" if trigger["type"] == "ConfigChange" else trigger["type"]
        for trigger in config["spec"]["triggers"]
        if trigger["type"] != "ImageChange"
    }
    shown |= {f"image({each['from']['name']})" for each in triggers.image_triggers(config) if each.get("automatic")}
    return ",".join(sorted(shown))


def _deprecation(kind: str) -> str:
    return f"{API_VERSION} {kind} is deprecated in v4.14+, unavailable in v4.10000+"


DEPLOYMENT_CONFIGS = Resource(
    api_version=API_VERSION,
    kind="DeploymentConfig",
    plural="deploymentconfigs",
    short_names=("dc",),
    categories=("all",),
    namespaced=True,
    strategy=DeploymentConfigStrategy(),
    warning=_deprecation("DeploymentConfig"),
    subresources=(
        Subresource(
            "instantiate",
            ("create",),
            "DeploymentRequest",
            storage=Instantiate(InstantiateStrategy()),
            warning=_deprecation("DeploymentRequest"),
        ),
        Subresource(
            "log", ("get",), "DeploymentLog", storage=DeploymentLog(), raw=True, warning=_deprecation("DeploymentLog")
        ),
        Subresource(
            "rollback",
            ("create",),
            "DeploymentConfigRollback",
            storage=Rollback(),
            warning=_deprecation("DeploymentConfigRollback"),
        ),
        Subresource(
            "scale",
            kind="Scale",
            api_version="extensions/v1beta1",
            storage=ScaleREST(_scale_selector),
            columns=SCALE_COLUMNS,
            warning="extensions/v1beta1 Scale is deprecated in v1.2+, unavailable in v1.16+",
        ),
        STATUS,
    ),
    columns=(
        NAME,
        Column("Revision", lambda config, now: str(config["status"]["latestVersion"])),
        Column("Desired", _desired),
        Column("Current", lambda config, now: str(config["status"]["updatedReplicas"])),
        Column("Triggered By", _triggered_by),
    ),
)
