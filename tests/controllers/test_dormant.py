"""Controllers that start when their first object appears."""

import subprocess
import sys

import pytest

from fakeapi.cluster.control_plane import installed_controllers
from fakeapi.resources.install import declared
from fakeapi.runtime.dormant import Dormant, loaded

DORMANT = [each for each in installed_controllers() if isinstance(each, Dormant)]
WORKS_ON = {"pod-garbage-collector": "pods", "ca-bundle-injector": "configmaps"}  # their keys are of another sort
USE = """
import sys
from fakeapi import Cluster

def has_jobs():
    return "fakeapi_controllers.batch.job.controller" in sys.modules

with Cluster() as cluster:
    before = has_jobs()
    metadata = {"name": "stray", "finalizers": ["batch.kubernetes.io/job-tracking"]}
    spec = {"containers": [{"name": "a", "image": "a"}]}
    cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    cluster.delete("pod/stray")
    print(before, has_jobs(), cluster.list("pods"))
"""


@pytest.mark.parametrize("dormant", DORMANT, ids=lambda each: each.name)
def test_it_says_what_its_class_says(dormant):
    kind = loaded(dormant)

    assert (dormant.name, dormant.manager, dormant.openshift) == (kind.name, kind.manager, kind.openshift)
    wakes = {*dormant.tables, *(table for table, _, _ in dormant.filed)}
    assert (WORKS_ON.get(dormant.name) or kind.resource.table) in wakes
    assert wakes <= {each.table for each in declared(openshift=True).resources}


def test_a_change_to_the_service_kubernetes_wakes_controllers(fake_cluster):
    wish = "service.beta.openshift.io/serving-cert-secret-name=tls"
    fake_cluster.kubectl("annotate", "service/kubernetes", wish)

    assert fake_cluster.get("secret/tls")["type"] == "kubernetes.io/tls"


def test_a_controller_is_imported_when_it_first_has_work():
    done = subprocess.run([sys.executable, "-c", USE], capture_output=True, text=True, check=True)

    assert done.stdout == "False True []\n"
