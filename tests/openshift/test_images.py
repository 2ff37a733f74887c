"""The rules of image streams that no recording shows. They follow OpenShift's documentation and source."""

import json
from subprocess import CalledProcessError

import pytest

from fakeapi import ApiError, Cluster
from tests.openshift.replay import Api
from tests.support.pages import run_page

GROUP = "/apis/image.openshift.io/v1"
HERE = f"{GROUP}/namespaces/default"
INTERNAL = "image-registry.openshift-image-registry.svc:5000"
A, B = (f"sha256:{letter * 64}" for letter in "ab")


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")  # `oc new-app` looks for a local Docker
    with Cluster(frozen=True, seed=1) as started:
        yield started


@pytest.fixture
def api(cluster):
    return Api(cluster)


def stream(name, *tags, **spec):
    head = {"apiVersion": "image.openshift.io/v1", "kind": "ImageStream", "metadata": {"name": name}}
    return head | {"spec": {"tags": list(tags), **spec}}


def tag(name, source, kind="DockerImage", **more):
    return {"name": name, "from": {"kind": kind, "name": source}, **more}


def push(api, name, digest, repository="example.test/web"):
    image = {"metadata": {"name": digest}, "dockerImageReference": f"{repository}@{digest}"}
    body = {"metadata": {"name": name}, "tag": "latest", "image": image}
    assert api.request("POST", f"{HERE}/imagestreammappings", body)[0] == 201


def history(cluster, name):
    cluster.settle()
    return {entry["tag"]: entry["items"] for entry in cluster.get(f"is/{name}")["status"].get("tags", ())}


def test_a_tag_is_imported_with_a_digest_that_follows_from_its_source(cluster):
    same = tag("same", "docker.io/library/nginx:latest")
    cluster.apply(stream("web", tag("one", "nginx"), same, tag("other", "nginx:1"), tag("to", "one", "ImageStreamTag")))
    heads = {name: items[0] for name, items in history(cluster, "web").items()}
    assert heads["one"]["image"] == heads["same"]["image"] == heads["to"]["image"] != heads["other"]["image"]
    assert heads["one"]["dockerImageReference"] == f"nginx@{heads['one']['image']}"
    assert cluster.get("is/web")["metadata"]["generation"] == heads["one"]["generation"] == 2
    assert cluster.get("istag/web:one")["image"]["metadata"]["name"] == heads["one"]["image"]


def test_a_new_source_adds_to_the_history_and_the_same_one_changes_nothing(cluster):
    cluster.apply(stream("web", tag("live", "example.test/web:v1")))
    before = history(cluster, "web")["live"]
    cluster.apply(stream("web", tag("live", "example.test/web:v1")))
    cluster.oc("import-image", "web:live")
    assert history(cluster, "web")["live"] == before
    cluster.oc("tag", "--source=docker", f"example.test/web@{A}", "web:live")
    assert [event["image"] for event in history(cluster, "web")["live"]] == [A, before[0]["image"]]


def test_import_image(cluster):
    cluster.oc("import-image", "db:16", "--from=example.test/postgres:16", "--confirm", "--dry-run")
    assert cluster.list("is") == cluster.list("images") == []
    shown = cluster.oc("import-image", "db:16", "--from=example.test/postgres:16", "--confirm")
    assert "imagestream.image.openshift.io/db imported" in shown
    assert "5432/tcp" in shown
    cluster.oc("import-image", "web", "--from=example.test/web", "--all", "--confirm")
    cluster.apply(stream("api", dockerImageRepository="example.test/api"))
    assert [list(history(cluster, name)) for name in ("db", "web", "api")] == [["16"], ["latest"], ["latest"]]


