"""Deployment. Upstream: pkg/registry/apps/deployment."""

from fakeapi.meta import checks, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of
from fakeapi.resources.autoscaling.scale import SCALE
from fakeapi.resources.core import podspec
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import STATUS, Resource

from . import workload

_PARTS = ("updatedReplicas", "readyReplicas", "availableReplicas")
_COUNTS = ("observedGeneration", "replicas", *_PARTS, "unavailableReplicas", "collisionCount")


def _validate_strategy(strategy: Obj) -> Errors:
    rolling = strategy.get("rollingUpdate")
    if strategy["type"] == "RollingUpdate":
        yield from _validate_rolling("spec.strategy.rollingUpdate", strategy["rollingUpdate"])
    elif strategy["type"] != "Recreate":
        if rolling is not None:
            rolling = {"MaxUnavailable": rolling.get("maxUnavailable", 0), "MaxSurge": rolling.get("maxSurge", 0)}
        shown = {"Type": strategy["type"], "RollingUpdate": rolling}
        yield field.unsupported("spec.strategy", shown, ("Recreate", "RollingUpdate"))
    elif rolling is not None:
        yield field.forbidden("spec.strategy.rollingUpdate", "may not be specified when strategy `type` is 'Recreate'")


def _validate_rolling(path: str, rolling: Obj) -> Errors:
    unavailable, surge = rolling["maxUnavailable"], rolling["maxSurge"]
    yield from workload.validate_int_or_percent(f"{path}.maxUnavailable", unavailable)
    yield from workload.validate_int_or_percent(f"{path}.maxSurge", surge)
    if workload.amount(unavailable) == 0 and workload.amount(surge) == 0:
        yield field.invalid(f"{path}.maxUnavailable", unavailable, "may not be 0 when `maxSurge` is 0")
    yield from workload.validate_at_most_all(f"{path}.maxUnavailable", unavailable)


class DeploymentStrategy(workload.WorkloadStrategy):
    status_keeps = ("labels",)
    status_unowned = ("metadata.labels",)

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("replicas", 1)
        if spec["strategy"].setdefault("type", "RollingUpdate") == "RollingUpdate":
            rolling = spec["strategy"].setdefault("rollingUpdate", {})
            rolling.setdefault("maxUnavailable", "25%")
            rolling.setdefault("maxSurge", "25%")
        spec.setdefault("revisionHistoryLimit", 10)
        spec.setdefault("progressDeadlineSeconds", 600)
        podspec.default_spec(spec["template"]["spec"])
        podspec.keep_refused_empties(draft, "spec", "template", "spec")

    def is_new_generation(self, new: Obj, old: Obj) -> bool:
        """Annotations count, because they are copied to the ReplicaSet."""
        return super().is_new_generation(new, old) or annotations_of(new) != annotations_of(old)

    def validate(self, obj: Obj) -> Errors:
        spec = obj["spec"]
        yield from checks.non_negative("spec.replicas", spec["replicas"])
        yield from workload.validate_selected_template(spec, "ReplicaSet")
        yield from _validate_strategy(spec["strategy"])
        for name in ("minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds"):
            yield from checks.non_negative(f"spec.{name}", spec.get(name))
        if (deadline := spec["progressDeadlineSeconds"]) <= spec.get("minReadySeconds", 0):
            yield field.invalid("spec.progressDeadlineSeconds", deadline, "must be greater than minReadySeconds")

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        yield from workload.validate_same_selector(new, old)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        yield from workload.validate_counts(new["status"], _COUNTS, _PARTS)
        yield from workload.validate_collision_count(new, old)


DEPLOYMENTS = Resource(
    api_version="apps/v1",
    kind="Deployment",
    plural="deployments",
    short_names=("deploy",),
    categories=("all",),
    namespaced=True,
    strategy=DeploymentStrategy(),
    subresources=(SCALE, STATUS),
    columns=(
        NAME,
        workload.READY,
        workload.count_column("Up-to-date", "status", "updatedReplicas", type="string"),
        workload.count_column("Available", "status", "availableReplicas", type="string"),
        AGE,
        workload.CONTAINERS,
        workload.IMAGES,
        workload.SELECTOR,
    ),
)
