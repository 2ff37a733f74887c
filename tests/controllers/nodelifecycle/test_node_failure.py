"""A node that fails, comes back or is drained."""

import json
import subprocess

import pytest

from tests.support.pages import run_page

WEB = {"app": "web"}
TEMPLATE = {"metadata": {"labels": WEB}, "spec": {"containers": [{"name": "app", "image": "shop:1"}]}}


def deploy(bench, replicas):
    spec = {"replicas": replicas, "selector": {"matchLabels": WEB}, "template": TEMPLATE}
    bench.create("Deployment", "web", "apps/v1", spec=spec)


def budget(name="web", **spec):
    spec = {"selector": {"matchLabels": WEB}, **spec}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name}, "spec": spec}


def report(bench, status, node="node-1", kind="Ready"):
    patch = {"status": {"conditions": [{"type": kind, "status": status}]}}
    bench.change("patch", "node", node, "--subresource=status", "-p", json.dumps(patch))


def taints(bench, node="node-1"):
    listed = bench.cluster.get(f"node/{node}")["spec"].get("taints", [])
    return {f"{taint['key'].removeprefix('node.kubernetes.io/')}:{taint['effect']}" for taint in listed}


def pods_on(bench, node="node-1"):
    return [pod for pod in bench.cluster.list("pods") if pod["spec"].get("nodeName") == node]


def is_terminating(bench, name="p"):
    return "deletionTimestamp" in bench.cluster.get(f"pod/{name}")["metadata"]


def test_the_page(fake_cluster, tmp_path):
    run_page("nodes.md", fake_cluster, tmp_path)


@pytest.mark.parametrize(("status", "taint"), [("False", "not-ready"), ("Unknown", "unreachable")])
def test_pods_leave_a_failed_node_after_five_minutes(bench, status, taint):
    deploy(bench, 3)
    name = pods_on(bench)[0]["metadata"]["name"]
    report(bench, status)
    assert taints(bench) == {f"{taint}:NoSchedule", f"{taint}:NoExecute"}
    assert bench.reasons("node-1") == ["NodeNotReady"]
    bench.advance(299)
    assert bench.cluster.get("deploy/web")["status"]["readyReplicas"] == 2
    assert not is_terminating(bench, name)
    bench.advance(1)
    assert bench.cluster.get("deploy/web")["status"]["readyReplicas"] == 3
    assert bench.cluster.condition(f"pod/{name}", "DisruptionTarget")["reason"] == "DeletionByTaintManager"
    assert bench.reasons(name)[-2:] == ["NodeNotReady", "TaintManagerEviction"]
    bench.advance(600)
    assert is_terminating(bench, name)
    report(bench, "True")
    assert (pods_on(bench), taints(bench)) == ([], set())


def test_a_short_failure_is_undone(bench):
    bench.run(nodeName="node-1")
    report(bench, "Unknown")
    assert bench.summary() == ("Running", "running", False)
    bench.advance(200)
    report(bench, "True")
    assert bench.events()[-1]["message"] == "Cancelling deletion of Pod default/p"
    assert bench.summary() == ("Running", "running", True)
    report(bench, "Unknown")
    bench.advance(200)
    assert not is_terminating(bench)


@pytest.mark.parametrize(
    ("command", "seconds"),
    [("taint node node-1 node.kubernetes.io/out-of-service=nodeshutdown:NoExecute", 0), ("delete node node-1", 40)],
)
def test_giving_a_node_up_frees_its_pods(bench, command, seconds):
    bench.run(nodeName="node-1")
    report(bench, "Unknown")
    bench.change("delete", "pod", "p", "--wait=false")
    assert is_terminating(bench)
    bench.change(*command.split())
    bench.advance(seconds)
    assert pods_on(bench) == []


def test_nothing_is_evicted_while_every_node_is_down(bench):
    bench.run(nodeName="node-1")
    for node in ("node-1", "node-2", "node-3"):
        report(bench, "False", node)
    bench.advance(600)
    assert (taints(bench), is_terminating(bench)) == ({"not-ready:NoSchedule"}, False)
    report(bench, "True", "node-3")
    bench.advance(300)
    assert is_terminating(bench)


