"""Faults, as clients meet them."""

import json
from contextlib import closing

import kubernetes
import pytest
from kubernetes.client import ApiException, CoreV1Api

from conformance.client import Connection, Server
from fakeapi import Cluster
from tests.support.pages import run_page

MAPS = "/api/v1/namespaces/default/configmaps"
FAULTS = "/apis/fakeapi.test/v1/faults"
WEB = "/apis/apps/v1/namespaces/default/deployments/web"


def named(name):
    return {"metadata": {"name": name}}


def events(reply):
    return [json.loads(line) for line in reply]


def test_the_page(fake_cluster, tmp_path):
    run_page("faults.md", fake_cluster, tmp_path)


def test_kubectl_retries_after_429(fake_cluster, fault):
    fault(match={"userAgent": "kubectl/*"}, status=429, times=1)
    assert fake_cluster.kubectl("create", "configmap", "a") == "configmap/a created\n"
    posts = [(each.status, each.fault, each.name) for each in fake_cluster.requests if each.verb == "create"]
    assert posts == [(429, "trouble", "a"), (201, "", "a")]


def test_each_code_has_its_reason_and_writes_nothing(http, fault):
    reasons = {401: "Unauthorized", 403: "Forbidden", 404: "NotFound", 409: "AlreadyExists", 410: "Expired"}
    reasons |= {422: "Invalid", 500: None, 503: "ServiceUnavailable", 504: "Timeout"}
    for code, reason in reasons.items():
        fault(status=code, times=1)
        reply = http.send("POST", MAPS, named("a"))
        assert (reply.code, reply.body["code"], reply.body.get("reason")) == (code, code, reason)
        assert reply.headers["Retry-After"] is None
        assert http.send("GET", f"{MAPS}/a").code == 404
    fault(status=429, times=1)
    reply = http.send("POST", MAPS, named("a"))
    assert (reply.body, reply.headers["Retry-After"]) == ("Too many requests, please try again later.\n", "1")
    fault(status=422, message="not today")
    refusal = http.send("POST", MAPS, named("a")).body
    assert (refusal["message"], refusal["details"]["causes"][0]["message"]) == ("not today", "Forbidden: not today")


def test_a_refusal_is_word_for_word_the_one_that_it_stands_for(fake_cluster, http, fault):
    http.call("POST", MAPS, named("a"))
    stale = {"metadata": {"name": "a", "resourceVersion": "1"}}
    for request in [
        ("POST", MAPS, named("a")),
        ("PUT", f"{MAPS}/a", stale),
        ("GET", f"{MAPS}/b"),
        ("POST", "/api/v1/namespaces/gone/configmaps", named("a")),
        ("GET", MAPS, None, {"Authorization": "Bearer wrong"}),
    ]:
        genuine = http.send(*request)
        fault(f"f{len(fake_cluster.requests)}", status=genuine.code, times=1)
        assert http.send(*request[:3]).body == genuine.body
        assert fake_cluster.requests[-1].fault
    ann = ("POST", MAPS, named("b"), {"Impersonate-User": "ann"})
    genuine = http.send(*ann).body
    fake_cluster.kubectl("create", "rolebinding", "ann", "--clusterrole=edit", "--user=ann")
    fault(status=403)
    assert http.send(*ann).body == genuine


