"""A HorizontalPodAutoscaler between v2 and v1, which has a field only for CPU and keeps the rest in annotations."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import orjson

from fakeapi.meta import field
from fakeapi.meta.objects import Obj, annotations_of, dig, picked, put, without
from fakeapi.resources.apps.workload import shown_selector
from fakeapi.schema import types
from fakeapi.schema.decode import decode
from fakeapi.schema.scalars import DecodeError

from .hpa_spec import DEFAULT_CPU_PERCENT, cpu_metric

V1, V2, KIND = "autoscaling/v1", "autoscaling/v2", "HorizontalPodAutoscaler"
_CARRIERS = _METRICS, _BEHAVIOR, _CURRENT, _CONDITIONS = tuple(
    f"autoscaling.alpha.kubernetes.io/{name}" for name in ("metrics", "behavior", "current-metrics", "conditions")
)
_CONDITION_FIELDS = ("type", "status", "lastTransitionTime", "reason", "message")
_RESOURCE = {"name": "name", "*AverageUtilization": "*.averageUtilization", "*AverageValue": "*.averageValue"}
_PLACES = {
    "object": {
        "target": "describedObject",
        "metricName": "metric.name",
        "*Value": "*.value",
        "selector": "metric.selector",
        "averageValue": "*.averageValue",
    },
    "pods": {"metricName": "metric.name", "*AverageValue": "*.averageValue", "selector": "metric.selector"},
    "resource": _RESOURCE,
    "containerResource": _RESOURCE | {"container": "container"},
    "external": {
        "metricName": "metric.name",
        "metricSelector": "metric.selector",
        "*Value": "*.value",
        "*AverageValue": "*.averageValue",
    },
}
"""For each source of a metric, its v1 fields and their places in v2. The star is `target` or `current`."""
_NEVER_OMITTED = {
    "object": ("targetValue", "currentValue"),
    "pods": ("targetAverageValue", "currentAverageValue"),
    "resource": ("currentAverageValue",),
    "containerResource": ("currentAverageValue",),
    "external": ("currentValue",),
}


def plain_metadata(meta: Obj) -> Obj:
    """Returns the metadata without the annotations that stand for fields of the other version."""
    plain = dict(meta)
    put(plain, "annotations", without(meta.get("annotations", {}), *_CARRIERS))
    return plain


def _cpu_share(metric: Obj, side: str) -> int | None:
    is_cpu = metric["type"] == "Resource" and dig(metric, "resource", "name") == "cpu"
    return dig(metric, "resource", side, "averageUtilization") if is_cpu else None


def _flattened(metric: Obj, side: str) -> Obj:
    flat: Obj = {"type": metric["type"]}
    for source, places in picked(_PLACES, *filter(metric.__contains__, _PLACES)).items():
        flat[source] = {}
        for pattern, place in places.items():
            name, value = pattern.replace("*", side), dig(metric[source], *place.replace("*", side).split("."))
            if value is None:
                value = "0" if name in _NEVER_OMITTED[source] else None
            elif place == "describedObject":
                value = picked(value, "kind", "name", "apiVersion")
            elif place == "metric.selector":
                value = shown_selector(value)
            if value is not None:
                flat[source][name] = value
    return flat


def _nested(flat: Obj, side: str) -> Obj:
    metric: Obj = {"type": flat.get("type")}
    for source, places in _PLACES.items():
        if flat.get(source) is None:
            continue
        metric[source] = {side: {}}
        for pattern, place in places.items():
            name, (parent, _, last) = pattern.replace("*", side), place.replace("*", side).rpartition(".")
            if (value := flat[source].get(name, "0" if name in _NEVER_OMITTED[source] else None)) is not None:
                (metric[source].setdefault(parent, {}) if parent else metric[source])[last] = value
        if side == "target":
            metric[source][side]["type"] = _target_type(source, metric[source][side])
    return metric


def _target_type(source: str, target: Obj) -> str:
    if "averageUtilization" in target:
        return "Utilization"
    is_total = "value" in target and (source == "external" or "averageValue" not in target)
    return "Value" if is_total else "AverageValue"


def _go_rules(rules: Obj | None) -> Obj | None:
    if rules is None:
        return None
    policies = [
        {"Type": policy["type"], "Value": policy["value"], "PeriodSeconds": policy["periodSeconds"]}
        for policy in rules.get("policies", ())
    ]
    return {
        "StabilizationWindowSeconds": rules.get("stabilizationWindowSeconds"),
        "SelectPolicy": rules.get("selectPolicy"),
        "Policies": policies or None,
        "Tolerance": rules.get("tolerance"),
    }


def _with_json_names(value: Any) -> Any:
    if isinstance(value, dict):
        return {name[:1].lower() + name[1:]: _with_json_names(part) for name, part in value.items()}
    return [_with_json_names(part) for part in value] if isinstance(value, list) else value


def to_v1(hpa: Obj) -> Obj:
    spec, status, behavior = hpa["spec"], hpa["status"], hpa["spec"].get("behavior")
    metrics, current = spec.get("metrics", ()), status.get("currentMetrics") or ()
    carried = {
        _METRICS: [_flattened(each, "target") for each in metrics if _cpu_share(each, "target") is None],
        _BEHAVIOR: behavior
        and {"ScaleUp": _go_rules(behavior.get("scaleUp")), "ScaleDown": _go_rules(behavior.get("scaleDown"))},
        _CURRENT: [_flattened(each, "current") for each in current],
        _CONDITIONS: [picked(each, *_CONDITION_FIELDS) for each in status.get("conditions", ())],
    }
    meta = dict(hpa["metadata"])
    put(
        meta, "annotations", {**annotations_of(hpa), **{key: field.show(part) for key, part in carried.items() if part}}
    )
    old_spec = picked(spec, "scaleTargetRef", "minReplicas", "maxReplicas")
    old_status = {"currentReplicas": 0} | picked(
        status, "observedGeneration", "lastScaleTime", "currentReplicas", "desiredReplicas"
    )
    for part, side, listed in ((old_spec, "target", metrics[::-1]), (old_status, "current", current)):
        for metric in listed:  # of several, the first target counts and the last reading
            if (share := _cpu_share(metric, side)) is not None:
                part[f"{side}CPUUtilizationPercentage"] = share
    return {"kind": KIND, "apiVersion": V1, "metadata": meta, "spec": old_spec, "status": old_status}


def _carried(hpa: Obj, key: str, part: str, name: str, convert: Callable[[Any], Any]) -> Any:
    """The v2 field that an annotation stands for. One that cannot be read is ignored, as by the real server."""
    if text := annotations_of(hpa).get(key):
        with suppress(ValueError, TypeError, AttributeError, DecodeError):
            return decode(types.of_kind(V2, KIND), {part: {name: convert(orjson.loads(text))}})[part].get(name)
    return None


def to_v2(hpa: Obj) -> Obj:
    """The rules of its behavior are as they came, without v2's defaults."""
    spec = picked(hpa["spec"], "scaleTargetRef", "minReplicas", "maxReplicas")
    metrics = _carried(hpa, _METRICS, "spec", "metrics", lambda flat: [_nested(each, "target") for each in flat]) or []
    if (share := hpa["spec"].get("targetCPUUtilizationPercentage")) is not None:
        metrics.append(cpu_metric(share))
    spec["metrics"] = metrics or [cpu_metric(DEFAULT_CPU_PERCENT)]
    put(spec, "behavior", _carried(hpa, _BEHAVIOR, "spec", "behavior", _with_json_names))

    status = picked(hpa["status"], "observedGeneration", "lastScaleTime", "desiredReplicas")
    put(status, "currentReplicas", hpa["status"]["currentReplicas"])
    current = _carried(
        hpa, _CURRENT, "status", "currentMetrics", lambda flat: [_nested(each, "current") for each in flat]
    )
    if not current and (share := hpa["status"].get("currentCPUUtilizationPercentage")) is not None:
        current = [{"type": "", "resource": {"name": "cpu", "current": {"averageUtilization": share}}}]
    status["currentMetrics"] = current or None
    put(status, "conditions", _carried(hpa, _CONDITIONS, "status", "conditions", list))
    return {"kind": KIND, "apiVersion": V2, "metadata": plain_metadata(hpa["metadata"]), "spec": spec, "status": status}
