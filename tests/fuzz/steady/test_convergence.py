"""Whatever is done to workloads, in whatever order, the controllers come to rest with all of them as specified."""

import random

import pytest

from conformance.harness.kinds import (
    DAEMON_SETS,
    DEPLOYMENTS,
    JOBS,
    NAMESPACES,
    PODS,
    REPLICA_SETS,
    REPLICATION_CONTROLLERS,
    STATEFUL_SETS,
    Kind,
)
from conformance.harness.manifests import merged, template, workload_spec
from fakeapi import Cluster
from tests.fuzz.steady.tools import SEEDS, connect, name_of, server_of

CONFIGS = Kind("apps.openshift.io/v1", "DeploymentConfig", "deploymentconfigs")
REVISIONS = Kind("apps/v1", "ControllerRevision", "controllerrevisions")
WORKLOADS = (DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, CONFIGS)
BETWEEN = (REPLICA_SETS, REPLICATION_CONTROLLERS, REVISIONS)
IMAGES = ("shop:1", "shop:2", "shop:3")
BEHAVIORS = (
    *({"outcome": each} for each in ("NeverReady", "ImagePullBackOff", "CrashLoopBackOff", "OOMKilled")),
    *({field: 20} for field in ("start_seconds", "ready_seconds", "stop_seconds", "run_seconds")),
)
NAMESPACE, NODES = "shop", 2


class Meddler:
    """Mostly it does not wait for the controllers, so its requests land in the middle of their work."""

    def __init__(self, cluster, http, seed):
        self.cluster, self.http, self.chance = cluster, http, random.Random(seed)
        self.behaviors, self.orphaned = [], False

    def send(self, method, kind, name=None, body=None):
        reply = self.http.send(method, kind.path(NAMESPACE, name), body)
        assert reply.ok or reply.code == 404 or (method, reply.code) == ("POST", 409), reply.raw

    def patch(self, kind, **spec):
        self.send("PATCH", kind, kind.kind.lower(), {"spec": spec})

    def create(self, kind):
        pick, name = self.chance.choice, kind.kind.lower()
        image, count = pick(IMAGES), pick((1, 2, 3))
        spec = workload_spec(name, image, minReadySeconds=pick((0, 0, 5)), revisionHistoryLimit=pick((1, 10)))
        if kind is JOBS:
            pods = template(name, image, restartPolicy=pick(("Never", "OnFailure")))
            spec = {"template": pods, "completions": count, "completionMode": pick(("Indexed", "NonIndexed"))}
        elif kind is STATEFUL_SETS:
            spec |= {"replicas": count, "podManagementPolicy": pick(("OrderedReady", "Parallel"))}
        elif kind is DEPLOYMENTS:
            spec |= {"replicas": count, "strategy": {"type": pick(("Recreate", "RollingUpdate"))}}
        elif kind is CONFIGS:
            spec |= {"replicas": count, "selector": {"app": name}, "strategy": {"type": pick(("Recreate", "Rolling"))}}
        self.send("POST", kind, None, kind(name, spec=spec))

    def edit(self, kind):
        if kind is JOBS:
            self.patch(kind, suspend=self.chance.random() < 0.5)
        else:
            self.patch(kind, template=template(kind.kind.lower(), self.chance.choice(IMAGES)))

    def scale(self, kind):
        if kind is JOBS:
            self.patch(kind, parallelism=self.chance.randint(1, 3))
        elif kind is not DAEMON_SETS:
            self.patch(kind, replicas=self.chance.randint(0, 4))

    def delete(self, kind, name=None):
        policy = self.chance.choice(("Background", "Foreground", "Orphan"))
        self.orphaned |= policy == "Orphan"
        self.send("DELETE", kind, name or kind.kind.lower(), {"propagationPolicy": policy})

    def delete_part(self, _):
        kind = self.chance.choice(BETWEEN)
        if parts := self.http.call("GET", kind.path(NAMESPACE))["items"]:
            self.delete(kind, name_of(self.chance.choice(parts)))

    def kill(self, _):
        if pods := self.http.call("GET", PODS.path(NAMESPACE))["items"]:
            grace = self.chance.choice((0, 30))
            self.send("DELETE", PODS, name_of(self.chance.choice(pods)), {"gracePeriodSeconds": grace})

    def behave(self, _):
        behavior = self.cluster.pod_behavior(image=self.chance.choice(IMAGES), **self.chance.choice(BEHAVIORS))
        self.behaviors.append(behavior)

    def heal(self, _=None):
        while self.behaviors:
            self.behaviors.pop().remove()

    def advance(self, _):
        self.cluster.clock.advance(self.chance.choice((0.5, 1, 3, 10, 30, 700)))

    def meddle(self, steps):
        often = (self.create, self.edit, self.scale, self.kill, self.advance)
        acts = (*often, *often, self.delete, self.delete_part, self.behave, self.heal)
        for kind in WORKLOADS:
            self.create(kind)
        for _ in range(steps):
            self.chance.choice(acts)(self.chance.choice(WORKLOADS))
        self.heal()
        self.patch(JOBS, suspend=False)
        self.cluster.clock.advance(1800)

    def everything(self):
        return [
            obj | {"kind": kind.kind}
            for kind in (*WORKLOADS, *BETWEEN, PODS)
            for obj in self.http.call("GET", kind.path(NAMESPACE))["items"]
        ]


