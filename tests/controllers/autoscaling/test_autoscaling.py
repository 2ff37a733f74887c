"""Metrics and the autoscaler, as a user meets them."""

import pytest

from fakeapi import Cluster
from fakeapi.meta.errors import ApiError
from tests.support.pages import run_page


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1) as started:
        yield started


def manifest(api_version, kind, name, **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def behavior(name="load", **spec):
    return manifest("fakeapi.test/v1", "PodBehavior", name, **spec)


def container(name, cpu="100m"):
    return {"name": name, "image": f"{name}:1", "resources": {"requests": {"cpu": cpu} if cpu else {}}}


def template(*containers, **spec):
    return {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container("web"), *containers], **spec}}


def deployment(replicas=2, *containers, **spec):
    selector, pods = {"matchLabels": {"app": "web"}}, template(*containers, **spec)
    return manifest("apps/v1", "Deployment", "web", replicas=replicas, selector=selector, template=pods)


def autoscaler(name="web", target=("apps/v1", "Deployment"), **spec):
    reference = {"apiVersion": target[0], "kind": target[1], "name": "web"}
    spec = {"scaleTargetRef": reference, "maxReplicas": 10, "metrics": [share(50)]} | spec
    return manifest("autoscaling/v2", "HorizontalPodAutoscaler", name, **spec)


def share(percent):
    target = {"type": "Utilization", "averageUtilization": percent}
    return {"type": "Resource", "resource": {"name": "cpu", "target": target}}


def use(cluster, cpu):
    cluster.apply(behavior(usage={"cpu": cpu}))


def size(cluster, kind="deployment"):
    return cluster.get(f"{kind}/web")["spec"]["replicas"]


def sizes(cluster, *steps):
    """Now, and after each step of the clock."""
    seen = [size(cluster)]
    for seconds in steps:
        cluster.clock.advance(seconds)
        seen.append(size(cluster))
    return seen


def reason(cluster, kind, name="web"):
    return cluster.condition(f"hpa/{name}", kind)["reason"]


def events(cluster, wanted):
    return [(each["message"], each["count"]) for each in cluster.list("events") if each["reason"] == wanted]


def test_the_page(cluster, tmp_path):
    run_page("autoscaling.md", cluster, tmp_path)


def test_top_shows_running_containers(cluster):
    sidecar = container("proxy") | {"restartPolicy": "Always"}
    cluster.apply(behavior("old", usage={"cpu": "9"}))
    cluster.apply([behavior(usage={"cpu": "250m", "memory": "64Mi"}), behavior("newer", logs="hello")])
    cluster.apply(deployment(2, initContainers=[container("setup"), sidecar], nodeName="node-1"))
    rows = [line.split()[1:] for line in cluster.kubectl("top", "pods", "--containers", "--no-headers").splitlines()]
    assert sorted(rows) == [["proxy", "1m", "8Mi"]] * 2 + [["web", "250m", "64Mi"]] * 2
    assert cluster.oc("adm", "top", "pods", "-A", "-l", "app=web", "--no-headers").split()[2:4] == ["251m", "72Mi"]
    assert cluster.oc("adm", "top", "node", "node-1", "--no-headers").split()[1::2] == ["502m", "144Mi"]
    table = cluster.kubectl("get", "nodemetrics", "node-2").splitlines()
    assert [line.split() for line in table] == [["NAME", "CPU", "MEMORY", "WINDOW"], ["node-2", "0", "0", "15s"]]


def test_readings_are_selected_and_only_of_running_pods(cluster, tmp_path):
    for name, policy in (("a", "Always"), ("b", "Always"), ("done", "Never")):
        cluster.kubectl("run", name, "--image=web", f"--restart={policy}")
    cluster.settle()

    def listed(*options):
        return cluster.kubectl("get", "podmetrics", "-o=jsonpath={.items[*].metadata.name}", *options).split()

    assert listed() == ["a", "b"]
    assert listed("-l", "run=b") == listed("--field-selector", "metadata.name!=a") == ["b"]
    assert listed("-n", "kube-system") == []
    with pytest.raises(ApiError, match=r'podmetrics\.metrics\.k8s\.io "default/done" not found'):
        cluster.get("podmetrics/done")
    assert cluster.condition("apiservice/v1beta1.metrics.k8s.io", "Available")["status"] == "True"


