"""Projects and project requests, beyond what the recording shows."""

import json

import pytest

from tests.openshift.configs import config
from tests.openshift.users import Session

PROJECTS = "/apis/project.openshift.io/v1/projects"
REQUESTS = "/apis/project.openshift.io/v1/projectrequests"
DEFAULT_BINDINGS = ["system:deployers", "system:image-builders", "system:image-pullers"]


@pytest.fixture
def dana(fake_cluster, tmp_path):
    with Session(fake_cluster, "dana", tmp_path).connection() as connection:
        yield connection


def names(objects):
    return [obj["metadata"]["name"] for obj in objects]


def manifest(kind, name, **metadata):
    return {"apiVersion": "project.openshift.io/v1", "kind": kind, "metadata": {"name": name} | metadata}


def test_a_request_answers_with_a_project(fake_cluster, dana):
    assert dana.call("GET", REQUESTS) == {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success"}
    reply = dana.send("POST", REQUESTS, manifest("ProjectRequest", "garden", labels={"mine": "yes"}))
    assert (reply.code, reply.body["kind"]) == (201, "Project")
    assert reply.body["metadata"]["uid"] == fake_cluster.get("namespace/garden")["metadata"]["uid"]
    assert "mine" not in reply.body["metadata"]["labels"]


@pytest.mark.parametrize(
    ("name", "more", "code", "message"),
    [
        ("kube-x", {}, 403, 'cannot request a project starting with "kube-"'),
        ("kubernetes-x", {}, 403, 'cannot request a project starting with "kubernetes-"'),
        ("openshift", {}, 403, 'cannot request a project with the name "openshift"'),
        ("default", {}, 409, 'project.project.openshift.io "default" already exists'),
        ("x", {}, 422, "must be at least 2 characters long"),
        ("", {}, 422, "name or generateName is required"),
        ("garden", {"displayName": "two\nlines"}, 422, "may not contain a new line or tab"),
    ],
)
def test_a_refused_request_grants_nothing(dana, name, more, code, message):
    reply = dana.send("POST", REQUESTS, manifest("ProjectRequest", name) | more)
    assert reply.code == code
    assert message in reply.body["message"]
    assert dana.call("GET", PROJECTS)["items"] == []


def test_a_dry_run_leaves_nothing(fake_cluster, dana):
    assert dana.send("POST", f"{REQUESTS}?dryRun=All", manifest("ProjectRequest", "garden")).code == 201
    assert "garden" not in names(fake_cluster.list("namespaces"))
    assert fake_cluster.list("rolebindings", namespace="garden") == []


@pytest.mark.parametrize(("kind", "own"), [("Project", []), ("ProjectRequest", ["admin"])])
def test_a_project_is_applied_before_what_it_holds(fake_cluster, tmp_path, kind, own):
    (tmp_path / "1-app.json").write_text(json.dumps(config(namespace="shop")))
    (tmp_path / "2-project.json").write_text(json.dumps(manifest(kind, "shop")))
    fake_cluster.apply(tmp_path)
    assert fake_cluster.get("dc/web", namespace="shop")["status"]["readyReplicas"] == 2
    assert names(fake_cluster.list("rolebindings", namespace="shop")) == [*own, *DEFAULT_BINDINGS]


def test_only_the_descriptions_change_through_a_project(fake_cluster, http):
    project = manifest("Project", "shop", annotations={"openshift.io/display-name": "Shop", "team": "a"})
    fake_cluster.apply(project)
    fake_cluster.apply(project)  # which changes nothing, and so is allowed
    http.call("PATCH", f"{PROJECTS}/shop", {"metadata": {"annotations": {"openshift.io/display-name": "Store"}}})
    for value in ("b", None):
        reply = http.send("PATCH", f"{PROJECTS}/shop", {"metadata": {"annotations": {"team": value}}})
        assert [cause["field"] for cause in reply.body["details"]["causes"]] == ["metadata.annotations[team]"]
    namespace = fake_cluster.get("namespace/shop")
    assert namespace["kind"] == "Namespace"
    assert namespace["metadata"]["annotations"].items() >= {"openshift.io/display-name": "Store", "team": "a"}.items()


def test_applying_a_project_keeps_its_field_managers(http):
    project = manifest("Project", "shop", annotations={"openshift.io/description": "Sells"})
    http.call("POST", PROJECTS, project)
    for _ in range(2):
        as_apply = {"Content-Type": "application/apply-patch+yaml"}
        applied = http.send("PATCH", f"{PROJECTS}/shop?fieldManager=me", project, as_apply).body
        assert {entry["manager"] for entry in applied["metadata"]["managedFields"]} == {"me", "openshift-apiserver"}


def test_a_project_obeys_the_rules_of_its_namespace(http):
    assert http.send("GET", f"{PROJECTS}/nowhere").body["message"] == 'namespaces "nowhere" not found'
    assert "this namespace may not be deleted" in http.send("DELETE", f"{PROJECTS}/default").body["message"]


def test_deleted_default_bindings_come_back(fake_cluster, http):
    http.call("DELETE", "/apis/rbac.authorization.k8s.io/v1/namespaces/default/rolebindings")
    fake_cluster.settle()
    assert names(fake_cluster.list("rolebindings", namespace="default")) == DEFAULT_BINDINGS


def test_a_watch_follows_access(fake_cluster, http, dana):
    dana.call("POST", REQUESTS, manifest("ProjectRequest", "garden"))
    stream = dana.open("GET", f"{PROJECTS}?watch=true")

    def next_event():
        event = json.loads(stream.readline())
        return event["type"], event["object"]["kind"], event["object"]["metadata"]["name"]

    assert next_event() == ("ADDED", "Project", "garden")
    for name in ("secret", "shop"):
        fake_cluster.apply(manifest("Project", name))
    fake_cluster.oc("policy", "add-role-to-user", "view", "dana", "-n", "shop")
    assert next_event() == ("ADDED", "Project", "shop")
    for name in ("secret", "shop"):
        http.call("PATCH", f"/api/v1/namespaces/{name}", {"metadata": {"labels": {"team": "a"}}})
    assert next_event() == ("MODIFIED", "Project", "shop")
    fake_cluster.oc("policy", "remove-role-from-user", "view", "dana", "-n", "shop")
    assert next_event() == ("DELETED", "Project", "shop")
    http.call("DELETE", f"{PROJECTS}/garden")
    assert [next_event(), next_event()] == [("MODIFIED", "Project", "garden"), ("DELETED", "Project", "garden")]


def test_a_user_deletes_a_project_and_waits(fake_cluster, tmp_path):
    dana = Session(fake_cluster, "dana", tmp_path)
    dana.oc("new-project garden")
    assert 'in the namespace "default"' in dana.refused("delete project default")
    dana.oc("delete project garden")
    fake_cluster.settle()
    assert "garden" not in names(fake_cluster.list("projects"))