def test_the_internal_registry_has_only_what_streams_have(cluster, api):
    cluster.apply(stream("web"))
    push(api, "web", A, f"{INTERNAL}/default/web")
    tags = tag("found", f"{INTERNAL}/default/web:latest"), tag("lost", f"{INTERNAL}/default/web:nothing")
    cluster.apply(stream("copy", *tags, tag("moved", f"web@{A[7:12]}", "ImageStreamImage")))
    found, lost, moved = cluster.get("is/copy")["status"]["tags"]
    assert found["items"][0]["image"] == A
    assert (lost["items"], lost["conditions"][0]["reason"]) == (None, "NotFound")
    assert moved["items"][0]["dockerImageReference"] == f"{INTERNAL}/default/copy@{A}"


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (stream("web", tag("x", "Web")), 'spec.tags[x].from.name: Invalid value: "Web": repository name must be lower'),
        (stream("web", tag("x", "a b")), "invalid reference format"),
        (stream("web", tag("x", "web", "Pod")), "spec.tags[x].from.kind: Required value"),
        (stream("web", tag("x", "gone:y", "ImageStreamTag")), 'spec.tags[x].from.name: Not found: "gone:y"'),
        (stream("web", tag("x", "a:b:c", "ImageStreamTag")), "must be of the form <tag>, <repo>:<tag>"),
        (stream("web", tag("x", f"web@{A}", "ImageStreamImage")), "error generating tag event"),
        (stream("web", tag("x", f"web@{A}", importPolicy={"scheduled": True})), "only tags can be scheduled"),
        (stream("web", tag("x", "web", referencePolicy={"type": "Near"})), "spec.tags[x].referencePolicy.type"),
        (stream("web", dockerImageRepository="web:v1"), "the repository name may not contain a tag"),
    ],
)
def test_an_invalid_stream_is_refused(fake_cluster, manifest, message):
    with pytest.raises(ApiError) as refusal:
        fake_cluster.apply(manifest)
    assert (refusal.value.code, fake_cluster.list("is")) == (422, [])
    assert message in refusal.value.message


@pytest.mark.parametrize(
    ("plural", "body", "code"),
    [
        ("imagestreammappings", {"metadata": {"name": "web"}}, 422),
        ("imagestreamimports", {"metadata": {"name": "web"}, "spec": {"import": True}}, 422),
        ("imagestreamimports", {"metadata": {"name": "web"}, "spec": {"images": [tag("x", "a b")]}}, 422),
        ("imagestreamtags", {"metadata": {"name": "web"}}, 400),
        ("imagestreamtags", {"metadata": {"name": "Web:x"}, "tag": tag("x", "web")}, 422),
        ("imagetags", {"metadata": {"name": "web:x"}}, 422),
        ("imagetags", {"metadata": {"name": "web:x"}, "spec": tag("y", "web")}, 422),
    ],
)
def test_an_invalid_request_stores_nothing(fake_cluster, plural, body, code):
    assert Api(fake_cluster).request("POST", f"{HERE}/{plural}", body)[0] == code
    assert fake_cluster.list("is") == fake_cluster.list("images") == []


def test_writes_to_views_edit_the_stream(cluster, api):
    cluster.apply(stream("web", tag("one", "example.test/web:v1")))
    stale = cluster.get("istag/web:one")
    cluster.oc("annotate", "istag/web:one", "note=hello")
    assert cluster.get("is/web")["spec"]["tags"][0]["annotations"] == {"note": "hello"}
    assert api.request("PUT", f"{HERE}/imagestreamtags/web:one", stale)[0] == 409
    assert api.request("PATCH", f"{HERE}/imagestreamtags/web:one", {"metadata": {"labels": {"a": "b"}}})[0] == 422

    two = {"metadata": {"name": "web:two"}, "spec": tag("two", "one", "ImageStreamTag")}
    assert api.request("POST", f"{HERE}/imagetags?dryRun=All", two)[0] == 201
    assert [api.request("POST", f"{HERE}/imagetags", two)[0] for _ in range(2)] == [201, 409]
    status, patched = api.request("PATCH", f"{HERE}/imagetags/web:two", {"spec": None})
    assert (status, patched["spec"], len(patched["status"]["items"])) == (200, None, 1)
    assert len(cluster.list("itag", fields="metadata.name=web:two")) == 1
    assert [api.request("DELETE", f"{HERE}/imagetags/web:two")[0] for _ in range(2)] == [200, 404]
    assert list(history(cluster, "web")) == ["one"]


