"""The same tests run on a real cluster, each in a namespace of its own."""

import asyncio
import os

import pytest
from kubernetes import client, config
from kubernetes_asyncio import client as async_client
from kubernetes_asyncio import config as async_config

from conformance import tools
from fakeapi import ApiError
from fakeapi.testing.isolation import redirect
from fakeapi.testing.remote import RemoteCluster
from fakeapi.testing.simulator_only import NeedsSimulator

SETTINGS = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": "default"}}
USER_TESTS = f"""
import pytest

def test_portable(fake_cluster):
    fake_cluster.apply({SETTINGS})
    assert fake_cluster.wait_for("configmap/settings")["metadata"]["namespace"].startswith("fakeapi-")

@pytest.mark.asyncio
async def test_portable_async(async_fake_cluster):
    assert await async_fake_cluster.list("configmaps", fields="metadata.name=settings") == []

def test_simulated(fake_cluster):
    fake_cluster.clock.advance(1)

@pytest.fixture
def broken_image(fake_cluster):
    fake_cluster.pod_behavior(outcome="ImagePullBackOff")

def test_simulated_in_a_fixture(broken_image):
    pass
"""


@pytest.fixture
def kubeconfig(control_plane, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tools.BIN), prepend=os.pathsep)
    control_plane.write_kubeconfig(path := tmp_path / "kubeconfig")
    return path


def test_a_fresh_namespace_stands_in_for_default(kubeconfig):
    before = kubeconfig.read_bytes()
    with RemoteCluster(kubeconfig) as observer:
        with RemoteCluster(kubeconfig) as cluster:
            cluster.apply(SETTINGS)
            own = cluster.get("configmap/settings")["metadata"]["namespace"]
            cluster.kubectl("create", "configmap", "a", "-n", "default")
            cluster.oc("create", "configmap", "b")
            body = {"metadata": {"name": "c", "namespace": "default"}}
            client.CoreV1Api(cluster.api_client()).create_namespaced_config_map("default", body)
            with redirect.as_default(cluster._access):
                config.load_incluster_config()
                client.CoreV1Api().create_namespaced_config_map("default", {"metadata": {"name": "d"}})
                asyncio.run(create_with_asyncio("e"))
            cluster.delete("configmap/settings")
            cluster.wait_for_deletion("configmap/settings")
            found = observer.list("configmaps", namespace=own, fields="metadata.name!=kube-root-ca.crt")
            assert [obj["metadata"]["name"] for obj in found] == list("abcde")
        if namespace := observer.list("namespaces", fields=f"metadata.name={own}"):
            assert namespace[0]["status"]["phase"] == "Terminating"
    assert own.startswith("fakeapi-") and kubeconfig.read_bytes() == before


async def create_with_asyncio(name):
    async_config.load_incluster_config()
    async with async_client.ApiClient() as api:
        await async_client.CoreV1Api(api).create_namespaced_config_map("default", {"metadata": {"name": name}})


def test_refusals_are_those_of_a_cluster(kubeconfig):
    with RemoteCluster(kubeconfig) as cluster:
        for code, call in [
            (404, lambda: cluster.get("configmap/missing")),
            (404, lambda: cluster.wait_for("nonsense/missing")),
            (422, lambda: cluster.apply(SETTINGS | {"data": {"not a key": ""}})),
        ]:
            with pytest.raises(ApiError) as refused:
                call()
            assert refused.value.code == code
        cluster.apply(SETTINGS)
        assert cluster.condition("configmap/settings", "Ready") is None
        with pytest.raises(TimeoutError, match="no condition Ready"):
            cluster.wait_for("configmap/settings", condition="Ready", timeout=0)
        with pytest.raises(NeedsSimulator, match="applying a Fault"):
            cluster.apply({"apiVersion": "fakeapi.test/v1", "kind": "Fault", "metadata": {"name": "all"}})
        with pytest.raises(NeedsSimulator, match="outside the test's namespace"):
            cluster.delete("namespace/default")
        for name in ("settle", "pod_behavior", "fault", "on_exec", "snapshot", "restore", "reset", "requests"):
            with pytest.raises(NeedsSimulator, match=name):
                getattr(cluster, name)


def test_the_plugin_skips_what_needs_the_simulator(kubeconfig, pytester):
    pytester.makepyfile(USER_TESTS)
    result = pytester.runpytest_subprocess("-rs", "-p", "no:hypothesispytest", f"--fakeapi-kubeconfig={kubeconfig}")
    result.assert_outcomes(passed=2, skipped=2)
    result.stdout.fnmatch_lines(["*clock.advance needs the simulator*"])
