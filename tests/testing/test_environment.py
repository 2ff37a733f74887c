"""The clients find the fake behind a proxy, and by their in-cluster configuration in a child process."""

import os
import socket
import subprocess
import sys

import kr8s
import kubernetes
import lightkube
import pytest
from lightkube.resources.core_v1 import Node

IN_CLUSTER = """
import asyncio, kubernetes, kubernetes_asyncio, lightkube, sitecustomize
from lightkube.resources.core_v1 import Node

async def count():
    kubernetes_asyncio.config.load_incluster_config()
    async with kubernetes_asyncio.client.ApiClient() as client:
        return len((await kubernetes_asyncio.client.CoreV1Api(client).list_node()).items)

kubernetes.config.load_incluster_config()
nodes = lightkube.Client(lightkube.KubeConfig.from_service_account()).list(Node)
print(len(kubernetes.client.CoreV1Api().list_node().items), asyncio.run(count()), len(list(nodes)), sitecustomize.OWN)
"""


@pytest.fixture(autouse=True)
def dead_proxy(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("OWN = 'kept'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("NO_PROXY", "example.com")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for name in ("HTTPS_PROXY", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{silent.getsockname()[1]}")
        yield


def test_in_this_process(fake_cluster):
    assert os.environ["no_proxy"] == "example.com,127.0.0.1"
    kubernetes.config.load_kube_config()
    assert len(kubernetes.client.CoreV1Api().list_node().items) == 3
    assert len(list(lightkube.Client().list(Node))) == len(list(kr8s.get("nodes"))) == 3


def test_in_a_child_process(fake_cluster):
    assert subprocess.check_output([sys.executable, "-c", IN_CLUSTER], text=True) == "3 3 3 kept\n"
