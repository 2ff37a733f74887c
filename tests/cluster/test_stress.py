"""A cluster stays repeatable and bounded under input that is meant to strain it."""

import json
import os
import socket
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from fakeapi_controllers.policy import selected

from conformance.client import Connection, Server, poll
from fakeapi import Cluster, NeverSettles, NotSimulatedWarning
from fakeapi.registry import reads
from fakeapi.resources.quota.evaluators import evaluator_of
from fakeapi.runtime import manager
from fakeapi.store import logs
from tests.openshift.configs import config
from tests.openshift.test_builds import config as build_config
from tests.openshift.test_builds import stream
from tests.support.manifests import config_map, deployment, pod, template

MAPS = "/api/v1/namespaces/default/configmaps"


def connect(cluster):
    return closing(Connection(Server.from_kubeconfig(cluster.kubeconfig)))


def calls_of(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(None) or real(*arguments))
    return calls


def test_a_seeded_run_repeats_however_fast_the_requests_come(monkeypatch):
    monkeypatch.setattr(manager, "TIME_SLICE", -1)  # a request could come between any two writes

    def outcome(between):
        with Cluster(seed=1, frozen=True) as cluster, connect(cluster) as http:
            for name in "abcd":
                http.call("POST", "/apis/apps/v1/namespaces/default/deployments", deployment(name, replicas=5))
                between(cluster)
            return json.dumps([cluster.list(kind) for kind in ("deployments", "replicasets", "pods", "events")])

    assert outcome(lambda cluster: None) == outcome(Cluster.settle)


def test_a_reconcile_function_of_a_seeded_cluster_can_use_a_client_of_its_own():
    with Cluster(seed=1, frozen=True) as cluster, connect(cluster) as http:
        cluster.controller("limitranges", lambda obj, api: http.send("POST", MAPS, config_map("made")))
        cluster.apply({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "a"}, "spec": {"limits": []}})
        assert cluster.get("configmap/made")


OUT_OF_DESCRIPTORS = """
import contextlib, logging, os, resource, socket
from conformance.client import Connection, Server
from fakeapi import Cluster

logging.basicConfig()
pod = {"spec": {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}}
job = "POST", "/apis/batch/v1/namespaces/default/jobs", {"metadata": {"name": "a"}, "spec": {"template": pod}}
with Cluster() as cluster:
    http, knock = Connection(Server.from_kubeconfig(cluster.kubeconfig)), socket.socket()
    http.call("GET", "/version")
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))
    with contextlib.ExitStack() as files, contextlib.suppress(OSError):
        try:
            while True:
                files.enter_context(open(os.devnull))
        finally:
            knock.connect(("127.0.0.1", int(cluster.url.rpartition(":")[2])))
            print(http.send(*job).code, http.send(*job).code)
    print(http.send(*job).code)
"""


def test_running_out_of_file_descriptors_leaves_no_trace(pytestconfig):
    command = [sys.executable, "-c", OUT_OF_DESCRIPTORS]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=True)

    assert done.stdout.split() == ["500", "500", "201"]
    assert set(done.stderr.splitlines()) == {"ERROR:fakeapi:fakeapi cannot work for now: Too many open files"}
    assert len(done.stderr.splitlines()) <= 2  # one a minute


def test_paging_goes_through_the_objects_once(fake_cluster, http, monkeypatch):
    fake_cluster.apply([config_map(f"map-{number:03}") for number in range(99)])
    scans, names, token = calls_of(monkeypatch, reads, "_rows_at"), [], ""
    while token is not None:
        page = http.call("GET", f"{MAPS}?limit=10&continue={token}")
        names += [item["metadata"]["name"] for item in page["items"]]
        token = page["metadata"].get("continue")
        http.send("DELETE", f"{MAPS}/map-098")

    assert (names, len(scans)) == (["kube-root-ca.crt", *(f"map-{number:03}" for number in range(99))], 1)


def test_an_eviction_does_not_recount_the_budget(fake_cluster, http, monkeypatch):
    spec = {"selector": {"matchLabels": {"app": "web"}}, "maxUnavailable": 1}
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"}, "spec": spec}
    fake_cluster.apply([deployment("web", replicas=60), budget])
    name, looks = fake_cluster.list("pods")[0]["metadata"]["name"], calls_of(monkeypatch, selected, "is_ready")

    http.call("POST", f"/api/v1/namespaces/default/pods/{name}/eviction", {"metadata": {"name": name}})

    status = fake_cluster.get("pdb/web")["status"]
    assert (status["currentHealthy"], status["disruptionsAllowed"]) == (60, 1)
    assert 0 < len(looks) < 10


