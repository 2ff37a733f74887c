"""The spec of a HorizontalPodAutoscaler in its v2 form: defaults and validation."""

from fakeapi.meta import checks, field, names, quantity
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.core.podspec.resources import validate_container_name

SOURCES = {
    "Object": "object",
    "External": "external",
    "Pods": "pods",
    "Resource": "resource",
    "ContainerResource": "containerResource",
}
"""The field that each type of metric fills."""
DEFAULT_CPU_PERCENT = 80
_DOUBLING = {"type": "Percent", "value": 100, "periodSeconds": 15}
_DEFAULT_RULES: Obj = {
    "scaleUp": {
        "stabilizationWindowSeconds": 0,
        "selectPolicy": "Max",
        "policies": [{"type": "Pods", "value": 4, "periodSeconds": 15}, _DOUBLING],
    },
    "scaleDown": {"selectPolicy": "Max", "policies": [_DOUBLING]},
}


def cpu_metric(percent: int) -> Obj:
    target = {"type": "Utilization", "averageUtilization": percent}
    return {"type": "Resource", "resource": {"name": "cpu", "target": target}}


def default_spec(spec: Obj) -> None:
    spec.setdefault("minReplicas", 1)
    spec.setdefault("metrics", [cpu_metric(DEFAULT_CPU_PERCENT)])
    if (behavior := spec.get("behavior")) is not None:
        for direction, rules in _DEFAULT_RULES.items():
            behavior[direction] = copy(rules) | behavior.get(direction, {})


def drop_disabled(spec: Obj) -> None:
    for rules in spec.get("behavior", {}).values():
        if "tolerance" in rules:
            del rules["tolerance"]  # behind a feature gate that is off


def validate_spec(spec: Obj) -> Errors:
    least, most = spec["minReplicas"], spec["maxReplicas"]
    if least < 1:
        yield field.invalid("spec.minReplicas", least, "must be greater than or equal to 1")
    if most < 1:
        yield field.invalid("spec.maxReplicas", most, "must be greater than 0")
    if most < least:
        yield field.invalid("spec.maxReplicas", most, "must be greater than or equal to `minReplicas`")
    target = spec["scaleTargetRef"]
    yield from _validate_reference("spec.scaleTargetRef", target, needs_group=target["kind"] != "ReplicationController")
    metrics = spec.get("metrics", ())
    for index, metric in enumerate(metrics):
        yield from _validate_metric(f"spec.metrics[{index}]", metric)
    if least == 0 and not any(metric["type"] in ("Object", "External") for metric in metrics):
        detail = "must specify at least one Object or External metric to support scaling to zero replicas"
        yield field.forbidden("spec.metrics", detail)
    for direction in _DEFAULT_RULES:
        if (rules := spec.get("behavior", {}).get(direction)) is not None:
            yield from _validate_rules(f"spec.behavior.{direction}", rules)


def _validate_segment(path: str, text: str, if_missing: str = "") -> Errors:
    yield from checks.follows(names.path_segment, path, text) if text else [field.required(path, if_missing)]


def _validate_reference(path: str, reference: Obj, *, needs_group: bool) -> Errors:
    for name in ("kind", "name"):
        yield from _validate_segment(f"{path}.{name}", reference[name])
    version = reference.get("apiVersion", "")
    if version.count("/") > 1:
        yield field.invalid(f"{path}.apiVersion", version, f"unexpected GroupVersion string: {version}")
    elif needs_group and not version.rpartition("/")[0]:
        yield field.invalid(f"{path}.apiVersion", version, "apiVersion must specify API group")


def _validate_metric(path: str, metric: Obj) -> Errors:
    kind = metric["type"]
    if not kind:
        yield field.required(f"{path}.type", "must specify a metric source type")
    yield from checks.one_of(f"{path}.type", kind, sorted(SOURCES))
    present = [name for name in SOURCES.values() if name in metric]
    if present:
        yield from _validate_source(f"{path}.{present[0]}", present[0], metric[present[0]])
    if (wanted := SOURCES.get(kind)) is None:
        yield field.unsupported(f"{path}.type", kind, sorted(SOURCES))
    elif wanted not in metric:
        yield field.required(f"{path}.{wanted}", "must populate information for the given metric source")
    for name in present if len(present) > 1 else ():
        if name != wanted:
            yield field.forbidden(f"{path}.{name}", "must populate the given metric source only")


