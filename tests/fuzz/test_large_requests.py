"""Large requests of the shapes that invite quadratic work, which would outlast the time limit of a test."""

import socket
from urllib.parse import urlsplit

import pytest

from conformance.client import Server
from conformance.harness.recorder import PATCH_TYPES

PATH = "/api/v1/namespaces/default/configmaps"
MANY = [f"a.test/{number}" for number in range(40_000)]
LONG = "k" * 2**20


def owner(name):
    return {"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": name, "controller": True}


@pytest.fixture
def patch(http):
    http.call("POST", PATH, {"metadata": {"name": "a"}})
    return lambda body, form="strategic": http.send("PATCH", f"{PATH}/a", body, {"Content-Type": PATCH_TYPES[form]})


def test_a_long_list_is_merged_and_emptied(patch):
    patch({"metadata": {"finalizers": MANY[:1]}})
    assert patch({"metadata": {"finalizers": MANY}}).body["metadata"]["finalizers"] == MANY
    assert "finalizers" not in patch({"metadata": {"$deleteFromPrimitiveList/finalizers": MANY}}).body["metadata"]


def test_errors_that_each_quote_the_body_are_cut_short(patch):
    reply = patch({"metadata": {"ownerReferences": [owner(name) for name in MANY[:10_000]]}}, "merge")
    assert (reply.code, len(reply.body["details"]["causes"])) == (422, 1)


def test_duplicates_below_a_long_key(patch):
    reply = patch('{"' + LONG + '":[' + ",".join(['{"a":1,"a":1}'] * 100_000) + "]}", "merge")
    assert reply.code == 200
    assert 0 < sum(map(len, reply.warnings)) < 8192


def test_long_runs_in_a_query(http):
    for name, filler in (("timeout", "1"), ("limit", "9"), ("labelSelector", "a."), ("fieldSelector", "a")):
        assert http.send("GET", f"{PATH}?{name}={filler * 300_000}!").code == 400


@pytest.mark.parametrize(("levels", "code"), [(198, 201), (200, 400)])
def test_the_deepest_object_can_be_read_in_every_form(http, levels, code):
    path = "/apis/apps/v1/namespaces/default/controllerrevisions"
    body = '{"metadata":{"name":"a"},"data":' + '{"a":' * levels + "1" + "}" * (levels + 1)
    assert http.send("POST", path, body).code == code
    for accept in ("application/json", "application/yaml", "application/json;as=Table;v=v1;g=meta.k8s.io"):
        assert http.send("GET", f"{path}?includeObject=Object&pretty=1", headers={"Accept": accept}).code == 200


@pytest.mark.parametrize(
    "request_bytes", [b"GET /\xff?\xfe=\xfd HTTP/1.1\r\nHost: \xff", b"GET / HTTP/1.1\r\nno colon", b"GET / HTTP/9"]
)
def test_what_is_hardly_http_is_refused_without_a_log_entry(fake_cluster, http, caplog, request_bytes):
    address, tls = urlsplit(fake_cluster.url), Server.from_kubeconfig(fake_cluster.kubeconfig).tls
    with tls.wrap_socket(
        socket.create_connection((address.hostname, address.port)), server_hostname=address.hostname
    ) as raw:
        raw.sendall(request_bytes + b"\r\n\r\n")
        assert raw.recv(12)[-3:] in (b"400", b"403")
    assert http.send("GET", PATH).ok
    assert not caplog.records
