"""What suites that were written for kind assume."""

import pytest

from fakeapi import Cluster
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