def _validate_source(path: str, kind: str, source: Obj) -> Errors:
    if kind == "object":
        yield from _validate_reference(f"{path}.describedObject", source["describedObject"], needs_group=False)
    if "metric" in source:
        yield from _validate_segment(f"{path}.metric.name", source["metric"]["name"], "must specify a metric name")
    elif not source["name"]:
        yield field.required(f"{path}.name", "must specify a resource name")
    elif kind == "containerResource":
        yield from validate_container_name(f"{path}.name", source["name"])
    if kind == "containerResource":
        if source["container"]:
            yield from checks.follows(names.dns_label, f"{path}.container", source["container"])
        else:
            yield field.required(f"{path}.container", "must specify a container")
    yield from _validate_target(f"{path}.target", source["target"])
    yield from _validate_amounts(f"{path}.target", kind, source["target"])


def _validate_target(path: str, target: Obj) -> Errors:
    if not target["type"]:
        yield field.required(f"{path}.type", "must specify a metric target type")
    if target["type"] not in ("Utilization", "Value", "AverageValue"):
        yield field.invalid(f"{path}.type", target["type"], "must be either Utilization, Value, or AverageValue")
    for name in ("value", "averageValue"):
        if name in target and quantity.parse(target[name]) <= 0:
            yield field.invalid(f"{path}.{name}", target[name], "must be positive")
    if target.get("averageUtilization", 1) < 1:
        yield field.invalid(f"{path}.averageUtilization", target["averageUtilization"], "must be greater than 0")


def _validate_amounts(path: str, kind: str, target: Obj) -> Errors:
    """Which of a target's amounts each kind of source needs."""
    value, average, share = (name in target for name in ("value", "averageValue", "averageUtilization"))
    if kind == "pods":
        if not average:
            yield field.required(f"{path}.averageValue", "must specify a positive target averageValue")
    elif kind == "object":
        if not value and not average:
            yield field.required(f"{path}.averageValue", "must set either a target value or averageValue")
    elif kind == "external":
        if not value and not average:
            yield field.required(
                f"{path}.averageValue", "must set either a target value for metric or a per-pod target"
            )
        elif value and average:
            yield field.forbidden(f"{path}.value", "may not set both a target value for metric and a per-pod target")
    elif not share and not average:
        yield field.required(f"{path}.averageUtilization", "must set either a target raw value or a target utilization")
    elif share and average:
        yield field.forbidden(f"{path}.averageValue", "may not set both a target raw value and a target utilization")


def _validate_rules(path: str, rules: Obj) -> Errors:
    at, window = f"{path}.stabilizationWindowSeconds", rules.get("stabilizationWindowSeconds", 0)
    if window < 0:
        yield field.invalid(at, window, "must be greater than or equal to zero")
    if window > 3600:
        yield field.invalid(at, window, "must be less than or equal to 3600")
    yield from checks.one_of(f"{path}.selectPolicy", rules.get("selectPolicy", "Max"), ("Disabled", "Max", "Min"))
    if not rules.get("policies"):
        yield field.required(f"{path}.policies", "must specify at least one Policy")
    for index, policy in enumerate(rules.get("policies", ())):
        at = f"{path}.policies[{index}]"
        yield from checks.one_of(f"{at}.type", policy["type"], ("Percent", "Pods"))
        for name in ("value", "periodSeconds"):
            if policy[name] <= 0:
                yield field.invalid(f"{at}.{name}", policy[name], "must be greater than zero")
        if policy["periodSeconds"] > 1800:
            yield field.invalid(f"{at}.periodSeconds", policy["periodSeconds"], "must be less than or equal to 1800")
