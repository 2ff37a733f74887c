"""The status of disruption budgets, and evictions."""

from typing import Any

from conformance.client import Obj
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import CONFIG_MAPS, DEPLOYMENTS, NODES, PODS, REPLICATION_CONTROLLERS
from conformance.harness.manifests import config_map, deployment, owner_reference, parked_pod, template
from conformance.harness.rollouts import condition, is_observed, note_events, rolled_out
from conformance.scenarios.webhooks._setup import MUTATING, VALIDATING, declared, hook, note_last_review, rule, serving

from ._common import labelled, on, running

BUDGETS = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
WEB = {"app": "web"}
HELD = ["example.com/hold"]


def budget(api: Recorder, name: str, labels: Obj = WEB, **spec: Any) -> Obj:
    api.quiet.create(BUDGETS, BUDGETS(name, spec={"selector": {"matchLabels": labels}, **spec}))
    return api.wait(BUDGETS, name, lambda found: found["status"]["conditions"])


def evict(api: Recorder, name: str, query: Obj | None = None, **options: Any) -> None:
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}, "deleteOptions": options}
    api.create(PODS, body, name, sub="eviction", query=query or {})


def note_fate(api: Recorder, name: str) -> None:
    found = api.wait(PODS, name, bool)
    api.note(name, ["deletionTimestamp" in found["metadata"], condition(found, "DisruptionTarget")])


def hold(api: Recorder, name: str, finalizers: list[str] | None = HELD) -> None:
    api.quiet.patch(PODS, name, {"metadata": {"finalizers": finalizers}})


@scenario()
def budgets_count_their_pods(api: Recorder) -> None:
    api.quiet.create(DEPLOYMENTS, deployment("web", replicas=3))
    api.quiet.create(REPLICATION_CONTROLLERS, REPLICATION_CONTROLLERS("db", spec={"template": template("db")}))
    rolled_out(api, "web")
    rolled_out(api, "db", REPLICATION_CONTROLLERS)
    limits = [{name: value} for name in ("minAvailable", "maxUnavailable") for value in (0, 2, 5, "50%")]
    for number, spec in enumerate([*limits, {}]):
        api.note(str(spec), budget(api, f"b{number}", **spec)["status"])
    api.note("every pod", budget(api, "all", {}, maxUnavailable=1)["status"])
    api.note("no selector", budget(api, "none", selector=None, minAvailable=1)["status"])
    note_events(api, BUDGETS, "none", ["NoPods"], messages=True)
    api.get(BUDGETS, "b1")


@scenario()
def budgets_over_pods_without_a_scale(api: Recorder) -> None:
    running(api, "bare", WEB)
    selector = {"matchLabels": WEB, "matchExpressions": [{"key": "app", "operator": "In", "values": ["web", "x"]}]}
    api.note("unmanaged", budget(api, "bare", selector=selector, maxUnavailable=1)["status"])
    note_events(api, BUDGETS, "bare", ["UnmanagedPods"], messages=True)
    owner = owner_reference(api.quiet.create(CONFIG_MAPS, config_map("owner")).body, controller=True)
    running(api, "owned", {"app": "owned"})
    api.quiet.patch(PODS, "owned", {"metadata": {"ownerReferences": [owner]}})
    api.note("no scale", budget(api, "owned", {"app": "owned"}, minAvailable="50%")["status"])
    note_events(api, BUDGETS, "owned", ["CalculateExpectedPodCountFailed"], messages=True)


@scenario()
def evictions_without_a_budget(api: Recorder) -> None:
    evict(api, "absent")
    running(api, "web", WEB)
    hold(api, "web")
    api.create(PODS, {"metadata": {"name": "other"}}, "web", sub="eviction")
    evict(api, "web", {"dryRun": "All"})
    evict(api, "web", dryRun=["All"])
    evict(api, "web", {"dryRun": "All"}, dryRun=["Some"])
    evict(api, "web", dryRun=["All"], propagationPolicy="Sideways")
    evict(api, "web", preconditions={"uid": "other"})
    evict(api, "web", preconditions={"resourceVersion": "1"})
    note_fate(api, "web")
    evict(api, "web", gracePeriodSeconds=5)
    evict(api, "web")
    note_fate(api, "web")
    hold(api, "web", None)


@scenario()
def a_budget_is_spent(api: Recorder) -> None:
    for name in ("a", "b"):
        running(api, name, WEB)
    budget(api, "web", minAvailable=1)
    evict(api, "a", {"dryRun": "All"})
    with api.quiet.watch(BUDGETS) as watch:
        evict(api, "a")
        api.note("spent", watch.take(1)[0]["object"]["status"])
    api.wait_gone(PODS, "a")
    api.note("after", api.wait(BUDGETS, "web", lambda found: found["status"]["expectedPods"] == 1)["status"])
    evict(api, "b")
    evict(api, "b", {"dryRun": "All"})
    budget(api, "second", minAvailable=0)
    evict(api, "b")


@scenario()
def unhealthy_pods_and_budgets(api: Recorder) -> None:
    running(api, "healthy", WEB)
    for name, tag in (("a", "never-ready"), ("b", "never-ready"), ("pending", "pull-fails")):
        api.quiet.create(PODS, labelled(name, WEB, image=f"shop:{tag}"))
    for name in ("a", "b"):
        api.wait(PODS, name, lambda found: found["status"]["phase"] == "Running")
    budget(api, "web", minAvailable=2)
    evict(api, "pending")
    evict(api, "a")
    for name, spec in (
        ("a", {"minAvailable": 1}),
        ("b", {"minAvailable": 2, "unhealthyPodEvictionPolicy": "AlwaysAllow"}),
    ):
        api.quiet.patch(BUDGETS, "web", {"spec": spec})
        api.wait(BUDGETS, "web", is_observed)
        evict(api, name)
        evict(api, "healthy")


@scenario()
def webhooks_see_the_eviction_and_no_delete(api: Recorder) -> None:
    rules = [rule("pods/eviction", operations=["CREATE"]), rule("pods", operations=["DELETE"])]
    for kind in (MUTATING, VALIDATING):
        api.quiet.create(PODS, parked_pod("web"))
        with serving(api) as server, declared(api, kind, hook(api, server, rules=rules)):
            evict(api, "web", gracePeriodSeconds=3)
            note_last_review(api, server)


@scenario(exclusive=True)
def pods_leave_a_node(api: Recorder) -> None:
    taint = {"key": "broken", "effect": "NoExecute"}
    running(api, "plain", {}, **on(1))
    for name, patience in (("brief", {"tolerationSeconds": 1}), ("tolerant", {})):
        running(api, name, {}, tolerations=[taint | patience], **on(1))
    for name in ("plain", "brief"):
        hold(api, name)
    api.quiet.patch(NODES, "node-1", {"spec": {"taints": [taint]}})
    api.wait(PODS, "brief", lambda found: found["metadata"]["deletionTimestamp"])
    for name in ("plain", "brief", "tolerant"):
        note_fate(api, name)
        hold(api, name, None)
    api.wait_items(PODS, lambda pods: len(pods) == 1)
    api.kubectl("drain", "node-1")
    api.kubectl("drain", "node-1", "--force")
    api.kubectl("uncordon", "node-1")
