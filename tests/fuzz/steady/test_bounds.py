"""A cluster's cost stays bounded: with many watchers, over a long life, at rest, and after it has closed."""

import asyncio
import gc
import os
import tempfile
import threading
from contextlib import ExitStack
from itertools import islice

import kubernetes
import orjson
import pytest
from kubernetes.stream import stream

from conformance.client import poll
from conformance.harness.kinds import CRON_JOBS
from conformance.harness.manifests import config_map, deployment, pod, template, with_metadata
from conformance.harness.webhook import Webhook
from fakeapi import Cluster
from fakeapi.server import request_log
from fakeapi.store import indexer, logs, watch
from tests.fuzz.steady.test_writers import configuration
from tests.fuzz.steady.tools import MAPS, SEEDS, connect, inside, server_of, version_of

CLUSTERS = 50 if len(SEEDS) > 1 else 10


def test_many_watchers_get_every_event_while_one_that_never_reads_is_dropped(fake_cluster, http, monkeypatch):
    server = server_of(fake_cluster)
    start = version_of(http.call("POST", MAPS, config_map("big", filler="x" * 900_000)))
    with ExitStack() as stack:

        def open_watch(name):
            path = f"{MAPS}?watch=1&resourceVersion={start}&fieldSelector=metadata.name%3D{name}"
            return map(orjson.loads, stack.enter_context(connect(server)).open("GET", path))

        readers = [open_watch("small") for _ in range(200)]
        fake_cluster.settle()
        monkeypatch.setattr(watch, "MAX_BACKLOG", 5)
        stalled = open_watch("big")
        versions = [version_of(http.call("POST", MAPS, config_map("small")))]
        for number in range(30):  # far more than the buffers of a socket hold
            change = {"metadata": {"labels": {"number": str(number)}}}
            http.call("PATCH", f"{MAPS}/big", change)
            versions.append(version_of(http.call("PATCH", f"{MAPS}/small", change)))

        for events in readers:
            assert [version_of(event["object"]) for event in islice(events, len(versions))] == versions
        *delivered, last = islice(stalled, 30)
        assert (last["type"], last["object"].get("code")) == ("ERROR", 410)
        assert [int(each["object"]["metadata"]["labels"]["number"]) for each in delivered] == [*range(len(delivered))]


def test_history_and_the_request_log_keep_only_the_newest(monkeypatch):
    monkeypatch.setattr(indexer, "HISTORY", 10)
    monkeypatch.setattr(request_log, "MAX_ENTRIES", 10)
    with Cluster(frozen=True, seed=1) as cluster, connect(server_of(cluster)) as http:
        versions = [version_of(http.call("POST", MAPS, config_map(f"m{number}"))) for number in range(30)]
        assert [request.name for request in cluster.requests] == [f"m{number}" for number in range(20, 30)]
        replies = [http.send("GET", f"{MAPS}?resourceVersionMatch=Exact&resourceVersion={each}") for each in versions]
        assert [reply.code for reply in replies] == [410] * 19 + [200] * 11


def test_writes_to_other_resources_push_a_change_out_of_the_history(monkeypatch):
    monkeypatch.setattr("fakeapi.store.store.HISTORY", 10)
    with Cluster(frozen=True, seed=1) as cluster, connect(server_of(cluster)) as http:
        first, last = (version_of(http.call("POST", MAPS, config_map(name))) for name in "ab")

        def after_secrets(names):
            for name in names:
                http.call("POST", "/api/v1/namespaces/default/secrets", {"metadata": {"name": name}})
            return [
                http.send("GET", f"{MAPS}?resourceVersionMatch=Exact&resourceVersion={v}").code for v in (first, last)
            ]

        assert after_secrets("abcdefghi") == [200, 200]
        assert after_secrets("j") == [410, 200]


