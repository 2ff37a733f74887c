"""What the scenarios cannot show, as the real side has no streaming lists and a long history."""

import json
import threading
from contextlib import closing
from http.client import IncompleteRead

import pytest

from conformance.client import Connection, Server
from fakeapi.server import responses, watching
from fakeapi.store import indexer, watch

MAPS = "/api/v1/namespaces/default/configmaps"


@pytest.fixture
def open_watch(fake_cluster):
    with closing(Connection(Server.from_kubeconfig(fake_cluster.kubeconfig))) as connection:
        yield lambda query, **headers: map(json.loads, connection.open("GET", f"{MAPS}?watch=1&{query}", None, headers))


def create(http, name):
    return http.call("POST", MAPS, {"metadata": {"name": name, "labels": {"mine": "yes"}}})["metadata"]


def test_a_streaming_list_ends_its_initial_events_with_a_bookmark(http, open_watch):
    create(http, "b")
    last = create(http, "a")
    events = open_watch(
        "labelSelector=mine&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
    )
    first, second, bookmark = next(events), next(events), next(events)
    create(http, "c")

    assert [(event["type"], event["object"]["metadata"]["name"]) for event in (first, second, next(events))] == [
        ("ADDED", "a"),
        ("ADDED", "b"),
        ("ADDED", "c"),
    ]
    assert bookmark["type"] == "BOOKMARK"
    assert bookmark["object"]["metadata"] == {
        "resourceVersion": last["resourceVersion"],
        "annotations": {"k8s.io/initial-events-end": "true"},
    }


def test_an_empty_streaming_list_is_a_bookmark_alone(open_watch):
    events = open_watch(
        "labelSelector=mine&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
    )
    assert next(events)["type"] == "BOOKMARK"


def test_bookmarks_carry_a_quiet_watch_forward(http, open_watch, monkeypatch):
    monkeypatch.setattr(watching, "BOOKMARK_SECONDS", 0.01)
    events = open_watch("labelSelector=absent&allowWatchBookmarks=true")
    version = create(http, "unwatched")["resourceVersion"]

    reached = next(event for event in events if event["object"]["metadata"]["resourceVersion"] == version)
    assert reached["type"] == "BOOKMARK"


def test_a_version_that_history_has_dropped_is_gone(http, open_watch, monkeypatch):
    monkeypatch.setattr(indexer, "HISTORY", 3)
    version = create(http, "first")["resourceVersion"]
    token = http.call("GET", f"{MAPS}?limit=1")["metadata"]["continue"]
    for number in range(10):
        create(http, f"later-{number}")

    [event] = open_watch(f"resourceVersion={version}")
    assert (event["type"], event["object"]["code"], event["object"]["reason"]) == ("ERROR", 410, "Expired")
    assert http.send("GET", f"{MAPS}?limit=1&continue={token}").code == 410


def test_a_watcher_that_falls_too_far_behind_is_told_to_list_again(fake_cluster, open_watch, monkeypatch):
    monkeypatch.setattr(watch, "MAX_BACKLOG", 0)
    events = open_watch("labelSelector=mine")
    fake_cluster.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "labels": {"mine": "yes"}}})

    assert [(event["type"], event["object"]["code"]) for event in events] == [("ERROR", 410)]


def test_a_watcher_that_reads_nothing_more_is_hung_up_on(http, open_watch, monkeypatch):
    hung_up, hang_up = threading.Event(), responses.hang_up
    monkeypatch.setattr(responses, "hang_up", lambda request: (hang_up(request), hung_up.set()))
    monkeypatch.setattr(watching, "LAST_READ_SECONDS", 0)
    monkeypatch.setattr(watch, "MAX_BACKLOG", 3)
    events = open_watch("labelSelector=mine")
    create(http, "a")
    for number in range(30):  # far more than the buffers of a socket hold
        http.call("PATCH", f"{MAPS}/a", {"data": {"filler": f"{number:900000}"}})

    assert hung_up.wait(30)
    with pytest.raises((OSError, IncompleteRead, ValueError)):
        list(events)


def test_a_table_watch_sends_its_columns_once(http, open_watch):
    create(http, "a")
    create(http, "b")
    events = open_watch("labelSelector=mine", Accept="application/json;as=Table;v=v1;g=meta.k8s.io")
    first, second = next(events)["object"], next(events)["object"]

    assert [column["name"] for column in first["columnDefinitions"]] == ["Name", "Data", "Age"]
    assert second["columnDefinitions"] is None
    assert second["rows"][0]["cells"][:2] == ["b", 0]
