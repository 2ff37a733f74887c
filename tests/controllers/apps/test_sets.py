"""StatefulSets and DaemonSets where time, nodes or volumes are needed that the real control plane lacks."""

import contextlib
import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conformance.client import Server
from conformance.harness import Recorder
from conformance.harness.kinds import DAEMON_SETS, NODES, PODS, STATEFUL_SETS
from conformance.harness.manifests import template, workload_spec
from conformance.harness.rollouts import bounds, is_rolled_out
from fakeapi import Cluster
from tests.support.pages import run_page

STORAGE = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
DATA = [{"metadata": {"name": "data"}, "spec": STORAGE}]


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1) as cluster:
        yield cluster


@contextlib.contextmanager
def client(cluster, folder):
    with contextlib.closing(Recorder(Server.from_kubeconfig(cluster.kubeconfig), "run", folder, 15)) as api:
        api.namespace = "default"
        yield api.quiet


@pytest.fixture
def api(cluster, tmp_path):
    with client(cluster, tmp_path) as api:
        yield api


def db(kind, image="shop:1", **spec):
    return kind("db", spec=workload_spec("db", image, **spec))


def images(cluster):
    return [pod["spec"]["containers"][0]["image"] for pod in cluster.list("pods")]


def uids(cluster, plural):
    cluster.settle()
    return {each["metadata"]["name"]: each["metadata"]["uid"] for each in cluster.list(plural)}


def nodes_in_use(cluster):
    cluster.settle()
    return Counter(pod["spec"].get("nodeName") for pod in cluster.list("pods"))


