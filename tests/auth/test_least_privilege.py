"""`rbac` prints roles that are enough for what a user did, and no more."""

import subprocess

import pytest
import yaml

from fakeapi import ApiError, CommandFailed
from tests.cli.running import FAKEAPI

USER = "system:serviceaccount:default:robot"


def work(cluster, kubeconfig, name):
    for command in (
        ["create", "configmap", name],
        ["get", "nodes"],
        ["create", "role", name, "--verb=get", "--resource=secrets"],  # admission asks whether it holds that itself
        ["auth", "can-i", "delete", "pods", "--quiet"],  # only a question
    ):
        subprocess.run(["kubectl", "--kubeconfig", kubeconfig, *command], check=command[0] != "auth")


def test_the_printed_roles_are_enough_and_the_rest_is_named(fake_cluster):
    fake_cluster.kubectl("create", "serviceaccount", "robot")
    resources = "--resource=configmaps,nodes,roles,secrets,pods"
    fake_cluster.kubectl("create", "clusterrole", "wide", "--verb=get,list,create,delete", resources)
    fake_cluster.kubectl("create", "clusterrolebinding", "wide", "--clusterrole=wide", f"--user={USER}")
    kubeconfig = fake_cluster.kubeconfig_for(service_account="robot")
    work(fake_cluster, kubeconfig, "first")

    text = fake_cluster.rbac(user=USER)

    assert subprocess.check_output([*FAKEAPI, "rbac", "--user", USER], text=True) == text
    assert {obj["kind"]: obj["rules"] for obj in yaml.safe_load_all(text) if "rules" in obj} == {
        "ClusterRole": [{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list"]}],
        "Role": [
            {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["create"]},
            {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]},
            {"apiGroups": ["rbac.authorization.k8s.io"], "resources": ["roles"], "verbs": ["create"]},
        ],
    }
    assert "#   get, list, create, delete on pods in the whole cluster\n" in text
    assert "#   get, create, delete on nodes in the whole cluster\n" in text

    fake_cluster.delete("clusterrolebinding/wide")
    fake_cluster.apply(text)
    work(fake_cluster, kubeconfig, "second")
    with pytest.raises(CommandFailed, match="forbidden"):
        fake_cluster.kubectl("--kubeconfig", kubeconfig, "get", "pods")


def test_a_reset_forgets_and_a_stranger_is_an_error(fake_cluster):
    fake_cluster.kubectl("get", "pods")
    assert "pods" in fake_cluster.rbac(user="admin")
    with pytest.raises(ApiError, match="'admn' has made no request; there have been some from admin"):
        fake_cluster.rbac(user="admn")

    fake_cluster.reset()
    with pytest.raises(ApiError, match="some from nobody"):
        fake_cluster.rbac(user="admin")
