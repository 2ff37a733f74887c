"""Services and their controllers: what is too large, or too much ours, for a conformance scenario."""

import asyncio
from ipaddress import ip_address, ip_network

import pytest

from fakeapi import Cluster
from fakeapi.meta.clock import Clock
from fakeapi.meta.errors import ApiError
from fakeapi.meta.settings import Settings
from fakeapi.registry.registry import GenericRegistry
from fakeapi.resources.core.service.service import SERVICES
from fakeapi.rest.interfaces import Call
from tests.support.manifests import deployment


def service(name="web", **spec):
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"ports": [{"port": 80}]} | spec}


def slices(cluster):
    return cluster.list("endpointslices", labels="kubernetes.io/service-name=web")


def address(cluster, name):
    return cluster.get(f"service/{name}")["status"]["loadBalancer"].get("ingress", [{}])[0].get("ip")


def test_a_new_cluster_has_the_kubernetes_service(fake_cluster):
    assert fake_cluster.get("service/kubernetes")["spec"]["clusterIP"] == "10.96.0.1"
    [listed] = fake_cluster.list("endpointslices")
    [subset] = fake_cluster.get("endpoints/kubernetes")["subsets"]
    assert listed["endpoints"][0]["addresses"] == [subset["addresses"][0]["ip"]]


def test_a_large_service_is_sliced_and_one_more_pod_writes_one_slice():
    with Cluster(frozen=True, seed=1, nodes=12) as cluster:
        cluster.apply(deployment("web", replicas=1010))
        cluster.apply(service(selector={"app": "web"}))
        before = slices(cluster)
        assert sorted(len(each["endpoints"]) for each in before) == [10] + [100] * 10
        endpoints = cluster.get("endpoints/web")
        assert len(endpoints["subsets"][0]["addresses"]) == 1000
        assert endpoints["metadata"]["annotations"]["endpoints.kubernetes.io/over-capacity"] == "truncated"

        cluster.apply(deployment("web", replicas=1011))
        assert [len(each["endpoints"]) for each in slices(cluster) if each not in before] == [11]

        cluster.apply(service(selector={"app": "other"}))
        assert [each["endpoints"] for each in slices(cluster)] == [None]
        assert "subsets" not in cluster.get("endpoints/web")


def test_a_terminating_pod_still_serves_but_is_not_ready(fake_cluster):
    fake_cluster.apply({
        "apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "slow"},
        "spec": {"match": {"image": "shop:1"}, "outcome": "Running", "stopSeconds": 20},
    })  # fmt: skip
    fake_cluster.apply(service(selector={"app": "web"}))
    fake_cluster.apply(deployment("web", replicas=1))
    fake_cluster.apply(deployment("web", replicas=0))
    [endpoint] = slices(fake_cluster)[0]["endpoints"]
    assert endpoint["conditions"] == {"ready": False, "serving": True, "terminating": True}
    assert "subsets" not in fake_cluster.get("endpoints/web")


def test_endpoints_follow_the_zone_of_their_node(fake_cluster):
    fake_cluster.apply(service(selector={"app": "web"}, trafficDistribution="PreferClose"))
    fake_cluster.apply(deployment("web", replicas=1))
    fake_cluster.kubectl("label", "nodes", "--all", "--overwrite", "topology.kubernetes.io/zone=moon")
    fake_cluster.settle()
    [endpoint] = slices(fake_cluster)[0]["endpoints"]
    assert (endpoint["zone"], endpoint["hints"]) == ("moon", {"forZones": [{"name": "moon"}]})


def test_what_is_deleted_comes_back(fake_cluster):
    fake_cluster.apply(service(selector={"app": "web"}))
    fake_cluster.apply(deployment("web", replicas=2))
    fake_cluster.kubectl("delete", "endpoints,endpointslices", "--all", "--wait=false")
    fake_cluster.settle()
    assert len(slices(fake_cluster)[0]["endpoints"]) == 2
    assert len(fake_cluster.get("endpoints/web")["subsets"][0]["addresses"]) == 2


def test_a_load_balancer_keeps_its_address_until_its_type_changes(fake_cluster):
    fake_cluster.apply(service(type="LoadBalancer"))
    fake_cluster.apply(service("other", type="LoadBalancer", loadBalancerClass="example.com/lb"))
    first = address(fake_cluster, "web")
    assert ip_address(first) in ip_network("192.0.2.0/24")
    assert address(fake_cluster, "other") is None
    fake_cluster.apply(service(type="LoadBalancer", ports=[{"port": 81}]))
    assert address(fake_cluster, "web") == first
    fake_cluster.apply(service(type="ClusterIP"))
    assert address(fake_cluster, "web") is None


def test_load_balancers_outgrow_the_first_pool(fake_cluster):
    fake_cluster.apply(
        {"apiVersion": "v1", "kind": "List", "items": [service(f"s{n}", type="LoadBalancer") for n in range(256)]}
    )
    found = {address(fake_cluster, f"s{n}") for n in range(256)}
    assert len(found) == 256
    assert sum(ip.startswith("192.0.2.") for ip in found) == 254


def test_the_proxy_says_that_it_is_not_simulated(fake_cluster):
    with pytest.raises(Exception, match="does not simulate the proxy to a Service"):
        fake_cluster.kubectl("get", "--raw", "/api/v1/namespaces/default/services/kubernetes/proxy/")


def test_node_ports_run_out(fake_cluster):
    ports = [{"name": f"p{n}", "port": n - 29999, "nodePort": n} for n in range(30001, 32768)]
    fake_cluster.apply(service("greedy", type="NodePort", ports=ports))
    fake_cluster.apply(service("last", type="NodePort"))
    assert fake_cluster.get("service/last")["spec"]["ports"][0]["nodePort"] == 30000
    with pytest.raises(ApiError, match="failed to allocate a nodePort: range is full"):
        fake_cluster.apply(service(type="NodePort"))


def create_together(*manifests):
    """Each create makes the same random choices, and waits in admission until the others have made theirs."""

    async def race():
        registry = GenericRegistry(Settings(), Clock(frozen_at=0), [SERVICES])

        async def think(call, new, old):
            await asyncio.sleep(0)

        async def create(manifest):
            registry.entropy.seed(1)
            registry.entropy.uid = lambda: manifest["metadata"]["name"]
            return await registry.create(Call(registry, "create", SERVICES, "default"), manifest)

        registry.admission.validate = think
        return await asyncio.gather(*map(create, manifests), return_exceptions=True)

    return asyncio.run(race())


def test_racing_creates_get_values_of_their_own():
    local = {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
    specs = [each["spec"] for each in create_together(service("a", **local), service("b", **local))]
    values = [(spec["clusterIP"], spec["ports"][0]["nodePort"], spec["healthCheckNodePort"]) for spec in specs]
    assert len({*values[0], *values[1]}) == 6
    assert [tuple(map(type, each)) for each in values] == [(str, int, int)] * 2


@pytest.mark.parametrize(
    "spec", [{"clusterIP": "10.96.0.9"}, {"type": "NodePort", "ports": [{"port": 80, "nodePort": 30009}]}]
)
def test_of_racing_creates_that_ask_for_one_value_the_second_is_refused(spec):
    first, second = create_together(service("a", **spec), service("b", **spec))
    assert first["metadata"]["name"] == "a"
    assert "already allocated" in second.message