def test_what_a_match_takes(fake_cluster, http, fault):
    fake_cluster.kubectl("create", "deployment", "web", "--image=shop:1")
    requests = {
        "get": ("GET", WEB),
        "scale": ("GET", f"{WEB}/scale"),
        "create": ("POST", f"{MAPS}?dryRun=All", named("web-settings")),
        "selected": ("GET", "/api/v1/pods?fieldSelector=metadata.name=web"),
        "ann": ("GET", "/api/v1/nodes", None, {"Impersonate-User": "ann", "Impersonate-Group": "system:masters"}),
        "agent": ("GET", "/api/v1/nodes", None, {"User-Agent": "shop/1.0"}),
    }
    for match, taken in [
        ({}, set(requests)),
        ({"resources": ["deployments"]}, {"get"}),
        ({"resources": ["deployments.apps/scale", "pods"]}, {"scale", "selected"}),
        ({"resources": ["deployments*"]}, {"get", "scale"}),
        ({"verbs": ["create", "list"], "namespace": "def*"}, {"create"}),
        ({"name": "web"}, {"get", "scale", "selected"}),
        ({"name": "web-*"}, {"create"}),
        ({"user": "a?n"}, {"ann"}),
        ({"userAgent": "shop/*"}, {"agent"}),
    ]:
        fault(match=match, status=500)
        codes = {name: http.send(*request).code for name, request in requests.items()}
        assert {name for name, code in codes.items() if code >= 300} == taken, match


def test_what_no_fault_touches(fake_cluster, http, fault, hits):
    fault(status=500)
    for path in ("/readyz", "/version", "/api/v1", "/apis", "/openapi/v3", FAULTS):
        assert http.send("GET", path).code == 200
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"selector": {"matchLabels": {"a": "b"}}, "template": template}
    fake_cluster.apply({"apiVersion": "apps/v1", "kind": "Deployment", **named("web"), "spec": spec})
    assert fake_cluster.get("deployment/web")["status"]["readyReplicas"] == 1
    assert hits() == 0
    assert http.send("DELETE", f"{FAULTS}/trouble", None, {"Impersonate-User": "ann"}).code == 403


def test_the_newest_wins_until_it_is_spent_and_a_snapshot_keeps_the_count(fake_cluster, http, fault, hits):
    fault("old", status=500, times=1)
    fault("new", status=503, times=2)
    assert http.send("GET", MAPS).code == 503
    saved = fake_cluster.snapshot()
    for _ in range(2):
        assert [http.send("GET", MAPS).code for _ in range(3)] == [503, 500, 200]
        assert (hits("new"), hits("old")) == (2, 1)
        fake_cluster.restore(saved)


def test_chance_repeats_with_the_seed_and_shifts_no_name():
    def run(probability):
        with (
            Cluster(seed=1, frozen=True, openshift=False) as cluster,
            closing(Connection(Server.from_kubeconfig(cluster.kubeconfig))) as http,
        ):
            spec = {"match": {"verbs": ["list"]}, "probability": probability, "status": 500}
            http.call("POST", FAULTS, named("flaky") | {"spec": spec})
            failed = [not http.send("GET", MAPS).ok for _ in range(100)]
            made = http.call("POST", MAPS, {"metadata": {"generateName": "a-"}})["metadata"]
            return failed, (made["name"], made["uid"])

    (failed, made), again, never = run(0.3), run(0.3), run(0)
    assert 15 < sum(failed) < 45
    assert again == (failed, made)
    assert never == ([False] * 100, made)


@pytest.mark.parametrize(("moment", "retried"), [("Before", 201), ("After", 409)])
def test_a_dropped_connection_does_not_tell_whether_the_write_happened(fake_cluster, http, fault, moment, retried):
    fault(disconnect=moment, times=1, delaySeconds=0.01)
    with pytest.raises(OSError):
        http.send("POST", MAPS, named("a"))
    assert http.send("POST", MAPS, named("a")).code == retried
    assert [(each.status, each.name) for each in fake_cluster.requests] == [(0, "a"), (retried, "a")]


def test_a_delay_outlasts_a_timeout_and_holds_up_nobody_else(fake_cluster, http, fault):
    fault(match={"name": "slow"}, delaySeconds=3600)
    assert http.send("POST", f"{MAPS}?timeout=10ms", named("slow")).body["reason"] == "Timeout"
    impatient = Connection(Server.from_kubeconfig(fake_cluster.kubeconfig), timeout=0.3)
    with closing(impatient), pytest.raises(TimeoutError):
        impatient.send("POST", MAPS, named("slow"))
    fault("brief", delaySeconds=0.01, times=1)
    http.call("POST", MAPS, named("quick"))
    assert {"slow", "quick"} & {each["metadata"]["name"] for each in fake_cluster.list("configmaps")} == {"quick"}


