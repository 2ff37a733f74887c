"""What becomes of a pod."""

import json
from contextlib import closing

import pytest

from conformance.client import Connection, Server

READY = ("Running", "running", True)
UNREADY = ("Running", "running", False)
CREATING = ("Pending", "ContainerCreating", False)
CRASHING = ("Running", "CrashLoopBackOff", False)
COMPLETED = ("Succeeded", "Completed", False)
FAILED = ("Failed", "Error", False)


def history(bench):
    """Starts to watch. Returns a function that deletes the pod and gives every state that was seen of it."""
    connection = Connection(Server.from_kubeconfig(bench.cluster.kubeconfig))
    lines = connection.open("GET", "/api/v1/namespaces/default/pods?watch=true")

    def read():
        bench.change("delete", "pod", "p", "--wait=false")
        seen = []
        with closing(connection):
            for event in map(json.loads, lines):
                if event["type"] == "DELETED":
                    break
                seen.append(event["object"])
        return seen

    return read


def test_a_watcher_sees_each_state(bench):
    read = history(bench)
    bench.run(container={"readinessProbe": {"tcpSocket": {"port": 80}}})
    assert bench.reasons() == ["Scheduled", "Pulled", "Created", "Started"]
    started = bench.events()[-1]
    assert started["source"] == {"component": "kubelet", "host": "node-1"}
    assert started["involvedObject"]["fieldPath"] == "spec.containers{app}"
    seen = [
        (pod["status"]["phase"], *c["state"], c["ready"], pod["metadata"].get("deletionGracePeriodSeconds"))
        for pod in read()
        for c in pod["status"].get("containerStatuses", ())
    ]
    assert seen == [
        ("Pending", "waiting", False, None),
        ("Running", "running", False, None),
        ("Running", "running", True, None),
        ("Running", "running", True, 30),
        ("Running", "running", True, 30),  # the deletion is a new generation, which the kubelet has observed
        ("Succeeded", "terminated", False, 30),
        ("Succeeded", "terminated", False, 0),
    ]


@pytest.mark.parametrize(
    ("outcome", "always", "on_failure", "never"),
    [
        ("Running", READY, READY, READY),
        ("NeverReady", UNREADY, UNREADY, UNREADY),
        ("ImagePullBackOff", *[("Pending", "ImagePullBackOff", False)] * 3),
        ("CrashLoopBackOff", CRASHING, CRASHING, FAILED),
        ("Failed", CRASHING, CRASHING, FAILED),
        ("OOMKilled", CRASHING, CRASHING, ("Failed", "OOMKilled", False)),
        ("Succeeded", CRASHING, COMPLETED, COMPLETED),
    ],
)
def test_outcomes(bench, outcome, always, on_failure, never):
    bench.behave(outcome=outcome)
    for policy, expected in (("Always", always), ("OnFailure", on_failure), ("Never", never)):
        bench.run(policy.lower(), restartPolicy=policy)
        assert bench.summary(policy.lower()) == expected


def test_commands_are_read(bench):
    cases = [
        (["false"], FAILED),
        (["/bin/sh", "-c", "exit 3"], FAILED),
        (["sh", "-c", "exit 0"], COMPLETED),
        (["sleep", "1m"], READY),
        (["sh", "-c", "migrate; exit 1"], COMPLETED),
        (["sh", "-c", "echo 'it"], FAILED),
        (["sleep", "infinity"], READY),
    ]
    for number, (command, expected) in enumerate(cases):
        bench.run(f"p{number}", {"command": command}, restartPolicy="Never")
        assert bench.summary(f"p{number}") == expected, command
    bench.run("server", {"command": ["false"]})
    bench.advance(60)
    assert bench.container("p1")["state"]["terminated"]["exitCode"] == 3
    assert [bench.summary(name) for name in ("p3", "p6", "server")] == [COMPLETED, READY, CRASHING]


def test_restarts_back_off(bench):
    bench.behave(outcome="OOMKilled")
    bench.run()
    for restarts, delay in enumerate((10, 20, 40, 80, 160, 300, 300), start=1):
        bench.advance(delay - 1)
        assert bench.container()["restartCount"] == restarts
        bench.advance(1)
    last = bench.container()["lastState"]["terminated"]
    assert (last["reason"], last["exitCode"]) == ("OOMKilled", 137)
    assert bench.container()["state"]["waiting"]["message"].startswith("back-off 5m0s restarting failed container=app")


def test_pulls_back_off(bench):
    bench.behave(outcome="ImagePullBackOff")
    bench.run()
    bench.advance(70)
    assert [event["count"] for event in bench.events() if event["reason"] in ("Pulling", "BackOff")] == [4, 4]
    assert bench.summary() == ("Pending", "ImagePullBackOff", False)


def test_delays_take_cluster_time(bench):
    bench.behave(outcome="Succeeded", startSeconds=5, readySeconds=10, runSeconds=20)
    bench.run(restartPolicy="Never")
    for seconds, expected in ((4, CREATING), (1, UNREADY), (9, UNREADY), (1, READY), (9, READY), (1, COMPLETED)):
        bench.advance(seconds)
        assert bench.summary() == expected


def test_behaviors_act_on_pods_that_exist(bench):
    bench.run()
    bench.behave("old", outcome="NeverReady", match={"name": "p*", "namespace": "def*"})
    assert bench.summary() == UNREADY
    assert bench.reasons().count("Unhealthy") == 1
    bench.behave("new", outcome="CrashLoopBackOff")
    bench.behave("other", outcome="Running", match={"labels": {"app": "other"}})
    assert bench.summary() == CRASHING
    bench.change("delete", "podbehaviors", "--all")
    assert bench.summary() == READY


