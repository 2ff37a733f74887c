"""Logging in, OpenShift's default policy, and the reviews behind `oc policy`."""

import json

import pytest

from tests.openshift.configs import config
from tests.openshift.users import Session
from tests.support.pages import run_page

REVIEWS = "/apis/authorization.openshift.io/v1"
REQUESTS = "/apis/project.openshift.io/v1/projectrequests"


@pytest.fixture
def dana(fake_cluster, tmp_path):
    """The admin of the project `garden`."""
    session = Session(fake_cluster, "dana", tmp_path)
    session.oc("new-project garden")
    return session


@pytest.fixture
def erin(fake_cluster, tmp_path):
    return Session(fake_cluster, "erin", tmp_path)


@pytest.mark.fakeapi(profile="openshift", users={"developer": "open-sesame"})
@pytest.mark.parametrize("page", ["openshift.md", "openshift-admission.md", "coming-from-crc.md"])
def test_the_page(page, fake_cluster, tmp_path):
    run_page(page, fake_cluster, tmp_path)


def test_login_and_logout(fake_cluster, erin):
    assert "You don't have any projects. You can try to create a new" in erin.oc(f"login --token={erin.token}")
    assert "The token provided is invalid or expired" in erin.refused("login --token=wrong")
    assert "until a user is declared; start it with `--user" in erin.refused("login -u erin -p secret")
    assert erin.oc("get user ~ -o name") == "user.user.openshift.io/erin"
    assert erin.oc("logout") == f'Logged "erin" out on "{fake_cluster.url}"'
    assert "system:anonymous" in erin.refused("whoami")


def test_the_version(fake_cluster):
    assert "Server Version: 4.20." in fake_cluster.oc("version")
    assert fake_cluster.condition("clusterversion/version", "Available")["status"] == "True"


def test_self_provisioning_can_be_taken_away(fake_cluster, erin):
    fake_cluster.oc("adm", "policy", "remove-cluster-role-from-group", "self-provisioner", "system:authenticated:oauth")
    assert "You may not request a new project via this API." in erin.refused("new-project garden")
    assert "Contact your system administrator" in erin.oc(f"login --token={erin.token}")
    fake_cluster.oc("adm", "policy", "add-cluster-role-to-user", "self-provisioner", "erin")
    erin.oc("new-project garden")


def test_a_service_account_may_not_request_projects(http):
    account = {"Impersonate-User": "system:serviceaccount:default:deployer"}
    assert http.send("POST", REQUESTS, {"metadata": {"name": "garden"}}, account).code == 403


def test_an_admin_builds_and_rolls_out(fake_cluster, dana, tmp_path):
    output = {"to": {"kind": "ImageStreamTag", "name": "web:latest"}}
    build = {"source": {"git": {"uri": "https://git.example.test/web"}}, "strategy": {"dockerStrategy": {}}}
    head = {"apiVersion": "build.openshift.io/v1", "kind": "BuildConfig", "metadata": {"name": "web"}}
    (tmp_path / "bc.json").write_text(json.dumps(head | {"spec": build | {"output": output}}))
    (tmp_path / "dc.json").write_text(json.dumps(config(namespace="garden")))
    for command in (
        "create imagestream web",
        f"apply -f {tmp_path}/bc.json -f {tmp_path}/dc.json",
        "start-build web --follow --wait",
        "set triggers dc/web --from-image=web:latest -c app",
        "expose dc/web --port=8080",
        "expose service/web --hostname=web.example.test",
        "scale dc/web --replicas=3",
        "rollout undo dc/web",
        "logs dc/web",
        "get imagestreams,templates -n openshift",
    ):
        dana.oc(command)
    status = fake_cluster.get("dc/web", namespace="garden")["status"]
    assert (status["latestVersion"], status["readyReplicas"]) == (3, 3)


def test_an_admin_shares_a_project(dana, erin):
    assert "forbidden" in erin.refused("get dc -n garden")
    dana.oc("policy add-role-to-user view erin")
    assert erin.oc("projects -q") == "garden"
    erin.oc("get dc -n garden")
    assert "forbidden" in erin.refused("create dc web --image=shop:1 -n garden")
    dana.oc("adm policy add-role-to-user edit erin")
    erin.oc("create dc web --image=shop:1 -n garden")
    assert "forbidden" in erin.refused("delete project garden")
    who = dana.oc("adm policy who-can create deploymentconfigs").split()
    assert {"dana", "erin", "system:masters"} <= set(who)
    assert "erin" not in dana.oc("policy who-can delete projects").split()
    dana.oc("policy remove-user erin")
    assert erin.oc("projects -q") == ""


def test_reviews_about_others_need_permission(dana, erin):
    action = {"verb": "create", "resourceAPIGroup": "route.openshift.io", "resource": "routes"}
    local, anywhere = f"{REVIEWS}/namespaces/garden/localsubjectaccessreviews", f"{REVIEWS}/subjectaccessreviews"
    with dana.connection() as admin, erin.connection() as stranger:
        for path, body in ((local, action), (anywhere, action | {"namespace": "garden"})):
            answer = admin.call("POST", path, body)
            assert (answer["kind"], answer["namespace"]) == ("SubjectAccessReviewResponse", "garden")
            assert answer["allowed"] is True
            assert stranger.call("POST", path, body)["allowed"] is False
            assert stranger.send("POST", path, body | {"user": "dana"}).code == 403
        assert admin.call("POST", local, action | {"user": "erin"})["allowed"] is False
        assert admin.send("POST", anywhere, action | {"user": "erin"}).code == 403
        assert admin.send("POST", local, action | {"namespace": "default"}).code == 400
        assert admin.send("POST", local, {"resource": "routes"}).body["details"]["causes"][0]["field"] == "verb"
        assert admin.send("POST", local, action | {"scopes": ["user:info"]}).code == 501

        rules, reading = f"{REVIEWS}/namespaces/garden/selfsubjectrulesreviews", {"pods", "routes"}
        for connection, expected in ((admin, reading), (stranger, set())):
            listed = connection.call("POST", rules, {})["status"]["rules"]
            assert reading & {resource for rule in listed for resource in rule["resources"] or ()} == expected


def test_constraints_are_stored_with_a_warning(fake_cluster, http):
    anyone = {"type": "RunAsAny"}
    path = "/apis/security.openshift.io/v1/securitycontextconstraints"
    head = {"apiVersion": "security.openshift.io/v1", "kind": "SecurityContextConstraints", "metadata": {"name": "any"}}
    assert http.send("POST", path, head).code == 422
    assert (
        "does not enforce"
        in http.send("POST", path, head | {"runAsUser": anyone, "seLinuxContext": anyone}).warnings[0]
    )
    assert fake_cluster.oc("get", "scc", "--no-headers").split()[:2] == ["any", "false"]

    fake_cluster.oc("adm", "policy", "add-scc-to-user", "anyuid", "-z", "builder")
    assert "system:serviceaccount:default:builder" in fake_cluster.oc("policy", "who-can", "use", "scc", "anyuid")
    assert "default:builder" not in fake_cluster.oc("policy", "who-can", "use", "scc", "privileged")