def bounds_of_updates(folder, kind, size, spec, detours, pace):
    with Cluster(frozen=True, seed=1, pace=pace, nodes=size) as cluster, client(cluster, folder) as api:
        fate = {"match": {"image": "shop:bad*"}, "outcome": "NeverReady"}
        cluster.apply({"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "a"}, "spec": fate})
        cluster.apply(db(kind, **spec))
        cluster.clock.advance(200)
        with bounds(api, "db") as seen:
            for image in (*detours, "shop:3"):
                cluster.apply(db(kind, image, **spec))
                cluster.clock.advance(7)
            cluster.clock.advance(500)
        assert is_rolled_out(cluster.get(f"{kind.plural}/db"))
        assert images(cluster) == ["shop:3"] * size
        return seen


FEW = settings(max_examples=15, deadline=None, derandomize=True, database=None)
GOOD, BAD = ["shop:1", "shop:2"], ["shop:bad1", "shop:bad2"]
CONDITIONS = {"size": st.integers(1, 7), "wait": st.sampled_from([0, 5]), "pace": st.sampled_from(["instant", "real"])}


@FEW
@given(
    limit=st.integers(1, 4) | st.integers(1, 100).map("{}%".format),
    surges=st.booleans(),
    detours=st.lists(st.sampled_from(GOOD + BAD), max_size=3),
    **CONDITIONS,
)
def test_a_daemon_sets_update_keeps_its_bounds_and_ends(tmp_path_factory, limit, surges, detours, size, wait, pace):
    rolling = {"maxSurge": limit if surges else 0, "maxUnavailable": 0 if surges else limit}
    spec = {"minReadySeconds": wait, "updateStrategy": {"rollingUpdate": rolling}}
    seen = bounds_of_updates(tmp_path_factory.getbasetemp(), DAEMON_SETS, size, spec, detours, pace)
    allowed = limit if isinstance(limit, int) else math.ceil(int(limit[:-1]) * size / 100)
    assert seen.most_pods <= size + allowed * surges
    assert seen.fewest_ready >= size - allowed * (not surges)


@FEW
@given(
    policy=st.sampled_from(["OrderedReady", "Parallel"]),
    start=st.integers(0, 9),
    detours=st.lists(st.sampled_from(GOOD), max_size=3),
    **CONDITIONS,
)
def test_a_stateful_sets_update_keeps_its_bounds_and_ends(tmp_path_factory, policy, start, detours, size, wait, pace):
    spec = {"replicas": size, "minReadySeconds": wait, "podManagementPolicy": policy, "ordinals": {"start": start}}
    seen = bounds_of_updates(tmp_path_factory.getbasetemp(), STATEFUL_SETS, size, spec, detours, pace)
    assert seen.most_pods == size
    # In parallel, a new template starts again from the top without waiting for a lower pod that is being replaced.
    assert size > seen.fewest_ready >= size - 1 - len(detours) * (policy == "Parallel")


@pytest.mark.parametrize("kind", [STATEFUL_SETS, DAEMON_SETS], ids=lambda kind: kind.kind)
def test_min_ready_seconds_delays_each_step(cluster, kind):
    spec = {"minReadySeconds": 30} | ({"replicas": 3} if kind == STATEFUL_SETS else {})
    cluster.apply(db(kind, **spec))
    cluster.clock.advance(90)
    cluster.apply(db(kind, "shop:2", **spec))
    for updated in (1, 2, 3):
        cluster.clock.advance(29)
        assert images(cluster).count("shop:2") == updated
        assert not is_rolled_out(cluster.get(f"{kind.plural}/db"))
        cluster.clock.advance(1)
    assert is_rolled_out(cluster.get(f"{kind.plural}/db"))


@pytest.mark.parametrize("scaled", ["Retain", "Delete"])
@pytest.mark.parametrize("deleted", ["Retain", "Delete"])
def test_claims_follow_the_retention_policy(cluster, api, scaled, deleted):
    policy = {"whenScaled": scaled, "whenDeleted": deleted}
    spec = {"volumeClaimTemplates": DATA, "persistentVolumeClaimRetentionPolicy": policy}
    cluster.apply(db(STATEFUL_SETS, replicas=2, **spec))
    first = uids(cluster, "pvc")
    for replicas in (1, 2):
        cluster.apply(db(STATEFUL_SETS, "shop:2", replicas=replicas, **spec))
    assert is_rolled_out(cluster.get("statefulset/db"))
    same = [name for name, uid in uids(cluster, "pvc").items() if first[name] == uid]
    assert same == (["data-db-0", "data-db-1"] if scaled == "Retain" else ["data-db-0"])
    api.delete(STATEFUL_SETS, "db")
    assert len(uids(cluster, "pvc")) == (2 if deleted == "Retain" else 0)
    assert cluster.list("pods") == cluster.list("controllerrevisions") == []


def test_a_pod_deleted_with_its_claim_gets_a_new_one(cluster):
    cluster.apply(db(STATEFUL_SETS, volumeClaimTemplates=DATA))
    before = uids(cluster, "pvc")
    cluster.kubectl("delete", "pvc/data-db-0", "pod/db-0", "--wait=false")
    assert uids(cluster, "pvc")["data-db-0"] != before["data-db-0"]
    assert is_rolled_out(cluster.get("statefulset/db"))


@pytest.mark.parametrize("kind", [STATEFUL_SETS, DAEMON_SETS], ids=lambda kind: kind.kind)
def test_deletion_in_the_foreground_ends(cluster, api, kind):
    for image in GOOD:
        cluster.apply(db(kind, image))
    api.delete(kind, "db", {"propagationPolicy": "Foreground"})
    assert [uids(cluster, plural) for plural in (kind.plural, "pods", "controllerrevisions")] == [{}, {}, {}]


def test_daemons_follow_nodes_that_come_and_go(cluster, api):
    cluster.apply(db(DAEMON_SETS))
    api.create(NODES, NODES("node-4", status=cluster.get("node/node-1")["status"]))
    assert nodes_in_use(cluster) == {f"node-{number}": 1 for number in (1, 2, 3, 4)}
    api.delete(NODES, "node-1")
    cluster.clock.advance(120)
    assert nodes_in_use(cluster) == {f"node-{number}": 1 for number in (2, 3, 4)}
    assert is_rolled_out(cluster.get("daemonset/db"))


def test_a_daemon_without_room_waits_for_its_node_and_goes_with_it(cluster, api):
    greedy = [{"name": "main", "image": "shop:1", "resources": {"requests": {"cpu": "9000"}}}]
    cluster.apply(db(DAEMON_SETS, template=template("db", containers=greedy)))
    assert nodes_in_use(cluster) == {None: 3}
    api.delete(NODES, "node-1")
    assert nodes_in_use(cluster) == {None: 2}


def test_a_daemon_that_keeps_failing_is_replaced_ever_more_slowly(cluster, api):
    cluster.apply(db(DAEMON_SETS, template=template("db", nodeName="node-1")))
    for wait in (0, 1, 2, 4):
        [name] = uids(cluster, "pods")
        api.patch(PODS, name, {"status": {"phase": "Failed"}}, sub="status")
        if wait:
            cluster.clock.advance(wait - 0.5)
            assert name in uids(cluster, "pods")
            cluster.clock.advance(0.5)
        assert name not in uids(cluster, "pods")


def test_revisions_with_one_template_become_one(cluster):
    cluster.apply(db(DAEMON_SETS))
    pods, [first] = uids(cluster, "pods"), cluster.list("controllerrevisions")
    labels = {"app": "db", "controller-revision-hash": "twin"}
    cluster.apply(first | {"metadata": {"name": "db-twin", "labels": labels}, "revision": 5})
    assert list(uids(cluster, "controllerrevisions")) == ["db-twin"]
    assert uids(cluster, "pods") == pods
    assert len(cluster.list("pods", labels="controller-revision-hash=twin")) == 3


def test_an_update_goes_on_after_a_restore(cluster):
    cluster.apply(db(STATEFUL_SETS, replicas=3))
    cluster.clock.advance(30)
    cluster.apply(db(STATEFUL_SETS, "shop:2", replicas=3, minReadySeconds=30))
    cluster.restore(cluster.snapshot())
    cluster.clock.advance(30)
    assert images(cluster) == ["shop:1", "shop:2", "shop:2"]


def test_the_page(cluster, tmp_path):
    run_page("workloads.md", cluster, tmp_path)
