"""A state file that a release saved opens whole, and what was under way in it goes on.

The files here were written by the release that introduced their format. Never write them anew.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from fakeapi import Cluster

BUSY = Path(__file__).with_name("format-1-busy.json")
"""Holds a Deployment and a DeploymentConfig in mid-rollout, a finished and a running build, a custom object, a
CronJob, PodBehaviors and a Fault. It has no keys."""


@pytest.fixture
def state(tmp_path):
    return shutil.copy(BUSY, tmp_path / "state.json")


def test_every_object_and_log_is_as_it_was_saved(state):
    saved = json.loads(BUSY.read_text())
    with Cluster(state=state, frozen=True, controllers=False) as cluster:
        for entry in saved["objects"]:
            obj, meta = entry["object"], entry["object"]["metadata"]
            group, _, version = obj["apiVersion"].rpartition("/")
            kind = f"{obj['kind']}.{version}.{group}" if group else obj["kind"]
            assert cluster.get(f"{kind}/{meta['name']}", namespace=meta.get("namespace", "")) == obj
        assert cluster.clock.now() == saved["time"]
        assert cluster.kubectl("logs", "greeter") == "hello\n"


def test_what_was_under_way_goes_on(state):
    def progress():
        rollout = cluster.get("rc/classic-2")["metadata"]["annotations"]["openshift.io/deployment.phase"]
        builds = [build["status"]["phase"] for build in cluster.list("builds")]
        return cluster.condition("deploy/web", "Progressing")["reason"], rollout, builds

    with Cluster(state=state, frozen=True) as cluster:
        assert progress() == ("ReplicaSetUpdated", "Running", ["Complete", "Running"])
        cluster.clock.advance(300)

        assert progress() == ("NewReplicaSetAvailable", "Complete", ["Complete", "Complete"])
        assert len(cluster.get("is/shop")["status"]["tags"][0]["items"]) == 2
        assert cluster.kubectl("logs", "deploy/web").endswith("version two\n")
        assert [job["status"]["succeeded"] for job in cluster.list("jobs")] == [1]
        assert cluster.get("pod/legacy")["status"]["containerStatuses"][0]["restartCount"] == 0
        cluster.kubectl("patch", "widget/web", "--type=merge", "--patch", '{"spec": {"replicas": 2}}')
        assert cluster.get("widget/web")["metadata"]["generation"] == 2


def test_a_crd_with_rules_that_would_now_be_refused_is_still_served(state):
    """The release counted no costs, and had functions that Kubernetes lacks."""
    saved = json.loads(BUSY.read_text())
    [crd] = [entry["object"] for entry in saved["objects"] if entry["object"]["kind"] == "CustomResourceDefinition"]
    rules = [{"rule": "self.all(a, self.exists_one(b, a == b))"}, {"rule": "self[0].reverse() != ''"}]
    tags = {"type": "array", "items": {"type": "string"}, "x-kubernetes-validations": rules}
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["tags"] = tags
    del saved["sha256"]
    Path(state).write_text(json.dumps(saved))

    with Cluster(state=state, frozen=True, controllers=False) as cluster:
        cluster.kubectl("patch", "widget/web", "--type=merge", "--patch", '{"tags": ["a", "b"]}')
        with pytest.raises(subprocess.CalledProcessError, match="failed rule: self"):
            cluster.kubectl("patch", "widget/web", "--type=merge", "--patch", '{"tags": ["a", "a"]}')
        cluster.kubectl("label", "crd", crd["metadata"]["name"], "team=shop")
