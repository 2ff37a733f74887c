"""The controllers of ReplicaSets and ReplicationControllers."""

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import PODS, REPLICA_SETS, REPLICATION_CONTROLLERS, SERVICE_ACCOUNTS
from conformance.harness.manifests import parked_pod, pod, template, with_metadata, workload_spec
from conformance.harness.rollouts import condition, is_ready, note_events, note_workload, rolled_out, stable


def owners(obj: Obj) -> list[Obj]:
    return list(obj["metadata"].get("ownerReferences", ()))


def check_adoption_and_release(api: Recorder, kind: Kind, selector: Obj) -> None:
    api.quiet.create(PODS, with_metadata(parked_pod("stray"), labels={"app": "web"}))
    api.quiet.create(kind, kind("web", spec={"replicas": 1, "selector": selector, "template": template("web")}))
    api.note("adopted", api.wait(PODS, "stray", owners)["metadata"])
    api.quiet.patch(PODS, "stray", {"metadata": {"labels": {"app": "other"}}})
    api.note("released", api.wait(PODS, "stray", lambda stray: not owners(stray))["metadata"])
    rolled_out(api, "web", kind)
    note_workload(api, "web", kind)
    api.quiet.patch(PODS, "stray", {"metadata": {"labels": {"app": "web"}}})
    api.wait_gone(PODS, "stray")
    note_events(api, kind, "web", until=["SuccessfulCreate", "SuccessfulDelete"], messages=True)


@scenario()
def replica_set_adopts_and_releases(api: Recorder) -> None:
    terms = [{"key": "app", "operator": "In", "values": ["web", "shop"]}]
    check_adoption_and_release(api, REPLICA_SETS, {"matchExpressions": terms})


@scenario()
def replication_controller_adopts_and_releases(api: Recorder) -> None:
    check_adoption_and_release(api, REPLICATION_CONTROLLERS, {"app": "web"})


@scenario()
def least_useful_pod_goes_first(api: Recorder) -> None:
    cost = "controller.kubernetes.io/pod-deletion-cost"
    pods = [
        with_metadata(pod("cheap"), annotations={cost: "-5"}),
        parked_pod("unplaced"),
        with_metadata(pod("dear"), annotations={cost: "5"}),
        pod("unready", "shop:never-ready"),
        pod("plain"),
        pod("pending", "shop:pull-fails"),
    ]
    for each in pods:
        api.quiet.create(PODS, with_metadata(each, labels={"app": "web"}))
    api.wait_items(PODS, lambda found: sum(map(is_ready, found)) == 3)
    api.wait(PODS, "unready", lambda found: found["status"]["phase"] == "Running")
    api.wait(PODS, "pending", lambda found: found["spec"]["nodeName"])
    api.quiet.create(REPLICA_SETS, REPLICA_SETS("web", spec=workload_spec("web", replicas=6)))
    api.wait(REPLICA_SETS, "web", lambda found: found["status"]["replicas"] == 6)
    for size in range(5, 0, -1):
        api.quiet.patch(REPLICA_SETS, "web", {"spec": {"replicas": size}})
        left = api.wait_items(PODS, lambda found, size=size: len(found) == size)
        api.note(f"at {size}", [each["metadata"]["name"] for each in left])


@scenario()
def refused_pods_show_as_replica_failure(api: Recorder) -> None:
    spec = workload_spec("web", replicas=3, template=template("web", serviceAccountName="robot"))
    api.quiet.create(REPLICA_SETS, REPLICA_SETS("web", spec=spec))
    api.note("failing", stable(api.wait(REPLICA_SETS, "web", lambda found: condition(found, "ReplicaFailure"))))
    note_events(api, REPLICA_SETS, "web", until=["FailedCreate"], messages=True)
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    rolled_out(api, "web", REPLICA_SETS)
    note_workload(api, "web", REPLICA_SETS)


@scenario()
def deleted_replication_controller_leaves_its_pods_to_a_successor(api: Recorder) -> None:
    """Unlike other kinds, it orphans unless told otherwise."""
    for _ in range(2):
        api.quiet.create(REPLICATION_CONTROLLERS, REPLICATION_CONTROLLERS("web", spec={"template": template("web")}))
        rolled_out(api, "web", REPLICATION_CONTROLLERS)
        note_workload(api, "web", REPLICATION_CONTROLLERS)
        api.delete(REPLICATION_CONTROLLERS, "web")
        api.wait_gone(REPLICATION_CONTROLLERS, "web")
        api.note("owners", [owners(each) for each in api.items(PODS)])
