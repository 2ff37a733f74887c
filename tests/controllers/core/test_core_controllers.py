"""What no scenario can show: the passing of time, restarts, kinds that come and go, and a new cluster's objects."""

import asyncio
import ipaddress
import itertools
from dataclasses import replace

import pytest
from fakeapi_controllers.core import CONTROLLERS

from fakeapi import Cluster
from fakeapi.admission.chain import Chain
from fakeapi.auth.keyring import Keyring
from fakeapi.cluster.control_plane import ControlPlane
from fakeapi.meta import errors
from fakeapi.meta.objects import owner_reference
from fakeapi.meta.settings import Settings
from fakeapi.resources.core.configmap import CONFIG_MAPS
from fakeapi.resources.core.event import EVENTS
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.interfaces import Admission
from fakeapi.runtime import dormant
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller

JARS = replace(CONFIG_MAPS, api_version="example.com/v1", kind="Jar", plural="jars", own_schema=CONFIG_MAPS.schema)


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1) as running:
        yield running


def manifest(kind, name, **metadata):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **metadata}}


def event(name, **fields):
    return manifest("Event", name, finalizers=["example.com/hold"]) | {"involvedObject": {"kind": "Node"}, **fields}


def names(objects):
    return [obj["metadata"]["name"] for obj in objects]


def test_an_event_goes_an_hour_after_its_last_write(cluster):
    cluster.apply([event("repeated"), event("single")])
    cluster.clock.advance(1000)
    cluster.apply(event("repeated", count=2))
    left = []
    for seconds in (2599, 1, 999, 1):
        cluster.clock.advance(seconds)
        left.append(names(cluster.list("events")))
    assert left == [["repeated", "single"], ["repeated"], ["repeated"], []]

    cluster.apply(event("later"))
    cluster.clock.advance(3600)
    assert cluster.list("events") == []


def test_the_namespaces_of_a_new_cluster_have_their_default_objects(cluster):
    assert names(cluster.list("namespaces")) == [
        "default",
        "kube-node-lease",
        "kube-public",
        "kube-system",
        "openshift",
    ]
    assert len(cluster.list("serviceaccounts", namespace=None, fields="metadata.name=default")) == 5
    assert cluster.get("configmap/kube-root-ca.crt")["data"]["ca.crt"].startswith("-----BEGIN CERTIFICATE-----")


@pytest.mark.parametrize("count", [4, 70])
def test_nodes_are_ready_and_share_no_address(count):
    with Cluster(nodes=count) as cluster:
        nodes = cluster.list("nodes")
        ready = cluster.condition(f"node/node-{count}", "Ready")
    assert ready["status"] == "True"
    assert ready["lastTransitionTime"] is not None
    ranges = [ipaddress.ip_network(node["spec"]["podCIDR"]) for node in nodes]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(ranges, 2))
    assert len({node["status"]["addresses"][0]["address"] for node in nodes}) == count
    assert len({node["metadata"]["labels"]["topology.kubernetes.io/zone"] for node in nodes}) == 3
    assert all(nodes[0]["status"]["nodeInfo"].values())


def test_kubectl_manages_nodes_namespaces_and_secrets(cluster):
    cluster.kubectl("cordon", "node-2")
    cluster.kubectl("taint", "node", "node-2", "tier=a:NoSchedule")
    row = cluster.kubectl("get", "node", "node-2", "--no-headers").split()
    assert row == ["node-2", "Ready,SchedulingDisabled", "worker", "0s", "v1.34.3"]

    cluster.kubectl("create", "namespace", "shop")
    cluster.kubectl("label", "namespace", "shop", "tier=a")
    cluster.kubectl("create", "secret", "generic", "keys", "--from-literal=a=1", "-n", "shop")
    cluster.kubectl("patch", "secret", "keys", "-p", '{"stringData": {"b": "2"}}', "-n", "shop")
    assert cluster.get("secret/keys", namespace="shop")["data"] == {"a": "MQ==", "b": "Mg=="}
    cluster.kubectl("delete", "namespace", "shop", "--cascade=foreground", timeout=30)
    assert cluster.list("secrets", namespace="shop") == []


