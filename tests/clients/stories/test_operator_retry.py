"""An operator reads, changes and writes back a custom object, and starts over on a conflict."""

import pytest
from kubernetes import client, config

SHOP = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}},
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: example.com/v1
kind: Database
metadata: {name: shop}
"""


def mark_ready(name, meanwhile=lambda: None):
    """The code under test. It names no cluster."""
    config.load_config()
    api, where = client.CustomObjectsApi(), ("example.com", "v1", "default", "databases", name)
    for attempts_left in (2, 1, 0):
        database = api.get_namespaced_custom_object(*where)
        meanwhile()
        try:
            api.replace_namespaced_custom_object_status(*where, database | {"status": {"phase": "Ready"}})
            return
        except client.ApiException as error:
            if error.status != 409 or not attempts_left:
                raise


def updates(cluster):
    return [request.status for request in cluster.requests.where(verb="update", resource="databases")]


def test_it_retries_after_conflicts(fake_cluster):
    fake_cluster.apply(SHOP)
    fake_cluster.fault(verbs="update", resources="databases/status", status=409, times=2)

    mark_ready("shop")

    assert updates(fake_cluster) == [409, 409, 200]
    assert fake_cluster.get("database/shop")["status"] == {"phase": "Ready"}


def test_it_gives_up_in_the_end(fake_cluster):
    fake_cluster.apply(SHOP)
    fake_cluster.fault(verbs="update", resources="databases/status", status=409)

    with pytest.raises(client.ApiException, match="the object has been modified"):
        mark_ready("shop")

    assert "status" not in fake_cluster.get("database/shop")


def test_it_reads_again_after_a_real_conflict(fake_cluster):
    fake_cluster.apply(SHOP)

    mark_ready("shop", meanwhile=lambda: fake_cluster.apply(SHOP + "spec: {size: large}"))

    assert updates(fake_cluster) == [409, 200]
    database = fake_cluster.get("database/shop")
    assert (database["spec"], database["status"]) == ({"size": "large"}, {"phase": "Ready"})