def test_a_log_keeps_its_newest_lines(fake_cluster, http):
    lines = [str(number) for number in range(logs.MAX_LINES + 5)]
    fake_cluster.pod_behavior(logs="\n".join(lines))
    fake_cluster.apply(pod("chatty"))
    assert http.call("GET", "/api/v1/namespaces/default/pods/chatty/log").splitlines() == lines[5:]


def holdings(instance, loop):
    registry = instance.plane.registry
    return {
        "timers": sum(timer.callback is not None for *_, timer in registry.clock._timers),
        "logs": sum(map(len, registry.store.logs.streams.values())),
        "tasks": len(asyncio.all_tasks(loop)),
    }


def test_hours_of_crashes_and_jobs_pile_nothing_up():
    job = {"spec": {"template": template("report", "report:1", restartPolicy="Never")}}
    with Cluster(frozen=True, seed=1) as cluster:
        cluster.pod_behavior(image="shop:1", outcome="CrashLoopBackOff", logs="oh no")
        cluster.pod_behavior(image="report:1", logs="done")
        cluster.apply([deployment("web"), CRON_JOBS("report", spec={"schedule": "*/15 * * * *", "jobTemplate": job})])

        def after(hours):
            cluster.clock.advance(hours * 3600)
            return inside(cluster, holdings) | {kind: len(cluster.list(kind)) for kind in ("events", "pods", "jobs")}

        early, late = after(3), after(6)
    assert all(0 < late[what] <= early[what] + 2 for what in early), (early, late)


def test_cancelled_timers_are_swept(fake_cluster):
    def churn(instance, loop):
        clock = instance.plane.registry.clock
        for _ in range(10_000):
            clock.call_at(clock.now() + 1e6, print).cancel()
        return len(clock._timers)

    assert inside(fake_cluster, churn) <= 1024


@pytest.mark.parametrize("frozen", [True, False])
def test_an_idle_cluster_has_only_far_off_timers(frozen):
    def soonest(instance, loop):
        clock = instance.plane.registry.clock
        waits = [handle.when() - loop.time() for handle in loop._scheduled if not handle.cancelled()]
        return 0 if loop._ready else min([*waits, (clock.next_timer() or float("inf")) - clock.now()])

    with Cluster(frozen=frozen, seed=1) as cluster:
        cluster.apply(deployment("web", replicas=3))
        poll(lambda: inside(cluster, soonest) > 600, "the loop to have nothing to do for ten minutes", timeout=10)
        cluster.pod_behavior(outcome="CrashLoopBackOff")
        assert inside(cluster, soonest) < 600


def test_closed_clusters_leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def live(hook):
        with ExitStack() as outliving, Cluster(frozen=True, openshift=False, nodes=1) as cluster:
            events = outliving.enter_context(connect(server_of(cluster))).open("GET", f"{MAPS}?watch=1")
            lingering = outliving.enter_context(connect(server_of(cluster)))  # it never answers the server's goodbye
            outliving.enter_context(lingering.open("GET", MAPS, headers={"Connection": "close"}))
            cluster.apply([pod("web"), configuration(hook)])
            cluster.apply(with_metadata(config_map("reviewed"), labels={"a": "b"}))
            assert events.readline()
            cluster.on_exec(lambda request: "hello")
            call = kubernetes.client.CoreV1Api(cluster.api_client()).connect_get_namespaced_pod_exec
            session = stream(call, "web", "default", command=["greet"], stdout=True, _preload_content=False)
            outliving.callback(session.sock.sock.close)  # the client never closes its own end
            session.run_forever(60)
            assert session.read_stdout() == "hello"
            return leftovers()

    def leftovers():
        return {*threading.enumerate(), *os.listdir("/dev/fd"), *tmp_path.iterdir()}

    with Webhook() as hook:
        live(hook)  # what is imported on first use may keep a descriptor
        gc.collect()
        before = leftovers()
        for _ in range(CLUSTERS):
            assert live(hook) - before
        assert len(hook.reviews) >= CLUSTERS
        poll(lambda: leftovers() <= before, "all threads, descriptors and files to go", timeout=10)
