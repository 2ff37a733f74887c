"""Rules of builds that no recording covers."""

import os
import subprocess

import pytest

from conformance import tools
from fakeapi.meta.objects import merged
from tests.openshift.replay import behave

API = "/apis/build.openshift.io/v1/namespaces/default"
REPOSITORY = "image-registry.openshift-image-registry.svc:5000/default/shop"
GIT = {"uri": "https://git.example.test/acme/shop.git"}


def stream(name="shop"):
    return {"apiVersion": "image.openshift.io/v1", "kind": "ImageStream", "metadata": {"name": name}}


def config(name="shop", **changes):
    spec = {
        "source": {"git": GIT},
        "strategy": {"dockerStrategy": {}},
        "output": {"to": {"kind": "ImageStreamTag", "name": f"{name}:latest"}},
    }
    head = {"apiVersion": "build.openshift.io/v1", "kind": "BuildConfig", "metadata": {"name": name}}
    return head | {"spec": merged(spec, changes)}


def pushed(cluster, name="shop"):
    return [item["image"] for tag in cluster.get(f"is/{name}")["status"].get("tags", ()) for item in tag["items"]]


def state(cluster, name="shop-1"):
    cluster.settle()
    status = cluster.get(f"build/{name}")["status"]
    return " ".join(filter(None, (status["phase"], status.get("reason"))))


@pytest.fixture
def cluster(fake_cluster):
    fake_cluster.apply(stream())
    return fake_cluster


@pytest.fixture
def oc(cluster):
    tools.require("oc")
    return cluster.oc


@pytest.fixture
def start(cluster, http):
    def start(name="shop", **request):
        build = http.call("POST", f"{API}/buildconfigs/{name}/instantiate", {"metadata": {"name": name}, **request})
        cluster.settle()
        return build

    return start


def test_each_build_pushes_a_new_digest_and_says_that_it_is_simulated(cluster, oc):
    cluster.apply(config(triggers=[{"type": "ConfigChange"}]))
    followed = oc("start-build", "shop", "--follow", "--wait")
    assert "simulated" in followed
    assert followed.endswith(f"Pushing image {REPOSITORY}:latest ...\nPush successful\n")
    assert oc("logs", "bc/shop") == followed.partition("\n")[2]
    digests = [build["status"]["output"]["to"]["imageDigest"] for build in cluster.list("builds")]
    assert pushed(cluster) == digests[::-1]
    assert len(set(digests)) == 2


@pytest.mark.parametrize(
    "behavior", [{"runSeconds": 60}, {"runSeconds": 60, "outcome": "Succeeded"}, {"startSeconds": 60}]
)
def test_a_late_build_pushes_at_its_end(behavior, cluster, start):
    behave(cluster, {"match": {"name": "shop-1-build"}, **behavior})
    cluster.apply(config())
    start()
    cluster.clock.advance(45)
    assert (state(cluster) in ("Pending", "Running"), pushed(cluster)) == (True, [])
    cluster.clock.advance(16)
    assert (state(cluster), len(pushed(cluster))) == ("Complete", 1)


@pytest.mark.parametrize(
    ("behavior", "reason"),
    [
        ({"outcome": "Failed"}, "GenericBuildFailed"),
        ({"exitCode": 2}, "GenericBuildFailed"),
        ({"outcome": "OOMKilled"}, "OutOfMemoryKilled"),
        ({"runSeconds": 200}, "GenericBuildFailed"),  # past the deadline
    ],
)
def test_a_failed_build_pushes_nothing(behavior, reason, cluster, start):
    behave(cluster, {"match": {"name": "*-build"}, **behavior})
    cluster.apply(config(completionDeadlineSeconds=100))
    start()
    cluster.clock.advance(300)
    assert (state(cluster), pushed(cluster)) == (f"Failed {reason}", [])


