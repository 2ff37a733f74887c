"""An object's state in a few words, and whether that is trouble."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fakeapi.helpers import pod_state
from fakeapi.meta import conditions
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, dig, is_terminating
from fakeapi.resources.core.pod.table import status_text
from fakeapi.resources.openshift.apps import rollouts

REVISION = "deployment.kubernetes.io/revision"
_ON_ITS_WAY = ("Pending", "ContainerCreating", "PodInitializing", "Running", "Completed", "Succeeded", "Terminating")
_READY_LIKE = ("Ready", "Available", "Healthy", "Succeeded", "Established", "Synced", "Reconciled")
_FAILED_LIKE = ("Failed", "Degraded", "Stalled", "Error")
_BAD_PHASES = ("Failed", "Error", "Degraded", "Lost")


class State(NamedTuple):
    text: str = ""
    trouble: bool = False


def state_of(obj: Obj, *, built_in: bool) -> State:
    state = (_BY_KIND.get(obj["kind"], _reported) if built_in else _reported)(obj)
    if not is_terminating(obj):
        return state
    holders = obj["metadata"].get("finalizers")
    if not holders and obj["kind"] == "Namespace":
        holders = ["its contents"]
    return State(f"Terminating, held by {', '.join(holders)}", True) if holders else State("Terminating")


def pod_trouble(pod: Obj) -> str:
    """The reason why a pod does not get on, if it gives one."""
    if (conditions.of(pod, "PodScheduled") or NOTHING).get("reason") == "Unschedulable":
        return "Unschedulable"
    text = status_text(pod)
    stage = text.removeprefix("Init:")
    return "" if stage in _ON_ITS_WAY or stage[:1].isdigit() else text


def _pod(pod: Obj) -> State:
    if (trouble := pod_trouble(pod)) == "Unschedulable":
        why = dig(conditions.of(pod, "PodScheduled"), "message", default="")
        return State(f"Unschedulable: {why.partition('. ')[0]}".removesuffix(": "), True)
    if (text := status_text(pod)) == "Running" and not pod_state.is_ready(pod):
        return State("Running, not ready", True)
    return State(text, bool(trouble))


def _readiness(ready: int, wanted: int, *problems: str) -> State:
    named = [problem for problem in problems if problem]
    return State(
        ", ".join([f"{ready}/{wanted} ready" if ready or wanted else "scaled to 0", *named]),
        ready < wanted or bool(named),
    )


def _reason(obj: Obj, kind: str, status: str) -> str:
    condition = conditions.of(obj, kind) or NOTHING
    return str(condition.get("reason") or kind) if condition.get("status") == status else ""


def _workload(obj: Obj) -> State:
    problems = _reason(obj, "Progressing", "False"), _reason(obj, "ReplicaFailure", "True")
    state = _readiness(dig(obj, "status", "readyReplicas", default=0), obj["spec"].get("replicas", 0), *problems)
    return State(f"{state.text}, paused", state.trouble) if obj["spec"].get("paused") else state


def _replica_set(obj: Obj) -> State:
    state, revision = _workload(obj), annotations_of(obj).get(REVISION)
    return State(f"{state.text}, revision {revision}", state.trouble) if revision and obj["spec"]["replicas"] else state


def _replication_controller(obj: Obj) -> State:
    state, phase = _workload(obj), rollouts.phase_of(obj)
    if phase == "Failed" and rollouts.is_cancelled(obj):
        return State(f"{state.text}, rollout Cancelled", state.trouble)
    return State(f"{state.text}, rollout {phase}", state.trouble or phase == "Failed") if phase else state


def _daemon_set(obj: Obj) -> State:
    return _readiness(*(dig(obj, "status", name, default=0) for name in ("numberReady", "desiredNumberScheduled")))


def _job(job: Obj) -> State:
    if reason := _reason(job, "Failed", "True"):
        return State(f"Failed: {reason}", True)
    if conditions.is_true(job, "Complete"):
        return State("Complete")
    counts = [f"{count} {name}" for name in ("active", "succeeded", "failed") if (count := dig(job, "status", name))]
    return State("suspended" if job["spec"].get("suspend") else ", ".join(counts), bool(dig(job, "status", "failed")))


def _cron_job(obj: Obj) -> State:
    return State(obj["spec"]["schedule"] + (", suspended" if obj["spec"].get("suspend") else ""))


def _build(build: Obj) -> State:
    phase, reason = dig(build, "status", "phase", default=""), dig(build, "status", "reason")
    return State(f"{phase}: {reason}", phase != "Cancelled") if reason else State(phase, phase in _BAD_PHASES)


def _route(route: Obj) -> State:
    for ingress in dig(route, "status", "ingress", default=()):
        if (admitted := conditions.find(ingress.get("conditions"), "Admitted")) and admitted["status"] == "False":
            return State(f"not admitted: {admitted.get('reason', '')}", True)
    return State(route["spec"].get("host", ""))


def _autoscaler(obj: Obj) -> State:
    problem = _reason(obj, "AbleToScale", "False") or _reason(obj, "ScalingActive", "False")
    return State(problem, problem not in ("", "ScalingDisabled"))


def _reported(obj: Obj) -> State:
    """By the conventions that most kinds follow. A custom kind's status may have any shape."""
    listed: Any = dig(obj, "status", "conditions")
    found = (
        {str(each.get("type")): each for each in listed if isinstance(each, dict)} if isinstance(listed, list) else {}
    )
    for kind in _FAILED_LIKE:
        if str(dig(found, kind, "status")) == "True":
            return State(_explained(kind, found[kind]), True)
    for kind in _READY_LIKE:
        if kind in found:
            good = str(found[kind].get("status")) == "True"
            return State(kind) if good else State(_explained(f"not {kind}", found[kind]), True)
    phase = dig(obj, "status", "phase")
    return State(phase, phase in _BAD_PHASES) if isinstance(phase, str) else State()


def _explained(text: str, condition: Obj) -> str:
    return f"{text}: {why}" if (why := condition.get("reason") or condition.get("message")) else text


_BY_KIND: dict[str, Callable[[Obj], State]] = {
    "Pod": _pod,
    "Deployment": _workload,
    "DeploymentConfig": _workload,
    "StatefulSet": _workload,
    "ReplicaSet": _replica_set,
    "ReplicationController": _replication_controller,
    "DaemonSet": _daemon_set,
    "Job": _job,
    "CronJob": _cron_job,
    "Build": _build,
    "Route": _route,
    "HorizontalPodAutoscaler": _autoscaler,
    "PodBehavior": lambda behavior: State(f"outcome: {dig(behavior, 'spec', 'outcome', default='default')}"),
    "Service": lambda service: State(service["spec"].get("type", "")),
}
