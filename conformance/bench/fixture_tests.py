"""The tests that `fixture.py` repeats and times. No other run collects them."""

import contextlib

from conformance.client import Connection, Server
from conformance.harness.kinds import CONFIG_MAPS
from conformance.harness.manifests import config_map, deployment


def test_first_request(fake_cluster, repeat):
    """The name is always the same, so a cluster that is not clean refuses it."""
    with contextlib.closing(Connection(Server.from_kubeconfig(fake_cluster.kubeconfig))) as api:
        assert api.send("POST", CONFIG_MAPS.path("default"), config_map("settings")).code == 201


def test_rollout(fake_cluster, repeat):
    fake_cluster.apply(deployment("web", "shop:1", replicas=3))
    fake_cluster.apply(deployment("web", "shop:2", replicas=3))
    status = fake_cluster.get("deployment/web")["status"]
    assert (status["observedGeneration"], status["updatedReplicas"], status["availableReplicas"]) == (2, 3, 3)
