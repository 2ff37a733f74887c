"""Pods of higher priority take the place of others. Each scenario contends for host ports that no other one uses."""

from typing import Any

from conformance.client import Obj, Refused
from conformance.harness import Kind, Recorder, scenario
from conformance.harness.kinds import EVENTS, PODS
from conformance.harness.manifests import container
from conformance.harness.rollouts import is_ready
from conformance.scenarios.scheduling import affinity, label_term
from conformance.scenarios.storage._manifests import bound, claim, offer, volume

from ._common import HOST, labelled, on, remove, running, verdict

PRIORITIES = Kind("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", namespaced=False)
BUDGETS = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
EITHER = {"affinity": affinity(label_term(HOST, "In", "node-1", "node-2"))}


def accepts(api: Recorder, manifest: Obj) -> bool:
    try:
        return api.quiet.create(PODS, manifest, query={"dryRun": "All"}).ok
    except Refused:
        return False


def priority(api: Recorder, value: int, **fields: Any) -> Obj:
    name = api.unique(f"priority-{value}")
    api.quiet.create(PRIORITIES, PRIORITIES(name, value=value, **fields))
    trial = labelled("trial", {}, priorityClassName=name)
    api.wait_until(lambda: accepts(api, trial), "admission to know the class")
    return {"priorityClassName": name}


def listening(*ports: int) -> Obj:
    return {"containers": [container(ports=[{"containerPort": port, "hostPort": port} for port in ports])]}


def preempt(api: Recorder, name: str, **spec: Any) -> None:
    """Creates a pod that has to preempt, and notes where it went and which pods are left."""
    node = running(api, name, {}, **spec)["spec"]["nodeName"]
    left = api.wait_items(PODS, lambda pods: not any("deletionTimestamp" in each["metadata"] for each in pods))
    api.note(name, {"node": node, "left": {each["metadata"]["name"] for each in left}})


@scenario()
def what_a_preemption_writes(api: Recorder) -> None:
    high = priority(api, 100)
    running(api, "victim", {}, **listening(18501), **on(1))
    with api.quiet.watch(PODS) as watch:
        api.quiet.create(PODS, labelled("urgent", {}, **high, **listening(18501), **on(1)))
        watch.until(lambda event: event["object"]["metadata"]["name"] == "urgent" and is_ready(event["object"]))
    seen = [event["object"] for event in watch.events]
    nominated = next(each["status"] for each in seen if "nominatedNodeName" in each["status"])
    api.note("nominated", nominated)
    leaving = next(each for each in seen if "deletionTimestamp" in each["metadata"])
    api.note("victim", [each for each in leaving["status"]["conditions"] if each["type"] == "DisruptionTarget"])
    api.note("grace", leaving["metadata"]["deletionGracePeriodSeconds"])
    api.note("still nominated", seen[-1]["status"].get("nominatedNodeName"))
    event = api.wait_items(EVENTS, bool, fields="reason=Preempted")[0]
    api.note("event", {key: value for key, value in event.items() if key not in ("metadata", "reportingInstance")})
    remove(api, "urgent")


@scenario()
def preemption_that_does_not_help(api: Recorder) -> None:
    low, high, meek = priority(api, 10), priority(api, 100), priority(api, 200, preemptionPolicy="Never")
    running(api, "low", {}, **low, **listening(18511), **on(2))
    running(api, "high", {}, **high, **listening(18512), **on(2))
    verdict(api, "equal", **high, **listening(18511, 18512), **on(2))
    verdict(api, "meek", **meek, **listening(18511), **on(2))
    remove(api, "equal", "meek", "low", "high")


@scenario()
def the_least_important_victims_are_chosen(api: Recorder) -> None:
    low, middle, high = priority(api, 10), priority(api, 50), priority(api, 100)
    running(api, "middle", {}, **middle, **listening(18521), **on(1))
    for name, port in (("low-a", 18521), ("low-b", 18522), ("bystander", 18523)):
        running(api, name, {}, **low, **listening(port), **on(2))
    preempt(api, "by-priority", **high, **listening(18521, 18522), **EITHER)
    for name, port, node in (("one-a", 18524, 1), ("one-b", 18525, 1), ("two", 18524, 2)):
        running(api, name, {}, **low, **listening(port), **on(node))
    preempt(api, "by-number", **high, **listening(18524, 18525), **EITHER)
    remove(api, "middle", "bystander", "by-priority", "one-a", "one-b", "by-number")


@scenario()
def a_budget_is_spared_where_it_can_be(api: Recorder) -> None:
    low, middle, high = priority(api, 10), priority(api, 50), priority(api, 100)
    running(api, "guarded", {"app": "guarded"}, **low, **listening(18531), **on(1))
    running(api, "middle", {}, **middle, **listening(18531), **on(2))
    api.quiet.create(BUDGETS, BUDGETS("b", spec={"minAvailable": 1, "selector": {"matchLabels": {"app": "guarded"}}}))
    api.wait(BUDGETS, "b", lambda found: found["status"]["currentHealthy"] == 1)
    preempt(api, "first", **high, **listening(18531), **EITHER)
    preempt(api, "second", **high, **listening(18531), **EITHER)
    remove(api, "first", "second")


@scenario()
def anti_affinity_and_sole_claims_are_preempted_for(api: Recorder) -> None:
    high = priority(api, 100)
    running(api, "rival", {"app": "rival"}, **on(3))
    term = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "rival"}}}
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    preempt(api, "apart", **high, affinity=apart, **on(3))
    offer(api, volume(api, accessModes=["ReadWriteOncePod"]))
    bound(api, claim(api, accessModes=["ReadWriteOncePod"]))
    mounts = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
    running(api, "holder", {}, **mounts, **on(3))
    preempt(api, "taker", **high, **mounts, **on(3))
    remove(api, "apart", "taker")
