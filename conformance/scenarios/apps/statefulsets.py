"""The StatefulSet controller."""

import itertools

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, PODS, SERVICE_ACCOUNTS, STATEFUL_SETS
from conformance.harness.manifests import config_map, owner_reference, parked_pod, template, with_metadata
from conformance.harness.rollouts import note_events, note_workload, stable

from ._sets import REVISIONS, Workload, image_of

CLAIMS = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
STORAGE = {"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "9Pi"}}}
DATA = {"metadata": {"name": "data", "labels": {"tier": "gold"}, "annotations": {"a": "b"}}, "spec": STORAGE}


def note_images(api: Recorder) -> None:
    api.note("images", {pod["metadata"]["name"]: image_of(pod) for pod in api.items(PODS)})


def note_claims(api: Recorder, *owners: int) -> None:
    """Waits for claims with these numbers of owners."""

    def counted(claims: list[Obj]) -> bool:
        return tuple(len(each["metadata"].get("ownerReferences", ())) for each in claims) == owners

    api.note("claims", [stable(each) for each in api.wait_items(CLAIMS, counted)])


@scenario()
def pods_come_and_go_in_order(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    with db.note_comings_and_goings(8):
        db.start(replicas=3, serviceName="peers")
        note_workload(api, "db", STATEFUL_SETS)
        db.change("shop:2", replicas=2)
        db.reach(replicas=2, availableReplicas=2, updatedReplicas=2, currentReplicas=2)
    note_workload(api, "db", STATEFUL_SETS)
    db.note_revisions(2)
    db.note_events(6)


@scenario()
def unready_pod_stalls_the_start_and_is_not_updated(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.create("shop:never-ready", replicas=2)
    db.reach(replicas=1)
    db.change("shop:2")
    db.reach(replicas=1, currentReplicas=1, updatedReplicas=0)
    note_images(api)
    db.replace_pod("db-0")
    db.reach(availableReplicas=2)


@scenario()
def stalled_update_needs_its_pod_deleted(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=3)
    db.change("shop:never-ready")
    db.reach(replicas=3, updatedReplicas=1, readyReplicas=2)
    db.change("shop:1")
    db.reach(replicas=3, updatedReplicas=2, readyReplicas=2)
    note_images(api)
    db.replace_pod("db-2")
    db.reach(availableReplicas=3)


@scenario()
def parallel_pods_wait_for_nobody(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.create("shop:never-ready", replicas=4, podManagementPolicy="Parallel")
    db.reach(replicas=4)
    db.change(replicas=2)
    db.reach(replicas=2)
    with db.note_comings_and_goings(4):
        db.change("shop:2")
    db.reach(availableReplicas=2)


@scenario()
def partition_counts_from_the_first_ordinal(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=3, ordinals={"start": 5}, updateStrategy={"rollingUpdate": {"partition": 2}})
    db.change("shop:2")
    db.reach(updatedReplicas=1, availableReplicas=3)
    db.replace_pod("db-6")
    db.reach(currentReplicas=2, availableReplicas=3)
    note_images(api)
    with db.note_comings_and_goings(2):
        db.change(ordinals={"start": 6}, updateStrategy={"rollingUpdate": {"partition": 9}})
    db.reach(replicas=3, availableReplicas=3)
    note_images(api)


@scenario()
def on_delete_updates_only_deleted_pods(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=2, updateStrategy={"type": "OnDelete"})
    db.change("shop:2")
    db.reach(updatedReplicas=0)
    for count, name in enumerate(("db-0", "db-1"), 1):
        db.replace_pod(name)
        db.reach(updatedReplicas=count, availableReplicas=2)


@scenario()
def finished_pods_are_replaced(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=2)
    for name, phase in (("db-0", "Failed"), ("db-1", "Succeeded")):
        db.replace_pod(name, phase)
        db.reach(availableReplicas=2)
    note_events(api, STATEFUL_SETS, "db", until=["SuccessfulDelete"])


@scenario()
def min_ready_seconds_holds_back_the_next_pod(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.create(replicas=2, minReadySeconds=3600)
    db.reach(readyReplicas=1)
    db.change(minReadySeconds=0)
    db.reach(availableReplicas=2)


@scenario()
def refused_pod_shows_only_in_events(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.create(replicas=2, template=template("db", serviceAccountName="robot"))
    db.reach(replicas=0)
    db.note_events(1)
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    db.reach(availableReplicas=2)


@scenario()
def refused_claim_holds_back_its_pod(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.create(volumeClaimTemplates=[with_metadata(DATA, labels={"tier": "not valid"})])
    db.reach(replicas=0)
    db.note_events(2)


@scenario()
def stateful_set_history_and_undo(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start()
    db.check_history()


@scenario()
def taken_revision_name_counts_as_a_collision(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=0)
    [first] = api.items(REVISIONS)
    api.quiet.delete(STATEFUL_SETS, "db")
    api.wait_items(REVISIONS, lambda found: not found)
    api.quiet.create(REVISIONS, REVISIONS(first["metadata"]["name"], data={"other": 1}, revision=1))
    db.start(replicas=0)
    db.reach(collisionCount=1)
    api.note("revisions", sorted(len(each["metadata"].get("labels", ())) for each in api.items(REVISIONS)))


@scenario()
def stateful_set_finds_its_orphans_again(api: Recorder) -> None:
    Workload(api, STATEFUL_SETS).check_orphans_are_found_again(replicas=2)


@scenario()
def only_numbered_pods_are_adopted(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    for name in ("db-0", "db-x", "other-1"):
        api.quiet.create(PODS, with_metadata(parked_pod(name), labels={"app": "db"}))
    db.create(podManagementPolicy="Parallel", updateStrategy={"type": "OnDelete"})
    api.wait(PODS, "db-0", lambda pod: len(pod["metadata"]["labels"]) > 1)
    db.reach(replicas=1)
    api.note("pods", [stable(pod)["metadata"] for pod in api.items(PODS)])
    note_events(api, STATEFUL_SETS, "db", until=["SuccessfulUpdate"], messages=True)
    api.quiet.patch(PODS, "db-0", {"metadata": {"labels": {"app": "other"}}})
    db.reach(replicas=0)
    api.note(
        "released", stable(api.wait(PODS, "db-0", lambda pod: "ownerReferences" not in pod["metadata"]))["metadata"]
    )


@scenario()
def claims_outlive_their_pods(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    volumes = [{"name": "scratch", "emptyDir": {}}, {"name": "data", "emptyDir": {}}]
    db.create(replicas=2, serviceName="peers", template=template("db", volumes=volumes), volumeClaimTemplates=[DATA])
    db.reach(replicas=1)
    api.note("spec", api.wait(PODS, "db-0", bool)["spec"])
    db.note_events(2)
    db.change(replicas=0)
    db.reach(replicas=0)
    note_claims(api, 0)


@scenario()
def retention_policy_works_by_owner_references(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.create(replicas=3, podManagementPolicy="Parallel", volumeClaimTemplates=[DATA])
    note_claims(api, 0, 0, 0)
    db.change(persistentVolumeClaimRetentionPolicy={"whenDeleted": "Delete", "whenScaled": "Delete"})
    note_claims(api, 1, 1, 1)
    api.quiet.patch(PODS, "db-2", {"metadata": {"finalizers": ["example.com/hold"]}})
    db.change(replicas=2)
    api.wait(PODS, "db-2", lambda pod: pod["metadata"]["deletionTimestamp"])
    note_claims(api, 1, 1, 1)
    api.quiet.patch(PODS, "db-2", {"metadata": {"finalizers": None}})
    db.change(persistentVolumeClaimRetentionPolicy={"whenDeleted": "Retain"})
    note_claims(api, 0, 0)


@scenario()
def claim_with_another_controller_is_left_alone(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    keeper = owner_reference(api.quiet.create(CONFIG_MAPS, config_map("keeper")).body, controller=True)
    api.quiet.create(CLAIMS, CLAIMS("data-db-0", metadata={"ownerReferences": [keeper]}, spec=STORAGE))
    policy = {"whenDeleted": "Delete"}
    db.create(
        replicas=2,
        podManagementPolicy="Parallel",
        volumeClaimTemplates=[DATA],
        persistentVolumeClaimRetentionPolicy=policy,
    )
    note_claims(api, 1, 1)
    note_events(api, STATEFUL_SETS, "db", until=["ConflictingController", "SuccessfulCreate"])
    api.quiet.delete(STATEFUL_SETS, "db")
    note_claims(api, 1)


@scenario()
def the_condition_of_another_stays_until_the_status_changes(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=1)
    db.reach(replicas=1, availableReplicas=1)
    api.quiet.patch(
        STATEFUL_SETS, "db", {"status": {"conditions": [{"type": "Checked", "status": "True"}]}}, sub="status"
    )
    api.quiet.delete(REVISIONS, api.items(REVISIONS)[0]["metadata"]["name"])
    nudges = itertools.count()

    def has_run() -> list[Obj]:
        """The revision's return shows that the controller ran. It watches the set, and not the revisions."""
        api.quiet.patch(STATEFUL_SETS, "db", {"metadata": {"labels": {"nudge": str(next(nudges))}}})
        return api.items(REVISIONS)

    api.wait_until(has_run, "the revision to return")
    api.note("unchanged", api.find(STATEFUL_SETS, "db")["status"].get("conditions"))
    api.quiet.patch(STATEFUL_SETS, "db", {"spec": {"replicas": 0}})
    api.note(
        "changed",
        api.wait(STATEFUL_SETS, "db", lambda found: not found["status"]["replicas"])["status"].get("conditions"),
    )


@scenario()
def undoing_to_the_current_template_is_skipped(api: Recorder) -> None:
    db = Workload(api, STATEFUL_SETS)
    db.start(replicas=0)
    api.quiet.patch(
        STATEFUL_SETS, "db", {"spec": {"template": {"metadata": {"annotations": {"run": "a < b && b > c"}}}}}
    )
    api.wait_items(REVISIONS, lambda found: len(found) == 2)
    api.kubectl("rollout", "undo", "statefulset/db", "--to-revision=2")
