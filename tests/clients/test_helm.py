"""Helm 3 and 4, with the chart that `helm create` writes and what a real application adds to it."""

import json
import os
import shutil
import subprocess

import pytest
import yaml

from conformance import tools
from tests.clients.shop import CHART_ADDITIONS, behavior
from tests.support.pages import run_page

VALUES = {
    "image": {"repository": "shop", "tag": "1"},
    "autoscaling": {"enabled": True, "minReplicas": 2},
    "ingress": {"enabled": True},
    "resources": {"requests": {"cpu": "100m"}},
}
WAIT = ("--wait", "--timeout=60s")


@pytest.fixture(autouse=True)
def own_folders(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("HELM_")]:
        monkeypatch.delenv(name)
    for kind in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"HELM_{kind}_HOME", str(tmp_path / "helm" / kind.lower()))


class Helm:
    """It manages one release, `shop`."""

    def __init__(self, major, cluster, folder):
        self.program, self.cluster, self.folder = tools.require(f"helm-{major}"), cluster, folder
        self.atomic = "--atomic" if major == 3 else "--rollback-on-failure"
        self("create", "shop")
        shutil.copytree(CHART_ADDITIONS, folder / "shop", dirs_exist_ok=True)
        (folder / "values.yaml").write_text(json.dumps(VALUES))

    def __call__(self, *arguments, fails=False):
        command = [self.program, "--kubeconfig", self.cluster.kubeconfig, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        return done.stderr if fails else done.stdout

    def chart(self, verb, *arguments, fails=False):
        return self(verb, "shop", "./shop", "--values=values.yaml", *arguments, fails=fails)

    def history(self):
        return [entry["status"] for entry in json.loads(self("history", "shop", "--output=json"))]


@pytest.fixture(params=[3, 4], ids="helm-{}".format)
def helm(request, fake_cluster, tmp_path, own_folders):
    return Helm(request.param, fake_cluster, tmp_path)


def running(cluster):
    pods = cluster.list("pods", fields="status.phase!=Succeeded,status.phase!=Failed")
    return sorted(pod["spec"]["containers"][0]["image"] for pod in pods)


def names(cluster, kind):
    return [each["metadata"]["name"] for each in cluster.list(kind)]


def test_a_release_from_install_to_uninstall(helm, fake_cluster):
    first = ["postgres:16", "postgres:16", "shop:1", "shop:1"]
    helm.chart("install", *WAIT, "--wait-for-jobs")
    assert running(fake_cluster) == first
    assert [job["status"]["succeeded"] for job in fake_cluster.list("jobs")] == [1, 1]
    assert fake_cluster.get("pdb/db")["status"]["disruptionsAllowed"] == 1
    secret, migration = fake_cluster.get("secret/db"), fake_cluster.get("job/migrate")

    helm.chart("upgrade", *WAIT, "--set=image.tag=2,postgres=17,color=blue")
    assert running(fake_cluster) == ["postgres:17", "postgres:17", "shop:2", "shop:2"]
    assert fake_cluster.get("widget/banner")["spec"]["color"] == "blue"
    assert fake_cluster.get("secret/db")["data"] == secret["data"], "`lookup` finds the password"
    assert fake_cluster.get("job/migrate")["metadata"]["uid"] != migration["metadata"]["uid"]

    helm("rollback", "shop", "1", *WAIT)
    assert running(fake_cluster) == first
    assert fake_cluster.get("widget/banner")["spec"]["color"] == "red"
    assert helm.history() == ["superseded", "superseded", "deployed"]

    fake_cluster.apply(behavior("wget", {"image": "busybox"}, logs="index.html saved\n"))
    report = helm("test", "shop", "--logs", "--filter=name=shop-test-connection")
    assert "Succeeded" in report
    assert "index.html saved" in report

    rendered = yaml.safe_load_all(helm.chart("template", "--validate"))
    assert {"Widget", "Ingress", "HorizontalPodAutoscaler"} <= {each["kind"] for each in rendered}

    helm("uninstall", "shop", *WAIT)
    assert running(fake_cluster) == []
    for kind in ("secrets", "widgets", "hpa", "ingresses", "pdb", "replicasets", "controllerrevisions"):
        assert names(fake_cluster, kind) == []
    assert names(fake_cluster, "pvc") == ["data-db-0", "data-db-1"]


def test_a_failed_upgrade_is_rolled_back(helm, fake_cluster):
    fake_cluster.apply(behavior("bad-migration", {"image": "migrate:2"}, outcome="Failed"))
    fake_cluster.apply(behavior("bad-tag", {"image": "shop:typo"}, outcome="ImagePullBackOff"))
    helm.chart("install", *WAIT)
    before = running(fake_cluster)

    error = helm.chart("upgrade", helm.atomic, "--timeout=60s", "--set=schema=2,image.tag=2", fails=True)
    assert "pre-upgrade hooks failed" in error
    assert running(fake_cluster) == before
    assert helm.history()[1:] == ["failed", "deployed"]

    helm.chart("upgrade", helm.atomic, "--timeout=5s", "--set=image.tag=typo", fails=True)
    assert any("shop:typo" in event["message"] for event in fake_cluster.list("events", fields="reason=Failed"))
    assert running(fake_cluster) == before
    assert helm.history()[3:] == ["failed", "deployed"]


def test_the_page(fake_cluster, tmp_path):
    tools.require("helm")
    run_page("helm.md", fake_cluster, tmp_path)


def test_the_chart_of_metrics_server_takes_over_its_api_service(helm, fake_cluster, tmp_path):
    spec = {"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
    spec["service"] = {"namespace": "kube-system", "name": "metrics-server"}
    fake_cluster.kubectl("run", "metrics-server", "-n", "kube-system", "--image=metrics", "--port=443", "--expose")
    kind = {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}
    (tmp_path / "metrics" / "templates").mkdir(parents=True)
    (tmp_path / "metrics" / "Chart.yaml").write_text("{apiVersion: v2, name: metrics-server, version: 1.0.0}")
    (tmp_path / "metrics" / "templates" / "apiservice.yaml").write_text(
        yaml.safe_dump(kind | {"metadata": {"name": "v1beta1.metrics.k8s.io"}, "spec": spec})
    )

    helm("install", "metrics-server", "./metrics", "--namespace=kube-system")

    fake_cluster.settle()
    assert fake_cluster.condition("apiservice/v1beta1.metrics.k8s.io", "Available")["status"] == "True"
    assert "CPU" in fake_cluster.kubectl("top", "nodes")
