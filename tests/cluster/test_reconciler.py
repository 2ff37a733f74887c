import threading

import pytest
from kubernetes.client import CustomObjectsApi

from fakeapi import ApiError, Cluster

WIDGETS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}},
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
"""
pytestmark = pytest.mark.fakeapi(load=WIDGETS, frozen=True)


def widget(name="a"):
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": name}}


def with_a_pod(obj, api):
    name = obj["metadata"]["name"]
    spec = {"containers": [{"name": "main", "image": "shop:1"}]}
    api.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"of": name}}, "spec": spec})
    api.set_status({"phases": [pod["status"]["phase"] for pod in api.list("pods", labels={"of": name})]})


def test_it_follows_its_children_which_go_with_their_owner(fake_cluster):
    fake_cluster.apply(widget())
    fake_cluster.controller("widgets.example.com", with_a_pod, owns="pods")
    assert fake_cluster.get("widget/a")["status"] == {"phases": ["Running"]}
    first = fake_cluster.get("pod/a")["metadata"]["uid"]
    fake_cluster.delete("pod/a")
    assert fake_cluster.get("pod/a")["metadata"]["uid"] != first
    fake_cluster.delete("widget/a")
    assert fake_cluster.list("pods") == []


def test_a_namespace_can_be_deleted_under_it(fake_cluster):
    fake_cluster.controller("widgets", with_a_pod, owns="pods")
    fake_cluster.apply([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "x"}}, widget()], namespace="x")
    fake_cluster.delete("namespace/x")
    fake_cluster.wait_for_deletion("namespace/x", timeout=0)


def test_it_survives_a_restore_and_ends_with_its_block_or_a_reset(fake_cluster):
    saved = fake_cluster.snapshot()
    with fake_cluster.controller("widgets", with_a_pod):
        fake_cluster.restore(saved)
        fake_cluster.apply(widget("a"))
    fake_cluster.apply(widget("b"))
    assert [pod["metadata"]["name"] for pod in fake_cluster.list("pods")] == ["a"]
    fake_cluster.controller("widgets", with_a_pod)
    fake_cluster.reset()
    fake_cluster.apply(widget("c"))
    assert fake_cluster.list("pods") == []


def test_requeue_takes_cluster_time(fake_cluster):
    start, calls = fake_cluster.clock.now(), []
    fake_cluster.controller("widgets", lambda obj, api: (calls.append(api.now() - start), api.requeue(30)))
    fake_cluster.apply(widget())
    fake_cluster.clock.advance(89)
    assert calls == [0, 30, 60]


def test_a_finalizer_lets_it_clean_up(fake_cluster):
    def reconcile(obj, api):
        if "deletionTimestamp" in obj["metadata"]:
            api.delete("cm/record", namespace="kube-public")
            api.patch({"metadata": {"finalizers": None}})
        elif api.get("cm/record", namespace="kube-public") is None:
            api.patch({"metadata": {"finalizers": ["example.com/record"]}})
            meta = {"name": "record", "namespace": "kube-public"}
            api.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": meta}, owned=False)

    fake_cluster.controller("widgets", reconcile)
    fake_cluster.apply(widget())
    assert "ownerReferences" not in fake_cluster.get("cm/record", namespace="kube-public")["metadata"]
    fake_cluster.delete("widget/a")
    assert fake_cluster.list("widgets") == []
    with pytest.raises(ApiError, match="not found"):
        fake_cluster.get("cm/record", namespace="kube-public")


@pytest.mark.parametrize(
    ("act", "error", "message"),
    [
        (lambda cluster, api: 1 / 0, ZeroDivisionError, "widget-controller"),
        (lambda cluster, api: pytest.fail("no"), RuntimeError, "raised Failed: no"),
        (lambda cluster, api: cluster.list("pods"), RuntimeError, "must use its ControllerApi"),
        (lambda cluster, api: api.apply(widget("B")), RuntimeError, '"B" is invalid'),
        (lambda cluster, api: api.apply(widget() | {"metadata": {"namespace": "x"}}), ValueError, "owned=False"),
    ],
)
def test_its_exception_is_raised_once_and_it_is_retried(fake_cluster, act, error, message):
    calls = []
    fake_cluster.controller("widgets", lambda obj, api: (calls.append(obj), act(fake_cluster, api)))
    with pytest.raises(error, match=message):
        fake_cluster.apply(widget())
    fake_cluster.clock.advance(0.01)
    assert len(calls) == 2


def test_one_that_hangs_does_not_keep_the_cluster_from_stopping():
    release, kept = threading.Event(), []
    with Cluster(load=WIDGETS) as cluster:
        cluster.controller("widgets", lambda obj, api: (kept.append(api), release.wait()))
        custom = CustomObjectsApi(cluster.api_client())
        custom.create_namespaced_custom_object("example.com", "v1", "default", "widgets", widget())
        with pytest.raises(RuntimeError, match="widget-controller default/a"):
            cluster.settle(timeout=0.05)
    release.set()
    with pytest.raises(RuntimeError, match="is over"):
        kept[0].get("widget/a")
