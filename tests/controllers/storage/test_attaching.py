"""What the conformance scenarios cannot compare: the kubelet's wait for a volume, and nodes that fail."""

import pytest

from fakeapi import Cluster

MOUNTS = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
VOLUMES = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]


def manifests(image, strategy="RollingUpdate", mode="ReadWriteOnce"):
    pod = {"containers": [{"name": "app", "image": image, **MOUNTS}], "volumes": VOLUMES}
    spec = {"selector": {"matchLabels": {"app": "db"}}, "strategy": {"type": strategy}}
    spec["template"] = {"metadata": {"labels": {"app": "db"}}, "spec": pod}
    claim = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}}
    return [
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": claim},
        {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "db"}, "spec": spec},
    ]


def phases(cluster):
    return sorted((pod["spec"]["containers"][0]["image"], pod["status"]["phase"]) for pod in cluster.list("pods"))


def test_a_rolling_update_stalls_on_a_volume_for_one_node(bench):
    for image in ("shop:1", "shop:2"):
        bench.cluster.apply(manifests(image))
    bench.advance(601)

    assert phases(bench.cluster) == [("shop:1", "Running"), ("shop:2", "Pending")]
    assert bench.cluster.condition("deployment/db", "Progressing")["reason"] == "ProgressDeadlineExceeded"
    assert "Multi-Attach error" in bench.kubectl("get", "events", "--field-selector=reason=FailedAttachVolume")


@pytest.mark.parametrize("remedy", [{"strategy": "Recreate"}, {"mode": "ReadWriteMany"}], ids=str)
def test_the_usual_remedies_work(bench, remedy):
    for image in ("shop:1", "shop:2"):
        bench.cluster.apply(manifests(image, **remedy))
    assert phases(bench.cluster) == [("shop:2", "Running")]
    assert len(bench.cluster.list("volumeattachments")) == 1


def test_a_local_path_keeps_its_pods_on_one_node():
    with Cluster(profile="kind", nodes=3, pace="instant") as cluster:
        for image in ("shop:1", "shop:2"):
            cluster.apply(manifests(image))
        assert phases(cluster) == [("shop:2", "Running")]
        assert cluster.list("volumeattachments") == []


@pytest.mark.parametrize("written_off", [False, True])
def test_a_failed_node_keeps_a_volume_for_six_minutes(bench, written_off):
    bench.cluster.apply(manifests("shop:1")[0])
    bench.run("old", MOUNTS, volumes=VOLUMES, nodeName="node-1")
    failure = '{"status":{"conditions":[{"type":"Ready","status":"Unknown"}]}}'
    bench.change("patch", "node", "node-1", "--subresource=status", "-p", failure)
    bench.change("delete", "pod", "old", "--force")
    bench.run("new", MOUNTS, volumes=VOLUMES)
    bench.advance(359)
    assert bench.summary("new") == ("Pending", "ContainerCreating", False)

    if written_off:
        bench.change("taint", "node", "node-1", "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")
    else:
        bench.advance(1)
    assert bench.status("new")["phase"] == "Running"