def test_without_the_metrics_server_the_group_is_unserved():
    with Cluster(disable_controller="metrics-server") as cluster:
        assert "metrics" not in cluster.kubectl("api-versions") + cluster.kubectl("get", "apiservices")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"usage": {"cpus": "1"}}, 'unknown field "spec.usage.cpus"'),
        ({"usage": {"cpu": "-1"}}, "spec.usage.cpu: Invalid value"),
        ({"usage": {"cpu": "1e400"}}, "spec.usage.cpu: Invalid value"),
        ({"usage": {"memory": "lots"}}, "quantities must match"),
        ({"exec": [{"command": "ls", "out": "a"}]}, r'unknown field "spec.exec\[\].out"'),
        ({"exec": [{"stdout": "a"}]}, r"spec.exec\[0\].command: Required"),
        ({"exec": [{"command": "ls", "exitCode": 256}]}, "between 0 and 255"),
        ({"ports": [{"containerPort": 80, "port": 1}]}, r'unknown field "spec.ports\[\].port"'),
        ({"ports": [{"containerPort": 80}]}, r"spec.ports\[0\].localPort: Required"),
        ({"ports": [{"containerPort": 80, "localPort": 0}]}, "between 1 and 65535"),
        ({"ports": [{"containerPort": 80, "localPort": 1}] * 2}, "Duplicate value: 80"),
    ],
)
def test_bad_answers_are_refused(fake_cluster, spec, message):
    with pytest.raises(ApiError, match=message):
        fake_cluster.apply(behavior(**spec))


def test_usage_does_not_hide_an_older_outcome(cluster):
    cluster.apply(behavior("unready", outcome="NeverReady"))
    use(cluster, "1")
    cluster.apply(deployment())
    assert cluster.condition("deployment/web", "Available")["status"] == "False"


def test_grows_every_15_seconds_and_shrinks_after_the_window(cluster):
    use(cluster, "50m")
    cluster.apply([deployment(), autoscaler()])
    assert sizes(cluster, 1000) == [2, 2]
    use(cluster, "100m")
    assert sizes(cluster, 14, 1, 15, 3600) == [4, 4, 8, 10, 10]
    assert reason(cluster, "ScalingLimited") == "TooManyReplicas"
    use(cluster, "1m")
    assert reason(cluster, "AbleToScale") == "ScaleDownStabilized"
    assert sizes(cluster, 299, 1) == [10, 10, 1]
    assert events(cluster, "SuccessfulRescale")[-1] == ("New size: 1; reason: All metrics below target", 1)
    assert not events(cluster, "FailedGetResourceMetric")


def test_a_policy_spreads_the_change(cluster):
    down = {"stabilizationWindowSeconds": 0, "policies": [{"type": "Pods", "value": 2, "periodSeconds": 60}]}
    cluster.apply([deployment(6), autoscaler(behavior={"scaleDown": down})])
    assert sizes(cluster, 59, 1, 60) == [4, 4, 2, 1]


def test_nothing_ticks_at_rest(cluster):
    cluster.apply([deployment(1, container("bare", cpu=None)), autoscaler()])
    [(message, count)] = before = events(cluster, "FailedGetResourceMetric")
    assert message.startswith("failed to get cpu utilization: missing request for cpu in container bare of Pod web-")
    cluster.clock.advance(1800)
    assert (count, events(cluster, "FailedGetResourceMetric")) == (1, before)


def test_one_container_and_average_value(cluster):
    source = {"name": "memory", "container": "cache", "target": {"type": "AverageValue", "averageValue": "100Mi"}}
    cluster.apply(behavior(match={"image": "cache:*"}, usage={"memory": "150Mi"}))
    metrics = [share(50), {"type": "ContainerResource", "containerResource": source}]
    cluster.apply([deployment(2, container("cache")), autoscaler(metrics=metrics)])
    cpu, memory = cluster.get("hpa/web")["status"]["currentMetrics"]
    assert cpu["resource"]["current"] == {"averageValue": "2m", "averageUtilization": 1}
    assert memory["containerResource"]["current"] == {"averageValue": "150Mi"}
    assert events(cluster, "SuccessfulRescale") == [("New size: 3; reason: memory resource above target", 1)]


