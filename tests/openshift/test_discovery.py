"""Discovery and table columns are those that OpenShift 4.20 served, but for storage version hashes."""

import json

import pytest

from fakeapi import Cluster
from tests.openshift.replay import RECORDINGS, Api

RECORDED = json.loads((RECORDINGS / "00-discovery.json").read_text())
pytestmark = pytest.mark.parametrize("group", ["apps", "build", "image", "project", "route", "template"])


@pytest.fixture(scope="module")
def get():
    with Cluster(frozen=True, controllers=False) as cluster:
        api = Api(cluster)
        yield lambda path, accept="application/json": api.request("GET", path, accept=accept)[1]


def test_the_documents_of_each_group(get, group):
    assert get(f"/apis/{group}.openshift.io") == RECORDED[f"{group} group"]
    assert get(f"/apis/{group}.openshift.io/v1")["resources"] == RECORDED[f"{group} resources"]


def test_the_aggregated_document(get, group):
    groups = get("/apis", "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList")["items"]
    versions = {each["metadata"]["name"]: each["versions"] for each in groups}
    assert versions[f"{group}.openshift.io"] == RECORDED[f"{group} aggregated"]


def test_table_columns(get, group):
    def columns(plural):
        table = get(f"/apis/{group}.openshift.io/v1/{plural}", "application/json;as=Table;v=v1;g=meta.k8s.io")
        return [[each[fact] for fact in ("name", "type", "format", "priority")] for each in table["columnDefinitions"]]

    recorded = RECORDED[f"{group} columns"]
    assert {plural: columns(plural) for plural in recorded} == recorded
