"""A suite for pytest-kind and pykube. test_pythons.py runs it in an environment that has them."""

import subprocess
import sys

import pykube
import pytest

IN_CLUSTER = (
    "import pykube; print(len(pykube.Node.objects(pykube.HTTPClient(pykube.KubeConfig.from_service_account()))))"
)


def test_the_fixture_of_pytest_kind(kind_cluster):
    kind_cluster.load_docker_image("shop:1")
    kind_cluster.kubectl("create", "deployment", "web", "--image=shop:1")
    kind_cluster.kubectl("rollout", "status", "deployment/web")
    (pod,) = pykube.Pod.objects(kind_cluster.api).filter(selector="app=web")
    assert (pod.ready, pod.obj["spec"]["nodeName"]) == (True, "kind-control-plane")


@pytest.mark.parametrize("load", ["from_env", "from_service_account"])
def test_pykube_finds_the_fake(fake_cluster, load):
    assert len(pykube.Node.objects(pykube.HTTPClient(getattr(pykube.KubeConfig, load)()))) == 3


def test_pykube_finds_the_fake_in_a_child_process(fake_cluster):
    assert subprocess.check_output([sys.executable, "-c", IN_CLUSTER], text=True) == "3\n"