def test_a_failing_metric_allows_growth_alone(cluster):
    hits = {"metric": {"name": "hits"}, "target": {"type": "AverageValue", "averageValue": "1"}}
    cluster.apply([deployment(), autoscaler(metrics=[{"type": "Pods", "pods": hits}, share(50)])])
    assert (sizes(cluster, 600), reason(cluster, "ScalingActive")) == ([2, 2], "FailedGetPodsMetric")
    use(cluster, "100m")
    assert (size(cluster), reason(cluster, "ScalingActive")) == (4, "ValidMetricFound")


def test_the_cpu_of_starting_pods_does_not_count(cluster):
    cluster.apply([behavior(usage={"cpu": "100m"}, readySeconds=40), deployment(), autoscaler()])
    assert "pods might be unready" in cluster.condition("hpa/web", "ScalingActive")["message"]
    assert sizes(cluster, 39, 1, 39, 1) == [2, 2, 4, 4, 8]


def test_follows_its_target_through_absence_and_zero(cluster):
    cluster.apply(autoscaler(minReplicas=3))
    assert reason(cluster, "AbleToScale") == "FailedGetScale"
    cluster.apply(deployment(0))
    assert (size(cluster), reason(cluster, "ScalingActive")) == (0, "ScalingDisabled")
    cluster.apply(deployment(1))
    assert size(cluster) == 3


def test_ambiguity_ends_with_the_other_autoscaler(cluster):
    cluster.apply([deployment(), autoscaler(), autoscaler("other")])
    assert {reason(cluster, "ScalingActive", name) for name in ("web", "other")} == {"AmbiguousSelector"}
    cluster.kubectl("delete", "hpa", "other")
    cluster.settle()
    assert reason(cluster, "ScalingActive") == "ValidMetricFound"


def test_scales_a_deployment_config(cluster):
    use(cluster, "100m")
    config = manifest("apps.openshift.io/v1", "DeploymentConfig", "web", replicas=1, template=template())
    cluster.apply(config)
    cluster.oc("autoscale", "dc/web", "--max=3", "--cpu-percent=50")
    cluster.clock.advance(15)
    assert size(cluster, "dc") == cluster.get("dc/web")["status"]["availableReplicas"] == 3


def test_scales_a_kind_that_is_defined_later(cluster):
    use(cluster, "100m")
    cluster.apply([deployment(), autoscaler(target=("example.test/v1", "Pool"))])
    scale = {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.n", "labelSelectorPath": ".spec.pods"}
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema, "subresources": {"scale": scale}}
    spec = {"group": "example.test", "scope": "Namespaced", "names": {"kind": "Pool", "plural": "pools"}}
    definition = ("apiextensions.k8s.io/v1", "CustomResourceDefinition", "pools.example.test")
    cluster.apply(manifest(*definition, versions=[version], **spec))
    cluster.apply(manifest("example.test/v1", "Pool", "web", replicas=2))
    assert reason(cluster, "ScalingActive") == "InvalidSelector"
    cluster.apply(manifest("example.test/v1", "Pool", "web", replicas=2, pods="app=web"))
    assert size(cluster, "pool") == 4


def test_a_refused_rescale_is_reported_and_retried(cluster):
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["deployments/scale"]}
    hook = {"name": "no.example.test", "rules": [rule], "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    hook["clientConfig"] = {"service": {"namespace": "default", "name": "absent"}}
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration"}
    cluster.apply([kind | {"metadata": {"name": "no"}, "webhooks": [hook]}, deployment(1), autoscaler(minReplicas=2)])
    assert (size(cluster), reason(cluster, "AbleToScale")) == (1, "FailedUpdateScale")
    cluster.kubectl("delete", "validatingwebhookconfiguration", "no")
    cluster.clock.advance(15)
    assert size(cluster) == 2
