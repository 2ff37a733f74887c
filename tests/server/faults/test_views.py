"""Faults that put a client's view behind the cluster."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from conformance.client import Connection, Server, poll
from fakeapi import ApiError
from tests.support.manifests import config_map

MAPS = "/api/v1/namespaces/default/configmaps"


@pytest.fixture
def watch(fake_cluster, http):
    version = http.call("GET", MAPS)["metadata"]["resourceVersion"]
    with closing(Connection(Server.from_kubeconfig(fake_cluster.kubeconfig))) as connection:
        yield map(json.loads, connection.open("GET", f"{MAPS}?watch=true&resourceVersion={version}"))


def told(event):
    return event["type"], event["object"].get("code") or event["object"]["metadata"]["name"]


def test_withheld_events_are_lost_and_the_watch_expires_with_the_fault(fake_cluster, watch):
    with fake_cluster.fault(watch="Withhold") as fault:
        poll(lambda: fault.hits, "the Fault to reach the watch", 30)
        fake_cluster.apply(config_map("unseen"))

    assert list(map(told, watch)) == [("ERROR", 410)]


def test_withholding_ends_by_itself_after_its_delay(fake_cluster, watch):
    fake_cluster.fault(watch="Withhold", delay_seconds=0.01)

    assert list(map(told, watch)) == [("ERROR", 410)]


def test_lagging_events_wait_and_then_all_arrive_in_order(fake_cluster, http, watch):
    with ThreadPoolExecutor(1) as pool:
        with fake_cluster.fault(watch="Lag", delay_seconds=3600) as fault:
            poll(lambda: fault.hits, "the Fault to reach the watch", 30)
            first = pool.submit(next, watch)
            for name in "ab":
                http.call("POST", MAPS, config_map(name))
            assert http.call("GET", f"{MAPS}/b") and not first.done()

        assert [told(first.result()), told(next(watch))] == [("ADDED", "a"), ("ADDED", "b")]


def test_a_list_is_stale_only_where_the_api_allows_it(fake_cluster, http):
    def names(query):
        return [item["metadata"]["name"] for item in http.call("GET", f"{MAPS}?{query}")["items"][:-1]]

    fault = fake_cluster.fault(list="Stale")
    first = http.call("POST", MAPS, config_map("a"))["metadata"]["resourceVersion"]
    http.call("POST", MAPS, config_map("b"))

    assert [names(""), names("resourceVersion=0"), names(f"resourceVersion={first}")] == [["a", "b"], [], ["a"]]
    assert fault.hits == 2


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"watch": "Lag"}, "spec.delaySeconds: Required"),
        ({"list": "Stale", "verbs": "get"}, 'must be "list"'),
        ({"list": "Stale", "status": 500}, "only one of"),
    ],
)
def test_what_cannot_work_is_refused(fake_cluster, keywords, complaint):
    with pytest.raises(ApiError, match=complaint):
        fake_cluster.fault(**keywords)