class Bench(Controller):
    """A store, and the core controllers, which start only when told to."""

    name = "bench"

    @classmethod
    async def made(cls):
        plane = ControlPlane(Settings(frozen=True, seed=1, controllers=False), Keyring(ca_certificate="certificate"))
        await plane.start()
        await plane.stop()
        return cls(Context(plane.registry))

    async def run(self):
        for rank, controller in enumerate(CONTROLLERS):
            dormant.start(controller, self.context, rank)
        self.context.runner.start()
        await self.advance(0)

    async def advance(self, seconds):
        await self.context.runner.advance(seconds, 60)

    async def make(self, resource, name, *owners, namespace="default", **fields):
        references = [owner_reference(owner) for owner in owners]
        meta = {"name": name, "namespace": namespace if resource.namespaced else "", "ownerReferences": references}
        return await self.api.create(resource, {"metadata": meta, **fields})

    def has(self, resource, name, namespace="default"):
        return self.api.find(resource, (namespace if resource.namespaced else "", name)) is not None


def on_a_bench(test):
    async def run():
        bench = await Bench.made()
        try:
            await test(bench)
        finally:
            await bench.context.close()
        assert bench.api._registry.store.observers == []

    return lambda: asyncio.run(run())


@on_a_bench
async def test_controllers_take_up_what_was_begun_before_they_started(bench):
    for policy in ("Background", "Foreground", "Orphan"):
        owner = await bench.make(CONFIG_MAPS, policy.lower())
        await bench.make(CONFIG_MAPS, f"of-{policy.lower()}", owner)
        await bench.api.delete(CONFIG_MAPS, owner, propagation=policy)
    doomed = await bench.make(NAMESPACES, "doomed")
    await bench.make(CONFIG_MAPS, "content", namespace="doomed")
    await bench.api.delete(NAMESPACES, doomed)
    await bench.make(EVENTS, "old")
    bench.clock.set(bench.clock.now() + 3000)

    await bench.run()

    assert sorted(names(bench.api.in_namespace(CONFIG_MAPS, "default"))) == ["kube-root-ca.crt", "of-orphan"]
    assert not bench.has(NAMESPACES, "doomed")
    assert not bench.has(CONFIG_MAPS, "content", "doomed")
    assert bench.has(EVENTS, "old")
    await bench.advance(600)
    assert not bench.has(EVENTS, "old")


@on_a_bench
async def test_an_owner_is_missed_only_once_its_kind_is_served(bench):
    await bench.run()
    await bench.make(CONFIG_MAPS, "jam", manifest("Jar", "jar", uid="gone") | {"apiVersion": JARS.api_version})
    await bench.advance(0)
    assert bench.has(CONFIG_MAPS, "jam")

    bench.api.resources.change(add=[JARS])
    await bench.make(JARS, "another")
    await bench.advance(0)
    assert not bench.has(CONFIG_MAPS, "jam")


@on_a_bench
async def test_dependents_follow_an_owner_that_goes_together_with_its_kind(bench):
    bench.api.resources.change(add=[JARS])
    await bench.run()
    jar = await bench.make(JARS, "jar")
    await bench.make(CONFIG_MAPS, "jam", jar)
    await bench.api.delete(JARS, jar)
    bench.api.resources.change(remove=[JARS])
    await bench.advance(0)
    assert not bench.has(CONFIG_MAPS, "jam")


@on_a_bench
async def test_a_namespace_reports_a_refused_deletion_and_tries_again(bench):
    class Guard(Admission):
        resources, operations = ("jars.example.com",), ("DELETE",)

        async def validate(self, call, new, old):
            raise errors.forbidden(call.resource, call.name, "guarded")

    registry = bench.api._registry
    await bench.run()
    registry.resources.change(add=[JARS])
    shop = await bench.make(NAMESPACES, "shop")
    await bench.make(JARS, "jar", namespace="shop")
    registry.admission = Chain([Guard()])
    await bench.api.delete(NAMESPACES, shop)
    await bench.advance(0)

    reported = bench.api.find(NAMESPACES, ("", "shop"))["status"]["conditions"]
    assert [each["message"] for each in reported if each["status"] == "True"] == [
        'Failed to delete all resource types, 1 remaining: jars.example.com "jar" is forbidden: guarded',
        "Some resources are remaining: jars.example.com has 1 resource instances",
    ]
    registry.admission = Chain([])
    await bench.advance(1)
    assert not bench.has(NAMESPACES, "shop")


@on_a_bench
async def test_a_cluster_scoped_object_outlives_a_namespaced_owner(bench):
    await bench.run()
    owner = await bench.make(CONFIG_MAPS, "owner")
    await bench.make(NAMESPACES, "owned", owner)
    await bench.api.delete(CONFIG_MAPS, owner)
    await bench.advance(0)
    assert bench.api.find(NAMESPACES, ("", "owned"))["status"] == {"phase": "Active"}
