"""What suites that were written for kind assume."""

import pytest

from fakeapi import Cluster
from fakeapi.cli import main
from tests.support.pages import run_page


def test_the_page(fake_cluster, tmp_path):
    run_page("coming-from-kind.md", fake_cluster, tmp_path)


def test_the_admin_and_the_system_pods():
    with Cluster(profile="kind", nodes=3, frozen=True) as cluster:
        cluster.clock.advance(5)
        assert cluster.kubectl("auth", "whoami", "-o=jsonpath={.status.userInfo.username}") == "kubernetes-admin"
        pods = cluster.list("pods", namespace="kube-system")
        assert [pod["status"]["phase"] for pod in pods] == ["Running"] * 12
        assert {pod["spec"]["nodeName"] for pod in pods} == {"kind-control-plane", "kind-worker", "kind-worker2"}
        assert cluster.get("storageclass/standard")["provisioner"] == "rancher.io/local-path"


def test_metrics_come_and_go_with_their_api_service():
    spec = {"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
    spec["service"] = {"namespace": "kube-system", "name": "kube-dns", "port": 9153}
    kind = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
    with Cluster(profile="kind", pace="instant") as cluster:
        cluster.apply(kind | {"metadata": {"name": "v1beta1.metrics.k8s.io"}, "spec": spec})
        assert "kind-control-plane" in cluster.kubectl("top", "nodes")
        cluster.delete("apiservice/v1beta1.metrics.k8s.io")
        with pytest.raises(Exception, match="nodemetrics"):
            cluster.list("nodemetrics")


@pytest.fixture(scope="module")
def kind():
    with Cluster(profile="kind", pace="instant", frozen=True) as cluster:
        yield cluster


def run(cluster, image, **more):
    spec = {"restartPolicy": "Never", "containers": [{"name": "a", "image": image, **more}]}
    name = f"pod-{len(cluster.list('pods'))}"
    cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
    return cluster.get(f"pod/{name}")


def test_a_new_cluster_has_nothing_to_report(kind, capsys):
    main(["diagnose", "--kubeconfig", str(kind.kubeconfig)])
    report = capsys.readouterr().out
    assert "image-nginx" not in report and "coredns" not in report


@pytest.mark.parametrize(
    ("image", "more", "phase"),
    [
        ("registry.k8s.io/pause:3.9", {}, "Running"),
        ("nginx", {}, "Running"),
        (f"mirror.example.com:5000/library/nginx:1@sha256:{'a' * 64}", {}, "Running"),
        ("nginx", {"args": ["nginx", "-t"]}, "Succeeded"),
        ("shop/nginx", {}, "Succeeded"),
    ],
)
def test_servers_run_whatever_the_restart_policy(kind, image, more, phase):
    assert run(kind, image, **more)["status"]["phase"] == phase


@pytest.mark.parametrize("image", ["busybox:1.37", "docker.io/alpine"])
def test_a_shell_without_input_ends(kind, image):
    name = image.rpartition("/")[2].partition(":")[0]
    kind.kubectl("run", name, f"--image={image}")
    kind.settle()
    assert kind.get(f"pod/{name}")["status"]["containerStatuses"][0]["state"]["waiting"]["reason"] == "CrashLoopBackOff"


@pytest.mark.parametrize(
    ("probe", "ready"),
    [({"httpGet": {"port": 80, "path": "/healthz"}}, True), ({"exec": {"command": ["false"]}}, False)],
)
def test_nginx_serves_its_page_and_leaves_probes_alone(kind, probe, ready):
    pod = run(kind, "nginx:1.29", readinessProbe=probe)
    assert pod["status"]["containerStatuses"][0]["ready"] == ready
    path = f"/api/v1/namespaces/default/pods/{pod['metadata']['name']}/proxy/"
    assert "Welcome to nginx!" in kind.kubectl("get", "--raw", path)
