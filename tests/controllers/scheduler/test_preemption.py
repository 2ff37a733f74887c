"""What the conformance scenarios cannot compare: victims that take their time to go."""

import pytest


def cpu(amount):
    return {"resources": {"requests": {"cpu": str(amount)}}}


@pytest.fixture
def crowded(bench):
    """node-1 has two pods of 400 CPUs, which use all of their grace period."""
    bench.behave(match={"image": "shop:1"}, stopSeconds=30)
    for name, value in (("low", 10), ("high", 100), ("top", 1000)):
        bench.create("PriorityClass", name, "scheduling.k8s.io/v1", value=value)
    for name in ("older", "younger"):
        run(bench, name, 400)
        bench.advance(1)
    return bench


def run(bench, name, amount, priority=""):
    bench.run(name, cpu(amount), nodeSelector={"kubernetes.io/hostname": "node-1"}, priorityClassName=priority)


def leaving(bench):
    return [pod["metadata"]["name"] for pod in bench.cluster.list("pods") if "deletionTimestamp" in pod["metadata"]]


def test_the_youngest_goes_and_its_room_is_kept(crowded):
    run(crowded, "urgent", 600, "high")
    assert leaving(crowded) == ["younger"]
    assert crowded.status("urgent")["nominatedNodeName"] == "node-1"

    run(crowded, "small", 100)
    assert "Insufficient cpu" in crowded.cluster.condition("pod/small", "PodScheduled")["message"]
    crowded.advance(30)
    assert [crowded.status(name)["phase"] for name in ("older", "urgent", "small")] == ["Running", "Running", "Pending"]


def test_kept_room_is_freed_when_its_pod_is_deleted(crowded):
    run(crowded, "urgent", 600, "high")
    run(crowded, "small", 100)
    crowded.change("delete", "pod", "urgent")
    assert crowded.status("small")["phase"] == "Running"


def test_a_higher_priority_takes_over_a_nomination(crowded):
    run(crowded, "first", 1000, "low")
    run(crowded, "second", 1000, "top")
    assert "nominatedNodeName" not in crowded.status("first")
    crowded.advance(30)
    assert [crowded.status(name)["phase"] for name in ("first", "second")] == ["Pending", "Running"]
