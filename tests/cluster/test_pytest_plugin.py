import subprocess
import sys

USER_TESTS = """
import os
import subprocess

import pytest
from kubernetes import client, config

OWN = os.environ["KUBECONFIG"]
config.load_kube_config()
EARLY = client.CoreV1Api()


@pytest.mark.parametrize("round", [1, 2])
def test_every_default_leads_to_a_clean_fake(fake_cluster, round):
    client.CoreV1Api().create_namespace({"metadata": {"name": "once"}})
    config.load_kube_config()
    assert client.CoreV1Api().api_client.configuration.host == fake_cluster.url
    subprocess.run(["kubectl", "get", "namespace", "once"], check=True)
    assert "KUBERNETES_SERVICE_HOST" not in os.environ
    with pytest.raises(RuntimeError, match="configured before the fixture"):
        EARLY.list_namespace()


def test_everything_is_put_back():
    assert (os.environ["KUBECONFIG"], os.environ["KUBERNETES_SERVICE_HOST"]) == (OWN, "127.0.0.1")
    assert "KUBECACHEDIR" not in os.environ
    assert config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION == OWN
    for api in (EARLY, client.CoreV1Api()):
        assert "once" not in [namespace.metadata.name for namespace in api.list_namespace().items]
"""

LATE_IMPORT = """
import os, sys
from fakeapi import Cluster
from fakeapi.cluster import blocking, clients

with Cluster() as cluster, clients.as_default(blocking.access_to(cluster)):
    from kubernetes.config import kube_config
    assert kube_config.KUBE_CONFIG_DEFAULT_LOCATION == str(cluster.kubeconfig)
print(kube_config.KUBE_CONFIG_DEFAULT_LOCATION)
"""


def test_the_fixture_hides_the_users_cluster(pytester, fake_cluster, monkeypatch):
    """The outer cluster plays the user's own."""
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.delenv("KUBECACHEDIR")
    pytester.makepyfile(USER_TESTS)
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=3)


def test_a_client_first_imported_under_the_fixture_forgets_it(monkeypatch):
    monkeypatch.setenv("KUBECONFIG", "the-users-own")
    assert subprocess.check_output([sys.executable, "-c", LATE_IMPORT], text=True) == "the-users-own\n"


def test_the_plugin_loads_nothing_else():
    script = "import sys, fakeapi.pytest_plugin; print(*sorted(name for name in sys.modules if 'fakeapi.' in name))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "fakeapi.pytest_plugin\n"