def test_a_new_pod_does_not_recount_a_cluster_quota(fake_cluster, monkeypatch):
    selector = {"labels": {"matchLabels": {"kubernetes.io/metadata.name": "shop"}}}
    quota = {"apiVersion": "quota.openshift.io/v1", "kind": "ClusterResourceQuota", "metadata": {"name": "all"}}
    fake_cluster.kubectl("create", "namespace", "shop")
    fake_cluster.apply(quota | {"spec": {"selector": selector, "quota": {"hard": {"pods": "100"}}}})
    fake_cluster.apply(deployment("web", replicas=60), namespace="shop")
    looks = calls_of(monkeypatch, type(evaluator_of("pods")), "usage")

    fake_cluster.apply(pod("extra"), namespace="shop")

    assert fake_cluster.get("clusterresourcequota/all")["status"]["total"]["used"] == {"pods": "61"}
    assert 0 < len(looks) < 20


def test_the_history_is_bounded_in_bytes(http, monkeypatch):
    monkeypatch.setattr("fakeapi.store.store.HISTORY_BYTES", 4 * 2**20)
    tracemalloc.start()
    try:
        for _ in range(40):
            http.call("POST", MAPS, config_map("large", text="x" * 700_000))
            http.call("DELETE", f"{MAPS}/large")
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()

    assert held < 12 * 2**20


def test_the_request_log_cuts_long_texts(fake_cluster, http):
    http.send("GET", f"{MAPS}/{'a' * 5000}", headers={"User-Agent": "b" * 5000})

    [request] = fake_cluster.requests
    assert {len(request.path), len(request.name), len(request.user_agent)} == {1024}


def test_logs_are_bounded_each_and_together(fake_cluster, monkeypatch):
    monkeypatch.setattr(logs, "MAX_CHARACTERS", 30)
    monkeypatch.setattr(logs, "MAX_TOTAL_CHARACTERS", 40)
    fake_cluster.pod_behavior(logs="\n".join(letter * 10 for letter in "abcd"))
    for name in "first", "second":
        fake_cluster.apply(pod(name))

    assert [fake_cluster.kubectl("logs", name)[::11] for name in ("first", "second")] == ["d", "bcd"]


HUGE = 2**31 - 1
JOB = {"parallelism": HUGE, "template": template("web", restartPolicy="Never")}


@pytest.mark.parametrize(
    "workload",
    [
        deployment("web", replicas=HUGE),
        deployment("web", replicas=HUGE) | {"kind": "ReplicaSet"},
        deployment("web", replicas=HUGE) | {"kind": "StatefulSet"},
        deployment("web", replicas=HUGE, podManagementPolicy="Parallel") | {"kind": "StatefulSet"},
        {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "web"}, "spec": JOB},
        config(replicas=HUGE),
    ],
    ids=lambda workload: workload["kind"],
)
def test_a_workload_past_the_limit_on_objects_makes_no_pods(fake_cluster, workload):
    limit = "fakeapi holds at most 150,000 objects of a kind"
    with pytest.warns(NotSimulatedWarning, match=limit):
        fake_cluster.apply(workload)

    assert len(fake_cluster.list("pods", labels="app=web")) <= 1  # a deployer tries one pod first
    assert any(limit in event["message"] for event in fake_cluster.list("events", fields="reason=FailedCreate"))
    if workload["kind"] in ("Deployment", "ReplicaSet"):
        assert limit in fake_cluster.condition(f"{workload['kind']}/web", "ReplicaFailure")["message"]


@pytest.mark.fakeapi(max_objects=1000)
def test_the_limit_on_objects_can_be_chosen(http):
    there = len(http.call("GET", "/api/v1/configmaps")["items"])
    codes = [http.send("POST", MAPS, config_map(f"map-{number}")).code for number in range(there, 1001)]

    assert codes == [*[201] * (1000 - there), 403]


def test_a_build_that_triggers_itself_is_named():
    itself = {"type": "ImageChange", "imageChange": {"from": {"kind": "ImageStreamTag", "name": "shop:latest"}}}
    with Cluster(frozen=True) as cluster, pytest.raises(NeverSettles, match="BuildConfig default/shop keeps making"):
        cluster.apply([stream(), build_config(triggers=[itself])])
        cluster.oc("start-build", "shop")


