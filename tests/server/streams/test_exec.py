"""Commands in containers, through every client."""

import asyncio
import io
import json
import os
import queue
import subprocess
import tarfile
import threading

import aiohttp
import kr8s
import kubernetes
import kubernetes_asyncio
import lightkube
import pytest
from kubernetes.stream import stream
from kubernetes_asyncio.stream import WsApiClient

from fakeapi import ExecResult
from tests.support.pages import run_page

V4, V5 = "v4.channel.k8s.io", "v5.channel.k8s.io"
SCRIPT = [
    {"command": "cat /etc/*", "stdout": "out\n"},
    {"command": "migrate*", "stdout": "out\n", "stderr": "err\n", "exitCode": 3},
    {"command": "tar *"},
    {"command": "test -d *"},
]


def failure(run, *arguments):
    with pytest.raises(subprocess.CalledProcessError) as failed:
        run(*arguments)
    return failed.value


async def rest_of(socket):
    return [(message.data[0], message.data[1:]) async for message in socket]


def test_the_page(fake_cluster, tmp_path):
    run_page("exec.md", fake_cluster, tmp_path)


@pytest.mark.usefixtures("either_transport")
def test_kubectl_and_oc(cluster, behave):
    behave(exec=SCRIPT)
    assert cluster.oc("exec", "web", "--", "cat", "/etc/a") == cluster.oc("rsh", "web", "cat", "/etc/b") == "out\n"
    failed = failure(cluster.kubectl, "exec", "web", "--", "migrate", "up")
    assert (failed.returncode, failed.stdout) == (3, "out\n")
    assert failed.stderr == "err\ncommand terminated with exit code 3\n"


def test_nothing_is_run_on_the_host(cluster, tmp_path):
    (tmp_path / "secret").write_text("of the host")
    failed = failure(cluster.kubectl, "exec", "web", "--", "python3", "-V")
    assert (failed.returncode, "`spec.exec` of a PodBehavior" in failed.stderr) == (127, True)
    assert "`spec.files`" in failure(cluster.kubectl, "exec", "web", "--", "cat", tmp_path / "secret").stderr
    cluster.kubectl("exec", "web", "--", "touch", tmp_path / "made")
    assert not (tmp_path / "made").exists()


@pytest.mark.usefixtures("either_transport")
def test_copying_to_a_pod(cluster, behave, tmp_path):
    behave(exec=SCRIPT)
    (tmp_path / "big").write_bytes(content := bytes(range(256)) * 20_000)
    cluster.kubectl("cp", tmp_path / "big", "web:/data")
    archives = []
    cluster.on_exec(lambda request: archives.append(request.read_stdin()) if request.command[0] == "tar" else None)
    cluster.kubectl("cp", tmp_path / "big", "web:/data")
    with tarfile.open(fileobj=io.BytesIO(archives[0])) as archive:
        assert archive.extractfile("big").read() == content


def test_handlers_come_newest_first_and_may_call_the_cluster(cluster, behave):
    behave(exec=SCRIPT)
    cluster.on_exec(lambda request: "older" if request.command == ["who"] else None)

    def describe(request):
        phase = cluster.get(f"pod/{request.pod}", namespace=request.namespace)["status"]["phase"]
        return f"{request.container} {phase} {request.read_stdin().decode()}"

    with cluster.on_exec(describe):
        assert cluster.kubectl("exec", "-i", "web", "--", "who", input="sent") == "app Running sent"
    assert cluster.kubectl("exec", "web", "--", "who") == "older"
    assert cluster.kubectl("exec", "web", "--", "cat", "/etc/a") == "out\n"


