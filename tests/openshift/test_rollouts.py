"""Orders of events and requests that no recording has."""

import json

import pytest

from fakeapi import Cluster
from tests.openshift.configs import PHASE, config, hook, recreate, rolling, state
from tests.openshift.replay import BEHAVIORS, Api, behave

WEB = "/apis/apps.openshift.io/v1/namespaces/default/deploymentconfigs/web"
RCS = "/api/v1/namespaces/default/replicationcontrollers"
PODS = "/api/v1/namespaces/default/pods"


@pytest.fixture
def cluster():
    with Cluster(frozen=True, seed=1) as cluster:
        for spec in BEHAVIORS:
            behave(cluster, spec)
        yield cluster


@pytest.fixture
def request_(cluster):
    def settled(*arguments):
        cluster.settle()
        return Api(cluster).request(*arguments)

    return settled


def messages(cluster, reason):
    return [event["message"] for event in cluster.list("events", fields=f"reason={reason}")]


def image_trigger(**params):
    return {"type": "ImageChange", "imageChangeParams": {"containerNames": ["app"], "from": {"name": "a:b"}} | params}


def test_oc_creates_and_waits(fake_cluster):
    fake_cluster.oc("create", "deploymentconfig", "app", "--image=shop:1")
    assert fake_cluster.oc("rollout", "status", "dc/app") == 'replication controller "app-1" successfully rolled out\n'


def test_service_accounts_come_back(cluster, request_):
    assert request_("DELETE", "/api/v1/namespaces/default/serviceaccounts/deployer")[0] == 200
    assert [account["metadata"]["name"] for account in cluster.list("sa")] == ["builder", "default", "deployer"]


def test_a_stalled_rollout_fails_at_its_timeout(cluster):
    cluster.apply(config())
    cluster.apply(config(image="shop:never-ready"))
    cluster.clock.advance(599)
    assert state(cluster) == {"web-1": ("Complete", 2), "web-2": ("Running", 1)}
    cluster.clock.advance(2)
    assert state(cluster) == {"web-1": ("Complete", 2), "web-2": ("Failed", 0)}


def test_scaling_waits_for_the_end_of_a_rollout(cluster):
    cluster.apply(config(image="shop:slow"))
    cluster.apply(config(image="shop:slow", replicas=5))
    assert state(cluster) == {"web-1": ("Running", 2)}
    assert cluster.get("dc/web")["status"]["observedGeneration"] == 1
    cluster.clock.advance(5)
    assert state(cluster) == {"web-1": ("Complete", 5)}
    assert cluster.get("dc/web")["status"]["observedGeneration"] == 2


def test_an_edit_supersedes_a_running_rollout(cluster, request_):
    for image in ("shop:1", "shop:never-ready", "shop:3"):
        cluster.apply(config(image=image))
    assert state(cluster) == {"web-1": ("Complete", 0), "web-2": ("Failed", 0), "web-3": ("Complete", 2)}
    assert messages(cluster, "DeploymentCancelled") == ['Cancelled deployment "web-2" superceded by version 3']
    assert request_("GET", f"{PODS}/web-3-deploy/log")[1].startswith("--> Scaled older deployment web-2 down\n")
    assert request_("GET", f"{PODS}/web-2-deploy")[0] == 404


def test_a_deployer_that_vanishes_fails_its_rollout(cluster, request_):
    cluster.apply(config(image="shop:never-ready"))
    request_("DELETE", f"{PODS}/web-1-deploy?gracePeriodSeconds=0")
    assert state(cluster) == {"web-1": ("Failed", 0)}
    assert messages(cluster, "Failed") == ['Deployer pod "web-1-deploy" has gone missing']


