"""What a comparison with the real server cannot show of admission webhooks. All of them listen on loopback."""

import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from conformance.client import MERGE_PATCH, Connection, Server
from conformance.harness.manifests import config_map, deployment
from conformance.harness.webhook import Raw, Webhook, allow, patched
from fakeapi import ApiError, Cluster
from tests.support.pages import run_page

CONFIG_MAPS = "/api/v1/namespaces/default/configmaps"
SERVICE = {"namespace": "default", "name": "guard", "path": "/check"}


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(Webhook(*args, **kwargs))


def configuration(*client_configs, kind="Validating", resource="configmaps", operation="*", **fields):
    rules = [{"operations": [operation], "apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource]}]
    common = {"rules": rules, "sideEffects": "None", "admissionReviewVersions": ["v1"], **fields}
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": f"{kind}WebhookConfiguration",
        "metadata": {"name": "guard"},
        "webhooks": [{"name": f"w{n}.example.com", "clientConfig": c} | common for n, c in enumerate(client_configs)],
    }


def service(address):
    metadata = {"name": "guard", "annotations": {"fakeapi.test/address": address}}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 443}]}}


def deny(request):
    return {"allowed": False, "status": {"message": "not today"}}


def names(cluster, kind):
    return {obj["metadata"]["name"] for obj in cluster.list(kind)}


def send(cluster, *request):
    with closing(Connection(Server.from_kubeconfig(cluster.kubeconfig))) as connection:
        return connection.send(*request)


class Gate:
    """An answer that waits to be let through."""

    def __init__(self):
        self.entered, self.opened = threading.Event(), threading.Event()

    def __call__(self, request):
        self.entered.set()
        return {"allowed": self.opened.wait(10)}


def test_the_page(fake_cluster, tmp_path):
    run_page("webhooks.md", fake_cluster, tmp_path)


@pytest.mark.parametrize("certified", [("guard.default.svc",), ()], ids=["for the service", "for the host"])
def test_a_service_is_reached_at_its_address(fake_cluster, serve, certified):
    hook = serve(names=certified)
    fake_cluster.apply([service(hook.address), configuration({"service": SERVICE, "caBundle": hook.ca_bundle})])
    fake_cluster.apply(config_map("a"))
    assert hook.paths == ["/check?timeout=10s"]


@pytest.mark.parametrize("address", ["127.0.0.1", "https://127.0.0.1:1", "127.0.0.1:1/path", "127.0.0.1:x", ""])
def test_a_malformed_address_is_named(fake_cluster, address):
    fake_cluster.apply([service(address), configuration({"service": SERVICE})])
    with pytest.raises(ApiError, match=r"fakeapi\.test/address of default/guard must be HOST:PORT"):
        fake_cluster.apply(config_map("a"))


def test_an_unmapped_service_meets_the_failure_policy(fake_cluster):
    fake_cluster.apply(configuration({"service": SERVICE}))
    with pytest.raises(ApiError, match=r'service "guard" not found; .* annotation fakeapi\.test/address'):
        fake_cluster.apply(config_map("a"))
    fake_cluster.apply([configuration({"service": SERVICE}, failurePolicy="Ignore"), config_map("a")])
    assert "a" in names(fake_cluster, "configmaps")


@pytest.mark.parametrize("by_service", [True, False])
def test_a_certificate_of_another_authority_is_refused(fake_cluster, serve, by_service):
    hook, other = serve(names=("guard.default.svc",)), serve()
    place = {"service": SERVICE} if by_service else {"url": hook.url}
    fake_cluster.apply([service(hook.address), configuration(place | {"caBundle": other.ca_bundle})])
    with pytest.raises(ApiError, match="x509: certificate signed by unknown authority"):
        fake_cluster.apply(config_map("a"))
    assert not hook.reviews


