"""Each write knows who made it and when, and no client can pass for a controller."""

import pytest

from fakeapi import Cluster
from tests.support.manifests import deployment, pod

DEPLOYER = "system:serviceaccount:kube-system:deployer-controller"


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ("?fieldManager=openshift-deploy", {}),
        ("", {"User-Agent": "openshift-deploy"}),
        ("", {"User-Agent": "openshift-controller-manager"}),
        ("", {"Impersonate-User": DEPLOYER, "Impersonate-Group": "system:masters"}),
    ],
)
def test_no_claim_gets_a_pod_past_pod_security(fake_cluster, http, query, headers):
    fake_cluster.kubectl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")

    reply = http.send("POST", f"/api/v1/namespaces/default/pods{query}", pod("root", hostPID=True), headers)

    assert (reply.code, "violates PodSecurity" in reply.body["message"]) == (403, True)


def test_the_history_has_the_actor_and_the_time_of_each_write():
    with Cluster(frozen=True) as cluster:
        cluster.clock.advance(90)
        cluster.apply(deployment("web"))
        tables, now = cluster._live.instance.plane.registry.store.tables, cluster.clock.now()
        first = [tables[name].since(0)[0] for name in ("deployments.apps", "replicasets.apps", "pods")]

    assert [(change.actor.name.rpartition(":")[2], change.actor.controller, change.time) for change in first] == [
        ("admin", "", now),
        ("deployment-controller", "deployment", now),
        ("replicaset-controller", "replicaset", now),
    ]