def test_a_refused_deployer_pod_is_retried_and_then_given_up(cluster):
    cluster.apply(config(strategy={"customParams": {"image": " spaced "}}))
    cluster.clock.advance(200)
    assert state(cluster) == {"web-1": ("New", 0)}
    assert messages(cluster, "FailedRetry")[0].startswith("Stop retrying: couldn't create deployer pod")
    cluster.clock.advance(600)
    assert state(cluster) == {"web-1": ("Failed", 0)}


def test_a_refused_controller_shows_in_the_condition(cluster):
    cluster.apply(config("w" * 62))
    assert cluster.condition(f"dc/{'w' * 62}", "Progressing")["reason"] == "ReplicationControllerCreateError"


def test_a_failed_mid_hook_brings_the_old_pods_back(cluster, request_):
    cluster.apply(config())
    cluster.apply(config(image="shop:2", strategy=recreate(mid=hook("Abort", "sh", "-c", "exit 3"))))
    assert state(cluster) == {"web-1": ("Complete", 2), "web-2": ("Failed", 0)}
    assert request_("GET", f"{WEB}/log")[1].splitlines()[-1].startswith("error: mid hook failed: ")


def test_a_hook_runs_its_script(cluster, request_):
    cluster.apply(
        config(strategy=rolling(pre=hook("Abort", "sh", "-c", "/bin/echo $OPENSHIFT_DEPLOYMENT_NAME; exit 1")))
    )
    assert state(cluster) == {"web-1": ("Failed", 0)}
    assert "--> pre: Running hook pod ...\nweb-1\n--> pre: Failed\n" in request_("GET", f"{WEB}/log")[1]


def test_a_hook_is_retried_until_the_active_deadline(cluster, request_):
    cluster.apply(config(strategy=rolling(pre=hook("Retry", "false")) | {"activeDeadlineSeconds": 700}))
    cluster.clock.advance(699)
    assert state(cluster) == {"web-1": ("Running", 0)}
    assert "--> pre: Retrying hook pod (retry #3)\n" in request_("GET", f"{WEB}/log")[1]
    cluster.clock.advance(15)
    assert state(cluster) == {"web-1": ("Failed", 0)}


def test_deleting_a_config_in_mid_hook_leaves_nothing(cluster, request_):
    cluster.apply(config(strategy=rolling(post=hook("Abort", "sleep", "60"))))
    assert len(cluster.list("pods")) == 4
    request_("DELETE", WEB)
    assert cluster.list("pods") == cluster.list("rc") == []


def test_deleting_a_namespace_in_mid_rollout(cluster, request_):
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}})
    for image in ("shop:1", "shop:never-ready"):
        cluster.apply(config(image=image, namespace="shop"))
    request_("DELETE", "/api/v1/namespaces/shop")
    assert request_("GET", "/api/v1/namespaces/shop")[0] == 404


def test_the_log_of_an_earlier_version(cluster, request_):
    for image in ("shop:never-ready", "shop:2"):
        cluster.apply(config(image=image))
        cluster.clock.advance(601)
    assert request_("GET", f"{WEB}/log") == (200, "(application output)\n")
    assert request_("GET", f"{WEB}/log?previous=true&tailLines=1")[1].startswith(
        "error: update acceptor rejected web-1"
    )
    assert request_("GET", f"{WEB}/log?version=x")[0] == 400


def test_a_spoilt_annotation_stops_no_controller(cluster, request_):
    cluster.apply(config())
    invalid = config(strategy=rolling(maxSurge="x")), config(template=3), config(template=None)
    for encoded in ("{", "[]", *map(json.dumps, invalid)):
        annotations = {"openshift.io/encoded-deployment-config": encoded, PHASE: "New"}
        assert request_("PATCH", f"{RCS}/web-1", {"metadata": {"annotations": annotations}})[0] == 200
        code, status = request_("POST", f"{WEB}/instantiate", {"name": "web"})
        assert code == 500
        assert "couldn't decode deployment config from deployment web-1" in status["message"]