def test_a_tag_can_come_from_another_namespace(cluster):
    cluster.apply(stream("web", tag("v1", f"example.test/web@{A}")), namespace="openshift")
    cluster.oc("tag", "openshift/web:v1", "mine:one", "mine:two")
    assert {name: items[0]["image"] for name, items in history(cluster, "mine").items()} == {"one": A, "two": A}


def test_tagging_from_another_namespace_takes_the_right_to_pull(cluster):
    cluster.oc("create", "namespace", "theirs")
    cluster.apply(stream("web", tag("v1", f"example.test/web@{A}")), namespace="theirs")
    cluster.oc("create", "rolebinding", "dana", "--clusterrole=edit", "--user=dana")
    command = "create", "istag", "mine:v1", "--from=theirs/web:v1", "--as=dana"
    with pytest.raises(CalledProcessError) as failure:
        cluster.oc(*command)
    assert "spec.tags[v1].from: Forbidden: theirs/web" in str(failure.value)
    cluster.oc("create", "rolebinding", "dana", "--clusterrole=system:image-puller", "--user=dana", "-n", "theirs")
    cluster.oc(*command)
    assert history(cluster, "mine")["v1"][0]["image"] == A


def test_layers_secrets_and_signatures(cluster, api):
    cluster.apply(stream("web", tag("a", f"example.test/web@{A}"), tag("b", f"example.test/web@{B}")))
    assert api.request("DELETE", f"{GROUP}/images/{B}")[0] == 200
    layers = api.request("GET", f"{HERE}/imagestreams/web/layers")[1]
    assert {digest: image["imageMissing"] for digest, image in layers["images"].items()} == {A: False, B: True}
    assert layers["images"][A]["layers"][0] in layers["blobs"]

    for name, kind in (("pull", "kubernetes.io/dockerconfigjson"), ("plain", "Opaque")):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "type": kind}
        cluster.apply(secret | {"stringData": {".dockerconfigjson": json.dumps({"auths": {}})}})
    listed = {item["metadata"]["name"] for item in api.request("GET", f"{HERE}/imagestreams/web/secrets")[1]["items"]}
    assert listed & {"pull", "plain"} == {"pull"}

    signature = {"metadata": {"name": f"{A}@one"}, "type": "atomic", "content": "c2lnbmVk"}
    assert [api.request("POST", f"{GROUP}/imagesignatures", signature)[0] for _ in range(2)] == [201, 409]
    assert cluster.get(f"image/{A}")["signatures"][0]["content"] == "c2lnbmVk"
    assert [api.request("DELETE", f"{GROUP}/imagesignatures/{A}@one")[0] for _ in range(2)] == [200, 404]


def template(restart="Always"):
    containers = {"initContainers": [{"name": "init", "image": "old"}], "containers": [{"name": "app", "image": "old"}]}
    return {"metadata": {"labels": {"app": "web"}}, "spec": containers | {"restartPolicy": restart}}


def images(pod_template):
    return [pod_template["spec"][kind][0]["image"] for kind in ("initContainers", "containers")]


def workload(kind, annotation):
    head = {"kind": kind, "metadata": {"name": "web", "annotations": {"image.openshift.io/triggers": annotation}}}
    if kind == "CronJob":
        spec = {"schedule": "@yearly", "jobTemplate": {"spec": {"template": template("Never")}}}
        return head | {"apiVersion": "batch/v1", "spec": spec}
    return head | {
        "apiVersion": "apps/v1",
        "spec": {"selector": {"matchLabels": {"app": "web"}}, "template": template()},
    }


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "CronJob"])
def test_the_annotation_follows_a_tag(fake_cluster, kind):
    pod = "spec.jobTemplate.spec.template.spec" if kind == "CronJob" else "spec.template.spec"
    source = {"kind": "ImageStreamTag", "name": "web:live", "namespace": "openshift"}
    paths = f"{pod}.initContainers[0].image", f'{pod}.containers[?(@.name=="app")].image'
    fake_cluster.apply(workload(kind, json.dumps([{"from": source, "fieldPath": path} for path in paths])))
    for digest in (A, B):
        local = tag("live", f"example.test/web@{digest}", referencePolicy={"type": "Local"})
        fake_cluster.apply(stream("web", local), namespace="openshift")
        spec = fake_cluster.get(f"{kind.lower()}/web")["spec"]
        spec = spec["jobTemplate"]["spec"] if kind == "CronJob" else spec
        assert images(spec["template"]) == [f"{INTERNAL}/openshift/web@{digest}"] * 2