def test_an_informer_lists_again_after_expiry(fake_cluster, fault):
    core, seen, lists = CoreV1Api(fake_cluster.api_client()), set(), 0
    core.create_namespace(named("shop"))
    fake_cluster.settle()
    while "missed" not in seen:
        listed, lists = core.list_namespaced_secret("shop"), lists + 1
        seen |= {each.metadata.name for each in listed.items}
        if lists == 1:
            core.create_namespaced_secret("shop", named("first"))
        version = listed.metadata.resource_version
        with pytest.raises(ApiException) as ended:
            for event in kubernetes.watch.Watch().stream(core.list_namespaced_secret, "shop", resource_version=version):
                seen.add(event["object"].metadata.name)
                fault(watch="Expire")
                core.create_namespaced_secret("shop", named("missed"))
        assert ended.value.status == 410
    assert lists == 2
    assert "first" in seen


def test_open_and_new_watches_count_alike(http, fault, hits, watch):
    secrets = "/api/v1/namespaces/default/secrets"
    first, second, other = watch(MAPS), watch(MAPS), watch(secrets, "fieldSelector=metadata.name=a")
    fault(match={"resources": ["configmaps"]}, watch="Close", times=3)
    for closed in (first, second, watch(MAPS)):
        assert {event["type"] for event in events(closed)} == {"ADDED"}
    assert hits() == 3
    spared = watch(MAPS, "fieldSelector=metadata.name=a")
    for path, reply in ((MAPS, spared), (secrets, other)):
        http.call("POST", path, named("a"))
        assert json.loads(reply.readline())["object"]["metadata"]["name"] == "a"


def test_a_delay_lets_a_watch_run_before_it_expires(fault, watch):
    fault(watch="Expire")
    assert [(event["type"], event["object"]["code"]) for event in events(watch(MAPS))] == [("ERROR", 410)]
    fault(watch="Expire", delaySeconds=0.05)
    kinds = [event["type"] for event in events(watch(MAPS))]
    assert (kinds[0], kinds[-1]) == ("ADDED", "ERROR")


def test_mistakes_are_refused_with_what_is_valid(http):
    for spec, complaint in [
        ({"staus": 500}, "valid fields: match, times"),
        ({"status": 500, "match": {"verb": "get"}}, "valid fields: verbs, resources"),
        ({"status": 500, "match": {"verbs": ["post"]}}, 'supported values: "create", "delete"'),
        ({"status": 500, "match": {"resources": [""]}}, "such as pods"),
        ({"status": 418}, 'supported values: "401"'),
        ({"status": 0}, 'supported values: "401"'),
        ({"disconnect": "after"}, '"Before", "After"'),
        ({"watch": "", "delaySeconds": 1}, '"Close", "Expire"'),
        ({}, "must set one of status, disconnect, watch, list, delaySeconds"),
        ({"status": 500, "watch": "Close"}, "only one of status, disconnect, watch"),
        ({"watch": "Close", "match": {"verbs": ["list"]}}, 'must be "watch"'),
        ({"disconnect": "After", "message": "a"}, "only with `status`"),
        ({"status": 500, "times": 0}, "greater than 0"),
        ({"status": 500, "probability": 30}, "between 0 and 1"),
        ({"status": 500, "times": 1, "probability": 0.5}, "only one of `times` and `probability`"),
        ({"delaySeconds": -1}, "between 0 and 3600"),
    ]:
        reply = http.send("POST", f"{FAULTS}?fieldValidation=Ignore", named("a") | {"spec": spec})
        assert reply.code in (400, 422), spec
        assert complaint in reply.body["message"]
