"""SecurityContextConstraints. recordings/scc-cases.jsonl holds what the real admission plugin answered."""

import json

import pytest

from fakeapi import ApiError, Cluster, NotSimulatedWarning
from tests.openshift.project import RBAC, SHOP, As, deployment, grant, obj, path_of, pod
from tests.openshift.replay import RECORDINGS
from tests.openshift.users import Session

CASES = [json.loads(line) for line in (RECORDINGS / "scc-cases.jsonl").read_text().splitlines()]
RANGES = {
    "openshift.io/sa.scc.uid-range": "1000650000/10000",
    "openshift.io/sa.scc.supplemental-groups": "1000650000/10000",
    "openshift.io/sa.scc.mcs": "s0:c26,c0",
}
ROOT = {"securityContext": {"runAsUser": 0}}
with_profile = pytest.mark.fakeapi(profile="openshift")


def grants(namespace, account, user, of_user, of_account):
    return [
        *(grant(f"system:openshift:scc:{name}", "User", user, namespace) for name in of_user),
        *(
            grant(f"system:openshift:scc:{name}", "ServiceAccount", account, namespace, namespace)
            for name in of_account
        ),
    ]


def outcome(code, answer):
    if code >= 400:
        return {"refused": answer["message"]}
    spec = answer["spec"]
    containers = [
        each for part in ("initContainers", "containers", "ephemeralContainers") for each in spec.get(part, ())
    ]
    admitted = {
        "annotations": answer["metadata"].get("annotations", {}),
        "containers": {each["name"]: each.get("securityContext") for each in containers},
        "podSecurityContext": spec["securityContext"],
    }
    return {"admitted": admitted}


def expected(case):
    return {name: case[name] for name in ("admitted", "refused") if name in case}


@with_profile
@pytest.mark.fakeapi(disable_controller=["namespace-security-allocation", "scheduler"])
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_real_plugins_answer(fake_cluster, case):
    about, manifest = case.get("namespace", {"annotations": RANGES}), case["pod"]
    namespace, account = about.get("name", SHOP), manifest["spec"].get("serviceAccountName", "default")
    users = {
        "developer": As(fake_cluster, "developer"),
        "admin": As(fake_cluster, "admin", groups=["system:cluster-admins"]),
    }
    rule = {"apiGroups": [""], "resources": ["pods", "pods/ephemeralcontainers"], "verbs": ["*"]}
    uses = [
        obj(f"{RBAC}/v1", "ClusterRole", f"system:openshift:scc:{name}", None)
        | {
            "rules": [
                {"apiGroups": ["security.openshift.io"], "resources": ["*"], "resourceNames": [name], "verbs": ["use"]}
            ]
        }
        for name in (scc["metadata"]["name"] for scc in case["custom_sccs"])
    ]
    granted = grants(namespace, account, case["creator"], case["creator_may_use"], case["service_account_may_use"])
    fake_cluster.apply(
        [
            obj("v1", "Namespace", namespace, None, about["annotations"], about.get("labels")),
            obj("v1", "ServiceAccount", account, namespace),
            obj(f"{RBAC}/v1", "ClusterRole", "pods", None, rules=[rule]),
            grant("pods", "User", "developer", namespace),
            *case["custom_sccs"],
            *uses,
            *granted,
        ]
    )

    assert outcome(*users[case["creator"]].send("POST", path_of(manifest), manifest)) == expected(case)

    if update := case.get("update"):
        for binding in granted:
            fake_cluster.delete(f"rolebinding/{binding['metadata']['name']}", namespace=namespace)
        for binding in grants(
            namespace, account, update["updater"], update["updater_may_use"], update["service_account_may_use"]
        ):
            fake_cluster.apply(binding)
        path = f"{path_of(manifest)}/{manifest['metadata']['name']}/{update.get('subresource', '')}"
        sent = users[update["updater"]].send("PATCH", path, update["strategic_merge_patch"], patch="strategic-merge")
        assert outcome(*sent) == expected(update)


@with_profile
def test_a_namespace_gets_ranges_of_its_own_and_labels_that_follow_its_accounts(fake_cluster, dana):
    def metadata():
        return fake_cluster.get(f"namespace/{SHOP}")["metadata"]

    blocks = [each["metadata"]["annotations"] for each in fake_cluster.list("namespaces")]
    assert all(len({each[key] for each in blocks}) == len(blocks) for key in RANGES)
    assert (
        metadata()["annotations"].items()
        >= {"openshift.io/sa.scc.uid-range": "1000210000/10000", "openshift.io/sa.scc.mcs": "s0:c15,c0"}.items()
    )
    assert metadata()["labels"]["pod-security.kubernetes.io/warn"] == "restricted"
    assert "pod-security.kubernetes.io/enforce" not in metadata()["labels"]

    fake_cluster.apply(grant("system:openshift:scc:anyuid", "ServiceAccount", "default"))
    assert metadata()["labels"]["pod-security.kubernetes.io/warn"] == "baseline"

    fake_cluster.apply(obj("v1", "Namespace", SHOP, None, labels={"pod-security.kubernetes.io/warn": "restricted"}))
    fake_cluster.apply(grant("system:openshift:scc:hostnetwork", "ServiceAccount", "builder"))
    assert [metadata()["labels"][f"pod-security.kubernetes.io/{mode}"] for mode in ("warn", "audit")] == [
        "restricted",
        "privileged",
    ]