def holds(obj, condition):
    return any((each["type"], each["status"]) == (condition, "True") for each in obj["status"].get("conditions", ()))


def owned_by(owner, objects):
    uid = owner["metadata"]["uid"]
    direct = [obj for obj in objects if any(ref["uid"] == uid for ref in obj["metadata"].get("ownerReferences", ()))]
    return direct + [obj for each in direct if each["kind"] != "Pod" for obj in owned_by(each, objects)]


def expectations(obj, objects, orphaned):
    """Triples of what, how it is, and how it should be."""
    kind, spec, status = obj["kind"], obj["spec"], obj["status"]
    owned = owned_by(obj, objects)
    pods = [each for each in owned if each["kind"] == "Pod" and "app" in each["metadata"]["labels"]]
    active = [pod for pod in pods if pod["status"]["phase"] not in ("Succeeded", "Failed")]
    ready = sum(holds(pod, "Ready") for pod in active)
    if kind == "Job":
        yield "finished", holds(obj, "Complete") or holds(obj, "Failed"), True
        yield "active", (status.get("active", 0), len(active), status.get("terminating", 0)), (0, 0, 0)
        if holds(obj, "Complete"):
            yield "succeeded", status["succeeded"], spec["completions"]
        return
    yield "observedGeneration", status.get("observedGeneration"), obj["metadata"]["generation"]
    counts = ("currentNumberScheduled", "numberReady", "numberAvailable")
    counts = counts if kind == "DaemonSet" else ("replicas", "readyReplicas", "availableReplicas")
    yield "status", [status.get(each, 0) for each in counts], [len(active), ready, ready]
    yield "ready", ready, len(active)
    if kind == "DeploymentConfig":
        latest = [each for each in owned if name_of(each) == f"{name_of(obj)}-{status['latestVersion']}"]
        phases = [each["metadata"]["annotations"]["openshift.io/deployment.phase"] for each in latest]
        yield "rollout over", phases in (["Complete"], ["Failed"]), True
        if phases != ["Complete"]:
            return  # a failed rollout is not tried again
    yield "pods", len(active), spec.get("replicas", NODES)
    if kind == "DaemonSet" and orphaned:  # as upstream, it leaves alone an adopted pod of the same generation number
        generation = obj["metadata"]["annotations"]["deprecated.daemonset.template.generation"]
        active = [pod for pod in active if pod["metadata"]["labels"]["pod-template-generation"] != generation]
    images = {pod["spec"]["containers"][0]["image"] for pod in active}
    yield "other images", images - {spec["template"]["spec"]["containers"][0]["image"]}, set()


def problems(objects, orphaned):
    uids = {obj["metadata"]["uid"] for obj in objects}
    for obj in objects:
        meta, who = obj["metadata"], f"{obj['kind']}/{name_of(obj)}"
        owners = {ref["uid"] for ref in meta.get("ownerReferences", ())}
        if "deletionTimestamp" in meta or meta.get("finalizers"):
            yield "stuck", who, meta.get("finalizers")
        elif owners - uids or not (owners or orphaned or obj["kind"] in [each.kind for each in WORKLOADS]):
            yield "orphan", who, owners
        elif obj["kind"] not in ("Pod", "ControllerRevision"):
            yield from ((what, who, (a, b)) for what, a, b in expectations(obj, objects, orphaned) if a != b)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("pace", ["instant", "real"])
def test_the_controllers_converge(seed, pace):
    with Cluster(frozen=True, seed=seed, pace=pace, nodes=NODES) as cluster, connect(server_of(cluster)) as http:
        cluster.apply(NAMESPACES(NAMESPACE))
        meddler = Meddler(cluster, http, f"{seed} {pace}")
        for _ in range(2):
            meddler.meddle(steps=40)
            assert not list(problems(meddler.everything(), meddler.orphaned))
        cluster.delete(f"namespace/{NAMESPACE}")
        cluster.clock.advance(120)
        assert meddler.everything() == []
        assert NAMESPACE not in map(name_of, cluster.list("namespaces"))


def test_each_check_can_fail():
    with Cluster(frozen=True, seed=1, nodes=NODES) as cluster, connect(server_of(cluster)) as http:
        cluster.apply(NAMESPACES(NAMESPACE))
        meddler = Meddler(cluster, http, 1)
        meddler.meddle(steps=0)
        objects = meddler.everything()

    def found(kind, change):
        changed = [merged(obj, change) if obj["kind"] == kind else obj for obj in objects]
        return {what for what, *_ in problems(changed, orphaned=False)}

    assert found("Pod", {}) == set()
    assert "stuck" in found("Pod", {"metadata": {"finalizers": ["a.test/a"]}})
    assert "orphan" in found("Deployment", {"metadata": {"uid": "another"}})
    assert "orphan" in found("ReplicaSet", {"metadata": {"ownerReferences": None}})
    assert {"status", "ready"} <= found("Pod", {"status": {"conditions": []}})
    assert {"finished", "active"} <= found("Job", {"status": {"conditions": [], "active": 1}})
    assert "succeeded" in found("Job", {"status": {"succeeded": 9}})
    assert "rollout over" in found("DeploymentConfig", {"status": {"latestVersion": 9}})
    for kind in ("Deployment", "StatefulSet", "DaemonSet", "DeploymentConfig"):
        change = {"metadata": {"generation": 9}, "spec": {"replicas": 9, "template": template("a", "other")}}
        assert found(kind, change) == {"observedGeneration", "pods", "other images"}
