"""What a real node cannot check of scripts and probes: assumptions, PodBehaviors, exact times and snapshots."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from fakeapi import Cluster
from tests.cli.running import finished
from tests.support.pages import run_page

READY, UNREADY = ("Running", "running", True), ("Running", "running", False)
COMPLETED, FAILED = ("Succeeded", "Completed", False), ("Failed", "Error", False)
BOX = [{"name": "v", "mountPath": "/box"}]


def sh(script, **more):
    return {"command": ["sh", "-c", script], **more}


def probe(*command, **more):
    return {"exec": {"command": list(command)}, **more}


def test_the_page(fake_cluster, tmp_path):
    run_page("containers.md", fake_cluster, tmp_path)


def test_the_parser_is_imported_on_first_use():
    program = """
import sys, fakeapi
with fakeapi.Cluster(openshift=False) as cluster:
    for name, command in (("plain", None), ("scripted", ["true"])):
        spec = {"containers": [{"name": "app", "image": "shop:1", "command": command}]}
        cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
        print("tree_sitter" in sys.modules, "fakeapi.shell.interpreter" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False False\nTrue True\n"


def test_what_is_unknown_is_assumed_and_reported(bench):
    inits = [{"name": "wait", "image": "shop:1", **sh("until nslookup db; do sleep 2; done")}]
    bench.run(container=sh("echo starting; exec /app/server"), initContainers=inits)
    bench.run("job", sh('test -n "$JAVA_HOME"'), restartPolicy="Never")
    bench.run("subcommand", {"args": ["test"]}, restartPolicy="Never")
    assert [bench.summary(name) for name in ("p", "job", "subcommand")] == [READY, COMPLETED, COMPLETED]
    assert bench.kubectl("logs", "p") == "starting\n"
    tree = finished("tree", "--kubeconfig", bench.cluster.kubeconfig).stdout
    assert "Running (assumed: it runs nslookup; it runs /app/server)" in tree
    assert "Completed (assumed: the image may set $JAVA_HOME)" in tree
    assert "Completed (assumed: it runs the image's own command)" in tree


def test_an_unknown_program_may_write_any_file(bench):
    ready = {"readinessProbe": probe("grep", "yes", "/tmp/state"), "livenessProbe": probe("cat", "/tmp/alive")}
    bench.run(container=sh("echo no > /tmp/state; exec app", **ready))
    inits = [{"name": "fetch", "image": "git:1", "volumeMounts": BOX}]
    volumes = [{"name": "v", "emptyDir": {}}]
    bench.run("q", sh("cat /box/a", volumeMounts=BOX), initContainers=inits, volumes=volumes, restartPolicy="Never")
    bench.advance(600)
    assert (bench.summary(), bench.container()["restartCount"], bench.summary("q")) == (READY, 0, COMPLETED)


def test_a_file_that_an_unknown_program_may_have_changed_fails_nothing(bench):
    inits = [
        {"name": "draft", "image": "shop:1", **sh("echo draft > /box/f", volumeMounts=BOX)},
        {"name": "edit", "image": "editor:1", "volumeMounts": BOX},
    ]
    check = sh("cat /box/f; grep -q final /box/f", volumeMounts=BOX)
    bench.run(container=check, initContainers=inits, volumes=[{"name": "v", "emptyDir": {}}], restartPolicy="Never")
    assert (bench.summary(), bench.kubectl("logs", "p")) == (COMPLETED, "draft\n")


def test_a_behavior_wins_and_supplies_files(bench):
    bench.behave("told", match={"command": "sh -c exit*"}, outcome="Running")
    bench.behave("files", files={"/etc/version": "1.2\n"}, defaultCommand=["cat", "/etc/version"])
    bench.run(container=sh("exit 1", readinessProbe=probe("false")))
    bench.run("q", restartPolicy="Never")
    assert (bench.summary(), bench.summary("q"), bench.kubectl("logs", "q")) == (READY, COMPLETED, "1.2\n")


def test_logs_come_line_by_line_and_a_restore_carries_on(bench):
    bench.run(
        container=sh("for i in 1 2 3; do echo $i >> /tmp/f; date +%M; sleep 60; done; cat /tmp/f"),
        restartPolicy="Never",
    )
    bench.advance(90)
    snapshot = bench.cluster.snapshot()
    for _ in range(2):
        assert bench.kubectl("logs", "p") == "00\n01\n"
        bench.advance(89)
        assert bench.summary() == READY
        bench.advance(1)
        assert (bench.summary(), bench.kubectl("logs", "p").split()) == (COMPLETED, ["00", "01", "02", "1", "2", "3"])
        bench.cluster.restore(snapshot)


def test_a_claim_keeps_its_files_across_pods_and_state_files(tmp_path):
    def job(name, script):
        container = {"name": "app", "image": "shop:1", **sh(script, volumeMounts=BOX)}
        spec = {"containers": [container], "volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": name},
            "spec": spec | {"restartPolicy": "Never"},
        }

    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    with Cluster(state=tmp_path / "state.json", openshift=False) as cluster:
        cluster.apply({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec})
        cluster.apply(job("writer", "printf '\\377kept' > /box/f"))
        cluster.delete("pod/writer")
        cluster.apply(job("terse", "printf 'a\\nb'"))
    with Cluster(state=tmp_path / "state.json", openshift=False) as cluster:
        assert cluster.kubectl("logs", "terse") == "a\nb"
        cluster.apply(job("reader", "base64 /box/f; cat /box/other"))
        assert (
            cluster.kubectl("logs", "reader") == "/2tlcHQ=\ncat: can't open '/box/other': No such file or directory\n"
        )


