"""The log of outside requests."""

import logging

from fakeapi.server import request_log

MAPS = "/api/v1/namespaces/default/configmaps"


def test_what_an_entry_holds(fake_cluster, http, watch):
    path = "/apis/apps/v1/namespaces/shop/deployments/web/scale"
    http.send("PATCH", f"{path}?dryRun=All", {}, {"User-Agent": "shop/1"})
    assert list(fake_cluster.requests) == [
        request_log.Request(
            method="PATCH",
            path=path,
            verb="patch",
            group="apps",
            resource="deployments",
            subresource="scale",
            namespace="shop",
            name="web",
            user="admin",
            user_agent="shop/1",
            status=404,
            message='deployments.apps "web" not found',
            fault="",
            dry_run=True,
        )
    ]
    made = http.call("POST", MAPS, {"metadata": {"generateName": "a-"}})["metadata"]["name"]
    http.call("DELETE", f"{MAPS}/{made}", {"dryRun": ["All"]})
    watch(MAPS)
    http.send("GET", MAPS, None, {"Authorization": "Bearer wrong"})
    http.send("GET", "/version")
    assert [(each.verb, each.name, each.user, each.status, each.dry_run) for each in fake_cluster.requests][1:] == [
        ("create", made, "admin", 201, False),
        ("delete", made, "admin", 200, True),
        ("watch", "", "admin", 200, False),
        ("list", "", "", 401, False),
        ("get", "", "admin", 200, False),
    ]


def test_no_secret_is_kept_or_logged(fake_cluster, http, caplog):
    hook = "namespaces/default/buildconfigs/web/webhooks/hunter2/generic"
    with caplog.at_level(logging.INFO, "fakeapi.requests"):
        http.send("POST", f"/apis/build.openshift.io/v1/{hook}?key=hunter2", {"key": "hunter2"})
        http.send("POST", f"/oapi/v1/{hook}", None, {"Authorization": None})
        http.send("GET", "/forged%0Aline", None, {"Authorization": "Bearer hunter2"})
    assert "hunter2" not in repr(list(fake_cluster.requests)) + caplog.text
    assert len(caplog.messages) == 3
    assert "/webhooks/<secret>/generic (admin)" in caplog.messages[0]
    assert caplog.messages[2] == "401 GET /forged line (-): Unauthorized"


def test_only_the_newest_are_kept():
    log = request_log.RequestLog(float)
    for number in range(request_log.MAX_ENTRIES + 1):
        log.begin("GET", f"/{number}", "").enter(200)
    assert [each.path for each in log.entries()] == [f"/{number + 1}" for number in range(request_log.MAX_ENTRIES)]


def test_the_control_paths_are_the_admins_and_are_not_entered(fake_cluster, http, fault):
    fake_cluster.kubectl("create", "clusterrolebinding", "ann", "--clusterrole=cluster-admin", "--user=ann")
    fault(status=500)
    before = len(fake_cluster.requests)
    assert http.send("POST", "/fakeapi/v1/settle", None, {"Impersonate-User": "ann"}).code == 403
    assert http.send("POST", "/fakeapi/v1/settle").ok
    assert len(fake_cluster.requests) == before
