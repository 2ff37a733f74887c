"""The internal registry refuses pulls and pushes. No recording shows it."""

import base64
import json

import pytest

from tests.openshift.project import SHOP, As, grant, new_project, obj, pod

pytestmark = pytest.mark.fakeapi(profile="openshift")
REGISTRY = "image-registry.openshift-image-registry.svc:5000"


def stream(namespace, *tags):
    tags = [{"name": tag, "from": {"kind": "DockerImage", "name": f"example.test/app:{tag}"}} for tag in tags]
    return obj("image.openshift.io/v1", "ImageStream", "app", namespace, spec={"tags": tags})


def outcome(cluster, name):
    """Running, or the last words of why the pod waits."""
    status = cluster.get(f"pod/{name}", namespace=SHOP)["status"]
    waiting = status["containerStatuses"][0]["state"].get("waiting")
    return f"{waiting['reason']}: {waiting['message'].rpartition(': ')[2]}" if waiting else status["phase"]


@pytest.fixture
def garden(fake_cluster, dana):
    """Another user's project, with the tag `app:1`."""
    new_project(fake_cluster, "garden", "erin")
    fake_cluster.apply(stream("garden", "1"))


def test_a_pod_pulls_only_what_is_there(fake_cluster, dana):
    fake_cluster.apply(stream(SHOP, "1"))
    digest = fake_cluster.get("istag/app:1", namespace=SHOP)["image"]["metadata"]["name"]
    images = {"tag": "app:1", "digest": f"app@{digest}", "late": "app:2", "lost": f"app@sha256:{'0' * 64}", "odd": "b"}
    fake_cluster.apply([pod(name, f"{REGISTRY}/{SHOP}/{image}") for name, image in images.items()])
    assert [outcome(fake_cluster, name) for name in images] == [
        *["Running"] * 2,
        *["ImagePullBackOff: manifest unknown"] * 2,
        "ImagePullBackOff: name unknown",
    ]
    fake_cluster.apply(stream(SHOP, "1", "2"))
    fake_cluster.clock.advance(11)
    assert outcome(fake_cluster, "late") == "Running"


def test_a_container_restarts_without_pulling_again(fake_cluster, dana):
    fake_cluster.apply(stream(SHOP, "1"))
    fake_cluster.apply(pod(image=f"{REGISTRY}/{SHOP}/app:1", container={"command": ["sleep", "100"]}))
    fake_cluster.delete("is/app", namespace=SHOP)
    fake_cluster.clock.advance(101)
    assert outcome(fake_cluster, "web") == "Running"
    assert fake_cluster.get("pod/web", namespace=SHOP)["status"]["containerStatuses"][0]["restartCount"] == 1


def test_another_projects_image_takes_a_role(fake_cluster, garden):
    fake_cluster.apply([pod(image=f"{REGISTRY}/garden/app:1"), pod("shared", image=f"{REGISTRY}/openshift/cli:latest")])
    assert outcome(fake_cluster, "web") == "ImagePullBackOff: authentication required"
    assert outcome(fake_cluster, "shared") == "Running"
    fake_cluster.apply(grant("system:image-puller", "ServiceAccount", "default", "garden"))
    fake_cluster.clock.advance(11)
    assert outcome(fake_cluster, "web") == "Running"


def test_a_pods_own_pull_secrets_take_the_place_of_its_accounts(fake_cluster, garden):
    request = {"spec": {"expirationSeconds": 3600}}
    token = As(fake_cluster).send("POST", "/api/v1/namespaces/garden/serviceaccounts/default/token", request)[1]
    auth = base64.b64encode(f"any:{token['status']['token']}".encode()).decode()
    data = {".dockerconfigjson": json.dumps({"auths": {REGISTRY: {"auth": auth}}})}
    fake_cluster.apply(
        [stream(SHOP, "1"), obj("v1", "Secret", "lent", type="kubernetes.io/dockerconfigjson", stringData=data)]
    )
    projects = "garden", SHOP
    fake_cluster.apply(
        [pod(each, f"{REGISTRY}/{each}/app:1", imagePullSecrets=[{"name": "lent"}]) for each in projects]
    )
    assert [outcome(fake_cluster, each) for each in projects] == [
        "Running",
        "ImagePullBackOff: authentication required",
    ]


def test_a_build_pulls_and_pushes_by_its_accounts_rights(fake_cluster, garden):
    def build(name, base):
        spec = {
            "source": {"dockerfile": "FROM base"},
            "strategy": {"dockerStrategy": {"from": {"kind": "DockerImage", "name": base}}},
            "output": {"to": {"kind": "ImageStreamTag", "namespace": "garden", "name": "app:built"}},
        }
        fake_cluster.apply(obj("build.openshift.io/v1", "Build", name, spec=spec))
        status = fake_cluster.get(f"build/{name}", namespace=SHOP)["status"]
        return status.get("reason", status["phase"])

    assert build("pull", f"{REGISTRY}/garden/app:1") == "PullBuilderImageFailed"
    assert build("push", "base:1") == "PushImageToRegistryFailed"
    assert len(fake_cluster.list("istag", namespace="garden")) == 1
    fake_cluster.apply(grant("system:image-pusher", "ServiceAccount", "builder", "garden"))
    assert build("both", f"{REGISTRY}/garden/app:1") == "Complete"
    assert len(fake_cluster.list("istag", namespace="garden")) == 2


@pytest.mark.fakeapi(profile=None)
def test_without_the_profile_any_image_can_be_pulled(fake_cluster, dana):
    fake_cluster.apply(pod(image=f"{REGISTRY}/garden/app:1"))
    assert outcome(fake_cluster, "web") == "Running"
