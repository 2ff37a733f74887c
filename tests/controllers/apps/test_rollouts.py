"""What takes time or many tries, and so cannot be compared with a real cluster."""

import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.client import Server
from conformance.harness import Recorder
from conformance.harness.kinds import PODS
from conformance.harness.manifests import deployment, merged, template
from conformance.harness.rollouts import bounds, is_rolled_out
from fakeapi import Cluster


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1) as cluster:
        yield cluster


@contextlib.contextmanager
def client(cluster, folder):
    with contextlib.closing(Recorder(Server.from_kubeconfig(cluster.kubeconfig), "run", folder, 15)) as api:
        api.namespace = "default"
        yield api.quiet


def behavior(image, **spec):
    spec["match"] = {"image": image}
    return {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "fate"}, "spec": spec}


def images(cluster):
    return sorted(pod["spec"]["containers"][0]["image"] for pod in cluster.list("pods"))


def progress(cluster):
    return cluster.condition("deployment/web", "Progressing")["reason"]


def resolved(limit, replicas, rounding):
    return limit if isinstance(limit, int) else rounding(int(limit[:-1]) * replicas / 100)


LIMITS = st.integers(0, 4) | st.integers(0, 100).map("{}%".format)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    replicas=st.integers(1, 9),
    limits=st.tuples(LIMITS, LIMITS).filter(lambda limits: not set(limits) <= {0, "0%"}),
    detours=st.lists(st.sampled_from(["shop:1", "shop:2", "shop:bad1", "shop:bad2"]), max_size=3),
    wait=st.sampled_from([0, 5]),
    pace=st.sampled_from(["instant", "real"]),
)
def test_a_rollout_keeps_its_bounds_and_ends(tmp_path_factory, replicas, limits, detours, wait, pace):
    surge, down = resolved(limits[0], replicas, math.ceil), resolved(limits[1], replicas, math.floor)
    spec = {
        "replicas": replicas,
        "minReadySeconds": wait,
        "strategy": {"rollingUpdate": {"maxSurge": limits[0], "maxUnavailable": limits[1]}},
    }
    with Cluster(frozen=True, seed=1, pace=pace) as cluster, client(cluster, tmp_path_factory.getbasetemp()) as api:
        cluster.apply([behavior("shop:bad*", outcome="NeverReady"), deployment("web", **spec)])
        cluster.clock.advance(60)
        with bounds(api, "web") as seen:
            for image in (*detours, "shop:3"):
                cluster.apply(deployment("web", image, **spec))
                cluster.clock.advance(7)
            cluster.clock.advance(500)
        assert max(seen.most_desired, seen.most_pods) <= replicas + surge
        assert seen.fewest_ready >= replicas - (down if surge or down else 1)
        assert is_rolled_out(cluster.get("deployment/web"))
        assert images(cluster) == ["shop:3"] * replicas


def test_min_ready_seconds_delays_each_step(cluster):
    cluster.apply(deployment("web", replicas=2))
    cluster.clock.advance(30)
    cluster.apply(deployment("web", "shop:2", replicas=2, minReadySeconds=30))
    for expected in (["shop:1", "shop:1", "shop:2"], ["shop:1", "shop:2", "shop:2"]):
        cluster.clock.advance(29)
        assert images(cluster) == expected
        cluster.clock.advance(1)
    assert images(cluster) == ["shop:2", "shop:2"]


def test_the_deadline_must_be_passed_and_does_not_run_while_paused(cluster):
    cluster.apply([behavior("shop:1", outcome="NeverReady"), deployment("web")])
    cluster.clock.advance(500)
    cluster.apply(deployment("web", paused=True))
    cluster.clock.advance(5000)
    assert progress(cluster) == "DeploymentPaused"
    cluster.apply(deployment("web", paused=False))
    cluster.clock.advance(600)
    assert progress(cluster) == "DeploymentResumed"
    cluster.clock.advance(1)
    assert progress(cluster) == "ProgressDeadlineExceeded"


def test_recreate_waits_for_terminating_pods(cluster):
    cluster.apply([behavior("shop:1", stopSeconds=20), deployment("web", strategy={"type": "Recreate"})])
    cluster.apply(deployment("web", "shop:2", strategy={"type": "Recreate"}))
    cluster.clock.advance(19)
    assert images(cluster) == ["shop:1"]
    cluster.clock.advance(1)
    assert images(cluster) == ["shop:2"]


def test_a_refusal_is_one_event_and_a_back_off(cluster):
    def failures():
        return [event["count"] for event in cluster.list("events", fields="reason=FailedCreate")]

    spec = {"template": template("web", serviceAccountName="robot")}
    cluster.apply(merged(deployment("web", replicas=50), {"spec": spec}))
    assert failures() == [1]
    cluster.clock.advance(1)
    assert failures() == [8]  # after 5 ms, doubling
    cluster.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}})
    cluster.clock.advance(1)
    assert len(images(cluster)) == 50
    assert cluster.condition("deployment/web", "ReplicaFailure") is None


def test_a_failed_pod_is_replaced_and_left_for_inspection(cluster, tmp_path):
    cluster.apply(deployment("web"))
    [pod] = cluster.list("pods")
    with client(cluster, tmp_path) as api:
        api.patch(PODS, pod["metadata"]["name"], {"status": {"phase": "Failed"}}, sub="status")
    cluster.settle()
    assert sorted(each["status"]["phase"] for each in cluster.list("pods")) == ["Failed", "Running"]


def test_scaling_down_thins_out_crowded_nodes_and_then_the_newest(cluster):
    cluster.apply(deployment("web", replicas=3))
    first = cluster.list("pods")
    cluster.apply(deployment("web", replicas=4))
    cluster.apply(deployment("web", replicas=3))
    assert cluster.list("pods") == first


def test_more_pods_than_one_pass_makes():
    with Cluster(frozen=True, seed=1, disable_controller="scheduler") as cluster:
        cluster.apply(deployment("web", replicas=501))
        assert cluster.get("deployment/web")["status"]["replicas"] == 501


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["shop:1", "shop:bad1", "shop:bad2"]), st.integers(0, 9), st.booleans()), max_size=6
    )
)
def test_a_rollout_ends_whatever_scaling_and_pausing_came_before(edits):
    with Cluster(frozen=True, seed=1) as cluster:
        cluster.apply([behavior("shop:bad*", outcome="NeverReady"), deployment("web", replicas=5)])
        for image, replicas, paused in (*edits, ("shop:2", 4, False)):
            cluster.apply(deployment("web", image, replicas=replicas, paused=paused))
        assert is_rolled_out(cluster.get("deployment/web"))
        assert images(cluster) == ["shop:2"] * 4
