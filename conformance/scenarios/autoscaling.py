"""The autoscaler on a cluster without a metrics server. The real one first looks at an autoscaler after 15 s."""

import re

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS, EVENTS
from conformance.harness.manifests import deployment, merged
from conformance.harness.rollouts import condition, note_events, rolled_out

AUTOSCALERS = Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
AVERAGE = {"type": "AverageValue", "averageValue": "5"}
SHARE = {"type": "Utilization", "averageUtilization": 50}


def autoscale(api: Recorder, name: str, target: Obj | None = None, **spec: object) -> None:
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name} | (target or {})
    api.quiet.create(AUTOSCALERS, AUTOSCALERS(name, spec={"scaleTargetRef": reference, "maxReplicas": 3, **spec}))


def deploy(api: Recorder, name: str, replicas: int) -> None:
    api.quiet.create(DEPLOYMENTS, merged(deployment(name), {"spec": {"replicas": replicas}}))
    rolled_out(api, name)


def note_first_look(api: Recorder, name: str, *reasons: str) -> None:
    api.note(name, api.wait(AUTOSCALERS, name, lambda hpa: hpa["status"]["conditions"]))
    if reasons:
        note_events(api, AUTOSCALERS, name, reasons, messages=True)


def note_each_metric(api: Recorder, metrics: dict[str, list[Obj]]) -> None:
    for name, listed in metrics.items():
        deploy(api, name, 1)
        autoscale(api, name, metrics=listed)
    for name in metrics:
        note_first_look(api, name, "FailedComputeMetricsReplicas")


@scenario()
def target_cannot_be_read(api: Recorder) -> None:
    targets: dict[str, Obj] = {
        "absent": {},
        "unknown-kind": {"apiVersion": "example.test/v1", "kind": "Widget"},
        "unknown-version": {"apiVersion": "apps/v9"},
        "no-scale": {"kind": "DaemonSet"},
        "core": {"apiVersion": "v1", "kind": "ReplicationController"},
    }
    for name, target in targets.items():
        autoscale(api, name, target)
    for name in targets:
        note_first_look(api, name, "FailedGetScale")


@scenario()
def bounds_are_enforced(api: Recorder) -> None:
    sizes = {"too-few": 1, "too-many": 4}
    for name, replicas in sizes.items():
        deploy(api, name, replicas)
        autoscale(api, name, minReplicas=2)
    for name in sizes:
        note_first_look(api, name, "SuccessfulRescale")
        target = rolled_out(api, name)
        scaling = [entry for entry in target["metadata"]["managedFields"] if entry.get("subresource") == "scale"]
        api.note("target", [target["spec"]["replicas"], scaling])


@scenario()
def scaling_is_disabled_at_zero(api: Recorder) -> None:
    deploy(api, "web", 0)
    autoscale(api, "web", minReplicas=2)
    note_first_look(api, "web")
    api.note("replicas", rolled_out(api, "web")["spec"]["replicas"])


@scenario()
def selectors_are_ambiguous(api: Recorder) -> None:
    """Which of the two notices first is chance, and so is the order in which it lists them."""

    def is_ambiguous(hpa: Obj) -> bool:
        return condition(hpa, "ScalingActive").get("reason") == "AmbiguousSelector"

    def ordered(message: str) -> list[object]:
        text, listed, rest = re.split(r"[\[\]]", message)
        return [text, sorted(listed.split()), rest]

    deploy(api, "web", 1)
    for name in ("one", "two"):
        autoscale(api, name, {"name": "web"})
    status = next(filter(is_ambiguous, api.wait_items(AUTOSCALERS, lambda all: any(map(is_ambiguous, all)))))["status"]
    able, active = status["conditions"]
    api.note("status", status | {"conditions": [able, active | {"message": ordered(active["message"])}]})
    event = api.wait_items(EVENTS, bool, fields="reason=AmbiguousSelector")[0]
    api.note("event", [event["type"], event["source"], ordered(event["message"])])


@scenario()
def resource_metrics_cannot_be_had(api: Recorder) -> None:
    cpu = {"type": "Resource", "resource": {"name": "cpu", "target": SHARE}}
    memory = {"type": "Resource", "resource": {"name": "memory", "target": AVERAGE}}
    one = {"type": "ContainerResource", "containerResource": {"name": "cpu", "container": "main", "target": SHARE}}
    note_each_metric(api, {"cpu": [cpu], "container": [one], "several": [memory, cpu]})


@scenario()
def other_metrics_have_no_adapter(api: Recorder) -> None:
    source = {"metric": {"name": "hits"}, "target": AVERAGE}
    about = source | {"describedObject": {"apiVersion": "v1", "kind": "Service", "name": "web"}}
    selector = {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "c", "operator": "In", "values": ["d", "e"]}]}
    total = {"target": {"type": "Value", "value": "5"}}
    metrics = {
        "pods": {"type": "Pods", "pods": source},
        "object": {"type": "Object", "object": about},
        "object-total": {"type": "Object", "object": about | total},
        "external": {"type": "External", "external": source},
        "external-total": {"type": "External", "external": total | {"metric": {"name": "Hits", "selector": selector}}},
    }
    note_each_metric(api, {name: [metric] for name, metric in metrics.items()})
