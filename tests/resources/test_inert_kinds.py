"""What fakeapi does not act on, or does not simulate, says so."""

import pytest

CLASSES = "/apis/resource.k8s.io/v1/deviceclasses"


def test_a_stored_kind_warns_on_create_and_update(http):
    created = http.send("POST", CLASSES, {"metadata": {"name": "gpu"}})
    updated = http.send("PUT", f"{CLASSES}/gpu", {"metadata": {"name": "gpu", "labels": {"a": "b"}}})
    for reply in (created, updated):
        assert "fakeapi stores this DeviceClass but does not act on it" in reply.headers["Warning"]


def test_required_fields_come_from_the_catalog(http):
    reply = http.send("POST", CLASSES, {"metadata": {"name": "gpu"}, "spec": {"selectors": [{"cel": {}}]}})
    assert reply.body["message"].endswith("spec.selectors[0].cel.expression: Required value")


@pytest.mark.parametrize(
    "path", ["nodes/node-1/proxy/stats", "namespaces/default/pods/web/proxy", "namespaces/default/pods/web/attach"]
)
def test_what_needs_a_real_node_is_refused(http, path):
    assert http.send("GET", f"/api/v1/{path}").body["message"].startswith("fakeapi does not simulate")
