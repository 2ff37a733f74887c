"""dump.yaml is what `kubectl get all,cm,sa -o yaml` printed for one namespace of a real control plane."""

from pathlib import Path

import pytest
import yaml

from fakeapi import Cluster
from fakeapi.meta.errors import ApiError

TEXT = Path(__file__).with_name("dump.yaml").read_text()
NAMESPACE = "shop"


def items(text=TEXT, *kinds):
    return [obj for obj in yaml.load(text, yaml.CSafeLoader)["items"] if not kinds or obj["kind"] in kinds]


def uids(objects):
    return {obj["metadata"]["uid"] for obj in objects}


def live(cluster, *kinds):
    return [obj for kind in kinds for obj in cluster.list(kind, namespace=NAMESPACE)]


@pytest.mark.parametrize("options", [{}, {"seed": 1, "frozen": True}])
def test_nothing_is_replaced_doubled_or_collected(options):
    with Cluster(load=TEXT, **options) as cluster:
        cluster.clock.advance(100)
        cluster.apply(TEXT)
        assert uids(live(cluster, "pods", "rs", "jobs")) == uids(items(TEXT, "Pod", "ReplicaSet", "Job"))
        assert cluster.get("deploy/web", namespace=NAMESPACE)["status"]["availableReplicas"] == 2
        cluster.delete("deploy/web", namespace=NAMESPACE)
        assert not cluster.list("pods", namespace=NAMESPACE, labels="app=web")


def test_unknown_nodes_and_foreign_addresses(fake_cluster):
    text = TEXT.replace("node-", "worker-").replace("10.96.", "172.30.")
    fake_cluster.apply(text)
    fake_cluster.clock.advance(400)
    assert uids(live(fake_cluster, "pods")) >= uids(items(text, "Pod"))
    assert {pod["status"]["phase"] for pod in live(fake_cluster, "pods")} == {"Running", "Succeeded"}
    fake_cluster.kubectl("-n", NAMESPACE, "label", "service/web", "tier=front")
    assert fake_cluster.get("service/web", namespace=NAMESPACE)["spec"]["clusterIP"].startswith("172.30.")


def test_an_address_that_is_taken_is_chosen_again(fake_cluster):
    (service,) = items(TEXT, "Service")
    service["spec"] |= {"clusterIP": "10.96.0.1", "clusterIPs": ["10.96.0.1"]}
    fake_cluster.apply(service)
    assert fake_cluster.get("service/web", namespace=NAMESPACE)["spec"]["clusterIP"] != "10.96.0.1"


def test_pods_outlive_owners_that_the_dump_lacks(fake_cluster):
    fake_cluster.apply(pods := items(TEXT, "Pod"))
    assert uids(live(fake_cluster, "pods")) == uids(pods)


def test_objects_that_the_cluster_has_already(fake_cluster):
    own = fake_cluster.get("cm/kube-root-ca.crt")
    root_ca, account = items(TEXT.replace("namespace: shop", "namespace: default"), "ConfigMap", "ServiceAccount")
    fake_cluster.apply([root_ca, account | {"imagePullSecrets": [{"name": "registry"}]}])
    assert fake_cluster.get("cm/kube-root-ca.crt") == own
    assert {"name": "registry"} in fake_cluster.get("sa/default")["imagePullSecrets"]


def test_an_invalid_object_keeps_the_whole_dump_out(fake_cluster):
    with pytest.raises(ApiError, match=r"items\[\d+\]: .*spec.replicas"):
        fake_cluster.apply(TEXT.replace("replicas: 1\n", "replicas: -1\n"))
    assert not live(fake_cluster, "pods")
