"""Views of what controllers do that leave out the accidents of their timing."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance.client import Obj
from conformance.harness.kinds import DEPLOYMENTS, EVENTS, PODS, REPLICA_SETS, Kind
from conformance.harness.manifests import merged
from conformance.harness.recorder import Recorder
from conformance.harness.watch import Watch


def condition(obj: Obj, type: str) -> Obj:
    """The condition of that type, or an empty dict."""
    return next((each for each in obj.get("status", {}).get("conditions", []) if each["type"] == type), {})


def is_ready(pod: Obj) -> bool:
    return condition(pod, "Ready").get("status") == "True" and "deletionTimestamp" not in pod["metadata"]


def is_observed(obj: Obj) -> bool:
    return bool(obj.get("status", {}).get("observedGeneration") == obj["metadata"]["generation"])


def is_rolled_out(workload: Obj) -> bool:
    """Whether a Deployment, StatefulSet, DaemonSet, ReplicaSet or ReplicationController has just the pods it wants."""
    if not is_observed(workload):
        return False
    kind, status = workload["kind"], workload["status"]
    if kind == "DaemonSet":
        wanted = status["desiredNumberScheduled"]
        counts = ["currentNumberScheduled", "updatedNumberScheduled", "numberAvailable"]
    else:
        wanted = workload["spec"]["replicas"]
        counts = ["replicas", "availableReplicas", *(["updatedReplicas"] * (kind in ("Deployment", "StatefulSet")))]
    if kind == "Deployment" and not workload["spec"].get("paused"):
        progressing = condition(workload, "Progressing")
        if progressing and progressing["reason"] != "NewReplicaSetAvailable":
            return False
    return all(status.get(count, 0) == wanted for count in counts)


def rolled_out(api: Recorder, name: str, kind: Kind = DEPLOYMENTS, extra: float = 0) -> Obj:
    return api.wait(kind, name, is_rolled_out, extra)


def stable(obj: Obj) -> Obj:
    """An object without the traces of who wrote it when: its version, managedFields and the order of its conditions."""
    view = merged(obj, {"metadata": {"resourceVersion": None, "managedFields": None}})
    if conditions := obj.get("status", {}).get("conditions"):
        view = merged(view, {"status": {"conditions": sorted(conditions, key=lambda each: each["type"])}})
    return view


def pod_summary(pod: Obj) -> Obj:
    """What a controller decided about a pod, and how it fares. Which node it is on is left out, being random."""
    return {
        "metadata": stable(pod)["metadata"],
        "images": [container["image"] for container in pod["spec"]["containers"]],
        "scheduled": "nodeName" in pod["spec"],
        "phase": pod["status"]["phase"],
        "ready": is_ready(pod),
    }


def note_workload(api: Recorder, name: str, kind: Kind = DEPLOYMENTS) -> None:
    """Record a workload at rest: itself, a Deployment's ReplicaSets, and the pods labelled `app=name`."""
    labels = f"app={name}"
    pods = api.wait_items(PODS, lambda pods: not any("deletionTimestamp" in p["metadata"] for p in pods), labels=labels)
    api.note(f"{kind.plural}/{name}", stable(api.wait(kind, name, is_observed)))
    if kind == DEPLOYMENTS:
        replica_sets = api.wait_items(REPLICA_SETS, lambda sets: all(map(is_observed, sets)), labels=labels)
        api.note(f"replicasets of {name}", [stable(each) for each in replica_sets])
    api.note(f"pods of {name}", [pod_summary(each) for each in pods])


def note_events(api: Recorder, kind: Kind, name: str, until: Sequence[str], messages: bool = False) -> None:
    """Record the distinct events of an object. Events lag, so first wait for every reason in `until`."""
    fields = f"involvedObject.kind={kind.kind},involvedObject.name={name}"
    events = api.wait_items(EVENTS, lambda events: {each["reason"] for each in events} >= set(until), fields=fields)
    shown = ("type", "reason", "message") if messages else ("type", "reason")
    lines = (" ".join(event.get(field, "") for field in shown) for event in events)  # names sort by time
    api.note(f"events of {kind.plural}/{name}", list(dict.fromkeys(lines)) if messages else set(lines))


@dataclass
class Bounds:
    """The extremes that a rollout passed through. Terminating pods do not count."""

    most_desired: int = 0  # the sum of the ReplicaSets' spec.replicas
    fewest_desired: int = 0
    most_pods: int = 0
    fewest_ready: int = 0


@contextlib.contextmanager
def bounds(api: Recorder, app: str, sets: Kind = REPLICA_SETS) -> Iterator[Bounds]:
    """Follow the pods and ReplicaSets labelled `app` through a `with` block, after which the result is filled in."""
    result = Bounds()
    with _history(api, PODS, f"app={app}") as pods, _history(api, sets, f"app={app}") as replica_sets:
        yield result
    desired = [sum(each["spec"]["replicas"] for each in state) for state in replica_sets]
    result.most_desired, result.fewest_desired = max(desired), min(desired)
    result.most_pods = max(sum("deletionTimestamp" not in pod["metadata"] for pod in state) for state in pods)
    result.fewest_ready = min(sum(map(is_ready, state)) for state in pods)


@contextlib.contextmanager
def _history(api: Recorder, kind: Kind, labels: str) -> Iterator[list[list[Obj]]]:
    """Every state that the matching objects pass through during a `with` block."""
    first = api.quiet.list(kind, labels=labels).body
    states = [first["items"]]
    with api.quiet.watch(kind, first["metadata"]["resourceVersion"], labels=labels) as watch:
        yield states
        last = _versions(api.items(kind, labels=labels))
        while _versions(states[-1]) != last:
            states.append(_after_next_event(states[-1], watch))


def _versions(objects: list[Obj]) -> set[str]:
    return {each["metadata"]["resourceVersion"] for each in objects}


def _after_next_event(state: list[Obj], watch: Watch) -> list[Obj]:
    [event] = watch.take(1)
    others = [each for each in state if each["metadata"]["uid"] != event["object"]["metadata"]["uid"]]
    return others if event["type"] == "DELETED" else [*others, event["object"]]
