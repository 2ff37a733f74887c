"""The Deployment controller."""

from conformance.client import Obj
from conformance.harness import Recorder, scenario
from conformance.harness.kinds import DEPLOYMENTS, EVENTS, PODS, REPLICA_SETS
from conformance.harness.manifests import deployment, merged, template, with_metadata, workload_spec
from conformance.harness.rollouts import bounds, condition, is_observed, note_events, note_workload, rolled_out, stable


def change(api: Recorder, image: str | None = None, **spec: object) -> None:
    api.quiet.patch(DEPLOYMENTS, "web", {"spec": spec | ({"template": template("web", image)} if image else {})})


def start(api: Recorder, **spec: object) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web", **spec))
    rolled_out(api, "web")


def wait_for_reason(api: Recorder, reason: str) -> Obj:
    return api.wait(
        DEPLOYMENTS, "web", lambda web: is_observed(web) and condition(web, "Progressing")["reason"] == reason
    )


def wait_for_counts(api: Recorder, **counts: int) -> Obj:
    return api.wait(DEPLOYMENTS, "web", lambda web: is_observed(web) and counts.items() <= web["status"].items())


def note_revisions(api: Recorder) -> None:
    sets = {each["spec"]["template"]["spec"]["containers"][0]["image"]: each for each in api.items(REPLICA_SETS)}
    api.note(
        "revisions",
        {image: [each["spec"]["replicas"], each["metadata"]["annotations"]] for image, each in sets.items()},
    )


@scenario()
def recreate_waits_for_old_pods(api: Recorder) -> None:
    start(api, replicas=2, strategy={"type": "Recreate"})
    with bounds(api, "web") as seen:
        change(api, "shop:2")
        rolled_out(api, "web")
    api.note("bounds", vars(seen))
    note_workload(api, "web")
    api.wait_items(EVENTS, lambda events: len(events) == 3, fields="involvedObject.kind=Deployment")
    note_events(api, DEPLOYMENTS, "web", until=["ScalingReplicaSet"], messages=True)


@scenario()
def stalled_rollout_times_out_and_stays(api: Recorder) -> None:
    start(api, replicas=4)
    change(api, "shop:never-ready", progressDeadlineSeconds=1)
    wait_for_counts(api, replicas=5, updatedReplicas=2, availableReplicas=3)
    api.note("status", stable(wait_for_reason(api, "ProgressDeadlineExceeded"))["status"])
    note_revisions(api)


@scenario()
def scaling_in_mid_rollout_is_shared_out(api: Recorder) -> None:
    start(api, replicas=5, strategy={"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 1}})
    change(api, "shop:pull-fails")
    wait_for_counts(api, replicas=7, updatedReplicas=3, availableReplicas=4)
    note_revisions(api)
    change(api, paused=True)
    for size in (9, 2):
        change(api, replicas=size)
        wait_for_counts(api, replicas=size + 2)
        note_revisions(api)


@scenario()
def edits_while_paused_make_one_revision(api: Recorder) -> None:
    start(api)
    change(api, paused=True)
    change(api, "shop:2")
    change(api, "shop:3", replicas=2)
    wait_for_counts(api, availableReplicas=2)
    api.note("paused", stable(wait_for_reason(api, "DeploymentPaused"))["status"])
    change(api, paused=False)
    rolled_out(api, "web")
    note_revisions(api)


@scenario()
def undo_reuses_a_replica_set_and_history_is_pruned(api: Recorder) -> None:
    start(api, revisionHistoryLimit=1)
    for image in ("shop:2", "shop:3"):
        cause = {"annotations": {"kubernetes.io/change-cause": f"to {image}"}}
        api.quiet.patch(DEPLOYMENTS, "web", {"metadata": cause, "spec": {"template": template("web", image)}})
        rolled_out(api, "web")
    api.wait_items(REPLICA_SETS, lambda sets: len(sets) == 2)
    api.kubectl("rollout", "undo", "deployment/web")
    rolled_out(api, "web")
    api.kubectl("rollout", "history", "deployment/web")
    note_revisions(api)
    for revision in ("0", "1"):
        asked = {"deprecated.deployment.rollback.to": revision}
        api.quiet.patch(DEPLOYMENTS, "web", {"metadata": {"annotations": asked}})
        api.note("annotations", rolled_out(api, "web")["metadata"]["annotations"])
    note_revisions(api)
    note_events(api, DEPLOYMENTS, "web", until=["DeploymentRollback", "DeploymentRollbackRevisionNotFound"])


@scenario()
def deployment_adopts_a_replica_set_with_its_template(api: Recorder) -> None:
    older = with_metadata(REPLICA_SETS("older", spec=workload_spec("web")), labels={"app": "web"})
    api.quiet.create(REPLICA_SETS, older)
    rolled_out(api, "older", REPLICA_SETS)
    start(api, replicas=2)
    note_workload(api, "web")


@scenario()
def taken_name_counts_as_a_collision(api: Recorder) -> None:
    start(api, replicas=0)
    [first] = api.items(REPLICA_SETS)
    api.quiet.patch(REPLICA_SETS, first["metadata"]["name"], {"metadata": {"labels": {"app": "other"}}})
    api.wait_items(REPLICA_SETS, lambda sets: len(sets) == 2)
    api.note("collisions", wait_for_counts(api, collisionCount=1)["status"]["collisionCount"])
    api.note("owners", api.find(REPLICA_SETS, first["metadata"]["name"])["metadata"].get("ownerReferences"))
    api.patch(DEPLOYMENTS, "web", {"status": {"collisionCount": 0}}, sub="status")


@scenario()
def replica_failure_reaches_the_deployment(api: Recorder) -> None:
    broken = merged(deployment("web"), {"spec": {"template": template("web", serviceAccountName="robot")}})
    api.quiet.create(DEPLOYMENTS, broken)
    api.note("status", stable(api.wait(DEPLOYMENTS, "web", lambda web: condition(web, "ReplicaFailure")))["status"])
    api.list(PODS)


@scenario()
def orphaned_replica_set_is_found_again(api: Recorder) -> None:
    start(api)
    note_workload(api, "web")
    api.quiet.delete(DEPLOYMENTS, "web", {"propagationPolicy": "Orphan"})
    api.wait_gone(DEPLOYMENTS, "web")
    start(api)
    note_workload(api, "web")
