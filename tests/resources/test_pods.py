"""What the conformance scenarios cannot show of pods."""

import pytest

from fakeapi import Cluster
from fakeapi.helpers.pod_state import limits_of, requests_of
from fakeapi.meta.errors import ApiError
from tests.support.manifests import pod


def default_class(name, value):
    kind = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}
    return kind | {"metadata": {"name": name}, "value": value, "globalDefault": True}


def using(cpu, **fields):
    return {"resources": {"requests": {"cpu": cpu}}, **fields}


def test_a_pod_gets_the_one_default_priority_class(fake_cluster):
    fake_cluster.apply(default_class("usual", 7))
    with pytest.raises(ApiError, match="usual is already marked as default"):
        fake_cluster.apply(default_class("other", 8))

    fake_cluster.apply(pod("web"))

    spec = fake_cluster.get("pod/web")["spec"]
    assert (spec["priorityClassName"], spec["priority"]) == ("usual", 7)


def test_without_controllers_a_pod_needs_no_service_account():
    with Cluster(controllers=False, openshift=False) as cluster:
        cluster.apply(pod("web"))
        spec = cluster.get("pod/web")["spec"]
    assert "serviceAccountName" not in spec
    assert "volumes" not in spec


@pytest.mark.parametrize(
    ("spec", "millis"),
    [
        ({"containers": [using("1"), using("500m")]}, 1500),
        ({"containers": [using("1")], "initContainers": [using("3"), using("2")]}, 3000),
        ({"containers": [using("1")], "initContainers": [using("1", restartPolicy="Always"), using("3")]}, 4000),
        ({"containers": [using("1")], "initContainers": [using("3"), using("1", restartPolicy="Always")]}, 3000),
        ({"containers": [using("1")], "overhead": {"cpu": "100m"}} | using("2"), 2100),
    ],
)
def test_effective_requests(spec, millis):
    assert requests_of(spec) == {"cpu": millis}
    assert limits_of(spec) == {}