def test_cancelling_a_build_lets_the_next_one_run(cluster, start, oc):
    behave(cluster, {"match": {"name": "shop-1-build"}, "runSeconds": 60})
    cluster.apply(config())
    for _ in range(3):
        start()
    assert state(cluster, "shop-2") == "New"
    oc("cancel-build", "shop-1")
    cluster.clock.advance(100)
    assert [state(cluster, f"shop-{n}") for n in (1, 2, 3)] == ["Cancelled CancelledBuild", "Complete", "Complete"]
    assert len(pushed(cluster)) == 2


def test_a_build_waits_for_the_secret_that_it_names(cluster, start):
    cluster.apply(config(strategy={"dockerStrategy": {"pullSecret": {"name": "registry"}}}))
    start()
    assert state(cluster) == "Pending"
    cluster.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "registry"}})
    assert state(cluster) == "Complete"


@pytest.mark.parametrize("option", ["--from-dir", "--from-file"])
def test_an_upload_may_be_larger_than_any_other_request(option, cluster, oc, tmp_path):
    (tmp_path / "app.jar").write_bytes(os.urandom(4 * 1024 * 1024))
    cluster.apply(config(source={"git": None, "type": "Binary"}))
    source = tmp_path if option == "--from-dir" else tmp_path / "app.jar"
    assert "Push successful" in oc("start-build", "shop", f"{option}={source}", "--follow", "--wait")
    binary = cluster.get("build/shop-1")["spec"]["source"]["binary"]
    assert binary == ({} if option == "--from-dir" else {"asFile": "app.jar"})


def test_a_failed_build_fails_start_build(cluster, oc):
    behave(cluster, {"match": {"name": "*-build"}, "outcome": "Failed", "logs": "no such package"})
    cluster.apply(config(source={"git": None, "dockerfile": "FROM scratch"}))
    with pytest.raises(subprocess.CalledProcessError):
        oc("start-build", "shop", "--wait")
    assert oc("logs", "build/shop-1") == "no such package\n"


def test_one_builds_push_triggers_the_next(cluster, start):
    base = {"from": {"kind": "ImageStreamTag", "name": "shop:latest"}}
    triggers = [{"type": "ImageChange"}, {"type": "ConfigChange"}]
    cluster.apply(stream("top"))
    cluster.apply(config("top", strategy={"dockerStrategy": None, "customStrategy": base}, triggers=triggers))
    cluster.apply(config())
    start()
    start()
    images = [cluster.get(f"pod/top-{n}-build")["spec"]["containers"][0]["image"] for n in (2, 1)]
    assert images == [f"{REPOSITORY}@{digest}" for digest in pushed(cluster)]
    assert len(pushed(cluster, "top")) == 2


def test_a_push_to_another_registry_leaves_only_its_digest(cluster, start):
    cluster.apply(config(output={"to": {"kind": "DockerImage", "name": "registry.example.test/default/shop:v1"}}))
    start()
    assert cluster.get("build/shop-1")["status"]["output"]["to"]["imageDigest"].startswith("sha256:")
    assert pushed(cluster) == []


def test_what_a_build_update_may_change(cluster, start, http):
    cluster.apply(config())
    start()
    path = f"{API}/builds/shop-1"
    for patch in ({"spec": {"serviceAccount": "other"}}, {"status": {"phase": "Running"}}):
        assert http.send("PATCH", path, patch).code == 422
    revision = {"git": {"commit": "abc"}}
    sent = merged(http.call("GET", path), {"spec": {"revision": revision, "serviceAccount": "other"}})
    spec = http.call("PUT", f"{path}/details", sent)["spec"]
    assert (spec["revision"]["git"]["commit"], spec["serviceAccount"]) == ("abc", "builder")
    assert http.call("PATCH", f"{API}/buildconfigs/shop", {"status": {"lastVersion": 0}})["status"]["lastVersion"] == 1


def pushes(branch):
    ref = f"refs/heads/{branch}"
    cloud = {"push": {"changes": [{"new": {"name": branch}, "commits": [{"hash": "abc"}]}]}}
    return [
        ("Generic", {}, {"git": {"ref": ref, "commit": "abc"}}),
        ("GitHub", {"X-GitHub-Event": "push"}, {"ref": ref, "head_commit": {"id": "abc"}}),
        ("GitLab", {"X-Gitlab-Event": "Push Hook"}, {"ref": ref, "commits": [{"id": "old"}, {"id": "abc"}]}),
        ("Bitbucket", {"X-Event-Key": "repo:push"}, cloud),
        ("Bitbucket", {"X-Event-Key": "repo:refs_changed"}, {"changes": [{"ref": {"id": ref}, "toHash": "abc"}]}),
    ]


