from contextlib import closing

import pytest

from conformance.client import Connection, Server
from fakeapi import Cluster
from fakeapi.cli import main


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "40")
    with Cluster(seed=1, frozen=True) as cluster:
        monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
        yield cluster


@pytest.fixture
def fakeapi(cluster, capsys):
    """Runs the command. Returns its output, or its error where a status is expected."""

    def run(words, status=0):
        cluster.settle()
        returned, (out, err) = main(words.split()), capsys.readouterr()
        assert (returned, out if status else err) == (status, "")
        return err if status else out

    return run


@pytest.fixture
def http(cluster):
    with closing(Connection(Server.from_kubeconfig(cluster.kubeconfig), timeout=20)) as connection:
        yield connection