def test_instantiate(cluster, request_):
    cluster.apply(config())
    assert request_("POST", f"{WEB}/instantiate", {"name": "web", "latest": True}) == (204, "")
    assert request_("POST", f"{WEB}/instantiate?dryRun=All", {"name": "web", "force": True})[0] == 201
    assert list(state(cluster)) == ["web-1"]
    code, answer = request_("POST", f"{WEB}/instantiate", {"name": "web", "force": True})
    assert (code, answer["kind"], answer["metadata"]["generation"]) == (201, "DeploymentConfig", 2)
    assert answer["status"]["details"] == {"message": "manual change", "causes": [{"type": "Manual"}]}
    request_("PATCH", WEB, {"spec": {"paused": True}})
    assert request_("POST", f"{WEB}/instantiate", {"name": "web", "force": True})[0] == 422


def test_image_triggers_wait_for_their_images(cluster, request_):
    cluster.apply(config(image="", triggers=[{"type": "ConfigChange"}, image_trigger(lastTriggeredImage="wiped")]))
    assert state(cluster) == {}
    for image, cause in (("shop:1", "config change"), ("shop:2", "image change")):
        spec = config(image=image, triggers=[image_trigger(lastTriggeredImage=image)])["spec"]
        request_("PATCH", WEB, {"spec": spec})
        assert cluster.get("dc/web")["status"]["details"]["message"] == cause
    assert cluster.get("dc/web")["status"]["details"]["causes"] == [
        {"type": "ImageChange", "imageTrigger": {"from": {"kind": "DockerImage", "name": "shop:2"}}}
    ]


def test_rollback_takes_only_the_chosen_parts(cluster, request_):
    cluster.apply(config(replicas=1))
    cluster.apply(config(image="shop:2", strategy=recreate(), triggers=[{"type": "ConfigChange"}]))
    request_("PATCH", WEB, {"spec": {"triggers": [image_trigger(automatic=True)]}})
    code, answer = request_("POST", f"{WEB}/rollback", {"name": "web", "spec": {"includeReplicationMeta": True}})
    spec = answer["spec"]
    assert (code, answer["status"]["latestVersion"], spec["replicas"], spec["strategy"]["type"]) == (
        201,
        3,
        1,
        "Recreate",
    )
    assert spec["template"]["spec"]["containers"][0]["image"] == "shop:2"
    assert "automatic" not in spec["triggers"][0]["imageChangeParams"]
    assert cluster.get("dc/web")["status"]["latestVersion"] == 2


def test_the_version_rises_only_by_one_and_never_falls(cluster, request_):
    cluster.apply(config())
    assert request_("PATCH", WEB, {"status": {"latestVersion": 5}})[1]["status"]["latestVersion"] == 1
    assert request_("PATCH", f"{WEB}/status", {"status": {"latestVersion": 0}})[0] == 422
    assert request_("PATCH", WEB, {"status": {"latestVersion": 2}})[1]["metadata"]["generation"] == 2
    assert state(cluster)["web-2"] == ("Complete", 2)


def test_a_rollout_records_its_config(cluster):
    cluster.apply(config())
    encoded = json.loads(cluster.get("rc/web-1")["metadata"]["annotations"]["openshift.io/encoded-deployment-config"])
    assert (encoded["kind"], encoded["spec"]) == ("DeploymentConfig", cluster.get("dc/web")["spec"])


def test_writes_grow_linearly(cluster):
    def writes(names):
        before = int(cluster.get("dc/first")["metadata"]["resourceVersion"])
        cluster.apply([config(name, replicas=1) for name in names])
        cluster.apply(config("first", replicas=0, minReadySeconds=len(names)))
        return int(cluster.get("dc/first")["metadata"]["resourceVersion"]) - before

    cluster.apply(config("first", replicas=0))
    few, many = writes([f"a{n}" for n in range(5)]), writes([f"b{n}" for n in range(50)])
    assert many <= 11 * few
    assert set(state(cluster).values()) == {("Complete", 0), ("Complete", 1)}
