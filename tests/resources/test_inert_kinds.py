"""What fakeapi does not act on, or does not simulate, says so."""

FLOWS = "/apis/flowcontrol.apiserver.k8s.io/v1/flowschemas"


def test_a_stored_kind_warns_on_create_and_update(http):
    spec = {"priorityLevelConfiguration": {"name": "workload-low"}}
    created = http.send("POST", FLOWS, {"metadata": {"name": "flow"}, "spec": spec})
    updated = http.send("PUT", f"{FLOWS}/flow", {"metadata": {"name": "flow", "labels": {"a": "b"}}, "spec": spec})
    for reply in (created, updated):
        assert "fakeapi stores this FlowSchema but does not act on it" in reply.headers["Warning"]


def test_what_needs_a_real_node_is_refused(http):
    assert http.send("GET", "/api/v1/nodes/node-1/proxy/stats").body["message"].startswith("fakeapi does not simulate")