def test_neither_a_redirect_nor_a_proxy_is_followed(fake_cluster, serve, monkeypatch):
    other = serve()
    monkeypatch.setenv("https_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    fake_cluster.apply(configuration(serve(lambda request: Raw(307, b"", (("Location", other.url),))).client_config()))
    with pytest.raises(ApiError, match="status code 307"):
        fake_cluster.apply(config_map("a"))
    assert not other.reviews


@pytest.mark.parametrize(
    "answer",
    [
        Raw(200, b"<html>"),
        Raw(200, b"[]"),
        Raw(200, b'{"response": 1}'),
        {"allowed": "yes"},
        {"allowed": True, "warnings": [1]},
        {"allowed": True, "patchType": "JSONPatch", "patch": "?"},
        {"allowed": False, "status": {"code": "x"}},
    ],
)
def test_a_garbled_answer_is_a_failed_call(fake_cluster, serve, answer):
    fake_cluster.apply(configuration(serve(lambda request: answer).client_config(), kind="Mutating"))
    with pytest.raises(ApiError, match=r'failed calling webhook "w0\.example\.com"'):
        fake_cluster.apply(config_map("a"))


def test_the_pods_of_a_controller_are_mutated(fake_cluster, serve):
    hook = serve(
        lambda request: patched({"op": "add", "path": "/spec/containers/-", "value": {"name": "p", "image": "p"}})
    )
    fake_cluster.apply(configuration(hook.client_config(), kind="Mutating", resource="pods", operation="CREATE"))
    fake_cluster.apply(deployment("web", replicas=2))
    assert [len(pod["status"]["containerStatuses"]) for pod in fake_cluster.list("pods")] == [2, 2]
    users = {request["userInfo"]["username"] for request in hook.requests}
    assert users == {"system:serviceaccount:kube-system:replicaset-controller"}


def test_a_refused_controller_says_so_and_recovers(serve):
    hook = serve(deny)
    with Cluster(frozen=True, seed=1) as cluster:
        cluster.apply([configuration(hook.client_config(), resource="pods"), deployment("web")])
        assert "denied the request: not today" in cluster.condition("deployment/web", "ReplicaFailure")["message"]
        hook.answer = allow
        cluster.clock.advance(1)
        assert cluster.condition("deployment/web", "Available")["status"] == "True"


def test_a_rollout_passes_through_webhooks_on_everything(fake_cluster, serve):
    hook = serve(
        lambda request: patched({"op": "add", "path": "/unknown", "value": 1}) if request["object"] else allow(request)
    )
    fake_cluster.apply(configuration(hook.client_config(), kind="Mutating", resource="*/*"))
    fake_cluster.apply(deployment("web"))
    fake_cluster.apply(deployment("web", "shop:2"))
    assert [pod["spec"]["containers"][0]["image"] for pod in fake_cluster.list("pods")] == ["shop:2"]
    assert {"binding", "status"} < {request.get("subResource") for request in hook.requests}


def test_configurations_and_behaviors_are_exempt(fake_cluster, serve):
    hook = serve(deny)
    fake_cluster.apply(configuration(hook.client_config(), resource="*"))
    spec = {"match": {"image": "x"}, "outcome": "Failed"}
    fake_cluster.apply(
        {"apiVersion": "fakeapi.test/v1", "kind": "PodBehavior", "metadata": {"name": "a"}, "spec": spec}
    )
    fake_cluster.kubectl("delete", "validatingwebhookconfiguration", "guard")
    assert not hook.reviews


def test_a_namespace_is_selected_by_its_own_labels(fake_cluster, serve):
    hook, selector = serve(deny), {"matchLabels": {"guarded": "yes"}}
    fake_cluster.apply(configuration(hook.client_config(), resource="namespaces", namespaceSelector=selector))
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "free"}}
    fake_cluster.apply(namespace)
    with pytest.raises(ApiError, match="not today"):
        fake_cluster.apply(namespace | {"metadata": {"name": "held", "labels": {"guarded": "yes"}}})
    assert [(request["name"], request["namespace"]) for request in hook.requests] == [("held", "held")]


