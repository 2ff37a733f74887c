"""Waiting, the shorthands, the request log, and going back."""

import threading
import typing
from concurrent.futures import ThreadPoolExecutor

import pytest
from kubernetes import client

from fakeapi import ApiError
from fakeapi.cluster import shorthands
from fakeapi.resources.simulation.podbehavior import OUTCOMES

POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "web"},
    "spec": {"containers": [{"name": "web", "image": "shop:1"}]},
}


def settings(**data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": data}


def names(objects):
    return [obj["metadata"]["name"] for obj in objects]


@pytest.fixture
def core(fake_cluster):
    return client.CoreV1Api(fake_cluster.api_client())


@pytest.mark.parametrize("by", ["a write", "a restore"])
def test_a_wait_is_woken(fake_cluster, core, by):
    fake_cluster.apply(settings(mode="b"))
    saved, looked, seen = fake_cluster.snapshot(), threading.Event(), []
    fake_cluster.apply(settings())

    def is_b(obj):
        seen.append(obj)
        looked.set()
        return obj["data"]["mode"] == "b"

    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(fake_cluster.wait_for, "cm/settings", is_b, timeout=1000)
        looked.wait()
        if by == "a write":
            core.patch_namespaced_config_map("settings", "default", {"data": {"mode": "b"}})
        else:
            fake_cluster.restore(saved)
        assert waiting.result(60)["data"] == {"mode": "b"}
    assert len(seen) == 2


def test_a_time_out_says_how_things_stand(fake_cluster):
    with pytest.raises(TimeoutError, match=r'pod/web in the namespace "default" after 0\.01 s: it does not exist'):
        fake_cluster.wait_for("pod/web", timeout=0.01)
    fake_cluster.pod_behavior(outcome="ImagePullBackOff")
    fake_cluster.apply(POD)
    assert fake_cluster.wait_for("pod/web", condition="Ready=false", timeout=0)["status"]["phase"] == "Pending"
    with pytest.raises(
        TimeoutError, match=r"(?s)Ready is False, not True.*phase: Pending.*last events:.*Warning Failed"
    ):
        fake_cluster.wait_for("pod/web", condition="Ready", timeout=0)
    with pytest.raises(TimeoutError, match=r"raised KeyError\('nope'\)"):
        fake_cluster.wait_for("pod/web", lambda pod: pod["nope"], timeout=0)
    with pytest.raises(ApiError, match="doesn't have a resource type"):
        fake_cluster.wait_for("pdo/web", timeout=1000)
    with pytest.raises(ValueError, match="'Available=False'"):
        fake_cluster.wait_for("pod/web", "Ready=yes")


def test_waiting_for_a_deletion(fake_cluster, core):
    fake_cluster.apply(settings() | {"metadata": {"name": "settings", "finalizers": ["example.com/hold"]}})
    fake_cluster.delete("cm/settings")
    with pytest.raises(TimeoutError, match=r"(?s)still exists.*example.com/hold"):
        fake_cluster.wait_for_deletion("cm/settings", timeout=0)
    with ThreadPoolExecutor() as threads:
        threads.submit(core.patch_namespaced_config_map, "settings", "default", {"metadata": {"finalizers": None}})
        fake_cluster.wait_for_deletion("cm/settings", timeout=60)
    with pytest.raises(ApiError, match="not found"):
        fake_cluster.delete("cm/settings")


def test_a_pod_behavior_is_made_changed_and_removed(fake_cluster):
    fake_cluster.apply(POD)
    replies = [{"command": "ls", "exit_code": 2}]
    with fake_cluster.pod_behavior(image="shop:*", outcome="NeverReady", exec=replies, ports={80: 8080}) as behavior:
        assert fake_cluster.condition("pod/web", "Ready")["status"] == "False"
        behavior.update(outcome=None, image=None, labels={"a": "b"}, stop_seconds=0)
        assert fake_cluster.get(f"podbehavior/{behavior.name}")["spec"] == {
            "match": {"labels": {"a": "b"}},
            "stopSeconds": 0,
            "exec": [{"command": "ls", "exitCode": 2}],
            "ports": [{"containerPort": 80, "localPort": 8080}],
        }
    assert fake_cluster.list("podbehaviors") == []
    behavior.remove()
    with pytest.raises(RuntimeError, match="has been removed"):
        behavior.update(outcome="Failed")


def test_slips_are_refused_with_what_is_valid(fake_cluster):
    with pytest.raises(TypeError, match=r"did you mean 'exit_code'.*image, repository, name"):
        fake_cluster.pod_behavior(exitCode=1)
    with pytest.raises(ApiError, match='"CrashLoopBackOff"'):
        fake_cluster.pod_behavior(outcome="Crash")
    with pytest.raises(TypeError, match="did you mean 'verbs'"):
        fake_cluster.fault(verb="get", status=500)
    with pytest.raises(TypeError, match="did you mean 'resource'"):
        fake_cluster.requests.where(resources="pods")
    assert fake_cluster.list("podbehaviors") == fake_cluster.list("faults") == []
    with pytest.warns(UserWarning, match='did you mean "pods"') as caught:
        fake_cluster.fault(resources="pod", status=500)
    assert caught[0].filename == __file__


def test_the_shorthands_have_a_keyword_for_each_field():
    assert set(typing.get_args(shorthands.Outcome)) == set(OUTCOMES)
    for shorthand in (shorthands.POD_BEHAVIOR, shorthands.FAULT):
        spec = shorthand.resource.schema.fields["spec"].schema
        fields = {*spec.fields, *spec.fields["match"].schema.fields} - {"match"}
        assert {name.replace("_", "") for name in shorthand.keywords} == {name.lower() for name in fields}


def test_a_fault_and_the_log_tell_what_was_hit(fake_cluster, core):
    with fake_cluster.fault(verbs="create", resources=["configmaps"], status=409, times=1) as fault:
        with pytest.raises(client.ApiException):
            core.create_namespaced_config_map("default", settings())
        core.create_namespaced_config_map("default", settings())
    assert fault.hits == 1
    requests = fake_cluster.requests
    assert [(each.status, each.fault) for each in requests] == [(409, fault.name), (201, "")]
    assert requests.where(verb=["create", "get"], status=range(400, 500)) == requests[:1]
    requests.where(status=409).clear()
    assert len(fake_cluster.requests) == 2
    fake_cluster.requests.clear()
    assert fake_cluster.requests == []


@pytest.mark.fakeapi(load=settings(mode="loaded"), frozen=True)
def test_reset_goes_back_to_what_was_loaded(fake_cluster, core):
    start = fake_cluster.clock.now()
    core.delete_namespaced_config_map("settings", "default")
    fake_cluster.apply(POD)
    fake_cluster.clock.advance(60)
    saved = fake_cluster.snapshot()

    fake_cluster.reset()
    assert (fake_cluster.list("pods"), fake_cluster.requests, fake_cluster.clock.now()) == ([], [], start)
    assert fake_cluster.get("cm/settings")["data"] == {"mode": "loaded"}

    fake_cluster.restore(saved)
    assert (names(fake_cluster.list("pods")), fake_cluster.clock.now()) == (["web"], start + 60)
