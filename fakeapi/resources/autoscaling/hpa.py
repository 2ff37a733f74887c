"""HorizontalPodAutoscaler: stored as v2, and served as v1 too.

Upstream: pkg/registry/autoscaling/horizontalpodautoscaler.
"""

from dataclasses import replace
from typing import Any

from fakeapi.meta import checks
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig
from fakeapi.registry.version_converter import PureConversion
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Call, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from . import hpa_spec
from .hpa_versions import KIND, V1, V2, plain_metadata, to_v1, to_v2

_SHOWN_METRICS = 2


class AutoscalerStrategy(Strategy):
    rechecks_name_prefix = False

    def default(self, draft: Obj) -> None:
        draft["metadata"] = plain_metadata(draft["metadata"])
        hpa_spec.default_spec(draft["spec"])

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        hpa_spec.drop_disabled(draft["spec"])

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        hpa_spec.drop_disabled(draft["spec"])

    def validate(self, obj: Obj) -> Errors:
        return hpa_spec.validate_spec(obj["spec"])

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        if draft["status"].get("currentMetrics") == []:
            draft["status"]["currentMetrics"] = None

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        for name in ("currentReplicas", "desiredReplicas"):
            yield from checks.non_negative(f"status.{name}", new["status"].get(name))


class V1Strategy(AutoscalerStrategy):
    def default(self, draft: Obj) -> None:
        draft["spec"].setdefault("minReplicas", 1)
        draft.update(to_v1(to_v2(draft)))

    def validate(self, obj: Obj) -> Errors:
        return super().validate(to_v2(obj))


class _V1View(dict[str, Any]):
    """Remembers its source, because a table shows the metrics in an order that v1 does not keep."""

    def __init__(self, stored: Obj) -> None:
        super().__init__(to_v1(stored))
        self.stored = stored


class V1Conversion(PureConversion):
    def to_served(self, stored: Obj) -> Obj:
        return _V1View(stored)

    def to_stored(self, served: Obj) -> Obj:
        return to_v2(served)

    async def inward(self, call: Call, served: Obj) -> Obj:
        """Annotations carry parts of both spec and status, so the half that this write cannot change is put back."""
        hpa = to_v2(served)
        hpa_spec.default_spec(hpa["spec"])
        hpa_spec.drop_disabled(hpa["spec"])
        stored = call.table.find(call.key) or {"status": {"desiredReplicas": 0, "currentMetrics": None}}
        kept = "spec" if call.subresource and "spec" in stored else "status"
        return hpa | {kept: stored[kept]}


def _target(metric: Obj, reading: Obj) -> str:
    source = hpa_spec.SOURCES[metric["type"]]
    target, current = metric[source]["target"], dig(reading, source, "current", default={})
    if source in ("resource", "containerResource"):
        label = f"{metric[source]['name']}: "
        if "averageValue" in target:
            return f"{label}{current.get('averageValue', '<unknown>')}/{target['averageValue']}"
        share = f"{current['averageUtilization']}%" if "averageUtilization" in current else "<unknown>"
        return f"{label}{share}/{target['averageUtilization']}%"
    amount = "averageValue" if "averageValue" in target else "value"
    suffix = " (avg)" if amount == "averageValue" and source != "pods" else ""
    return f"{current.get(amount, '<unknown>')}/{target[amount]}{suffix}"


def _targets(hpa: Obj, now: float) -> str:
    metrics, readings = hpa["spec"]["metrics"], hpa["status"].get("currentMetrics") or ()
    shown = ", ".join(map(_target, metrics[:_SHOWN_METRICS], [*readings, *[{}] * _SHOWN_METRICS]))
    return f"{shown} + {len(metrics) - _SHOWN_METRICS} more..." if len(metrics) > _SHOWN_METRICS else shown


def _v1_targets(hpa: Obj, now: float) -> str:
    return _targets(hpa.stored if isinstance(hpa, _V1View) else to_v2(hpa), now)


def _columns(targets: Column) -> tuple[Column, ...]:
    return (
        NAME,
        Column("Reference", lambda obj, now: "{kind}/{name}".format_map(obj["spec"]["scaleTargetRef"])),
        targets,
        Column("MinPods", lambda obj, now: str(obj["spec"]["minReplicas"])),
        Column("MaxPods", lambda obj, now: obj["spec"]["maxReplicas"]),
        Column("Replicas", lambda obj, now: obj["status"].get("currentReplicas", 0)),
        AGE,
    )


HORIZONTAL_POD_AUTOSCALERS = Resource(
    api_version=V2,
    kind=KIND,
    plural="horizontalpodautoscalers",
    short_names=("hpa",),
    categories=("all",),
    namespaced=True,
    strategy=AutoscalerStrategy(),
    subresources=(STATUS,),
    columns=_columns(Column("Targets", _targets)),
)
HORIZONTAL_POD_AUTOSCALERS_V1 = replace(
    HORIZONTAL_POD_AUTOSCALERS,
    api_version=V1,
    strategy=V1Strategy(),
    conversion=V1Conversion(HORIZONTAL_POD_AUTOSCALERS.table),
    columns=_columns(Column("Targets", _v1_targets)),
)
