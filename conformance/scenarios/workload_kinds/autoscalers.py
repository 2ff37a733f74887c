"""HorizontalPodAutoscalers, in both versions."""

import json

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS
from conformance.harness.manifests import deployment, merged, with_metadata

from .trials import DRY, STAMP, show_table, try_creates, try_statuses, whole_status

V1, V2 = (
    Kind(f"autoscaling/{version}", "HorizontalPodAutoscaler", "horizontalpodautoscalers") for version in ("v1", "v2")
)
SPEC = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 5}
PREFIX = "autoscaling.alpha.kubernetes.io/"
NAMED = {"metric": {"name": "hits", "selector": {"matchLabels": {"a": "b"}}}}
SOURCES: dict[str, Obj] = {
    "Resource": {"name": "cpu"},
    "Pods": NAMED,
    "Object": NAMED | {"describedObject": {"kind": "Service", "name": "web", "apiVersion": "v1"}},
    "External": NAMED,
    "ContainerResource": {"name": "memory", "container": "main"},
}
SHARE = {"type": "Utilization", "averageUtilization": 50}
AVERAGE = {"type": "AverageValue", "averageValue": "0.5"}
TOTAL = {"type": "Value", "value": "2k"}


def metric(kind: str, target: Obj | None = None, **source: object) -> Obj:
    return {"type": kind, kind[0].lower() + kind[1:]: SOURCES[kind] | ({"target": target} if target else {}) | source}


METRICS = [
    metric("Resource", SHARE),
    metric("ContainerResource", SHARE),
    *(metric(kind, AVERAGE) for kind in SOURCES),
    metric("Object", TOTAL),
    metric("External", TOTAL),
]


def note_own(api: Recorder, hpa: Obj) -> None:
    """Without what the controller writes."""
    annotations = hpa["metadata"].get("annotations", {})
    carried = [annotations.get(PREFIX + name) for name in ("metrics", "behavior")]
    api.note("autoscaler", [hpa["apiVersion"], hpa["metadata"].get("generation"), carried, hpa["spec"]])


@scenario()
def autoscaler_is_defaulted_and_validated(api: Recorder) -> None:
    policies = [{}, {"type": "Pods", "value": 1, "periodSeconds": 1801}]
    specs: list[Obj] = [
        {"minReplicas": 0},
        {"minReplicas": 6},
        *({"scaleTargetRef": {"apiVersion": version}} for version in (None, "v1", "a/b/c")),
        {"scaleTargetRef": {"kind": "ReplicationController", "apiVersion": None}},
        {"scaleTargetRef": {"kind": "..", "name": "a/b"}},
        {"behavior": {}},
        {
            "behavior": {
                "scaleUp": {"selectPolicy": "Min", "tolerance": "0.1"},
                "scaleDown": {"stabilizationWindowSeconds": 9},
            }
        },
        {"behavior": {"scaleUp": {"stabilizationWindowSeconds": -1, "selectPolicy": "Any", "policies": policies}}},
        {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 3601}}},
    ]
    try_creates(api, V2, V2("web", spec=SPEC), specs)


@scenario()
def metrics_are_validated(api: Recorder) -> None:
    negative = {"type": "Some", "value": "0", "averageValue": "-1", "averageUtilization": 0}
    trials: list[list[Obj]] = [
        METRICS,
        [{}],
        [{"type": "Mood"}],
        [metric("Pods", AVERAGE) | {"type": "Mood"}],
        [{"type": kind} for kind in SOURCES],
        [{"type": kind, kind[0].lower() + kind[1:]: {}} for kind in SOURCES],
        [metric(kind, negative) for kind in SOURCES],
        [metric("Pods", AVERAGE) | metric("Resource", SHARE)],
        [metric("ContainerResource", SHARE, name=name, container="A") for name in ("pods", "luck", "a.io/b", "a b")],
        [metric("Pods", AVERAGE, metric={"name": "a/b"})],
        [metric("Object", TOTAL, describedObject={"kind": "A", "name": "a", "apiVersion": "a/b/c"})],
    ]
    for metrics in trials:
        api.create(V2, V2("web", spec=SPEC | {"metrics": metrics}), query=DRY)


@scenario()
def v1_is_defaulted_and_validated(api: Recorder) -> None:
    base = V1("web", spec=SPEC)
    try_creates(api, V1, base, [{"targetCPUUtilizationPercentage": share} for share in (0, 50)])
    pods = [{"type": "Pods", "pods": {"metricName": "hits", "targetAverageValue": 1000}}]
    rules = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 5}]}}
    for name, texts in {
        "metrics": ["nonsense", "[1]", "[{}]", json.dumps(pods)],
        "behavior": ["{}", "[]", '{"ScaleUp":{}}', json.dumps(rules)],
        "conditions": ['[{"type":"A","status":"True"}]'],
    }.items():
        for text in texts:
            api.create(V1, with_metadata(base, annotations={PREFIX + name: text}), query=DRY)
    api.create(V2, V2("web", spec=SPEC, metadata={"annotations": {PREFIX + "metrics": json.dumps(pods)}}), query=DRY)


@scenario()
def v1_annotations_carry_the_rest(api: Recorder) -> None:
    api.create(V2, V2("web", spec=SPEC | {"metrics": METRICS, "behavior": {}}))
    note_own(api, api.quiet.get(V1, "web").body)
    readings = [metric(kind, current={"averageValue": "3"}) for kind in SOURCES]
    readings.append(metric("Resource", current={"averageUtilization": 7}))
    conditions = [
        {"type": "AbleToScale", "status": "True", "reason": "A", "message": "a < b", "lastTransitionTime": STAMP}
    ]
    status = {"desiredReplicas": 2, "currentMetrics": readings, "conditions": conditions}
    api.note(
        "status", api.quiet.patch(V2, "web", whole_status(status), type="json", sub="status", query=DRY).body["status"]
    )
    flat = [
        {"type": "Resource", "resource": {"name": "cpu", "currentAverageUtilization": 7}},
        {"type": "External", "external": {"metricName": "a"}},
    ]
    carried = {PREFIX + "current-metrics": json.dumps(flat), PREFIX + "conditions": json.dumps(conditions)}
    written = api.quiet.patch(V1, "web", {"metadata": {"annotations": carried}}, sub="status", query=DRY).body
    api.note("through v1", [written["metadata"]["annotations"], written["spec"], written["status"]])
    api.patch(V1, "web", {"spec": {"maxReplicas": 9}})  # v1 turns an object's missing total into a zero
    api.quiet.patch(V2, "web", {"spec": {"metrics": [each for each in METRICS if each != metric("Object", AVERAGE)]}})
    note_own(api, api.quiet.patch(V1, "web", {"spec": {"maxReplicas": 9, "targetCPUUtilizationPercentage": 60}}).body)
    note_own(api, api.quiet.get(V2, "web").body)
    for kind in (V1, V2):
        try_statuses(api, kind, "web", [{"currentReplicas": -1, "desiredReplicas": -1}])
    api.delete(V1, "web")


@scenario()
def autoscalers_are_shown(api: Recorder) -> None:
    for index, metrics in enumerate([[], METRICS, *([each] for each in METRICS)]):
        api.quiet.create(V2, V2(f"web-{index:02}", spec=SPEC | {"metrics": metrics}))
    show_table(api, V2)
    show_table(api, V1)


@scenario()
def kubectl_autoscales(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, merged(deployment("web"), {"spec": {"replicas": 0}}))
    api.kubectl("autoscale", "deployment/web", "--min=2", "--max=4", "--cpu=60%", "--memory=200Mi")
    note_own(api, api.quiet.get(V2, "web").body)
