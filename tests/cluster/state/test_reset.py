"""What clients see of a reset or a restore."""

import gc
import json
import ssl
import urllib.request

import pytest
import yaml

from fakeapi import Cluster
from fakeapi.meta.errors import ApiError
from tests.support.pages import run_page

WEB = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "shop:1"}]}}
"""
WIDGETS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.test}
spec:
  group: shop.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: shop.test/v1, kind: Widget, metadata: {name: one}}
"""
MAPS = "/api/v1/namespaces/default/configmaps"


def settings(mode):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"mode": mode}}


def version(obj):
    return int(obj["metadata"]["resourceVersion"])


def opened(cluster, path):
    token = yaml.safe_load(cluster.kubeconfig.read_text())["users"][0]["user"]["token"]
    request = urllib.request.Request(cluster.url + path, headers={"Authorization": f"Bearer {token}"})
    context = ssl.create_default_context(cafile=cluster.kubeconfig.with_name("ca.crt"))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    return direct.open(request, timeout=20)


def test_versions_never_go_back(fake_cluster):
    fake_cluster.apply(settings("a"))
    saved, first = fake_cluster.snapshot(), fake_cluster.get("cm/settings")
    fake_cluster.apply(settings("b"))
    second, untouched = fake_cluster.get("cm/settings"), fake_cluster.get("cm/kube-root-ca.crt")
    with opened(fake_cluster, f"{MAPS}?watch=1&resourceVersion={version(second)}") as watch:
        fake_cluster.restore(saved)
        assert [json.loads(line)["object"]["code"] for line in watch] == [410]
    with opened(fake_cluster, f"{MAPS}?watch=1&resourceVersion={version(second)}") as late:
        assert [json.loads(line)["object"]["code"] for line in late] == [410]

    restored = fake_cluster.get("cm/settings")
    assert (restored["data"], restored["metadata"]["uid"]) == ({"mode": "a"}, first["metadata"]["uid"])
    assert version(restored) > version(second)
    assert fake_cluster.get("cm/kube-root-ca.crt") == untouched
    for stale in first, second:
        with pytest.raises(ApiError, match="has been modified"):
            fake_cluster.apply(stale | {"data": {"mode": "c"}})


def test_a_followed_log_ends_though_its_pod_stays(fake_cluster):
    fake_cluster.pod_behavior(image="shop:1", logs="hello")
    fake_cluster.apply(WEB)
    pod = fake_cluster.list("pods")[0]["metadata"]["name"]
    with opened(fake_cluster, f"/api/v1/namespaces/default/pods/{pod}/log?follow=true") as log:
        assert log.readline() == b"hello\n"
        fake_cluster.restore(fake_cluster.snapshot())
        assert log.read() == b""
    assert fake_cluster.kubectl("logs", pod) == "hello\n"


def test_custom_kinds_come_and_go_and_move_to_another_cluster(fake_cluster):
    fake_cluster.apply(WIDGETS)
    saved = fake_cluster.snapshot()
    fake_cluster.reset()
    with pytest.raises(OSError, match="404"):
        opened(fake_cluster, "/apis/shop.test/v1/widgets")
    with Cluster() as other:
        for cluster in fake_cluster, other, other:
            cluster.restore(saved)
            assert cluster.get("widget/one")["kind"] == "Widget"
            cluster.delete("widget/one")
    with Cluster(openshift=False) as plain, pytest.raises(ValueError, match="with OpenShift"):
        plain.restore(saved)


def test_a_reset_takes_away_only_the_kinds_that_were_defined():
    with Cluster() as cluster:
        served = cluster.kubectl("get", "--raw", "/apis")
        cluster.apply(WIDGETS)
        cluster.reset()
        assert cluster.kubectl("get", "--raw", "/apis") == served


def test_with_a_seed_what_follows_a_reset_repeats():
    def story(cluster):
        cluster.apply(WEB)
        cluster.clock.advance(30)
        cluster.apply(WEB.replace("shop:1", "shop:2"))
        objects = [*cluster.list("pods"), *cluster.list("events")]
        return [[obj["metadata"][part] for part in ("name", "uid", "creationTimestamp")] for obj in objects]

    with Cluster(seed=1, frozen=True) as cluster:
        first = story(cluster)
        for _ in range(2):
            cluster.apply(WIDGETS)
            cluster.reset()
            assert story(cluster) == first


def test_without_a_seed_no_uid_comes_twice():
    with Cluster() as cluster:
        uids = set()
        for _ in range(2):
            cluster.reset()
            cluster.apply(settings("a"))
            uids.add(cluster.get("cm/settings")["metadata"]["uid"])
    assert len(uids) == 2


def test_resets_leak_nothing():
    def objects_after(rounds):
        for _ in range(rounds):
            cluster.apply(settings("a"))
            cluster.reset()
        gc.collect()
        return len(gc.get_objects())

    with Cluster(seed=1, frozen=True) as cluster:
        before = objects_after(5)
        assert objects_after(100) - before < 100


def test_the_page(tmp_path):
    with Cluster(seed=1, frozen=True) as cluster:
        run_page("state.md", cluster, tmp_path)
