"""What a comparison with the real server cannot show of admission policies."""

import subprocess
import sys

import pytest

from conformance.harness.manifests import config_map, deployment
from fakeapi import ApiError
from tests.support.pages import run_page


def policy(resource, expression, **spec):
    rule = {"operations": ["*"], "apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource]}
    header = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "guard"}}
    spec |= {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": expression}]}
    return [
        header | {"kind": "ValidatingAdmissionPolicy", "spec": spec},
        header
        | {"kind": "ValidatingAdmissionPolicyBinding", "spec": {"policyName": "guard", "validationActions": ["Deny"]}},
    ]


def test_the_page(fake_cluster, tmp_path):
    run_page("admission-policies.md", fake_cluster, tmp_path)


def test_a_controller_writes_as_its_service_account(fake_cluster):
    fake_cluster.apply(policy("pods", "'system:serviceaccounts:kube-system' in request.userInfo.groups"))
    fake_cluster.apply(deployment("web", replicas=1))
    assert fake_cluster.get("deployment/web")["status"]["readyReplicas"] == 1
    with pytest.raises(ApiError, match="denied request"):
        fake_cluster.delete(f"pod/{fake_cluster.list('pods')[0]['metadata']['name']}")


def test_a_policy_that_denies_everything_can_be_removed(fake_cluster):
    fake_cluster.apply(policy("*", "false"))
    with pytest.raises(ApiError, match="failed expression: false"):
        fake_cluster.apply(config_map("a"))
    fake_cluster.delete("validatingadmissionpolicybinding/guard")
    fake_cluster.apply(config_map("a"))


@pytest.mark.parametrize(("failure_policy", "code"), [("Fail", 422), ("Ignore", 201)])
def test_parameters_of_an_unknown_kind_are_for_the_failure_policy(fake_cluster, http, failure_policy, code):
    unknown = {"apiVersion": "example.com/v1", "kind": "Limit"}
    fake_cluster.apply(policy("configmaps", "true", paramKind=unknown, failurePolicy=failure_policy))
    reply = http.send("POST", "/api/v1/namespaces/default/configmaps", config_map("a"))
    assert reply.code == code
    assert reply.ok or reply.body["message"].endswith("referenced by paramKind: 'example.com/v1, Kind=Limit'")


WITHOUT_THE_EXTRA = f"""
import subprocess, sys
sys.modules["cel_expr_python"] = None
from fakeapi import Cluster

with Cluster(openshift=False) as cluster:
    cluster.apply({policy("configmaps", "false")})
    for kind in ("configmap", "serviceaccount"):
        subprocess.run(["kubectl", "--kubeconfig", cluster.kubeconfig, "create", kind, "a"], check=True)
"""


def test_without_the_extra_a_matched_write_carries_a_warning():
    done = subprocess.run([sys.executable, "-c", WITHOUT_THE_EXTRA], capture_output=True, text=True)
    assert done.stdout == "configmap/a created\nserviceaccount/a created\n", done.stderr
    why = "CEL needs the extra kube-fakeapi[cel]"
    of_policy, of_write = done.stderr.splitlines()
    assert of_write == f"Warning: fakeapi does not enforce the ValidatingAdmissionPolicy guard: {why}"
    assert of_policy.endswith(of_write)
