"""The scheduler's decisions and messages, and the refusals of `pods/log` that need no kubelet."""

from collections import Counter
from typing import Any

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS, EVENTS, NODES, PODS
from conformance.harness.manifests import container, deployment, parked_pod, pod

ON_NODE_2 = {"kubernetes.io/hostname": "node-2"}


def affinity(*terms: Obj) -> Obj:
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": list(terms)}}}


def label_term(key: str, operator: str, *values: str) -> Obj:
    return {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}


def name_term(operator: str, name: str) -> Obj:
    return {"matchFields": [{"key": "metadata.name", "operator": operator, "values": [name]}]}


def asking(**requests: str) -> list[Obj]:
    return [container(resources={"requests": requests, "limits": requests})]


def verdict(api: Recorder, name: str, **spec: Any) -> None:
    """Creates a pod, and notes its node or why it has none."""
    api.quiet.create(PODS, pod(name, **spec))
    decided = api.wait(PODS, name, lambda found: found["status"]["conditions"])
    api.note(name, decided["spec"].get("nodeName") or decided["status"]["conditions"])


def note_node(api: Recorder, name: str) -> None:
    api.note(f"{name} at last", api.wait(PODS, name, lambda found: found["spec"]["nodeName"])["spec"]["nodeName"])


@scenario()
def selectors_and_affinity(api: Recorder) -> None:
    host = "kubernetes.io/hostname"
    verdict(api, "selected", nodeSelector=ON_NODE_2)
    verdict(api, "not-selected", nodeSelector={"disk": "none"})
    verdict(api, "not-in", affinity=affinity(label_term(host, "NotIn", "node-1", "node-2")))
    verdict(api, "either", affinity=affinity(label_term("disk", "Exists"), label_term(host, "In", "node-1")))
    verdict(api, "both", affinity=affinity(label_term(host, "In", "node-1")), nodeSelector=ON_NODE_2)
    verdict(api, "empty-term", affinity=affinity({}))
    verdict(api, "named", affinity=affinity(name_term("In", "node-3")))
    verdict(api, "named-but-not-selected", affinity=affinity(name_term("In", "node-3")), nodeSelector=ON_NODE_2)
    verdict(api, "named-but-absent", affinity=affinity(name_term("In", "node-x")))


@scenario()
def requests_beyond_any_node(api: Recorder) -> None:
    verdict(api, "cpu", containers=asking(cpu="5000"))
    verdict(api, "cpu-and-memory", containers=asking(cpu="5000", memory="100Ti"))
    verdict(api, "extended", containers=asking(**{"example.com/gpu": "1"}), nodeSelector=ON_NODE_2)
    verdict(api, "init", initContainers=[asking(cpu="5000")[0] | {"name": "first"}])


@scenario()
def a_host_port_is_taken_and_freed(api: Recorder) -> None:
    def listening(**port: str) -> Obj:
        ports = [{"containerPort": 80, "hostPort": 18471, **port}]
        return {"containers": [container(ports=ports)], "nodeSelector": ON_NODE_2}

    verdict(api, "first", **listening())
    verdict(api, "udp", **listening(protocol="UDP"))
    verdict(api, "second", **listening(hostIP="10.0.0.1"))
    api.quiet.delete(PODS, "first")
    note_node(api, "second")
    for name in ("udp", "second"):
        api.quiet.delete(PODS, name)
        api.wait_gone(PODS, name)


@scenario()
def gates_hold_a_pod_back(api: Recorder) -> None:
    verdict(api, "gated", schedulingGates=[{"name": "example.com/wait"}], nodeSelector=ON_NODE_2)
    api.quiet.patch(PODS, "gated", {"spec": {"schedulingGates": None}})
    note_node(api, "gated")


@scenario()
def what_the_scheduler_writes(api: Recorder) -> None:
    for name, selector in (("placed", ON_NODE_2), ("refused", {"disk": "none"})):
        api.quiet.create(PODS, pod(name, nodeSelector=selector))
        about = f"involvedObject.name={name},reportingComponent=default-scheduler"
        event = api.wait_items(EVENTS, bool, fields=about)[0]
        varying = ("metadata", "reportingInstance", "series")
        api.note(f"event about {name}", {key: value for key, value in event.items() if key not in varying})
    api.wait(PODS, "refused", lambda found: found["status"]["conditions"])
    api.get(PODS, "refused")


@scenario(exclusive=True)
def nodes_that_refuse_and_relent(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=3))
    placed = api.wait_items(PODS, lambda pods: len([each["spec"]["nodeName"] for each in pods]) == 3)
    api.note("spread", dict(Counter(each["spec"]["nodeName"] for each in placed)))

    api.quiet.patch(NODES, "node-1", {"spec": {"taints": [{"key": "team", "value": "a", "effect": "NoSchedule"}]}})
    api.quiet.patch(NODES, "node-2", {"spec": {"unschedulable": True}})
    api.quiet.patch(NODES, "node-3", {"status": {"allocatable": {"cpu": "1", "pods": "2"}}}, sub="status")
    api.quiet.create(PODS, pod("probe", containers=asking(cpu="2"), nodeSelector={"disk": "none"}))
    api.wait(PODS, "probe", lambda found: "were unschedulable" in found["status"]["conditions"][0]["message"])
    verdict(api, "fits", containers=asking(cpu="600m"))
    verdict(api, "too-much", containers=asking(cpu="600m"))
    verdict(api, "tolerant", tolerations=[{"key": "team", "operator": "Equal", "value": "a"}])
    api.quiet.patch(NODES, "node-2", {"spec": {"unschedulable": None}})
    note_node(api, "too-much")


@scenario()
def logs_are_refused(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("one"))
    api.quiet.create(PODS, parked_pod("two", containers=[container("a"), container("b")], initContainers=[container()]))
    for name in ("one", "two", "absent"):
        api.get(PODS, name, sub="log")
    for query in (
        {"container": "other"},
        {"tailLines": -1, "limitBytes": 0, "sinceSeconds": 0},
        {"tailLines": "many"},
        {"sinceSeconds": 5, "sinceTime": "2020-01-01T00:00:00Z"},
        {"sinceTime": "yesterday"},
    ):
        api.get(PODS, "one", sub="log", query=query)