def test_a_state_file_without_notes_of_containers_carries_on(bench, tmp_path):
    """The files of earlier releases have none."""
    path = tmp_path / "state.json"
    with Cluster(state=path, frozen=True, openshift=False) as cluster:
        type(bench)(cluster).run(container={"command": ["sleep", "100"]}, restartPolicy="Never")
        cluster.clock.advance(60)
    saved = json.loads(path.read_text())
    assert saved["notes"]
    path.write_text(json.dumps({key: saved[key] for key in saved if key != "sha256"} | {"notes": {}}))
    with Cluster(state=path, frozen=True, openshift=False) as cluster:
        later = type(bench)(cluster)
        later.advance(39)
        assert later.summary() == READY
        later.advance(1)
        assert later.summary() == COMPLETED


def test_the_mounted_token_works(bench):
    bench.run()
    token = bench.kubectl("exec", "p", "--", "cat", "/var/run/secrets/kubernetes.io/serviceaccount/token")
    who = bench.kubectl("auth", "whoami", f"--token={token}")
    assert "system:serviceaccount:default:default" in who
    assert "[p]" in who


def test_probes_keep_their_periods_and_the_grace_period(bench):
    liveness = probe("test", "-f", "/tmp/ok", initialDelaySeconds=5, periodSeconds=10, failureThreshold=2)
    bench.run(container=sh("touch /tmp/ok; sleep 1000; rm /tmp/ok; sleep 9999", livenessProbe=liveness))
    bench.advance(1014)
    assert bench.reasons()[-1] == "Unhealthy"
    bench.advance(1)
    assert bench.reasons()[-1] == "Killing"
    bench.advance(29)
    assert bench.container()["restartCount"] == 0
    bench.advance(1)
    assert (bench.container()["restartCount"], bench.container()["lastState"]["terminated"]["exitCode"]) == (1, 137)


def test_idle_pods_set_no_timer(bench):
    probes = {"livenessProbe": probe("true"), "readinessProbe": probe("cat", "/tmp/ok")}
    bench.run(container=sh("touch /tmp/ok; while true; do sleep 1; done", **probes))
    bench.run("spinning", sh("while true; do echo again; done"))
    bench.advance(10 * 365 * 86400)  # were anything to tick, this would take hours
    assert bench.summary() == bench.summary("spinning") == READY
    assert "(assumed: its script never waits" in finished("tree", "--kubeconfig", bench.cluster.kubeconfig).stdout


