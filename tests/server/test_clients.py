"""The traps that real clients set on the wire."""

import json

import pytest
from kubernetes import client, dynamic, watch

from tests.support import manifests


def deployment(*env):
    web = manifests.container("web", env=[{"name": name, "value": "1"} for name in env])
    return manifests.deployment("web", template=manifests.template("web", containers=[web]))


def test_kubectl_apply_removes_a_list_entry_by_its_merge_key(fake_cluster):
    fake_cluster.kubectl("apply", "-f", "-", input=json.dumps(deployment("A", "B", "C")))
    fake_cluster.kubectl("set", "env", "deploy/web", "OTHER=1")
    fake_cluster.kubectl("apply", "-f", "-", input=json.dumps(deployment("C", "A")))

    [container] = fake_cluster.get("deploy/web")["spec"]["template"]["spec"]["containers"]
    assert [entry["name"] for entry in container["env"]] == ["C", "A", "OTHER"]


def test_kubectl_applies_a_list(fake_cluster):
    listed = {"apiVersion": "v1", "kind": "List", "items": [deployment("A")]}
    assert fake_cluster.kubectl("apply", "-f", "-", input=json.dumps(listed)).strip() == "deployment.apps/web created"


def test_kubectl_leaves_unknown_fields_to_the_server(fake_cluster):
    with pytest.raises(Exception, match=r'strict decoding error: unknown field "spek"'):
        fake_cluster.kubectl("apply", "-f", "-", input=json.dumps(deployment() | {"spek": {}}))


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("deployment.spec.strategy.rollingUpdate", "maxSurge\t<IntOrString>"),
        ("pod.spec.containers", "name\t<string> -required-"),
        ("dc.spec", "triggers\t<[]DeploymentTriggerPolicy>"),
    ],
)
def test_kubectl_explains_fields(fake_cluster, path, line):
    assert line in fake_cluster.kubectl("explain", path)


def test_every_group_has_an_openapi_document_whose_references_resolve(http):
    for entry in http.call("GET", "/openapi/v3")["paths"].values():
        reply = http.send("GET", entry["serverRelativeURL"])
        used = {part.partition('"')[0] for part in reply.raw.decode().split("#/components/schemas/")[1:]}
        assert reply.body["paths"]
        assert used <= reply.body["components"]["schemas"].keys()


def test_the_python_client_reads_writes_and_watches(fake_cluster):
    api = fake_cluster.api_client()
    apps, core = client.AppsV1Api(api), client.CoreV1Api(api)
    body = deployment("A")
    del body["kind"], body["apiVersion"]
    apps.create_namespaced_deployment("default", body)
    stream = watch.Watch().stream(apps.list_namespaced_deployment, "default")
    next(event for event in stream if event["object"].status.available_replicas == 1)

    assert client.VersionApi(api).get_code().minor == "34"
    assert [pod.status.phase for pod in core.list_namespaced_pod("default").items] == ["Running"]
    assert len(core.list_node().items) == 3
    assert "ScalingReplicaSet" in {event.reason for event in core.list_event_for_all_namespaces().items}
    assert apps.patch_namespaced_deployment_scale("web", "default", {"spec": {"replicas": 2}}).spec.replicas == 2


def test_the_dynamic_client_finds_kinds_by_the_old_discovery(fake_cluster, tmp_path):
    api = dynamic.DynamicClient(fake_cluster.api_client(), cache_file=str(tmp_path / "cache"))
    deployments = api.resources.get(api_version="apps/v1", kind="Deployment")

    assert deployments.create(deployment(), namespace="default").spec.replicas == 1
