"""What no conformance scenario can show: the passing of time, concurrency and OpenShift."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fakeapi import Cluster
from fakeapi.meta.errors import ApiError
from tests.openshift.configs import config, state
from tests.openshift.replay import Api
from tests.support import manifests

PODS = "/api/v1/namespaces/default/pods"


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1) as cluster:
        yield cluster


def manifest(kind, name, api_version="v1", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def quota(hard):
    return manifest("ResourceQuota", "room", spec={"hard": hard})


def pod(name, **limits):
    return manifests.pod(name, containers=[manifests.container("app", "a:1", resources={"limits": limits})])


def used(cluster):
    cluster.settle()
    return cluster.get("quota/room")["status"].get("used")


def test_ten_rollouts_take_turns(cluster):
    cluster.apply(manifest("LimitRange", "sizes", spec={"limits": [{"type": "Container", "default": {"cpu": "100m"}}]}))
    cluster.apply(quota({"limits.cpu": "500m"}))
    configs = [config(f"web{number}", replicas=1) for number in range(10)]
    for each in configs:
        each["spec"]["template"]["spec"]["containers"][0]["resources"] = {"limits": {"cpu": "0"}}
    cluster.apply({"apiVersion": "v1", "kind": "List", "items": configs})

    assert sorted(state(cluster).values()) == [("Complete", 1)] * 5 + [("New", 0)] * 5
    why = "exceeded quota: room, requested: limits.cpu=100m, used: limits.cpu=500m, limited: limits.cpu=500m"
    assert {event["message"] for event in cluster.list("events", fields="reason=FailedCreate")} == {
        f'Error creating deployer pod: pods "{name}-deploy" is forbidden: {why}'
        for name, (phase, _) in state(cluster).items()
        if phase == "New"
    }
    cluster.clock.advance(1)
    assert list(state(cluster).values()) == [("Complete", 1)] * 10
    assert used(cluster) == {"limits.cpu": "0"}


def test_concurrent_creates_never_overshoot(cluster):
    cluster.apply(quota({"pods": "5"}))
    with ThreadPoolExecutor(8) as pool:
        codes = pool.map(lambda number: Api(cluster).request("POST", PODS, pod(f"p{number}"))[0], range(24))
        assert sorted(codes) == [201] * 5 + [403] * 19
    assert used(cluster) == {"pods": "5"}


def test_a_pod_stuck_in_deletion_is_let_off():
    with Cluster(frozen=True, disable_controller=["kubelet"]) as cluster:
        cluster.apply(quota({"pods": "1", "count/pods": "5"}))
        cluster.apply(pod("stuck"))
        assert Api(cluster).request("DELETE", f"{PODS}/stuck")[0] == 200
        cluster.clock.advance(59)
        assert used(cluster) == {"pods": "1", "count/pods": "1"}
        cluster.clock.advance(2)
        assert used(cluster) == {"pods": "0", "count/pods": "1"}


def test_a_booking_for_a_failed_create_lapses(cluster):
    cluster.apply(quota({"pods": "5"}))
    cluster.apply(pod("web"))
    assert Api(cluster).request("POST", PODS, pod("web"))[0] == 409
    assert used(cluster) == {"pods": "2"}
    cluster.clock.advance(300)
    assert used(cluster) == {"pods": "1"}


@pytest.mark.parametrize("restored", [False, True])
def test_what_exists_is_counted(cluster, restored):
    cluster.apply(pod("binary", memory="1Gi"))
    cluster.apply(pod("decimal", memory="500M"))
    cluster.apply(quota({"limits.memory": "1Gi"}))
    assert used(cluster) == {"limits.memory": "1573741824"}
    if restored:
        cluster.restore(cluster.snapshot())
    assert Api(cluster).request("DELETE", f"{PODS}/binary")[0] == 200
    assert used(cluster) == {"limits.memory": "500M"}


def test_a_kind_that_is_defined_later_is_counted(cluster):
    cluster.apply(quota({"count/things.example.com": "1"}))
    assert used(cluster) is None
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    names = {"kind": "Thing", "plural": "things"}
    spec = {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]}
    cluster.apply(manifest("CustomResourceDefinition", "things.example.com", "apiextensions.k8s.io/v1", spec=spec))
    cluster.apply(manifest("Thing", "one", "example.com/v1"))
    with pytest.raises(ApiError, match=r"exceeded quota: room, requested: count/things\.example\.com=1"):
        cluster.apply(manifest("Thing", "two", "example.com/v1"))
    cluster.kubectl("delete", "thing", "one")
    assert used(cluster) == {"count/things.example.com": "0"}


def test_without_its_controller_a_quota_limits_nothing():
    with Cluster(disable_controller=["resourcequota"]) as cluster:
        cluster.apply(quota({"pods": "0"}))
        cluster.apply(pod("web"))
        assert used(cluster) is None