@pytest.mark.parametrize("annotation", ["[", "{}", "[1, null]", '[{"from": {"name": 1}, "fieldPath": "x"}]'])
def test_an_unreadable_annotation_is_passed_over(fake_cluster, annotation):
    fake_cluster.apply([stream("web", tag("live", "web")), workload("Deployment", annotation)])
    assert images(fake_cluster.get("deployment/web")["spec"]["template"]) == ["old", "old"]


def config(*, automatic):
    def trigger(name):
        source = {"kind": "ImageStreamTag", "name": f"web:{name}"}
        params = {"automatic": automatic, "containerNames": [name], "from": source}
        return {"type": "ImageChange", "imageChangeParams": params}

    head = {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "metadata": {"name": "web"}}
    return head | {"spec": {"replicas": 1, "triggers": [trigger("init"), trigger("app")], "template": template()}}


def test_a_config_waits_for_all_its_images(fake_cluster):
    init, app = tag("init", f"init@{A}"), tag("app", f"app@{B}")
    fake_cluster.apply([config(automatic=True), stream("web", init)])
    assert images(fake_cluster.get("dc/web")["spec"]["template"]) == ["old", "old"]
    fake_cluster.apply(stream("web", init, app))
    assert [images(rollout["spec"]["template"]) for rollout in fake_cluster.list("rc")] == [[f"init@{A}", f"app@{B}"]]


def test_rollout_latest_resolves_manual_triggers(cluster):
    local = tag("app", f"app@{B}", referencePolicy={"type": "Local"})
    cluster.apply([config(automatic=False), stream("web", tag("init", f"init@{A}"), local)])
    assert cluster.list("rc") == []
    cluster.oc("rollout", "latest", "dc/web")
    cluster.settle()
    assert images(cluster.get("rc/web-1")["spec"]["template"]) == [f"init@{A}", f"{INTERNAL}/default/web@{B}"]


def test_the_samples_serve_new_app(cluster):
    cluster.apply("openshift-samples")
    streams = cluster.list("is", namespace="openshift")
    assert len(cluster.list("istag", namespace="openshift")) == sum(len(each["spec"]["tags"]) for each in streams) > 0
    assert "postgresql" in cluster.oc("new-app", "--list")
    cluster.oc("new-app", "postgresql")
    cluster.settle()
    assert [port["port"] for port in cluster.get("service/postgresql")["spec"]["ports"]] == [5432]
    (pod,) = cluster.list("pods")
    assert pod["spec"]["containers"][0]["image"].startswith(f"{INTERNAL}/openshift/postgresql@sha256:")
    assert pod["status"]["phase"] == "Running"


def test_a_sample_builds_an_application(cluster):
    cluster.apply("openshift-samples")
    cluster.oc("new-app", "python:3.11-ubi9", "--binary", "--name=shop")
    source = cluster.get("bc/shop")["spec"]["strategy"]["sourceStrategy"]["from"]
    assert source == {"kind": "ImageStreamTag", "namespace": "openshift", "name": "python:3.11-ubi9"}


@pytest.mark.fakeapi(profile="openshift")
def test_the_page(fake_cluster, tmp_path):
    run_page("openshift-images.md", fake_cluster, tmp_path)


def test_a_file_named_like_the_samples_wins(fake_cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "openshift-samples").write_text(json.dumps(stream("mine")))
    fake_cluster.apply("openshift-samples")
    assert (len(fake_cluster.list("is")), fake_cluster.list("is", namespace="openshift")) == (1, [])