@with_profile
def test_a_workload_has_its_accounts_rights_and_not_its_creators(fake_cluster, dana, tmp_path):
    fake_cluster.apply(deployment(container=ROOT))
    failure = fake_cluster.get("deployment/web", namespace=SHOP)["status"]["conditions"]
    assert "runAsUser: Invalid value: 0: must be in the ranges" in str(failure)

    fake_cluster.oc("adm", "policy", "add-scc-to-user", "anyuid", "-z", "default", "-n", SHOP)
    fake_cluster.clock.advance(60)

    [running] = fake_cluster.list("pods", namespace=SHOP)
    assert (running["metadata"]["annotations"]["openshift.io/scc"], running["status"]["phase"]) == ("anyuid", "Running")


@with_profile
def test_pod_security_warns_of_a_template_as_its_constraint_will_leave_it(dana):
    dana.create(deployment())
    assert dana.warnings == []
    dana.create(deployment("root", container=ROOT))
    assert "would violate PodSecurity" in dana.warnings[0]


@with_profile
def test_deployer_hook_and_build_pods_get_in_by_their_rights(fake_cluster, dana, tmp_path):
    fake_cluster.apply(obj("v1", "Namespace", SHOP, None, labels={"pod-security.kubernetes.io/enforce": "restricted"}))
    hook = {"failurePolicy": "Abort", "execNewPod": {"containerName": "app", "command": ["true"]}}
    spec = {"replicas": 1, "template": deployment()["spec"]["template"], "strategy": {"rollingParams": {"pre": hook}}}
    dana.create(obj("apps.openshift.io/v1", "DeploymentConfig", "web", spec=spec))
    build = {"source": {"dockerfile": "FROM scratch"}, "strategy": {"dockerStrategy": {}}}
    dana.create(obj("build.openshift.io/v1", "Build", "app", spec=build))

    pods = {
        each["metadata"]["name"]: each
        for each in fake_cluster.list("pods", namespace=SHOP, fields="status.phase=Succeeded")
    }
    assert {name: each["metadata"]["annotations"]["openshift.io/scc"] for name, each in pods.items()} == {
        "app-build": "privileged",
        "web-1-deploy": "restricted-v2",
        "web-1-hook-pre": "restricted-v2",
    }


@with_profile
def test_only_who_could_have_made_a_pod_may_enter_it(fake_cluster, dana, tmp_path):
    fake_cluster.apply(pod(container={"securityContext": {"privileged": True}}))
    refusal = Session(fake_cluster, "dana", tmp_path).refused(f"exec web -n {SHOP} -- id")
    assert "exec operation is not allowed because the pod's security context exceeds your permissions" in refusal


@with_profile
def test_reviews_name_the_constraint(fake_cluster, dana, tmp_path):
    (file := tmp_path / "pod.json").write_text(json.dumps(pod(container=ROOT)))
    session = Session(fake_cluster, "dana", tmp_path)
    fake_cluster.apply(grant("system:openshift:scc:anyuid", "ServiceAccount", "builder"))

    def last_row(command):
        return session.oc(f"adm policy {command} -n {SHOP} -f {file}").splitlines()[-1].split()

    assert last_row("scc-subject-review") == ["Pod/web", "<none>"]
    assert last_row("scc-subject-review -u system:serviceaccount:shop:builder") == ["Pod/web", "anyuid"]
    assert last_row("scc-review -z builder,default") == ["Pod/web", "builder", "anyuid"]


@with_profile
def test_a_constraint_is_defaulted_and_checked(fake_cluster):
    strategies = {"runAsUser": {"type": "RunAsAny"}, "seLinuxContext": {"type": "RunAsAny"}}
    own = obj("security.openshift.io/v1", "SecurityContextConstraints", "own", None, **strategies)
    fake_cluster.apply(own | {"volumes": []})
    assert [fake_cluster.get("scc/own")[name] for name in ("volumes", "fsGroup")] == [["none"], {"type": "RunAsAny"}]
    with pytest.raises(ApiError, match="capability is listed in allowedCapabilities and requiredDropCapabilities"):
        fake_cluster.apply(own | {"allowedCapabilities": ["KILL"], "requiredDropCapabilities": ["KILL"]})


def test_without_the_profile_a_pod_that_would_be_refused_gets_a_warning(fake_cluster, dana):
    dana.create(pod("plain"))
    assert dana.warnings == []
    dana.create(pod(container=ROOT))
    assert "--profile openshift" in dana.warnings[0]
    with pytest.warns(NotSimulatedWarning, match="runAsUser: Invalid value: 0"):
        fake_cluster.apply(deployment(container=ROOT))

    fake_cluster.apply(grant("system:openshift:scc:anyuid", "ServiceAccount", "default"))
    dana.create(pod("granted", container=ROOT))
    assert dana.warnings == []


def test_a_flag_can_take_openshift_out_of_the_profile():
    with Cluster(profile="openshift", openshift=False) as cluster:
        cluster.apply([obj("v1", "Namespace", SHOP, None), pod(container=ROOT)])
        assert cluster.get("pod/web", namespace=SHOP)["status"]["phase"] == "Running"


@with_profile
@pytest.mark.fakeapi(controllers=False)
def test_pods_are_judged_without_controllers(fake_cluster):
    fake_cluster.apply([obj("v1", "Namespace", SHOP, None), pod()])
    assert fake_cluster.get("pod/web", namespace=SHOP)["metadata"]["annotations"]["openshift.io/scc"] == "anyuid"