@pytest.mark.parametrize(("kind", "restarts"), [("readiness", 0), ("liveness", 1), ("startup", 1)])
def test_a_behavior_fails_a_probe(bench, kind, restarts):
    rule = bench.cluster.pod_behavior(failing_probes=[kind])
    bench.run(container={f"{kind}Probe": {"httpGet": {"path": "/up", "port": 80}}})
    bench.advance(30)
    [complaint] = (event["message"] for event in bench.events() if event["reason"] == "Unhealthy")
    assert complaint.startswith(f'{kind.title()} probe failed: Get "http://{bench.status()["podIP"]}:80/up": dial tcp')
    assert (bench.container()["restartCount"], bench.summary()[2]) == (restarts, kind == "liveness")
    rule.remove()
    assert bench.summary() == READY


def test_http_probes_meet_a_port(bench):
    rule = bench.cluster.pod_behavior(ports={80: {"http": [{"path": "/healthz"}]}})
    bench.run(
        container={
            "ports": [{"name": "web", "containerPort": 80}],
            "readinessProbe": {"httpGet": {"path": "/health", "port": "web"}},
        }
    )
    assert bench.events()[-1]["message"] == "Readiness probe failed: HTTP probe failed with statuscode: 404"
    rule.update(ports={80: {"http": [{"path": "/health*"}]}})
    assert bench.summary() == UNREADY
    bench.advance(10)
    assert bench.summary() == READY


@pytest.mark.parametrize("action", [probe("true"), {"tcpSocket": {"port": 80}}])
def test_the_real_pace_honours_the_initial_delay(bench, action):
    with Cluster(frozen=True, pace="real", openshift=False) as cluster:
        slow = type(bench)(cluster)
        slow.run(container={"readinessProbe": action | {"initialDelaySeconds": 30}})
        slow.advance(29)
        assert slow.summary() == UNREADY
        slow.advance(5)
        assert slow.summary() == READY


def test_a_pod_creates_objects_as_its_account(bench):
    bench.behave(
        creates=[{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tls"}, "stringData": {"a": "b"}}]
    )
    bench.run(restartPolicy="Never")
    assert bench.summary() == FAILED
    assert 'User "system:serviceaccount:default:default" cannot create resource "secrets"' in bench.kubectl("logs", "p")
    bench.kubectl("create", "rolebinding", "r", "--clusterrole=edit", "--serviceaccount=default:default")
    bench.run("q", restartPolicy="Never")
    assert (bench.summary("q"), bench.cluster.get("secret/tls")["data"]) == (COMPLETED, {"a": "Yg=="})


def test_a_controller_whose_pods_are_rejected_settles(bench):
    container = {"name": "app", "image": "shop:1", "resources": {"requests": {"cpu": "50000"}}}
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"nodeName": "node-1", "containers": [container]}}
    bench.create("Deployment", "web", "apps/v1", spec={"selector": {"matchLabels": {"a": "b"}}, "template": template})
    bench.advance(100)
    reasons = Counter(pod["status"].get("reason") for pod in bench.cluster.list("pods"))
    assert reasons == {"OutOfcpu": 8, None: 1}


def test_resizing_in_place(bench):
    def resize(**requests):
        containers = [{"name": "app", "resources": {"requests": requests}}]
        bench.change(
            "patch", "pod", "p", "--subresource=resize", "-p", json.dumps({"spec": {"containers": containers}})
        )
        pending = [each["reason"] for each in bench.status()["conditions"] if each["type"].startswith("PodResize")]
        return pending, bench.container()["resources"]["requests"]["cpu"], bench.container()["restartCount"]

    bench.create("Node", "small", status={"allocatable": {"cpu": "4", "memory": "1Gi", "pods": "9"}})
    policy = [{"resourceName": "memory", "restartPolicy": "RestartContainer"}]
    for name in "pq":
        bench.run(
            name, {"resources": {"requests": {"cpu": "1", "memory": "1Mi"}}, "resizePolicy": policy}, nodeName="small"
        )
    assert resize(cpu="2") == ([], "2", 0)
    assert resize(memory="2Mi") == ([], "2", 1)
    assert resize(cpu="5") == (["Infeasible"], "2", 1)
    assert resize(cpu="4") == (["Deferred"], "2", 1)
    bench.change("delete", "pod", "q")
    assert bench.container()["resources"]["requests"]["cpu"] == "4"
