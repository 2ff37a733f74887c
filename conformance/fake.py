"""A fakeapi cluster set up like the real control plane that it is compared with."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import fakeapi
from conformance.client import Connection, Server
from conformance.real import NODES
from conformance.real.kubelet import FATES


@contextlib.contextmanager
def fake_cluster(*, disable_controller: Sequence[str] = (), **options: Any) -> Iterator[Server]:
    """Without the controllers that the real side lacks. With no provisioner, it has no default StorageClass."""
    absent = "provisioner", "node-lifecycle", "ingress-address", "metrics-server", *disable_controller
    with fakeapi.Cluster(seed=1, nodes=NODES, openshift=False, disable_controller=absent, **options) as cluster:
        server = Server.from_kubeconfig(cluster.kubeconfig)
        with contextlib.closing(Connection(server)) as connection:
            connection.call("DELETE", "/apis/storage.k8s.io/v1/storageclasses/standard")
            for tag, fate in FATES.items():
                behavior = {
                    "apiVersion": "fakeapi.test/v1",
                    "kind": "PodBehavior",
                    "metadata": {"name": tag},
                    "spec": {"match": {"image": f"*:{tag}"}, **fate},
                }
                connection.call("POST", "/apis/fakeapi.test/v1/podbehaviors", behavior)
        yield server
