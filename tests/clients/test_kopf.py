"""An operator in a process of its own, with only the rights of its service account."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.shop import WIDGETS, widget

ACCESS = """
apiVersion: v1
kind: ServiceAccount
metadata: {name: operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: operator}
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events, configmaps], verbs: [create]}
  - {apiGroups: [example.com], resources: [widgets, widgets/status], verbs: [list, watch, patch]}
  - {apiGroups: [apps], resources: [deployments, deployments/scale], verbs: [create, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: operator}
subjects: [{kind: ServiceAccount, name: operator, namespace: default}]
"""


@pytest.fixture
def operator_log(fake_cluster, tmp_path):
    fake_cluster.apply([WIDGETS, ACCESS])
    kubeconfig = fake_cluster.kubeconfig_for(service_account="operator")
    source, log = Path(__file__).with_name("widget_operator.py"), tmp_path / "operator.log"
    command = [sys.executable, "-m", "kopf", "run", "--namespace=default", source]
    environment = os.environ | {"KUBECONFIG": str(kubeconfig), "HOME": str(tmp_path)}
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
        try:
            yield log
        finally:
            process.kill()
            print(log.read_text())


def test_an_operator_creates_updates_and_deletes(fake_cluster, operator_log):
    def wait(reference, *conditions):
        fake_cluster.kubectl("wait", reference, *(f"--for={each}" for each in conditions), "--timeout=90s")

    fake_cluster.apply(widget(replicas=2))
    wait("widget/web", "jsonpath={.status.replicas}=2")
    wait("widget/web", "jsonpath={.status.created.child}")
    owner, child = fake_cluster.get("widget/web"), fake_cluster.get("deployment/web")
    assert owner["status"]["created"]["child"] == child["metadata"]["uid"]
    assert owner["metadata"]["finalizers"] == ["kopf.zalando.org/KopfFinalizerMarker"]
    assert [each["uid"] for each in child["metadata"]["ownerReferences"]] == [owner["metadata"]["uid"]]

    fake_cluster.kubectl("scale", "widget/web", "--replicas=3")
    wait("widget/web", "jsonpath={.status.replicas}=3")
    assert len(fake_cluster.list("pods")) == 3
    assert "making its Deployment" in fake_cluster.kubectl("events", "--for=widget/web")

    fake_cluster.kubectl("delete", "widget/web", "--timeout=90s")
    assert fake_cluster.get("configmap/web-farewell")
    assert fake_cluster.list("deployments") == fake_cluster.list("pods") == []
    assert [line for line in operator_log.read_text().splitlines() if "[ERROR" in line or "[WARNING" in line] == []