@pytest.mark.parametrize(("push", "other"), list(zip(pushes("main"), pushes("other"), strict=True)))
def test_a_webhook_needs_its_secret_and_branch_but_no_token(push, other, cluster, http):
    kind, headers, payload = push
    cluster.apply(config(source={"git": {"ref": "main"}}, triggers=[{"type": kind, kind.lower(): {"secret": "word"}}]))

    def send(secret, body):
        path = f"{API}/buildconfigs/shop/webhooks/{secret}/{kind.lower()}"
        return http.send("POST", path, body, headers | {"Authorization": None}).code

    assert (send("wrong", payload), send("word", other[2]), cluster.list("builds")) == (401, 200, [])
    assert send("word", payload) == 200
    assert state(cluster) == "Complete"
    spec = cluster.get("build/shop-1")["spec"]
    assert (spec["revision"]["git"]["commit"], spec["triggeredBy"][0]["message"]) == ("abc", f"{kind} WebHook")


def test_a_bitbucket_push_that_deletes_the_branch_builds_nothing(cluster, http):
    def send(event, body):
        return http.send("POST", f"{API}/buildconfigs/shop/webhooks/word/bitbucket", body, {"X-Event-Key": event}).code

    cluster.apply(config(triggers=[{"type": "Bitbucket", "bitbucket": {"secret": "word"}}]))
    cloud = {"push": {"changes": [{"old": {"name": "master"}, "new": None, "closed": True}]}}
    server = {"changes": [{"ref": {"id": "refs/heads/master"}, "toHash": "0" * 40, "type": "DELETE"}]}
    assert (send("repo:push", cloud), send("repo:refs_changed", server), cluster.list("builds")) == (400, 200, [])


def test_a_generic_webhook_sets_no_variables_unless_allowed(cluster, http):
    cluster.apply(config(triggers=[{"type": "Generic", "generic": {"secret": "word"}}]))
    path = f"{API}/buildconfigs/shop/webhooks/word/generic"
    assert http.send("POST", path, {"git": {"ref": "master", "commit": 5}}).code == 400
    build = http.call("POST", path, {"git": {"ref": "master"}, "env": [{"name": "A", "value": "b"}]})
    assert (build["metadata"]["name"], build["spec"]["strategy"]["dockerStrategy"]) == ("shop-1", {})


def test_a_held_build_ends_when_its_behavior_is_deleted(cluster, start, http):
    behave(cluster, {"match": {"name": "*-build"}, "outcome": "Running"})
    cluster.apply(config())
    start()
    assert (state(cluster), pushed(cluster)) == ("Running", [])
    http.call("DELETE", "/apis/fakeapi.test/v1/podbehaviors")
    assert (state(cluster), len(pushed(cluster))) == ("Complete", 1)


def test_a_build_that_quota_holds_back_says_why_and_runs_later(cluster, start, http):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "none"}, "spec": {"hard": {"pods": "0"}}}
    cluster.apply(quota)
    cluster.apply(config())
    start()
    assert state(cluster) == "New CannotCreateBuildPod"
    assert "exceeded quota" in cluster.list("events", fields="reason=FailedCreate")[0]["message"]
    http.call("DELETE", "/api/v1/namespaces/default/resourcequotas/none")
    cluster.clock.advance(60)
    assert state(cluster) == "Complete"


def test_a_pipeline_build_warns_and_stays_new(cluster, http):
    cluster.apply(config(strategy={"dockerStrategy": None, "jenkinsPipelineStrategy": {}}))
    reply = http.send("POST", f"{API}/buildconfigs/shop/instantiate", {"metadata": {"name": "shop"}})
    assert "does not simulate Jenkins" in reply.warnings[0]
    assert state(cluster) == "New"