def test_an_image_match_applies_to_its_container(bench):
    bench.behave(match={"image": "*:typo"}, outcome="ImagePullBackOff")
    bench.run(containers=[{"name": "a", "image": "shop:1"}, {"name": "b", "image": "shop:typo"}])
    assert [status["ready"] for status in bench.status()["containerStatuses"]] == [True, False]
    assert bench.cluster.condition("pod/p", "Ready")["message"] == "containers with unready status: [b]"
    bench.change("set", "image", "pod/p", "a=shop:2", "b=shop:2")
    statuses = bench.status()["containerStatuses"]
    assert [(status["image"], status["restartCount"]) for status in statuses] == [("shop:2", 1), ("shop:2", 0)]
    assert (bench.summary(), bench.status()["observedGeneration"]) == (READY, 2)


def test_init_containers_and_sidecars_go_in_order(bench):
    inits = [
        {"name": "proxy", "image": "proxy:1", "restartPolicy": "Always"},
        {"name": "migrate", "image": "shop:1", "command": ["sleep", "5"]},
    ]
    bench.run(initContainers=inits, restartPolicy="Never")
    assert bench.summary() == ("Pending", "PodInitializing", False)
    assert bench.cluster.condition("pod/p", "Initialized")["message"] == "containers with incomplete status: [migrate]"
    bench.advance(5)
    assert bench.summary() == COMPLETED
    steps = [event["message"] for event in bench.events() if event["reason"] in ("Started", "Killing")]
    assert steps == [*(f"Started container {name}" for name in ("proxy", "migrate", "app")), "Stopping container proxy"]


def test_a_failed_init_container(bench):
    bench.behave(match={"image": "migrate:*"}, outcome="Failed")
    for policy, phase in (("Never", "Failed"), ("Always", "Pending")):
        bench.run(policy.lower(), initContainers=[{"name": "migrate", "image": "migrate:1"}], restartPolicy=policy)
        assert bench.summary(policy.lower()) == (phase, "PodInitializing", False)
    assert "Init:CrashLoopBackOff" in bench.kubectl("get", "pod", "always")


def test_readiness_gates(bench):
    bench.run(readinessGates=[{"conditionType": "example.com/lb"}])
    assert bench.cluster.condition("pod/p", "Ready")["reason"] == "ReadinessGatesNotReady"
    opened = json.dumps({"status": {"conditions": [{"type": "example.com/lb", "status": "True"}]}})
    bench.change("patch", "pod", "p", "--subresource=status", "-p", opened)
    assert bench.summary() == READY


def test_active_deadline(bench):
    bench.run(activeDeadlineSeconds=30)
    bench.advance(29)
    assert bench.summary() == READY
    bench.advance(1)
    assert (bench.status()["phase"], bench.status()["reason"]) == ("Failed", "DeadlineExceeded")


@pytest.mark.parametrize(("stop_seconds", "takes", "code"), [(10, 10, 0), (100, 30, 137)])
def test_stopping_is_bounded_by_the_grace_period(bench, stop_seconds, takes, code):
    bench.behave(stopSeconds=stop_seconds)
    bench.run()
    bench.change("patch", "pod", "p", "-p", '{"metadata": {"finalizers": ["example.com/keep"]}}')
    bench.change("delete", "pod", "p", "--wait=false")
    bench.advance(takes - 1)
    assert bench.summary() == READY
    bench.advance(1)
    assert bench.container()["state"]["terminated"]["exitCode"] == code
    assert bench.cluster.get("pod/p")["metadata"]["deletionGracePeriodSeconds"] == 0
    assert bench.reasons().count("Killing") == 1


def test_a_pod_waits_for_its_configuration(bench):
    env = [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "a"}}}]
    mounts = [{"name": "keys", "mountPath": "/keys"}]
    bench.run(container={"env": env, "volumeMounts": mounts}, volumes=[{"name": "keys", "secret": {"secretName": "s"}}])
    assert bench.summary() == CREATING
    assert bench.events()[-1]["message"] == 'MountVolume.SetUp failed for volume "keys" : secret "s" not found'
    bench.create("Secret", "s")
    waiting = {"reason": "CreateContainerConfigError", "message": 'configmap "settings" not found'}
    assert bench.container()["state"]["waiting"] == waiting
    bench.create("ConfigMap", "settings", data={"b": ""})
    assert bench.container()["state"]["waiting"]["message"] == "couldn't find key a in ConfigMap default/settings"
    bench.create("ConfigMap", "settings", data={"a": ""})
    assert bench.summary() == READY


def test_addresses_stay_unique_when_a_range_is_full(bench):
    offer = {"allocatable": {"pods": "100"}}
    bench.create("Node", "small", spec={"podCIDR": "192.168.0.0/29"}, status=offer)
    for number in range(8):
        bench.run(f"p{number}", nodeName="small")
    addresses = {pod["status"]["podIP"] for pod in bench.cluster.list("pods")}
    assert len(addresses) == 8
    assert sum(address.startswith("192.168.0.") for address in addresses) == 5


def test_a_debug_container_runs(bench):
    bench.run()
    bench.change("debug", "p", "--image=busybox", "--container=debugger", "--profile=general")
    assert "running" in bench.status()["ephemeralContainerStatuses"][0]["state"]
