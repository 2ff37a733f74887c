"""docs/commit-to-app.md does what it shows."""

import re

import pytest

from conformance import tools
from tests.support.pages import DOCS, run_page

PAGE = "commit-to-app.md"


@pytest.mark.fakeapi(profile="openshift")
def test_from_a_commit_to_a_running_app(fake_cluster, tmp_path):
    tools.require("oc")
    run_page(PAGE, fake_cluster, tmp_path)


def test_the_app_runs_as_soon_as_its_manifests_are_applied(fake_cluster):
    fake_cluster.apply(re.search(r'title="shop.yaml"\n(.*?)```', (DOCS / PAGE).read_text(), re.DOTALL)[1])

    digest = fake_cluster.get("build/shop-1")["status"]["output"]["to"]["imageDigest"]
    pods = fake_cluster.list("pods", labels="deployment=shop-1")
    assert [(pod["status"]["phase"], pod["spec"]["containers"][0]["image"].partition("@")[2]) for pod in pods] == [
        ("Running", digest)
    ] * 10
    assert fake_cluster.condition("dc/shop", "Available")["status"] == "True"
    assert len(fake_cluster.get("endpoints/shop")["subsets"][0]["addresses"]) == 10
