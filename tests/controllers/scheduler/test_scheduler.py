"""What the conformance scenarios cannot compare: even spreading, and the pods of a lost node."""

from collections import Counter


def replicate(bench, name, replicas):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": "shop:1"}]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    bench.create("ReplicaSet", name, "apps/v1", spec=spec)


def spread(bench, name):
    return Counter(pod["spec"]["nodeName"] for pod in bench.cluster.list("pods", labels=f"app={name}"))


def test_a_workload_is_spread_evenly_over_uneven_nodes(bench):
    for number in range(4):
        bench.run(f"p{number}", nodeName="node-1")
    replicate(bench, "web", 8)
    assert spread(bench, "web") == {"node-1": 2, "node-2": 3, "node-3": 3}


def test_the_pods_of_a_lost_node_are_replaced(bench):
    replicate(bench, "web", 3)
    bench.change("delete", "node", "node-2")
    bench.advance(39)
    assert spread(bench, "web")["node-2"] == 1
    bench.advance(1)
    assert set(spread(bench, "web")) == {"node-1", "node-3"}
    assert spread(bench, "web").total() == 3


def test_a_pod_may_come_before_its_node(bench):
    bench.run(nodeName="late")
    assert "startTime" not in bench.status()
    bench.create("Node", "late")
    bench.advance(60)
    assert bench.status()["phase"] == "Running"


def test_room_goes_to_the_pod_that_waited(bench):
    whole_node = {"resources": {"requests": {"cpu": "1000"}}, "command": ["sleep", "10"]}
    for number in range(4):
        bench.run(f"p{number}", whole_node, restartPolicy="Never")
    assert "3 Insufficient cpu" in bench.cluster.condition("pod/p3", "PodScheduled")["message"]
    bench.advance(10)
    assert bench.status("p3")["phase"] == "Running"