def test_validating_webhooks_are_called_at_once(fake_cluster, serve):
    both = threading.Barrier(2, timeout=5)
    hook = serve(lambda request: {"allowed": both.wait() >= 0})
    fake_cluster.apply([configuration(hook.client_config("/a"), hook.client_config("/b")), config_map("a")])
    assert len(hook.reviews) == 2


def test_a_webhook_may_call_the_api_for_a_controller(fake_cluster, serve):
    hook = serve(lambda request: {"allowed": send(fake_cluster, "POST", CONFIG_MAPS, config_map("seen")).ok})
    fake_cluster.apply([configuration(hook.client_config(), resource="pods", operation="CREATE"), deployment("web")])
    assert "seen" in names(fake_cluster, "configmaps")
    assert len(fake_cluster.list("pods")) == 1


def test_a_patch_is_made_anew_when_the_object_changes_meanwhile(fake_cluster, serve):
    def patch(key):
        return send(fake_cluster, "PATCH", f"{CONFIG_MAPS}/a", {"data": {key: ""}}, {"Content-Type": MERGE_PATCH})

    hook = serve(lambda request: {"allowed": len(hook.reviews) > 1 or patch("inner").ok})
    fake_cluster.apply([config_map("a"), configuration(hook.client_config(), operation="UPDATE")])
    assert patch("outer").body["data"] == {"inner": "", "outer": ""}


def test_settling_waits_for_the_webhook_of_an_outside_request(fake_cluster, serve):
    gate = Gate()
    fake_cluster.apply(configuration(serve(gate).client_config()))
    with ThreadPoolExecutor() as pool:
        pool.submit(send, fake_cluster, "POST", CONFIG_MAPS, config_map("a"))
        assert gate.entered.wait(10)
        listing = pool.submit(names, fake_cluster, "configmaps")
        for _ in range(5):  # turns of the cluster's loop, in which a list that did not wait would end
            send(fake_cluster, "GET", CONFIG_MAPS)
        gate.opened.set()
        assert "a" in listing.result()


def test_nothing_is_written_when_the_client_leaves(fake_cluster, serve):
    gate, server = Gate(), Server.from_kubeconfig(fake_cluster.kubeconfig)
    fake_cluster.apply(configuration(serve(gate).client_config()))
    context, body = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), json.dumps(config_map("a"))
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    head = f"Host: a\r\nAuthorization: Bearer {server.token}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}"
    with context.wrap_socket(socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])))) as client:
        client.sendall(f"POST {CONFIG_MAPS} HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        assert gate.entered.wait(10)
    fake_cluster.settle()
    gate.opened.set()
    assert "a" not in names(fake_cluster, "configmaps")


def test_a_webhook_that_always_changes_the_object_ends_in_a_conflict(fake_cluster, serve, monkeypatch):
    def patch(value, query=""):
        return send(
            fake_cluster, "PATCH", f"{CONFIG_MAPS}/a{query}", {"data": {"n": value}}, {"Content-Type": MERGE_PATCH}
        )

    monkeypatch.setattr("fakeapi.registry.writes._UPDATE_ATTEMPTS", 3)
    hook = serve(
        lambda request: {
            "allowed": "fieldManager" in request["options"] or patch(request["uid"], "?fieldManager=hook").ok
        }
    )
    fake_cluster.apply([config_map("a"), configuration(hook.client_config(), operation="UPDATE")])
    assert patch("outer").code == 409


def test_a_condition_that_cannot_be_evaluated_counts_as_true(fake_cluster, serve, http):
    hook, condition = serve(), {"name": "may", "expression": "(" * 40 + "false" + ")" * 40}
    with pytest.warns(UserWarning, match="32 levels deep"):
        fake_cluster.apply(configuration(hook.client_config(), matchConditions=[condition]))
    [warning] = http.send("POST", CONFIG_MAPS, config_map("a")).warnings
    assert "fakeapi takes the match condition may of the webhook w0.example.com for true" in warning
    assert len(hook.reviews) == 1
