"""What the comparison with a real server cannot show: `Cluster`, its options, and the controllers over custom kinds."""

import asyncio

import pytest
import yaml

from conformance.harness.webhook import Webhook
from fakeapi import ApiError, Cluster
from fakeapi.auth.keyring import Keyring
from fakeapi.cluster.control_plane import ControlPlane
from fakeapi.meta.settings import Settings
from fakeapi.resources.apiextensions.definition import DEFINITIONS
from fakeapi.resources.apiextensions.serving import serve_definitions
from fakeapi.rest.interfaces import Call
from tests.support.pages import run_page

SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
V1 = {"name": "v1", "served": True, "storage": True, "schema": SCHEMA}
CRD = "crd/casks.example.com"


def definition(plural="casks", kind="Cask", group="example.com", **more):
    spec = {"group": group, "scope": "Namespaced", "names": {"plural": plural, "kind": kind}, "versions": [V1]} | more
    head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    return head | {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}


def cask(name, **metadata):
    return {"apiVersion": "example.com/v1", "kind": "Cask", "metadata": {"name": name} | metadata}


def owned_by(owner):
    named = {name: owner["metadata"][name] for name in ("name", "uid")}
    return {"ownerReferences": [{"apiVersion": owner["apiVersion"], "kind": owner["kind"]} | named]}


def names(cluster, kind, **options):
    return [each["metadata"]["name"] for each in cluster.list(kind, **options)]


def test_a_folder_may_hold_the_definition_after_its_objects(fake_cluster, tmp_path):
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(cask("one") | {"spec": {"litres": 1}}))
    (tmp_path / "z.yaml").write_text(yaml.safe_dump(definition()))
    fake_cluster.apply(tmp_path)
    fake_cluster.apply(cask("one") | {"spec": {"wood": "oak"}})
    assert fake_cluster.get("casks/one")["spec"] == {"wood": "oak"}


def test_definitions_live_and_die_without_controllers():
    with Cluster(controllers=False) as cluster:
        cluster.apply([definition(), cask("one")])
        assert cluster.kubectl("get", "casks", "-o", "name").split() == ["cask.example.com/one"]
        cluster.kubectl("delete", CRD)
        assert "example.com" not in cluster.kubectl("api-versions")
        cluster.apply(definition())
        assert names(cluster, "casks") == []


def test_collection_runs_through_custom_objects_when_their_definition_goes(fake_cluster):
    fake_cluster.apply([definition(), cask("top")])
    fake_cluster.apply(cask("middle", **owned_by(fake_cluster.get("cask/top"))))
    leaf = {"name": "leaf"} | owned_by(fake_cluster.get("cask/middle"))
    fake_cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": leaf})
    fake_cluster.kubectl("delete", "cask", "top")
    fake_cluster.settle()
    assert names(fake_cluster, "casks") == []
    assert "leaf" not in names(fake_cluster, "configmaps")

    fake_cluster.apply(cask("last"))
    leaf = {"name": "leaf"} | owned_by(fake_cluster.get("cask/last"))
    fake_cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": leaf})
    fake_cluster.kubectl("delete", CRD)
    fake_cluster.settle()
    assert "leaf" not in names(fake_cluster, "configmaps")


def test_a_namespace_takes_its_custom_objects_along(fake_cluster):
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "cellar"}}
    fake_cluster.apply([definition(), namespace, cask("one", namespace="cellar")])
    fake_cluster.kubectl("delete", "namespace", "cellar")
    fake_cluster.apply(namespace)
    assert names(fake_cluster, "casks", namespace="cellar") == []


def test_a_definition_cannot_take_over_a_built_in_resource(fake_cluster):
    behavior = {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "bad"}}
    fake_cluster.apply(behavior | {"spec": {"match": {"image": "a"}, "outcome": "Failed"}})
    fake_cluster.apply(definition("podbehaviors", "PodBehavior", "fakeapi.test"))
    fake_cluster.kubectl("delete", "crd/podbehaviors.fakeapi.test")
    assert names(fake_cluster, "podbehaviors") == ["bad"]


def test_a_webhook_that_is_down_fails_reads_but_not_the_deletion(fake_cluster):
    with Webhook() as hook:
        webhook = {"clientConfig": hook.client_config(), "conversionReviewVersions": ["v1"]}
    versions = [V1, V1 | {"name": "v2", "storage": False}]
    conversion = {"strategy": "Webhook", "webhook": webhook}
    fake_cluster.apply([definition(versions=versions, conversion=conversion), cask("one")])
    with pytest.raises(ApiError, match=r"conversion webhook for example\.com/v1, Kind=Cask failed: .*refused"):
        fake_cluster.list("casks.v2.example.com")
    fake_cluster.kubectl("delete", CRD)
    assert names(fake_cluster, "crds") == []


def test_what_is_served_follows_a_swapped_store():
    async def swap():
        registry = ControlPlane(Settings(), Keyring(ca_certificate="")).registry
        await registry.create(Call(registry, "create", DEFINITIONS), definition())
        table, served = registry.table(DEFINITIONS), []
        for rows in ({}, dict(table.rows)):
            table.replace(rows, registry.store.version)
            serve_definitions(registry)
            served.append(registry.resources.at("example.com/v1", "casks") is not None)
        return served

    assert asyncio.run(swap()) == [False, True]


def test_the_page_is_true(fake_cluster, tmp_path):
    run_page("custom-resources.md", fake_cluster, tmp_path)
