import json
import os
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
from kubernetes import client

from fakeapi import ApiError, Cluster
from fakeapi.cluster import control_plane
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.runtime import manager
from fakeapi.runtime.controller import Controller
from tests.support import manifests

WEB = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1"}]}
"""


def config_map(name, **metadata):
    return manifests.with_metadata(manifests.config_map(name), **metadata)


def names(objects):
    return [obj["metadata"]["name"] for obj in objects]


def test_references_resolve_as_in_kubectl(fake_cluster):
    fake_cluster.apply(WEB)
    for kind in ("deployment", "deploy", "Deployment", "deployments.apps", "deployments.v1.apps", "deploy.apps"):
        assert fake_cluster.get(f"{kind}/web")["kind"] == "Deployment"
    assert fake_cluster.get("ns/default", namespace="ignored")["kind"] == "Namespace"
    assert {event["apiVersion"] for event in fake_cluster.list("events")} == {"v1"}
    with pytest.raises(ApiError, match='resource type "deploymnet"; did you mean "deployments"'):
        fake_cluster.get("deploymnet/web")
    with pytest.raises(ValueError, match="such as 'deployment/web'"):
        fake_cluster.get("web")
    with pytest.raises(ApiError, match='"web" not found') as missing:
        fake_cluster.get("deploy/web", namespace="kube-system")
    assert missing.value.code == 404


def test_reads_are_selected_copies(fake_cluster):
    fake_cluster.apply(
        [config_map("a", labels={"x": "1"}), config_map("b", namespace="kube-public", labels={"x": "1"})]
    )
    assert names(fake_cluster.list("cm", labels="x=1")) == ["a"]
    assert names(fake_cluster.list("cm", labels={"x": "1"}, namespace=None)) == ["a", "b"]
    assert names(fake_cluster.list("cm", fields="metadata.name=b", namespace="kube-public")) == ["b"]
    fake_cluster.get("cm/a")["metadata"]["labels"].clear()
    assert fake_cluster.get("cm/a")["metadata"]["labels"] == {"x": "1"}


def test_kubectl_is_followed_by_a_settled_cluster(fake_cluster, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert fake_cluster.kubectl("apply", "-f", "-", input=WEB) == "deployment.apps/web created\n"
    assert fake_cluster.condition("deploy/web", "Available")["status"] == "True"
    assert fake_cluster.condition("deploy/web", "ReplicaFailure") is None
    assert not list(tmp_path.iterdir())


def test_failures_of_programs_show_the_cause(fake_cluster, monkeypatch, tmp_path):
    with pytest.raises(subprocess.CalledProcessError, match='configmaps "absent" not found'):
        fake_cluster.oc("get", "cm", "absent")
    with pytest.raises(TypeError, match="must be a string or a path, not 3"):
        fake_cluster.kubectl("scale", "--replicas", 3)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="kubectl is not on PATH"):
        fake_cluster.kubectl("version")


def test_the_clock_moves_only_forward():
    with Cluster(frozen=True) as cluster:
        start = cluster.clock.now()
        cluster.clock.advance(1)
        cluster.clock.advance(timedelta(minutes=10))
        for span in (-1, float("inf"), float("nan")):
            with pytest.raises(ValueError, match="finite and not negative"):
                cluster.clock.advance(span)
        assert cluster.clock.now() == start + 601


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"node": 1}, "no option 'node'"),
        ({"nodes": "3"}, "nodes must be a whole number"),
        ({"nodes": -1}, "nodes must be between"),
        ({"port": 70000}, "port must be between"),
        ({"pace": "fast"}, "'instant' or 'real'"),
        ({"controllers": ["deployment"]}, "controllers must be True or False"),
        ({"disable_controller": "nothing"}, "no controller is named nothing; there are: "),
        ({"load": 3}, "expected a path"),
    ],
)
def test_wrong_arguments(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message), Cluster(**keywords):
        pass


def test_a_cluster_that_is_not_running_says_so():
    with Cluster() as closed:
        pass
    for cluster in (Cluster(), closed):
        with pytest.raises(RuntimeError, match="not running"):
            cluster.list("pods")


def test_many_clusters_are_independent_and_leave_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    threads, descriptors = set(threading.enumerate()), set(os.listdir("/dev/fd"))
    with ExitStack() as stack:
        clusters = [stack.enter_context(Cluster(host="localhost")) for _ in range(5)]
        for n, cluster in enumerate(clusters):
            cluster.apply(config_map(f"only-{n}", labels={"mine": ""}))
        for n, cluster in enumerate(clusters):
            assert names(cluster.list("cm", labels="mine")) == [f"only-{n}"]
    with pytest.raises(ApiError), Cluster(load=config_map("Not A Name")):
        pass
    assert set(threading.enumerate()) <= threads
    assert len(os.listdir("/dev/fd")) <= len(descriptors)
    assert not list(tmp_path.iterdir())


def test_api_client(fake_cluster):
    client.CoreV1Api(fake_cluster.api_client()).create_namespaced_config_map("default", config_map("made"))
    assert fake_cluster.get("cm/made")["kind"] == "ConfigMap"


def test_a_seed_and_a_frozen_clock_repeat_everything():
    def history(seed):
        with Cluster(seed=seed, frozen=True, load=WEB) as cluster:
            cluster.apply(WEB.replace("web:1", "web:2"))
            return [cluster.list(kind) for kind in ("pods", "rs", "deploy", "events")]

    first = history(1)
    assert len(first[0]) == 3
    assert json.dumps(first) == json.dumps(history(1))
    assert names(first[0]) != names(history(2)[0])


def cluster_with(monkeypatch, reconcile):
    faulty = type("Faulty", (Controller,), {"name": "faulty", "resource": CONFIG_MAPS, "reconcile": reconcile})
    monkeypatch.setattr(control_plane, "installed_controllers", lambda: [faulty])
    return Cluster(frozen=True)


def test_settle_raises_what_a_controller_raised(monkeypatch):
    async def reconcile(self, key):
        if key[1] == "bad":
            raise ZeroDivisionError("a bug")

    with cluster_with(monkeypatch, reconcile) as cluster:
        client.CoreV1Api(cluster.api_client()).create_namespaced_config_map("default", config_map("bad"))
        with pytest.raises(ZeroDivisionError, match="a bug") as raised:
            cluster.settle()
        assert "faulty" in raised.value.__notes__[0]


def test_a_loop_that_never_settles_names_its_keys(monkeypatch):
    async def reconcile(self, key):
        if key[1] == "restless":
            self.enqueue(key)

    with (
        cluster_with(monkeypatch, reconcile) as cluster,
        pytest.raises(manager.NeverSettles, match="faulty default/restless"),
    ):
        cluster.apply(config_map("restless"))


def test_a_kubeconfig_of_ours_is_private_replaced_and_removed(tmp_path):
    path = tmp_path / "new" / "config"
    with Cluster(kubeconfig=path) as first:
        assert (first.kubeconfig, path.stat().st_mode & 0o777) == (path, 0o600)
        first.kubectl("config", "set-context", "--current", "--namespace=other")
        stale = path.read_bytes()
    assert not list(path.parent.iterdir())
    for leftover in (stale, b""):
        path.write_bytes(leftover)
        with Cluster(kubeconfig=path) as second:
            assert second.url in path.read_text()


def test_a_kubeconfig_with_anything_of_the_users_is_kept(tmp_path):
    path = tmp_path / "config"
    with Cluster(kubeconfig=path) as cluster:
        cluster.kubectl("config", "set-cluster", "mine", "--server=https://mine.invalid")
    for content in (path.read_bytes(), b"notes", b"clusters: []", b"\xff"):
        path.write_bytes(content)
        with pytest.raises(FileExistsError, match="not a kubeconfig that fakeapi wrote"), Cluster(kubeconfig=path):
            pass
        assert path.read_bytes() == content


def test_openshift_is_served_unless_switched_off(fake_cluster):
    fake_cluster.oc("create", "deploymentconfig", "app", "--image=app:1")
    assert fake_cluster.get("dc/app")["apiVersion"] == "apps.openshift.io/v1"
    with Cluster(openshift=False, nodes=1) as plain:
        assert len(plain.list("nodes")) == 1
        with pytest.raises(ApiError, match='resource type "dc"'):
            plain.list("dc")