def test_pressure_and_cordons_become_taints(bench):
    report(bench, "True", kind="DiskPressure")
    bench.change("cordon", "node-1")
    assert taints(bench) == {"disk-pressure:NoSchedule", "unschedulable:NoSchedule"}
    report(bench, "False", kind="DiskPressure")
    bench.change("uncordon", "node-1")
    assert taints(bench) == set()


def test_a_drain_goes_on_when_the_replacement_is_ready(bench):
    deploy(bench, 6)
    bench.cluster.apply(budget(maxUnavailable=1))
    bench.behave(match={"labels": WEB}, readySeconds=30)
    bench.advance(30)
    command = ["kubectl", "--kubeconfig", bench.cluster.kubeconfig, "drain", "node-1", "--timeout=60s"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as drain:
        assert "would violate the pod's disruption budget" in drain.stderr.readline()
        bench.cluster.settle()
        assert len(pods_on(bench)) == 1
        bench.advance(30)
        assert drain.wait() == 0
    assert pods_on(bench) == []


def test_a_budget_counts_a_deployment_config(fake_cluster):
    config = {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "metadata": {"name": "web"}}
    fake_cluster.apply([config | {"spec": {"replicas": 4, "template": TEMPLATE}}, budget(maxUnavailable="25%")])
    status = fake_cluster.get("pdb/web")["status"]
    assert (status["expectedPods"], status["desiredHealthy"], status["disruptionsAllowed"]) == (4, 3, 1)


def test_a_budget_counts_a_custom_resource_with_a_scale(bench):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    scale = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema, "subresources": {"scale": scale}}
    spec = {"group": "example.com", "scope": "Namespaced", "names": {"plural": "herds", "kind": "Herd"}}
    spec["versions"] = [version]
    bench.create("CustomResourceDefinition", "herds.example.com", "apiextensions.k8s.io/v1", spec=spec)
    bench.create("Herd", "h", "example.com/v1", spec={"size": 7})
    uid = bench.cluster.get("herd/h")["metadata"]["uid"]
    owner = {"apiVersion": "example.com/v1", "kind": "Herd", "name": "h", "uid": uid, "controller": True}
    pod = TEMPLATE | {"metadata": {"name": "p", "labels": WEB, "ownerReferences": [owner]}}
    bench.cluster.apply([{"apiVersion": "v1", "kind": "Pod", **pod}, budget(maxUnavailable=2)])
    assert bench.cluster.get("pdb/web")["status"]["desiredHealthy"] == 5


def test_a_granted_eviction_that_never_happens_is_forgotten(bench):
    deploy(bench, 2)
    bench.cluster.apply(budget(minAvailable=1))
    meta = pods_on(bench)[0]["metadata"]
    patch = {"status": {"disruptedPods": {meta["name"]: meta["creationTimestamp"]}}}
    bench.change("patch", "pdb", "web", "--subresource=status", "-p", json.dumps(patch))
    assert bench.cluster.get("pdb/web")["status"]["disruptionsAllowed"] == 0
    bench.advance(120)
    assert bench.cluster.get("pdb/web")["status"]["disruptionsAllowed"] == 1
    assert bench.reasons(meta["name"])[-1] == "NotDeleted"


def test_a_day_with_idle_pods_does_no_work(bench):
    def version():
        return int(json.loads(bench.kubectl("get", "--raw", "/api/v1/nodes"))["metadata"]["resourceVersion"])

    deploy(bench, 100)
    bench.cluster.apply(budget(maxUnavailable=1))
    before, events = version(), len(bench.cluster.list("events", namespace=None))
    bench.advance(86400)
    assert bench.cluster.list("events", namespace=None) == []
    assert version() - before == events
    assert bench.cluster._running[0].plane.registry.clock.next_timer() is None
