"""Pods that exist: admission, updates, subresources and tables."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import PODS, SERVICE_ACCOUNTS
from conformance.harness.manifests import container, parked_pod, template, with_metadata

BINDINGS = Kind("v1", "Binding", "bindings")
POD_TEMPLATES = Kind("v1", "PodTemplate", "podtemplates")
PRIORITY_CLASSES = Kind("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", namespaced=False)
DRY = {"dryRun": "All"}


def status(name: str, state: Obj, **fields: Any) -> Obj:
    return {"name": name, "state": state, "image": "a", "imageID": "", **fields}


@scenario()
def admission(api: Recorder) -> None:
    api.quiet.create(
        SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("a", automountServiceAccountToken=False, imagePullSecrets=[{"name": "s"}])
    )
    strict = {"annotations": {"kubernetes.io/enforce-mountable-secrets": "true"}}
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("strict", metadata=strict))
    specs: list[Obj] = [
        {"initContainers": [container("init")]},
        {"serviceAccountName": "a"},
        {"serviceAccountName": "strict", "volumes": [{"name": "v", "secret": {"secretName": "s"}}]},
        {"serviceAccountName": "strict", "imagePullSecrets": [{"name": "s"}]},
        {"serviceAccountName": "missing"},
        {"tolerations": [{"operator": "Exists"}]},
        {"tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists"}]},
        {"priorityClassName": "system-node-critical"},
        {"priorityClassName": "missing"},
        {"priority": 5},
        {"preemptionPolicy": "Never"},
    ]
    for spec in specs:
        api.create(PODS, parked_pod("p", **spec), query=DRY)
    api.create(PODS, with_metadata(parked_pod("p", priority=1), name=None, generateName="p-"), query=DRY)


@scenario()
def updates(api: Recorder) -> None:
    spec: Obj = {"activeDeadlineSeconds": 1000, "schedulingGates": [{"name": "a"}], "nodeSelector": {"a": "b"}}
    api.create(PODS, parked_pod("p", **spec))
    changes: list[Obj] = [
        {"containers": [container(image="shop:2")]},
        {"containers": [container("other")]},
        {"activeDeadlineSeconds": 2000},
        {"activeDeadlineSeconds": None},
        {"activeDeadlineSeconds": 900},
        {"tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists"}]},
        {"schedulingGates": [{"name": "b"}]},
        {"nodeSelector": {"a": "c"}},
        {"nodeSelector": {"c": "d"}},
        {"schedulingGates": None},
        {"nodeSelector": {"e": "f"}},
        {"containers": [container(command=["a"])]},
    ]
    for change in changes:
        api.patch(PODS, "p", {"spec": change}, "strategic")
    api.patch(
        PODS, "p", {"metadata": {"annotations": {"container.apparmor.security.beta.kubernetes.io/main": "unconfined"}}}
    )
    api.delete(PODS, "p")


@scenario()
def gated_affinity_only_narrows(api: Recorder) -> None:
    def requiring(*terms: str) -> Obj:
        listed = [{"matchExpressions": [{"key": key, "operator": "Exists"} for key in keys]} for keys in terms]
        return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": listed}}}

    api.quiet.create(PODS, parked_pod("p", schedulingGates=[{"name": "a"}]))
    for affinity in (requiring("a"), requiring("ab"), requiring("b"), requiring("ab", "c"), None):
        api.patch(PODS, "p", {"spec": {"affinity": affinity}})


@scenario()
def status_rules(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("p", restartPolicy="Never"))
    changes: list[Obj] = [
        {"podIP": "10.1.1.1", "hostIP": "10.2.2.2"},
        {"podIP": None, "podIPs": [{"ip": "10.1.1.2"}, {"ip": "fd00::1"}]},
        {"podIPs": [{"ip": "10.1.1.2"}, {"ip": "10.1.1.3"}]},
        {"podIP": "x"},
        {"hostIPs": [{"ip": "10.2.2.3"}]},
        {"qosClass": "Guaranteed", "nominatedNodeName": "A", "observedGeneration": -1},
        {"conditions": [{"type": "a b", "status": "True"}]},
        {"qosClass": None, "containerStatuses": [status("main", {"terminated": {"exitCode": 1}})]},
        {"containerStatuses": [status("main", {"running": {}})]},
    ]
    for change in changes:
        api.patch(PODS, "p", {"status": change}, sub="status")
    for fields in (
        "status.podIP=10.1.1.2",
        "spec.hostNetwork=false",
        "spec.nodeName=",
        "status.phase=Running",
        "spec.x=y",
    ):
        api.table(PODS, fields=fields, query={"includeObject": "None"})


@scenario()
def table(api: Recorder) -> None:
    init = [container("init"), container("side", restartPolicy="Always")]
    gates = [{"conditionType": "a.io/b"}]
    api.quiet.create(
        PODS, parked_pod("p", containers=[container("a"), container("b")], initContainers=init, readinessGates=gates)
    )
    running: Obj = {"running": {}}
    done = {"terminated": {"exitCode": 0, "reason": "Completed"}}
    through = [status("init", done, restartCount=5), status("side", running, started=True, ready=True, restartCount=1)]
    cases: list[tuple[str, list[Obj], list[Obj]]] = [
        ("Pending", [status("init", running, restartCount=2)], []),
        ("Pending", [status("init", {"waiting": {"reason": "ErrImagePull"}})], []),
        ("Pending", [status("init", {"terminated": {"exitCode": 3}})], []),
        ("Pending", [status("init", done), status("side", running)], []),
        (
            "Running",
            through,
            [status("a", running, ready=True), status("b", {"waiting": {"reason": "CrashLoopBackOff"}})],
        ),
        ("Running", through, [status("a", done), status("b", running, ready=True, restartCount=2)]),
        ("Failed", through, [status("a", done), status("b", {"terminated": {"exitCode": 1, "signal": 9}})]),
        ("Succeeded", through, [status("a", done), status("b", done)]),
    ]
    for phase, of_init, of_main in cases:
        change = {"phase": phase, "initContainerStatuses": of_init, "containerStatuses": of_main}
        api.quiet.patch(PODS, "p", {"status": change}, sub="status")
        api.table(PODS, "p", query={"includeObject": "None"})


@scenario()
def binding(api: Recorder) -> None:
    api.quiet.create(PODS, parked_pod("p"))
    api.quiet.create(PODS, parked_pod("gated", schedulingGates=[{"name": "a"}]))
    target = {"name": "nowhere"}
    api.create(PODS, BINDINGS("p", target={"kind": "x"}), "p", sub="binding")
    api.create(PODS, BINDINGS("other", target=target), "p", sub="binding")
    api.create(PODS, BINDINGS("p", target=target, metadata={"uid": "x"}), "p", sub="binding")
    for name in ("missing", "gated"):
        api.create(PODS, BINDINGS(name, target=target), name, sub="binding")
    api.create(PODS, BINDINGS("p", target=target), "p", sub="binding", query=DRY)
    api.create(BINDINGS, BINDINGS("p", target=target, metadata={"annotations": {"a": "b"}, "labels": {"c": "d"}}))
    bound = api.quiet.get(PODS, "p").body  # the stand-in kubelet runs a pod on any node, so leave out what it writes
    api.note(
        "bound", [bound["spec"], [bound["metadata"].get(name) for name in ("annotations", "labels", "generation")]]
    )
    api.note("scheduled", [each for each in bound["status"]["conditions"] if each["type"] == "PodScheduled"])
    api.create(PODS, BINDINGS("p", target=target), "p", sub="binding")
    api.quiet.delete(PODS, "p", {"gracePeriodSeconds": 0})


@scenario()
def debug_and_resize(api: Recorder) -> None:
    sized = container(resources={"requests": {"cpu": "1"}, "limits": {"cpu": "2"}})
    api.quiet.create(PODS, parked_pod("p", containers=[sized], initContainers=[container("init")]))
    for debuggers in ([container("debug")], [container("main")], [container("debug", "other")], None):
        body = {"metadata": {"labels": {"a": "b"}}, "spec": {"ephemeralContainers": debuggers, "hostname": "a"}}
        api.patch(PODS, "p", body, sub="ephemeralcontainers")
    changes: list[Obj] = [
        {"containers": [container(image="other", resources={"requests": {"cpu": "2"}})]},
        {"containers": [container(resources={"limits": None})]},
        {"containers": [container(resources={"limits": None, "requests": None})]},
        {"containers": [container(resources={"requests": {"ephemeral-storage": "1Gi"}})]},
        {"initContainers": [container("init", resources={"requests": {"cpu": "1"}})]},
        {"containers": [container("other")]},
    ]
    for change in changes:
        api.patch(PODS, "p", {"spec": change}, "strategic", sub="resize")
    api.patch(
        PODS,
        "p",
        {"spec": {"ephemeralContainers": [container("debug"), container("b", restartPolicy="Always")]}},
        sub="ephemeralcontainers",
    )
    api.quiet.create(PODS, parked_pod("whole", containers=[sized], resources={"limits": {"cpu": "4"}}))
    api.patch(PODS, "whole", {"spec": changes[0]}, "strategic", sub="resize")


@scenario()
def templates_and_priority_classes(api: Recorder) -> None:
    api.create(POD_TEMPLATES, POD_TEMPLATES("t", template=template("a", terminationGracePeriodSeconds=-1)))
    api.create(POD_TEMPLATES, POD_TEMPLATES("empty"))
    api.patch(POD_TEMPLATES, "t", {"template": {"metadata": {"labels": {"a b": "c"}}}})
    api.patch(POD_TEMPLATES, "t", {"template": {"spec": {"ephemeralContainers": [container("e")]}}})
    api.patch(POD_TEMPLATES, "t", {"template": {"spec": {"hostname": "a"}}})
    api.table(POD_TEMPLATES)
    api.delete(POD_TEMPLATES, "t")

    name = api.unique("high")
    api.create(PRIORITY_CLASSES, PRIORITY_CLASSES(name, value=2**30, preemptionPolicy="x"))
    api.create(PRIORITY_CLASSES, PRIORITY_CLASSES("system-x", value=1), query=DRY)
    api.create(PRIORITY_CLASSES, PRIORITY_CLASSES(name, value=7, preemptionPolicy="Never"))
    api.patch(PRIORITY_CLASSES, name, {"value": 8, "preemptionPolicy": None})
    api.table(PRIORITY_CLASSES, name)
    api.get(PRIORITY_CLASSES, "system-cluster-critical")
    api.delete(PRIORITY_CLASSES, "system-node-critical", query=DRY)
    api.delete(PRIORITY_CLASSES, name)
