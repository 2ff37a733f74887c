"""Without OpenShift, a cluster shows no trace of it."""

import re
from contextlib import closing

import pytest

from conformance.client import Connection, Server
from fakeapi import Cluster

TRACE = re.compile(r"openshift|deployer|builder|image-puller|self-provisioner|:oauth", re.IGNORECASE)
SELF_REVIEW = "/apis/authentication.k8s.io/v1/selfsubjectreviews"


def replies(cluster):
    """Discovery, OpenAPI, every list, and who a user is."""
    cluster.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}})
    with closing(Connection(Server.from_kubeconfig(cluster.kubeconfig))) as http:
        paths = ["/", "/apis", "/openapi/v3", "/.well-known/oauth-authorization-server"]
        for version in http.call("GET", "/openapi/v3")["paths"]:
            listed = [each for each in http.call("GET", f"/{version}")["resources"] if "list" in each["verbs"]]
            paths += [f"/{version}", f"/openapi/v3/{version}", *(f"/{version}/{each['name']}" for each in listed)]
        found = {path: http.send("GET", path).raw.decode() for path in paths}
    with closing(Connection(Server.from_kubeconfig(cluster.kubeconfig_for(user="dana")))) as http:
        return found | {SELF_REVIEW: str(http.call("POST", SELF_REVIEW, {}))}


def test_the_search_finds_openshift_where_it_is_served(fake_cluster):
    traced = {path.rpartition("/")[2] for path, text in replies(fake_cluster).items() if TRACE.search(text)}
    assert traced >= {
        "apis",
        "v3",
        "namespaces",
        "serviceaccounts",
        "clusterroles",
        "rolebindings",
        "selfsubjectreviews",
    }


@pytest.fixture
def plain():
    with Cluster(openshift=False) as cluster:
        yield cluster


def test_no_trace(plain):
    assert {path: found[0] for path, text in replies(plain).items() if (found := TRACE.search(text))} == {}


def test_oc_finds_plain_kubernetes(plain):
    assert "Server Version" not in plain.oc("version")
    assert plain.oc("get", "serviceaccounts", "-o", "name") == "serviceaccount/default\n"
