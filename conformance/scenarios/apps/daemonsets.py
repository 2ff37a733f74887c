"""The DaemonSet controller."""

from conformance.harness import Recorder, scenario
from conformance.harness.kinds import DAEMON_SETS, NODES, PODS, SERVICE_ACCOUNTS
from conformance.harness.manifests import pod, template, with_metadata
from conformance.harness.rollouts import bounds, note_events, stable

from ._sets import Workload, image_of

FIRST_NODE = {"kubernetes.io/hostname": "node-1"}


def note_pods(api: Recorder, count: int) -> None:
    pods = api.wait_items(PODS, lambda pods: len(pods) == count and all(each["spec"]["nodeName"] for each in pods))
    for each in sorted(pods, key=lambda each: each["spec"]["nodeName"]):
        api.note("pod", {"metadata": stable(each)["metadata"], "spec": each["spec"]})


def note_images(api: Recorder, count: int) -> None:
    api.note("images", sorted(map(image_of, api.wait_items(PODS, lambda pods: len(pods) == count))))


def some_pod(api: Recorder) -> str:
    return str(api.items(PODS)[0]["metadata"]["name"])


@scenario()
def each_node_gets_a_pod(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start()
    api.note("daemon set", stable(db.rolled_out()))
    note_pods(api, 3)
    db.note_revisions(1)
    note_events(api, DAEMON_SETS, "db", until=["SuccessfulCreate"])


@scenario()
def template_narrows_the_nodes(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["node-2"]}]}
    affinity = {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": term}],
    }
    brief = {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"}
    spec = {"affinity": {"nodeAffinity": affinity}, "tolerations": [brief | {"tolerationSeconds": 5}]}
    db.start(template=template("db", hostNetwork=True, **spec))
    note_pods(api, 2)
    db.change(template={"spec": {"nodeName": "node-3"}})
    db.reach(desiredNumberScheduled=1, updatedNumberScheduled=1, numberAvailable=1, numberMisscheduled=0)
    db.change(template={"spec": {"nodeSelector": FIRST_NODE}})
    db.reach(desiredNumberScheduled=0, numberMisscheduled=0)


def check_update(api: Recorder, rolling: dict[str, object]) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start(updateStrategy={"rollingUpdate": rolling})
    with bounds(api, "db") as seen:
        db.change("shop:2")
        api.note("status", db.rolled_out()["status"])
    api.note("bounds", vars(seen))
    note_pods(api, 3)


@scenario()
def update_takes_one_node_at_a_time(api: Recorder) -> None:
    check_update(api, {})


@scenario()
def surge_keeps_every_node_served(api: Recorder) -> None:
    check_update(api, {"maxSurge": "100%", "maxUnavailable": 0})


@scenario()
def stalled_update_stops_at_max_unavailable_and_recovers(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start(updateStrategy={"rollingUpdate": {"maxUnavailable": "34%"}})
    db.change("shop:never-ready")
    db.reach(updatedNumberScheduled=2, currentNumberScheduled=3, numberReady=1)
    note_images(api, 3)
    db.change("shop:2")
    db.reach(updatedNumberScheduled=3, numberAvailable=3)


@scenario()
def stalled_surge_keeps_the_old_pods(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start(updateStrategy={"rollingUpdate": {"maxSurge": 2, "maxUnavailable": 0}})
    db.change("shop:never-ready")
    note_images(api, 5)
    db.change("shop:1")
    note_images(api, 3)
    db.reach(updatedNumberScheduled=3, numberAvailable=3)


@scenario()
def on_delete_updates_only_deleted_daemons(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start(updateStrategy={"type": "OnDelete"})
    db.change("shop:2", minReadySeconds=3600)
    db.reach(updatedNumberScheduled=0)
    db.replace_pod(some_pod(api))
    db.reach(updatedNumberScheduled=1, numberReady=3)


@scenario()
def finished_and_surplus_daemons_are_deleted(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start(template=template("db", nodeSelector=FIRST_NODE))
    for phase in ("Failed", "Succeeded"):
        db.replace_pod(some_pod(api), phase)
        db.reach(numberAvailable=1)
    for node in ("node-1", "node-2"):
        api.quiet.create(PODS, with_metadata(pod("extra", nodeName=node), labels={"app": "db"}))
        api.wait_gone(PODS, "extra")
    db.note_events(8)


@scenario()
def refused_daemons_show_only_in_events(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.create(template=template("db", serviceAccountName="robot"))
    db.reach(numberUnavailable=3)
    db.note_events(1)
    api.quiet.create(SERVICE_ACCOUNTS, SERVICE_ACCOUNTS("robot"))
    db.reach(numberAvailable=3)


@scenario()
def daemon_set_history_and_undo(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.start(template=template("db", nodeSelector=FIRST_NODE))
    db.check_history()


@scenario()
def daemon_set_finds_its_orphans_again(api: Recorder) -> None:
    Workload(api, DAEMON_SETS).check_orphans_are_found_again()


@scenario(exclusive=True)
def daemons_follow_labels_and_taints(api: Recorder) -> None:
    db = Workload(api, DAEMON_SETS)
    db.create(template=template("db", nodeSelector={"disk": "ssd"}))
    ssd = {"metadata": {"labels": {"disk": "ssd"}}}
    for count, node in enumerate(("node-1", "node-2"), 1):
        api.quiet.patch(NODES, node, ssd)
        db.reach(numberAvailable=count)
    api.quiet.patch(NODES, "node-1", {"spec": {"taints": [{"key": "busy", "effect": "NoSchedule"}]}})
    api.quiet.patch(NODES, "node-3", ssd | {"spec": {"unschedulable": True}})  # the taint alone brings no pass
    db.reach(numberAvailable=2, numberMisscheduled=1)
    note_pods(api, 3)
    api.quiet.patch(NODES, "node-1", {"spec": {"taints": [{"key": "busy", "effect": "NoExecute"}]}})
    api.quiet.patch(NODES, "node-2", {"metadata": {"labels": {"disk": None}}})
    db.reach(desiredNumberScheduled=1, numberMisscheduled=0)
    note_pods(api, 1)
