"""A pod as `kubectl get pods` shows it."""

from collections.abc import Iterable
from typing import NamedTuple

from fakeapi.helpers.pod_state import is_finished, is_ready, is_sidecar
from fakeapi.meta import conditions, times
from fakeapi.meta.objects import NOTHING, Obj, dig, is_terminating
from fakeapi.rest.columns import AGE, NAME, Column


class _Initialization(NamedTuple):
    obstacle: str
    """What to show while the init containers are not through."""
    seen: list[Obj]
    """Their statuses, up to the one that is awaited."""
    sidecars: list[Obj]
    counts_main: bool
    """Whether the regular containers have had their turn."""


def _exit_reason(terminated: Obj) -> str:
    code = f"Signal:{terminated['signal']}" if "signal" in terminated else f"ExitCode:{terminated['exitCode']}"
    return str(terminated.get("reason", code))


def _initialization(pod: Obj) -> _Initialization:
    declared = pod["spec"].get("initContainers", ())
    sidecar_names = {container["name"] for container in declared if is_sidecar(container)}
    obstacle, seen = "", []
    for index, status in enumerate(pod["status"].get("initContainerStatuses", ())):
        seen.append(status)
        terminated, waiting = status["state"].get("terminated"), dig(status, "state", "waiting", "reason")
        if (terminated and terminated["exitCode"] == 0) or (status["name"] in sidecar_names and status.get("started")):
            continue
        progress = f"{index}/{len(declared)}" if waiting in (None, "PodInitializing") else waiting
        obstacle = f"Init:{_exit_reason(terminated) if terminated else progress}"
        break
    sidecars = [status for status in seen if status["name"] in sidecar_names]
    return _Initialization(obstacle, seen, sidecars, not obstacle or conditions.is_true(pod, "Initialized"))


def _is_serving(status: Obj) -> bool:
    state = status["state"]
    return status["ready"] and "running" in state and "terminated" not in state and not dig(state, "waiting", "reason")


def ready_text(pod: Obj) -> str:
    init, spec = _initialization(pod), pod["spec"]
    ready = sum(bool(status.get("started") and status["ready"]) for status in init.sidecars)
    if init.counts_main:
        ready += sum(map(_is_serving, pod["status"].get("containerStatuses", ())))
    return f"{ready}/{len(spec['containers']) + sum(map(is_sidecar, spec.get('initContainers', ())))}"


def status_text(pod: Obj) -> str:
    """The STATUS column: the most telling reason among the pod's and its containers'."""
    status = pod["status"]
    if is_terminating(pod) and status.get("reason") == "NodeLost":
        return "Unknown"
    if is_terminating(pod) and not is_finished(pod):
        return "Terminating"
    init = _initialization(pod)
    gated = (conditions.of(pod, "PodScheduled") or NOTHING).get("reason") == "SchedulingGated"
    text: str = init.obstacle or ("SchedulingGated" if gated else status.get("reason") or status.get("phase", ""))
    if not init.counts_main:
        return text
    statuses = status.get("containerStatuses", ())
    for container in reversed(statuses):
        if waiting := dig(container, "state", "waiting", "reason"):
            text = waiting
        elif terminated := container["state"].get("terminated"):
            text = _exit_reason(terminated)
    if text == "Completed" and any(map(_is_serving, statuses)):
        return "Running" if is_ready(pod) else "NotReady"
    return text


def restarts_text(pod: Obj, now: float) -> str:
    init = _initialization(pod)
    statuses = [*init.sidecars, *pod["status"].get("containerStatuses", ())] if init.counts_main else init.seen
    count = sum(status["restartCount"] for status in statuses)
    last = max((dig(status, "lastState", "terminated", "finishedAt", default="") for status in statuses), default="")
    return f"{count} ({times.age(last, now)} ago)" if count and last else str(count)


def _readiness_gates(pod: Obj, now: float) -> str:
    gates: Iterable[Obj] = pod["spec"].get("readinessGates", ())
    passed = [conditions.is_true(pod, gate["conditionType"]) for gate in gates]
    return f"{sum(passed)}/{len(passed)}" if passed else "<none>"


def _wide(name: str, *path: str) -> Column:
    return Column(name, lambda pod, now: dig(pod, *path) or "<none>", priority=1)


def row_conditions(pod: Obj) -> list[Obj]:
    if not is_finished(pod):
        return []
    phase = pod["status"]["phase"]
    message = "The pod has completed successfully." if phase == "Succeeded" else "The pod failed."
    return [{"type": "Completed", "status": "True", "reason": phase, "message": message}]


COLUMNS = (
    NAME,
    Column("Ready", lambda pod, now: ready_text(pod)),
    Column("Status", lambda pod, now: status_text(pod)),
    Column("Restarts", restarts_text),
    AGE,
    _wide("IP", "status", "podIP"),
    _wide("Node", "spec", "nodeName"),
    _wide("Nominated Node", "status", "nominatedNodeName"),
    Column("Readiness Gates", _readiness_gates, priority=1),
)