def test_pods_that_are_evicted_as_soon_as_they_are_made_are_named():
    with Cluster(frozen=True) as cluster:
        cluster.kubectl("taint", "node", "node-1", "broken:NoExecute")
        with pytest.raises(NeverSettles, match=r"ReplicaSet default/web-\w+ keeps making pods"):
            cluster.apply(deployment("web", template=template("web", nodeName="node-1")))

        cluster.kubectl("taint", "node", "node-1", "broken-")
        cluster.clock.advance(60)
        assert cluster.get("deploy/web")["status"]["availableReplicas"] == 1


@pytest.fixture
def every_minute():
    with Cluster(frozen=True, seed=1) as cluster:
        cluster.kubectl("create", "cronjob", "often", "--image=a", "--schedule=* * * * *")
        yield cluster


def test_an_advance_stops_at_its_limit_of_work(every_minute, monkeypatch):
    monkeypatch.setattr(manager, "MAX_WRITES_IN_ADVANCE", 0)

    with pytest.raises(NeverSettles, match=r"the clock stopped at 2026-01-01T.*, 364d short of its goal"):
        every_minute.clock.advance(365 * 86400)


def test_a_reset_ends_an_advance_with_a_status(every_minute):
    with connect(every_minute) as http, connect(every_minute) as other, ThreadPoolExecutor(1) as pool:
        advance = pool.submit(other.send, "POST", "/fakeapi/v1/advance?by=365d")
        assert (
            poll(lambda: http.call("GET", "/fakeapi/v1/clock").get("advancingTo"), "it", 30) == "2027-01-01T00:00:00Z"
        )
        http.call("POST", "/fakeapi/v1/reset")

        assert (advance.result().code, advance.result().body["reason"]) == (409, "Conflict")


def test_an_advance_shows_progress_on_a_terminal(every_minute):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "fakeapi", "advance", "365d", "--kubeconfig", every_minute.kubeconfig]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as output:
            shown = b""
            while b"at 2026-" not in shown:
                shown += output.read(1000)
            process.kill()

    assert b"%" in shown


def test_a_reset_cuts_a_delayed_and_a_half_sent_write(fake_cluster, http):
    server, body = Server.from_kubeconfig(fake_cluster.kubeconfig), json.dumps(config_map("half")).encode()
    head = f"POST {MAPS} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {server.token}\r\nContent-Length: {len(body)}"
    address = urlsplit(server.url)
    plain = socket.create_connection((address.hostname, address.port))
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else the head may arrive only after the reset
    with server.tls.wrap_socket(plain, server_hostname=address.hostname) as half, ThreadPoolExecutor(1) as pool:
        half.sendall(f"{head}\r\n\r\n".encode() + body[:10])
        fault = fake_cluster.fault(name="late", delay_seconds=3600)
        late = pool.submit(http.send, "POST", MAPS, config_map("late"))
        poll(lambda: fault.hits, "the write to be delayed", 30)

        fake_cluster.reset()

        assert isinstance(late.exception(), OSError)
        assert half.recv(100) == b""


FORKING = """
import os, socket, sys
from fakeapi import Cluster

held, release = os.pipe()
with Cluster() as cluster:
    port = int(cluster.url.rpartition(":")[2])
    if not os.fork():
        try:
            cluster.get("ns/default")
        except RuntimeError as error:
            sys.exit(print(error, flush=True))
    os.wait()
    print(cluster.kubectl("get", "ns/default", "-o", "name"), end="", flush=True)
    if not os.fork():
        os.close(release)
        os.read(held, 1)
        os._exit(0)
    cluster.kubectl("version")
print("open" if socket.socket().connect_ex(("127.0.0.1", port)) == 0 else "closed")
"""


def test_a_forked_child_gets_an_error_and_no_port():
    assert subprocess.check_output([sys.executable, "-c", FORKING], text=True, timeout=120).splitlines() == [
        "a forked process cannot call its parent's cluster; give it the kubeconfig instead",
        "namespace/default",
        "closed",
    ]


RUNAWAY = """
import os, signal, threading
from fakeapi.testing import pool

pool.LAST_SETTLE_TIMEOUT = 3600
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts a background job with it ignored

def test_it(fake_cluster):
    def never_returns(obj, api):
        os.kill(os.getpid(), signal.SIGINT)
        threading.Event().wait()

    with fake_cluster.fault(status=500):
        fake_cluster.controller("nodes", never_returns)
"""


def test_ctrl_c_does_not_wait_for_a_cluster_that_never_settles(pytester):
    pytester.makepyfile(RUNAWAY)

    assert pytester.runpytest_subprocess("-p", "no:hypothesispytest", timeout=100).ret == pytest.ExitCode.INTERRUPTED