@pytest.mark.parametrize(
    ("handler", "error"),
    [
        (lambda request: 1 / 0, ZeroDivisionError),
        (lambda _: 7, TypeError),
        (lambda _: ExecResult("", "", 256), ValueError),
    ],
)
def test_a_failing_handler_fails_the_command_and_the_next_call(cluster, handler, error):
    cluster.on_exec(handler)
    config = lightkube.KubeConfig.from_file(cluster.kubeconfig)
    done = lightkube.Client(config).exec("web", command=["ls"], stderr=True)
    assert (done.exit_code, error.__name__ in done.stderr) == (1, True)
    with pytest.raises(error):
        cluster.settle()
    cluster.settle()


def test_the_blocking_python_clients(cluster, behave):
    behave(exec=SCRIPT)
    cluster.on_exec(lambda request: request.read_stdin().upper() if request.command == ["upper"] else None)
    call = kubernetes.client.CoreV1Api(cluster.api_client()).connect_get_namespaced_pod_exec
    session = stream(call, "web", "default", command=["migrate"], stdout=True, stderr=True, _preload_content=False)
    session.run_forever(60)
    assert (session.read_stdout(), session.read_stderr(), session.returncode) == ("out\n", "err\n", 3)

    pod = kr8s.objects.Pod.get("web", api=kr8s.api(kubeconfig=str(cluster.kubeconfig)))
    done = pod.exec(["migrate"], check=False)
    assert (done.stdout, done.stderr, done.returncode) == (b"out\n", b"err\n", 3)

    client = lightkube.Client(lightkube.KubeConfig.from_file(cluster.kubeconfig))
    assert client.exec("web", command=["upper"], stdin="abc", stdout=True).stdout == "ABC"
    assert client.exec("web", command=["tar", "x"], stdin=io.BytesIO(bytes(3_000_000))).exit_code == 0


@pytest.mark.asyncio
async def test_the_asyncio_client(cluster, behave):
    behave(exec=SCRIPT, logs="line")
    configuration = kubernetes_asyncio.client.Configuration()
    await kubernetes_asyncio.config.load_kube_config(str(cluster.kubeconfig), client_configuration=configuration)
    async with WsApiClient(configuration) as api:
        call = kubernetes_asyncio.client.CoreV1Api(api).connect_get_namespaced_pod_exec
        assert await call("web", "default", command=["cat", "/etc/a"], stdout=True, stderr=True) == "out\n"
    async with kubernetes_asyncio.client.ApiClient(configuration) as api:
        assert await kubernetes_asyncio.client.CoreV1Api(api).read_namespaced_pod_log("web", "default") == "line\n"


@pytest.mark.asyncio
async def test_a_terminal_and_the_oldest_protocol(cluster, behave, dial):
    behave(exec=SCRIPT)
    cluster.on_exec(lambda request: request.read_stdin() or None)
    async with dial(cluster, "exec?command=sh&stdin=1&stdout=1&tty=1", V5, method="POST") as socket:
        for message in (b'\4{"Width":80,"Height":24}', b"", b"\0a\n", b"\x09?", b"\xff\0"):
            await socket.send_bytes(message)
        assert await rest_of(socket) == [(1, b""), (1, b"a\r\n"), (3, b'{"metadata":{},"status":"Success"}')]
    async with dial(cluster, "exec?command=migrate&stderr=1") as socket:
        complaint = b"command terminated with non-zero exit code: error executing command [migrate], exit code 3"
        assert await rest_of(socket) == [(2, b""), (2, b"err\n"), (3, complaint)]


@pytest.mark.asyncio
async def test_without_v5_input_ends_when_the_client_leaves(cluster, dial):
    got = queue.Queue()
    cluster.on_exec(lambda request: got.put(request.read_stdin()))
    async with dial(cluster, "exec?command=tee&stdin=1", V4) as socket:
        await socket.send_str("\0text")
    assert got.get(timeout=60) == b"text"


