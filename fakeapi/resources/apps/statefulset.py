"""StatefulSet. Upstream: pkg/registry/apps/statefulset."""

from collections.abc import Iterator, Sequence

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, without
from fakeapi.resources.autoscaling.scale import SCALE
from fakeapi.resources.core import podspec
from fakeapi.resources.core.podspec.claim import claim_spec_warnings, validate_claim_spec
from fakeapi.resources.core.podspec.defaults import default_claim_spec, default_claim_status
from fakeapi.rest.columns import AGE, NAME
from fakeapi.rest.interfaces import STATUS, Resource

from . import workload

_RETENTION = "persistentVolumeClaimRetentionPolicy"
_OCCASIONS = ("whenDeleted", "whenScaled")
_MUTABLE = ("replicas", "ordinals", "template", "updateStrategy", "revisionHistoryLimit", _RETENTION, "minReadySeconds")
_PARTS = ("readyReplicas", "currentReplicas", "updatedReplicas", "availableReplicas")
_COUNTS = ("replicas", *_PARTS, "observedGeneration", "collisionCount")


def _default_update_strategy(strategy: Obj) -> None:
    if "type" not in strategy:
        strategy["type"] = "RollingUpdate"
        strategy.setdefault("rollingUpdate", {})
    if strategy["type"] == "RollingUpdate" and "rollingUpdate" in strategy:
        strategy["rollingUpdate"].setdefault("partition", 0)


def _validate_update_strategy(path: str, strategy: Obj) -> Errors:
    rolling = strategy.get("rollingUpdate")
    shown = None if rolling is None else {"Partition": rolling.get("partition", 0), "MaxUnavailable": None}
    if strategy["type"] == "RollingUpdate":
        yield from checks.non_negative(f"{path}.rollingUpdate.partition", dig(rolling, "partition"))
    elif strategy["type"] != "OnDelete":
        whole = {"Type": strategy["type"], "RollingUpdate": shown}
        yield field.invalid(path, whole, "must be 'RollingUpdate' or 'OnDelete'")
    elif rolling is not None:
        yield field.invalid(f"{path}.rollingUpdate", shown, "only allowed for updateStrategy 'RollingUpdate'")


def _effective_template(spec: Obj) -> Obj:
    """Less the names that the controller replaces, and with a volume for each claim, which hides one of its name."""
    claimed = dict.fromkeys(claim["metadata"].get("name", "") for claim in spec.get("volumeClaimTemplates", ()))
    pod = without(spec["template"]["spec"], "hostname", "subdomain")
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claimed]
    volumes += [volume for volume in pod.get("volumes", ()) if volume["name"] not in claimed]
    return {**spec["template"], "spec": pod | {"volumes": volumes}}


def _validate_spec(spec: Obj, *, is_new: bool) -> Errors:
    if (policy := spec["podManagementPolicy"]) not in ("OrderedReady", "Parallel"):
        yield field.invalid("spec.podManagementPolicy", policy, "must be 'OrderedReady' or 'Parallel'")
    yield from _validate_update_strategy("spec.updateStrategy", spec["updateStrategy"])
    for name in _OCCASIONS:
        yield from checks.one_of(f"spec.{_RETENTION}.{name}", spec[_RETENTION][name], ("Retain", "Delete"))
    for index, claim in enumerate(spec.get("volumeClaimTemplates", ()) if is_new else ()):
        yield from validate_claim_spec(f"spec.volumeClaimTemplates[{index}].spec", claim["spec"])
    yield from checks.non_negative("spec.replicas", spec["replicas"])
    yield from checks.non_negative("spec.minReadySeconds", spec.get("minReadySeconds"))
    yield from checks.non_negative("spec.ordinals.start", dig(spec, "ordinals", "start"))
    if is_new and spec["serviceName"]:
        yield from checks.follows(names.dns_label, "spec.serviceName", spec["serviceName"])
    yield from workload.validate_selector(spec["selector"], "statefulset")
    if (selector := workload.parsed_selector(spec["selector"])) is None and spec["selector"] is not None:
        yield field.invalid("spec.selector", workload.shown_selector(spec["selector"]), "")
        yield from workload.validate_runs_for_ever(spec["template"]["spec"], "StatefulSet")
    else:
        yield from workload.validate_template(_effective_template(spec), selector, "StatefulSet")


class StatefulSetStrategy(workload.WorkloadStrategy):
    def check_name(self, name: str) -> Sequence[str]:
        return names.dns_label(name)

    def default(self, draft: Obj) -> None:
        spec = draft["spec"]
        spec.setdefault("replicas", 1)
        spec.setdefault("podManagementPolicy", "OrderedReady")
        spec.setdefault("revisionHistoryLimit", 10)
        spec[_RETENTION] = dict.fromkeys(_OCCASIONS, "Retain") | spec.get(_RETENTION, {})
        _default_update_strategy(spec["updateStrategy"])
        podspec.default_spec(spec["template"]["spec"])
        podspec.keep_refused_empties(draft, "spec", "template", "spec")
        for claim in spec.get("volumeClaimTemplates", ()):
            claim.update(apiVersion="v1", kind="PersistentVolumeClaim")
            default_claim_spec(claim["spec"])
            default_claim_status(claim["status"])

    def drop_disabled(self, draft: Obj) -> None:
        super().drop_disabled(draft)
        draft["spec"]["updateStrategy"].get("rollingUpdate", {}).pop("maxUnavailable", None)

    def validate(self, obj: Obj) -> Errors:
        return _validate_spec(obj["spec"], is_new=True)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        spec, before = new["spec"], old["spec"]
        yield from _validate_spec(spec, is_new=False)
        if any(spec.get(name) != before.get(name) for name in spec.keys() | before.keys() if name not in _MUTABLE):
            listed = ", ".join(f"'{name}'" for name in _MUTABLE[:-1]) + f" and '{_MUTABLE[-1]}'"
            yield field.forbidden("spec", f"updates to statefulset spec for fields other than {listed} are forbidden")

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        yield from workload.validate_counts(new["status"], _COUNTS, _PARTS, ready="status.readyReplicas")
        yield from workload.validate_collision_count(new, old)

    def warnings(self, new: Obj, old: Obj | None) -> Iterator[str]:
        yield from super().warnings(new, old)
        for index, claim in enumerate(new["spec"].get("volumeClaimTemplates", ()) if old is None else ()):
            yield from claim_spec_warnings(f"spec.volumeClaimTemplates[{index}]", claim["spec"])
        if new["spec"]["revisionHistoryLimit"] < 0:
            detail = "a negative value retains all historical revisions; a value >= 0 is recommended"
            yield f"spec.revisionHistoryLimit: {detail}"


STATEFUL_SETS = Resource(
    api_version="apps/v1",
    kind="StatefulSet",
    plural="statefulsets",
    short_names=("sts",),
    categories=("all",),
    namespaced=True,
    strategy=StatefulSetStrategy(),
    subresources=(SCALE, STATUS),
    columns=(NAME, workload.READY, AGE, workload.CONTAINERS, workload.IMAGES),
)
