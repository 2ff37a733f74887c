"""The stand-in for kube-apiserver, started as envtest starts it. tests/interop has a suite in Go."""

import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from conformance.client import Connection, Server, poll
from conformance.real.launcher import free_ports
from fakeapi.auth import pki
from tests.cli.running import finished, started
from tests.support.pages import run_page

POD = {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}}


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a cache"))
    return Path(finished("envtest").stdout.strip())


@contextmanager
def api_server(assets, *flags):
    keys, (port,) = pki.generate(), free_ports(1)
    key, mark, rest = keys.serving_key_and_certificate.partition("-----BEGIN CERTIFICATE")
    files = {"apiserver.key": key, "apiserver.crt": mark + rest, "ca.crt": keys.signer_certificate}
    for name, text in (files | {"admin.pem": "".join(pki.client_certificate(keys, "a", ["system:masters"]))}).items():
        Path(name).write_text(text)
    (server := Server(f"https://127.0.0.1:{port}", keys.ca_certificate, "")).tls.load_cert_chain("admin.pem")
    usual = f"--secure-port={port}", "--cert-dir=.", "--client-ca-file=ca.crt", "--authorization-mode=RBAC"
    with started(assets / "kube-apiserver", *usual, *flags) as process, closing(Connection(server)) as connection:
        poll(lambda: connection.answers("/healthz"), "the server", 60)
        yield connection
        process.terminate()
        assert process.wait() == 0


def test_flags_are_honoured_or_named(assets):
    flags = "--service-cluster-ip-range", "10.7.0.0/24", "--feature-gates=A=true", "--etcd-servers=unused"
    plugins = "--disable-admission-plugins=NamespaceLifecycle", "--enable-admission-plugins=AlwaysPullImages,Priority"
    with api_server(assets, *flags, *plugins) as http:
        reply = http.send("GET", "/api/v1/namespaces/default/services/kubernetes")
        assert reply.body["spec"]["clusterIP"] == "10.7.0.1"
        assert reply.warnings == [
            '299 - "fakeapi ignores these flags of kube-apiserver: '
            '--feature-gates=A=true --enable-admission-plugins=AlwaysPullImages"'
        ]
        reply = http.send("POST", "/api/v1/namespaces/nowhere/services", POD | {"spec": {"ports": [{"port": 80}]}})
        assert (reply.body["spec"]["clusterIP"][:7], reply.warnings) == ("10.7.0.", [])
        assert "service account" in http.send("POST", "/api/v1/namespaces/default/pods", POD).body["message"]
        node = http.call("POST", "/api/v1/nodes", {"metadata": {"name": "a"}})
        assert node["spec"]["taints"] == [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]


def test_a_missing_certificate_is_named(assets):
    done = subprocess.run([assets / "kube-apiserver", "--cert-dir=absent"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "fakeapi: [Errno 2] No such file or directory: 'absent/apiserver.crt'\n",
    )


def test_the_page(fake_cluster, tmp_path):
    run_page("coming-from-envtest.md", fake_cluster, tmp_path)


def test_with_controllers_pods_run_and_namespaces_go_away(assets):
    labels, pods = {"app": "a"}, "/api/v1/namespaces/shop/pods"
    spec = {"selector": {"matchLabels": labels}, "template": POD | {"metadata": {"labels": labels}}}
    with api_server(Path(finished("envtest", "--controllers").stdout.strip())) as http:
        http.call("POST", "/api/v1/namespaces", {"metadata": {"name": "shop"}})
        http.call("POST", "/apis/apps/v1/namespaces/shop/deployments", POD | {"spec": spec})
        poll(lambda: [pod["status"]["phase"] for pod in http.call("GET", pods)["items"]] == ["Running"], "a pod", 60)
        http.call("DELETE", "/api/v1/namespaces/shop")
        poll(lambda: not http.answers("/api/v1/namespaces/shop"), "the namespace's end", 60)