@pytest.mark.asyncio
async def test_a_command_dies_with_its_pod(cluster, dial):
    released = threading.Event()
    cluster.on_exec(lambda request: str(released.wait(60)))
    async with dial(cluster, "exec?command=sleep&stdout=1", V4) as socket:
        await socket.receive()
        await asyncio.to_thread(cluster.kubectl, "delete", "pod", "web")
        [(_, status)] = await rest_of(socket)
    released.set()
    assert json.loads(status)["details"]["causes"] == [{"reason": "ExitCode", "message": "137"}]


@pytest.mark.asyncio
async def test_what_a_kubelet_refuses(cluster, behave, dial):
    async with dial(cluster, "exec?stdout=1", V5) as socket:
        assert b"args must not be empty" in (await rest_of(socket))[-1][1]
    behave(outcome="CrashLoopBackOff")
    assert 'container not found ("app")' in failure(cluster.kubectl, "exec", "web", "--", "ls").stderr
    for query, protocol, code in [("stdout=1", V4, 500), ("stdout=0", V4, 400), ("stdout=1", "v9", 403)]:
        with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
            async with dial(cluster, f"exec?command=ls&{query}", protocol):
                pass
        assert refusal.value.status == code


def test_the_right_to_create_is_enough_through_spdy(cluster, behave):
    behave(exec=SCRIPT)
    command = ("--as=ann", "exec", "web", "--", "cat", "/etc/a")

    def allow(*verbs):
        rules = [{"apiGroups": [""], "resources": [name], "verbs": list(allowed)} for name, allowed in
                 [("pods", ["get"]), ("pods/exec", verbs)]]  # fmt: skip
        cluster.apply(
            {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "r"}, "rules": rules}
        )

    allow("list")
    cluster.kubectl("create", "rolebinding", "r", "--role=r", "--user=ann")
    assert 'cannot create resource "pods/exec"' in failure(cluster.kubectl, *command).stderr
    allow("create")
    assert cluster.kubectl(*command) == "out\n"
    allow("create", "get")
    assert cluster.kubectl(*command) == "out\n"


def test_logs_of_many_containers_and_in_python(cluster, behave):
    behave(logs="one\ntwo")
    spec = {"containers": [{"name": name, "image": "shop:1"} for name in "ab"]}
    cluster.apply(
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "x", "labels": {"app": "web"}}, "spec": spec}
    )
    printed = cluster.kubectl("logs", "-l", "app=web", "--all-containers", "--prefix", "--tail=1")
    assert sorted(printed.splitlines()) == ["[pod/web/app] two", "[pod/x/a] two", "[pod/x/b] two"]
    core = kubernetes.client.CoreV1Api(cluster.api_client())
    assert core.read_namespaced_pod_log("web", "default", tail_lines=1, previous=False) == "two\n"
    assert next(kubernetes.watch.Watch().stream(core.read_namespaced_pod_log, "web", "default")) == "one"
    pod = kr8s.objects.Pod.get("web", api=kr8s.api(kubeconfig=str(cluster.kubeconfig)))
    assert list(pod.logs()) == ["one", "two"]
    assert list(lightkube.Client(lightkube.KubeConfig.from_file(cluster.kubeconfig)).log("web")) == ["one\n", "two\n"]


def test_input_and_its_end_through_kubectl(cluster, either_transport):
    text = "0123456789" * 100_000
    with cluster.on_exec(lambda request: ExecResult(stdout=request.read_stdin())):
        assert cluster.kubectl("exec", "-i", "web", "--", "cat", input=text) == text
    [upgrade] = [each for each in cluster.requests if each.subresource == "exec"]
    assert (upgrade.method, upgrade.status) == ("POST" if either_transport == "spdy" else "GET", 101)


def test_a_terminal_through_kubectl(cluster, behave, either_transport):
    behave(exec=SCRIPT)
    command = ["kubectl", "exec", "-it", "web", "--", "migrate"]
    ours, theirs = os.openpty()
    with open(ours), open(theirs) as terminal:
        done = subprocess.run(command, stdin=terminal, capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stdout) == (3, b"out\r\nerr\r\n")
