"""What each metric of an autoscaler asks for, or why it cannot say.

Upstream: pkg/controller/podautoscaler/horizontal.go.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from fakeapi.helpers.pod_state import containers_total, is_sidecar
from fakeapi.meta import conditions, quantity, selectors, times
from fakeapi.meta.objects import Obj, dig, is_terminating, name_of, without
from fakeapi.resources.autoscaling.hpa_spec import SOURCES
from fakeapi.resources.metrics.usage import Usage

from .replica_calculator import AverageTarget, Sample, UtilizationTarget, average, replicas_for, utilization

_WARM_UP = 300
"""For this long after its start, a pod's CPU counts only while it is Ready."""
_FIRST_READINESS = 30
"""A pod that has been unready since this soon after its start is taken never to have been Ready."""
_UNSERVED = "the server could not find the requested resource"
_NO_ADAPTER = (
    "unable to fetch metrics from custom metrics API: no custom metrics API (custom.metrics.k8s.io) registered"
)


class Observed(NamedTuple):
    namespace: str
    replicas: int
    pods: Sequence[Obj]
    usage: Mapping[str, Mapping[str, Usage]] | None
    """By pod and container, for the pods that have a reading. None if the metrics API is not served."""
    now: float


class Proposal(NamedTuple):
    replicas: int
    basis: str
    """The metric, as events and conditions name it."""
    status: Obj


class Failure(NamedTuple):
    reason: str
    cause: str
    summary: str
    """The cause, with the metric named."""


class _NoValueError(Exception):
    pass


def propose(metric: Obj, seen: Observed) -> Proposal | Failure:
    kind = metric["type"]
    source, reason = metric[SOURCES[kind]], f"FailedGet{kind}Metric"
    if kind in ("Pods", "Object", "External"):
        name, cause = source["metric"]["name"], _without_adapter(kind, source, seen.namespace)
        subject = f"{name} external" if kind == "External" else kind.lower()
        context = ""
        if kind != "Pods" and "averageValue" in source["target"]:
            context = f"failed to get {name} {kind.lower()} metric: "
        elif kind == "External":
            context = f"failed to get external metric {name}: "
        return Failure(reason, cause, f"failed to get {subject} metric value: {context}{cause}")
    try:
        replicas, basis, current = _by_resource(source, seen)
    except _NoValueError as error:
        subject = f"{source['name']} resource" if kind == "Resource" else f"{source['container']} container"
        measure = "usage" if "averageValue" in source["target"] else "utilization"
        cause = f"failed to get {source['name']} {measure}: {error}"
        return Failure(reason, cause, f"failed to get {subject} metric value: {cause}")
    named = without(source, "target")
    return Proposal(replicas, basis, {"type": kind, SOURCES[kind]: named | {"current": current}})


def _by_resource(source: Obj, seen: Observed) -> tuple[int, str, Obj]:
    resource, container, target = source["name"], source.get("container"), source["target"]
    sample = _sample(resource, _readings(resource, container, seen), seen)
    like = "1Mi" if resource == "memory" else ""
    current: Obj = {"averageValue": quantity.render(Fraction(average(sample.usage), 1000), like)}
    if "averageValue" in target:
        goal = AverageTarget(quantity.millis(target["averageValue"]))
        return replicas_for(seen.replicas, sample, goal), f"{resource} resource", current
    requests = {name_of(pod): _request(pod, resource, container) for pod in seen.pods}
    if not any(requests[name] for name in sample.usage):
        raise _NoValueError("no metrics returned matched known pods")
    replicas = replicas_for(seen.replicas, sample, UtilizationTarget(target["averageUtilization"], requests))
    basis = f"{resource} {'container ' if container else ''}resource utilization (percentage of request)"
    return replicas, basis, current | {"averageUtilization": min(utilization(sample.usage, requests), 2**31 - 1)}


def _readings(resource: str, container: str | None, seen: Observed) -> dict[str, int]:
    def unavailable(why: str) -> _NoValueError:
        return _NoValueError(f"unable to get metrics for resource {resource}: {why}")

    if seen.usage is None:
        raise unavailable(f"unable to fetch metrics from resource metrics API: {_UNSERVED} (get pods.metrics.k8s.io)")
    if not seen.usage:
        raise unavailable("no metrics returned from resource metrics API")
    readings = {}
    for pod, containers in seen.usage.items():
        if container and container not in containers:
            absent = f"container {container} not present in metrics for pod {seen.namespace}/{pod}"
            raise unavailable(f"failed to get container metrics: {absent}")
        counted = [containers[container]] if container else containers.values()
        if all(resource in used for used in counted):
            readings[pod] = sum(quantity.millis(used[resource]) for used in counted)
    return readings


def _sample(resource: str, readings: Mapping[str, int], seen: Observed) -> Sample:
    usage, unready, missing = {}, [], []
    for pod in seen.pods:
        name, phase = name_of(pod), pod["status"].get("phase")
        if is_terminating(pod) or phase == "Failed":
            continue
        if phase != "Pending" and name not in readings:
            missing.append(name)
        elif phase == "Pending" or (resource == "cpu" and seen.now < cpu_counts_from(pod)):
            unready.append(name)
        else:
            usage[name] = readings[name]
    if not usage:
        raise _NoValueError("did not receive metrics for targeted pods (pods might be unready)")
    return Sample(usage, unready, missing)


def cpu_counts_from(pod: Obj) -> float:
    """When the pod, as it is now, is no longer taken to be starting up. That may be never."""
    ready, start = conditions.of(pod, "Ready"), pod["status"].get("startTime")
    if ready is None or start is None:
        return float("inf")
    if ready["status"] != "False":
        return 0
    started, since = times.parse(start), times.parse(ready.get("lastTransitionTime") or start)
    return float("inf") if since < started + _FIRST_READINESS else started + _WARM_UP


def _request(pod: Obj, resource: str, only: str | None) -> int:
    spec = pod["spec"]
    if not only and (own := dig(spec, "resources", "requests")):
        amounts = containers_total(spec, "requests") | {name: quantity.millis(amount) for name, amount in own.items()}
        if resource not in amounts:
            raise _NoValueError(f"missing pod-level request for {resource} in Pod {name_of(pod)}")
        return amounts[resource]
    total = 0
    for container in (*spec["containers"], *filter(is_sidecar, spec.get("initContainers", ()))):
        if only in (None, container["name"]):
            if (amount := dig(container, "resources", "requests", resource)) is None:
                where = f"container {container['name']} of Pod {name_of(pod)}"
                raise _NoValueError(f"missing request for {resource} in {where}")
            total += quantity.millis(amount)
    return total


def _without_adapter(kind: str, source: Obj, namespace: str) -> str:
    name = source["metric"]["name"]
    if kind == "Pods":
        return f"unable to get metric {name}: {_NO_ADAPTER}"
    if kind == "Object":
        about = source["describedObject"]
        return f"unable to get metric {name}: {about['kind']} on {namespace} {about['name']}/{_NO_ADAPTER}"
    selector = selectors.as_go_prints(source["metric"].get("selector"))
    return (
        f"unable to get external metric {namespace}/{name}/{selector}: "
        "unable to fetch metrics from external metrics API: "
        f"{_UNSERVED} (get {name}.external.metrics.k8s.io)"
    )
