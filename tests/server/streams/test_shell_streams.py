"""Streams that meet the simulated shell and its files: prompts, attach, copies and HTTP ports."""

import http.server
import io
import os
import subprocess
import tarfile
import threading

import httpx
import kr8s
import kubernetes
import lightkube
import pytest
from kubernetes.stream import stream


def converse(command, *turns):
    """Types each line into a terminal once the text before it has appeared. Returns the exit status."""
    ours, theirs = os.openpty()
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process, open(ours, "r+b", 0) as tty:
        os.close(theirs)
        for expected, typed in turns:
            seen = b""
            while expected not in seen:
                seen += tty.read(1)
            tty.write(typed)
        return process.wait(60)


@pytest.mark.usefixtures("either_transport")
def test_a_prompt(cluster):
    turns = [
        (b"/ # ", b"cd /tmpx\x7f; psql\r"),
        (b"is not scripted", b"for i in 1 2\r"),
        (b"> ", b"do echo n$i; done; sleep 999\r"),
        (b"n2\r\n", b"\x03"),
        (b"/tmp # ", b"exit $?\r"),
    ]
    assert converse(["kubectl", "exec", "-it", "web", "--", "sh"], *turns) == 130


def test_oc_rsh(cluster):
    cluster.oc("version", "--client")
    assert converse(["oc", "rsh", "web"], (b"/ # ", b"echo $((6*7))\r"), (b"42", b"\x04")) == 0


def test_run_with_a_terminal(cluster):
    command = ["kubectl", "run", "box", "-it", "--rm", "--restart=Never", "--image=busybox"]
    assert (
        converse(command, (b"try pressing enter", b"hostname\r"), (b"box\r\n/ # ", b"exit 3\r"), (b"deleted", b"")) == 3
    )


@pytest.mark.usefixtures("either_transport")
def test_attach_carries_input_and_output(cluster):
    arguments = "run", "box", "-qi", "--rm", "--restart=Never", "--image=busybox", "--", "tr", "a-z", "A-Z"
    assert cluster.kubectl(*arguments, input="quiet\n") == "QUIET\n"


def test_the_end_of_input_detaches_from_a_debug_container(cluster):
    assert cluster.kubectl("debug", "web", "-qi", "--image=busybox", "--", "sh", input="hostname\n") == "web\n"


@pytest.mark.parametrize(("program", "verb"), [("kubectl", "cp"), ("oc", "rsync")])
def test_copying_both_ways(cluster, tmp_path, program, verb):
    (tmp_path / "site/é").mkdir(parents=True)
    (tmp_path / "back").mkdir()
    (tmp_path / "site/é/logo").write_bytes(content := bytes(range(256)) * 4000)
    run, slash = getattr(cluster, program), "/" * (verb == "rsync")
    run(verb, f"{tmp_path}/site{slash}", "web:/srv/site")
    run(verb, f"web:/srv/site{slash}", tmp_path / "back")
    assert (tmp_path / "back/é/logo").read_bytes() == content


def test_tar_needs_no_end_of_input(cluster):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("empty"))
    call = kubernetes.client.CoreV1Api(cluster.api_client()).connect_get_namespaced_pod_exec
    command = ["tar", "xvf", "-", "-C", "/tmp"]
    session = stream(call, "web", "default", command=command, stdin=True, stdout=True, _preload_content=False)
    session.write_stdin(packed.getvalue())
    session.run_forever(60)
    assert (session.read_stdout(), session.returncode) == ("empty\n", 0)


def test_a_handler_gets_the_pod_and_its_environment(cluster):
    cluster.on_exec(lambda request: request.pod_object["spec"]["nodeName"][:4] + request.env["KUBERNETES_SERVICE_PORT"])
    assert cluster.kubectl("exec", "web", "--", "anything") == "node443"


def test_a_blocking_client_can_exec_again_and_again(cluster):
    client = lightkube.Client(lightkube.KubeConfig.from_file(cluster.kubeconfig))
    for number in map(str, range(20)):
        assert client.exec("web", command=["echo", number], stdout=True).stdout == f"{number}\n"


def test_a_port_answers_http(cluster, behave):
    replies = [{"path": "/api/*", "method": "POST", "status": 201, "body": "made"}]
    behave(ports=[{"containerPort": 80, "http": replies, "directory": "/www"}], files={"/outside": "hidden"})
    cluster.kubectl("exec", "web", "--", "sh", "-c", "mkdir /www; echo hello > /www/index.html")
    cluster.kubectl("expose", "pod", "web", "--port=8080", "--target-port=80")
    pod = kr8s.objects.Pod.get("web", api=kr8s.api(kubeconfig=str(cluster.kubeconfig)))
    with (
        pod.portforward(80, local_port=None) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as web,
    ):
        answers = [web.get("/"), web.post("/api/a", content=b"x"), web.get("/api/a"), web.get("/%2e%2e/outside")]
    assert [answer.status_code for answer in answers] == [200, 201, 404, 404]
    assert (answers[0].text, answers[0].headers["Content-Type"]) == ("hello\n", "text/html")
    for target in ("pods/web", "pods/http:web:80", "services/web", "services/web:8080"):
        assert cluster.kubectl("get", "--raw", f"/api/v1/namespaces/default/{target}/proxy/") == "hello\n"
    with pytest.raises(subprocess.CalledProcessError, match="port 81 leads nowhere"):
        cluster.kubectl("get", "--raw", "/api/v1/namespaces/default/pods/web:81/proxy/")


def test_the_proxy_reaches_a_local_port(cluster, behave):
    class Echo(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{self.path} {self.headers['Authorization']}".encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        behave(ports=[{"containerPort": 80, "localPort": server.server_port}])
        assert cluster.kubectl("get", "--raw", "/api/v1/namespaces/default/pods/web/proxy/a/b?c=d") == "/a/b?c=d None"
