import pytest

from conformance.client import Connection, Server


@pytest.fixture
def fault(fake_cluster):
    def fault(name="trouble", **spec):
        fake_cluster.apply({"apiVersion": "fakeapi.test/v1", "kind": "Fault", "metadata": {"name": name}, "spec": spec})

    return fault


@pytest.fixture
def hits(fake_cluster):
    return lambda name="trouble": fake_cluster.get(f"fault/{name}")["status"]["hits"]


@pytest.fixture
def watch(fake_cluster):
    """Opens a watch on a connection of its own, and returns the unread reply."""
    connections = []

    def watch(path, query=""):
        connections.append(Connection(Server.from_kubeconfig(fake_cluster.kubeconfig)))
        return connections[-1].open("GET", f"{path}?watch=1&{query}")

    yield watch
    for connection in connections:
        connection.close()
