"""The simulated provisioner, and what else the real side of the conformance tests cannot show."""

import pytest

from fakeapi import Cluster
from tests.support.pages import run_page

DEFAULT = {"storageclass.kubernetes.io/is-default-class": "true"}


def claim(name="data", size="1Gi", **spec):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}, **spec}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec}


def storage_class(name, provisioner="ebs.csi.aws.com", annotations=None, **fields):
    head = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass"}
    return head | {"metadata": {"name": name, "annotations": annotations or {}}, "provisioner": provisioner, **fields}


def local_volume(node):
    term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": "local"}
    spec |= {"local": {"path": "/disk"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"on-{node}"}, "spec": spec}


def consumer(**spec):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    spec = {"containers": [{"name": "main", "image": "db:1"}], "volumes": volumes, **spec}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db"}, "spec": spec}


def phase(cluster):
    return cluster.get("pvc/data")["status"]["phase"]


def test_the_page(fake_cluster, tmp_path):
    run_page("storage.md", fake_cluster, tmp_path)


def test_a_claim_gets_a_volume_that_grows_with_it(fake_cluster):
    fake_cluster.apply(claim())
    fake_cluster.apply(claim(size="3Gi"))
    data, [volume] = fake_cluster.get("pvc/data"), fake_cluster.list("pv")
    assert data["spec"]["volumeName"] == volume["metadata"]["name"] == f"pvc-{data['metadata']['uid']}"
    assert data["status"] == {"phase": "Bound", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "3Gi"}}
    assert (volume["status"]["phase"], volume["spec"]["capacity"]) == ("Bound", {"storage": "3Gi"})
    reasons = [event["reason"] for event in fake_cluster.list("events", fields="involvedObject.name=data")]
    assert reasons == [
        "ExternalProvisioning",
        "Provisioning",
        "ProvisioningSucceeded",
        "Resizing",
        "VolumeResizeSuccessful",
    ]


@pytest.mark.parametrize(("policy", "left"), [("Delete", []), ("Retain", ["Released"])])
def test_the_class_decides_what_outlives_a_claim(fake_cluster, policy, left):
    fake_cluster.apply(claim(storageClassName="gp3"))
    assert phase(fake_cluster) == "Pending"
    fake_cluster.apply(storage_class("gp3", "kubernetes.io/aws-ebs", reclaimPolicy=policy))
    assert phase(fake_cluster) == "Bound"
    fake_cluster.kubectl("delete", "pvc", "data")
    assert [volume["status"]["phase"] for volume in fake_cluster.list("pv")] == left


def test_a_newer_default_class_wins_and_reaches_waiting_claims(fake_cluster):
    fake_cluster.apply(storage_class("tier-1", annotations=DEFAULT))
    fake_cluster.apply(claim("first"))
    assert fake_cluster.get("pvc/first")["spec"]["storageClassName"] == "tier-1"
    fake_cluster.kubectl("delete", "sc", "--all")
    fake_cluster.apply(claim())
    assert phase(fake_cluster) == "Pending"
    fake_cluster.apply(storage_class("tier-2", annotations=DEFAULT))
    assert (phase(fake_cluster), fake_cluster.get("pvc/data")["spec"]["storageClassName"]) == ("Bound", "tier-2")


def test_provisioning_waits_for_the_first_consumer(fake_cluster):
    fake_cluster.apply(storage_class("late", volumeBindingMode="WaitForFirstConsumer"))
    fake_cluster.apply(claim(storageClassName="late"))
    assert phase(fake_cluster) == "Pending"
    fake_cluster.apply(consumer())
    node = fake_cluster.get("pvc/data")["metadata"]["annotations"]["volume.kubernetes.io/selected-node"]
    assert (phase(fake_cluster), node) == ("Bound", fake_cluster.get("pod/db")["spec"]["nodeName"])


def test_a_consumer_gets_the_local_volume_of_its_node(fake_cluster):
    nodes = [node["metadata"]["name"] for node in fake_cluster.list("nodes")]
    fake_cluster.apply(storage_class("local", "kubernetes.io/no-provisioner", volumeBindingMode="WaitForFirstConsumer"))
    fake_cluster.apply(claim(storageClassName="local"))
    fake_cluster.apply(consumer(nodeSelector={"kubernetes.io/hostname": nodes[-1]}))
    for node in nodes:
        assert phase(fake_cluster) == "Pending"
        fake_cluster.apply(local_volume(node))
    assert fake_cluster.get("pvc/data")["spec"]["volumeName"] == f"on-{nodes[-1]}"


def test_without_the_provisioner_a_claim_waits():
    with Cluster(frozen=True, seed=1, disable_controller="provisioner") as cluster:
        cluster.apply(claim())
        assert (phase(cluster), cluster.list("pv")) == ("Pending", [])
