"""Ports of pods, forwarded to servers on loopback."""

import asyncio
import os
import re
import socket
import socketserver
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import kr8s
import kubernetes
import pytest
from kubernetes.stream import portforward

from fakeapi import Cluster
from fakeapi.server.streams import tunnel


class Echo(socketserver.BaseRequestHandler):
    """Says `bye` when the client has ended its side."""

    def handle(self):
        with suppress(OSError):
            while data := self.request.recv(65536):
                self.request.sendall(data)
            self.request.sendall(b"bye")


@pytest.fixture
def echo(behave):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Echo) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            behave(ports=[{"containerPort": 80, "localPort": server.server_address[1]}])
            yield
        finally:
            server.shutdown()


@contextmanager
def forwarding(cluster, program, target, port):
    command = [program, "port-forward", "--address=127.0.0.1", target, f":{port}"]
    environment = os.environ | {"KUBECONFIG": str(cluster.kubeconfig)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        try:
            listening = re.search(r":(\d+) ->", process.stdout.readline())
            assert listening, process.stderr.read()
            yield process, ("127.0.0.1", int(listening[1]))
        finally:
            process.kill()


def exchange(address, payload):
    with socket.create_connection(address, timeout=60) as connection, ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (connection.sendall(payload), connection.shutdown(socket.SHUT_WR)))
        return b"".join(iter(lambda: connection.recv(65536), b""))


@pytest.mark.parametrize(("program", "target", "port"), [("kubectl", "svc/shop", 8080), ("oc", "deploy/shop", 80)])
@pytest.mark.usefixtures("either_transport")
def test_several_large_transfers_at_once(cluster, echo, program, target, port):
    cluster.kubectl("create", "deployment", "shop", "--image=shop:1")
    cluster.kubectl("expose", "deployment", "shop", "--port=8080", "--target-port=80")
    payloads = [os.urandom(size) for size in (0, 1, 3_000_000, 12_000_000)]
    with forwarding(cluster, program, target, port) as (_, address), ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda payload: exchange(address, payload) == payload + b"bye", payloads)
        assert list(answers) == [True] * 4
        with socket.create_connection(address) as impatient:
            impatient.sendall(b"never read")
        assert exchange(address, b"again") == b"againbye"


@pytest.mark.parametrize(("port", "complaint"), [(80, "connect: connection refused"), (81, "containerPort: 81")])
@pytest.mark.usefixtures("either_transport")
def test_a_port_that_leads_nowhere(cluster, behave, port, complaint):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        behave(ports=[{"containerPort": 80, "localPort": deaf.getsockname()[1]}])
        with forwarding(cluster, "kubectl", "web", port) as (process, address):
            assert exchange(address, b"") == b""
            assert complaint in process.communicate(timeout=60)[1]


@pytest.mark.usefixtures("either_transport")
def test_the_forward_ends_with_the_pod(cluster, echo):
    with forwarding(cluster, "kubectl", "web", 80) as (process, _):
        cluster.kubectl("delete", "pod", "web")
        assert "lost connection to pod" in process.communicate(timeout=60)[1]


def test_the_python_clients(cluster, echo):
    call = kubernetes.client.CoreV1Api(cluster.api_client()).connect_get_namespaced_pod_portforward
    forward = portforward(call, "web", "default", ports="80")
    forward.socket(80).sendall(b"a")
    assert forward.socket(80).recv(1) == b"a"
    forward.close()

    pod = kr8s.objects.Pod.get("web", api=kr8s.api(kubeconfig=str(cluster.kubeconfig)))
    with pod.portforward(80, local_port=None) as port, socket.create_connection(("127.0.0.1", port), 60) as connection:
        connection.sendall(b"b")
        assert connection.recv(1) == b"b"


@pytest.mark.asyncio
async def test_each_port_has_two_channels(cluster, echo, dial):
    async with dial(cluster, "portforward?ports=81,80") as channels:
        assert [await channels.receive_bytes() for _ in range(4)] == [b"\0Q\0", b"\1Q\0", b"\2P\0", b"\3P\0"]
        assert (await channels.receive_bytes()).startswith(b"\1error forwarding port 81 to pod ")
        for message in (b"\0dropped", b"\x63no such channel", b"\2hello"):
            await channels.send_bytes(message)
        assert await channels.receive_bytes() == b"\2hello"


@pytest.mark.asyncio
async def test_what_is_not_spdy_closes_the_tunnel(cluster, dial):
    async with dial(cluster, "portforward", tunnel.PROTOCOL) as channels:
        await channels.send_bytes(b"\xff" * 8)
        assert (await channels.receive()).data == 1002


@pytest.mark.asyncio
async def test_a_stalled_server_holds_up_the_client_and_is_let_go_when_the_cluster_stops(cluster, dial):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": cluster.get("pod/web")["spec"]}
    with socket.create_server(("127.0.0.1", 0)) as server, Cluster(openshift=False) as own:
        spec = {"ports": [{"containerPort": 80, "localPort": server.getsockname()[1]}]}
        own.apply(
            [pod, {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "a"}, "spec": spec}]
        )
        async with dial(own, "portforward?ports=80") as channels:
            for _ in range(200):
                sending = asyncio.ensure_future(channels.send_bytes(bytes(2**20)))
                if (await asyncio.wait([sending], timeout=0.5))[1]:
                    break
            assert not sending.done()
            own.__exit__()
            await asyncio.gather(sending, return_exceptions=True)
        with server.accept()[0] as connection:
            connection.settimeout(60)
            assert 0 < sum(map(len, iter(lambda: connection.recv(2**20), b""))) < 100 * 2**20
