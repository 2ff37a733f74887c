"""The kubelet's decision: a pod's next status.

Upstream: pkg/kubelet/kubelet_pods.go.
"""

from functools import lru_cache
from operator import itemgetter

from fakeapi.helpers.pod_state import is_sidecar
from fakeapi.meta import conditions, times
from fakeapi.meta.objects import Obj, dig, is_terminating, put

from . import dependencies
from .containers import Container
from .decision import Decision, Facts, PodEvent

STATUSES = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
_OWN_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
_RESIZE_CONDITIONS = ("PodResizePending", "PodResizeInProgress")
_NAME = itemgetter("name")
_OVERDUE = "Pod was active on the node longer than the specified deadline"
Verdict = tuple[str, str, str]
"""The status, reason and message of a condition."""
_TRUE, _FALSE = ("True", "", ""), ("False", "", "")


def decide(facts: Facts) -> Decision:
    """Decides the next status of a pod that is bound to a node and has not finished."""
    pod, decision = facts.pod, Decision(facts)
    status = decision.status = dict(pod["status"])
    groups = {group: _containers(decision, group) for group in STATUSES if group in pod["spec"]}
    inits, mains = groups.get("initContainers", []), groups["containers"]
    everyone = [container for group in groups.values() for container in group]
    is_new = "startTime" not in status
    if is_new:
        status["startTime"] = times.stamp(facts.now)
    started_at = times.parse(status["startTime"])
    deadline = pod["spec"].get("activeDeadlineSeconds")

    grace = pod["spec"].get("terminationGracePeriodSeconds", 30)
    if is_terminating(pod):
        grace = pod["metadata"].get("deletionGracePeriodSeconds", 0)
        status["phase"] = _shut_down(everyone, times.parse(pod["metadata"]["deletionTimestamp"]) - grace, grace, status)
    elif deadline is not None and decision.reached(started_at + deadline):
        decision.standing.append(PodEvent("Normal", "DeadlineExceeded", _OVERDUE))
        if _shut_down(everyone, started_at + deadline, grace, status) in ("Succeeded", "Failed"):
            status |= {"phase": "Failed", "reason": "DeadlineExceeded", "message": _OVERDUE}
    else:
        phase = _phase(inits, mains)
        if phase in ("Pending", "Running") and not is_new and _has_volumes(decision):
            _advance(inits, mains, groups.get("ephemeralContainers", []), started_at)
            phase = _phase(inits, mains)
            decision.wants_echo = not all(container.is_steady for container in everyone)
        elif phase == "Pending" and is_new:  # setting up the sandbox takes a moment, whatever follows
            decision.wants_pause, decision.wants_echo = True, False
        if phase in ("Pending", "Running") or _have_stopped(everyone, _last_exit(everyone, facts.now), grace):
            status["phase"] = phase

    for group, containers in groups.items():
        statuses = [container.status for container in containers]
        status[STATUSES[group]] = statuses if group == "initContainers" else sorted(statuses, key=_NAME)
    if "podIP" not in status and any(map(_has_left_the_queue, everyone)):
        decision.take_address()
        status |= {"podIP": facts.sandbox.address, "podIPs": [{"ip": facts.sandbox.address}]}
    status["hostIP"], status["hostIPs"] = facts.host_ip, [{"ip": facts.host_ip}]
    put(status, "observedGeneration", pod["metadata"].get("generation"))
    status["conditions"] = _conditions(facts, status, inits, mains)
    if decision.resize_refusal or decision.is_resizing:
        _report_resize(decision)
    return decision


def _containers(decision: Decision, group: str) -> list[Container]:
    pod = decision.facts.pod
    known = {status["name"]: status for status in pod["status"].get(STATUSES[group], ())}
    policy = pod["spec"]["restartPolicy"]
    if group != "containers":
        policy = "Never" if group == "ephemeralContainers" or policy == "Never" else "OnFailure"
    return [
        Container(decision, group, spec, known.get(spec["name"]), "Always" if is_sidecar(spec) else policy)
        for spec in pod["spec"][group]
    ]


def _has_volumes(decision: Decision) -> bool:
    """Volumes are mounted and devices prepared once, before the pod gets its address."""
    if "podIP" in decision.status:
        return True
    pod, find = decision.facts.pod, decision.facts.sandbox.find
    problems = list(dependencies.mount_problems(pod, find))
    decision.standing += [PodEvent("Warning", "FailedMount", problem) for problem in problems]
    if problems or dependencies.awaits_attachment(pod, find):
        return False
    if problem := dependencies.device_problem(pod, find):
        message = f"Failed to prepare dynamic resources: {problem}"
        decision.standing.append(PodEvent("Warning", "FailedPrepareDynamicResources", message))
    return not problem


def _has_left_the_queue(container: Container) -> bool:
    """Whether the kubelet has tried to start it, for which the pod needs its network."""
    state = container.status["state"]
    reason = (state.get("waiting") or state.get("terminated") or {}).get("reason")
    return reason not in ("ContainerCreating", "PodInitializing", "ContainerStatusUnknown")


def _advance(inits: list[Container], mains: list[Container], ephemerals: list[Container], since: float) -> None:
    """An init container's turn comes when the one before it is done, and stays: a sidecar may crash later on."""
    in_order = [*inits, *mains]
    for position, container in enumerate(inits):
        was_done = _is_done(container) or any(map(_has_left_the_queue, in_order[position + 1 :]))
        container.advance(since)
        if not was_done:
            break
        state = container.status["state"]
        if done_at := dig(state, "terminated", "finishedAt") or dig(state, "running", "startedAt"):
            since = times.parse(done_at)
    else:
        for container in mains:
            container.advance(since)
    for container in ephemerals:
        container.advance(since)


def _is_done(init: Container) -> bool:
    return bool(init.status.get("started")) if is_sidecar(init.spec) else init.final_code == 0


def _phase(inits: list[Container], mains: list[Container]) -> str:
    if any(container.final_code for container in inits):
        return "Failed"
    if not all(container.has_run for container in mains):
        return "Pending"
    codes = [container.final_code for container in mains]
    return "Running" if None in codes else "Failed" if any(codes) else "Succeeded"


def _last_exit(containers: list[Container], now: float) -> float:
    ends = (dig(each.status, "state", "terminated", "finishedAt") for each in containers if not is_sidecar(each.spec))
    return max(map(times.parse, filter(None, ends)), default=now)


def _have_stopped(containers: list[Container], asked_at: float, grace: int) -> bool:
    """Takes the stopping of all a step further. Sidecars are signalled last, and in reverse order."""
    sidecars = [container for container in reversed(containers) if is_sidecar(container.spec)]
    is_waiting = False
    for group in ([each for each in containers if each not in sidecars], *([each] for each in sidecars)):
        for container in group:
            container.stop(asked_at, grace, is_held=is_waiting)
        is_waiting = is_waiting or any(container.is_running for container in group)
    return not is_waiting


def _report_resize(decision: Decision) -> None:
    status, refusal = decision.status, decision.resize_refusal
    kind = "PodResizePending" if refusal else "PodResizeInProgress"
    since = dig(conditions.of(decision.facts.pod, kind), "lastTransitionTime") or times.stamp(decision.facts.now)
    condition = {"type": kind, "observedGeneration": status.get("observedGeneration", 1), "status": "True"}
    condition |= {"lastProbeTime": since, "lastTransitionTime": since, **(refusal._asdict() if refusal else {})}
    status["conditions"].insert(0, condition)


def _shut_down(containers: list[Container], asked_at: float, grace: int, status: Obj) -> str:
    """Stops what runs, and returns the phase."""
    if not _have_stopped(containers, asked_at, grace):
        return str(status.get("phase", "Pending"))
    for container in containers:
        container.abandon()
    codes = (c.status["state"]["terminated"]["exitCode"] for c in containers if c.group == "containers")
    return "Failed" if any(codes) else "Succeeded"


def _conditions(facts: Facts, status: Obj, inits: list[Container], mains: list[Container]) -> list[Obj]:
    phase, before = status["phase"], status.get("conditions", ())
    finished = phase in ("Succeeded", "Failed")
    initialized = _TRUE
    if phase == "Succeeded":
        initialized = "True", "PodCompleted", ""
    elif inits and not any(map(_has_left_the_queue, mains)):
        initialized = _all_but("ContainersNotInitialized", "incomplete", [c for c in inits if not _is_done(c)])
    if finished:
        containers_ready = ready = "False", "PodCompleted" if phase == "Succeeded" else "PodFailed", ""
    else:
        serving = [*(container for container in inits if is_sidecar(container.spec)), *mains]
        containers_ready = _all_but("ContainersNotReady", "unready", [c for c in serving if not c.status["ready"]])
        ready = _gates(facts.pod) if containers_ready == _TRUE else containers_ready
    has_network = _TRUE if "podIP" in status and not finished else _FALSE

    result, known = [], {}
    for condition in before:
        if condition["type"] in _OWN_CONDITIONS:
            known[condition["type"]] = condition
        elif condition["type"] not in _RESIZE_CONDITIONS:
            result.append(condition)
    now, generation = times.stamp(facts.now), status.get("observedGeneration", 1)
    verdicts = has_network, initialized, ready, containers_ready, _TRUE
    for kind, verdict in zip(_OWN_CONDITIONS, verdicts, strict=True):
        old = known.get(kind)
        since = old["lastTransitionTime"] if old and old["status"] == verdict[0] else now
        result.append(_condition(kind, generation, verdict, since))
    return result


@lru_cache(maxsize=256)
def _condition(kind: str, generation: int, verdict: Verdict, since: str | None) -> Obj:
    """The pods of a workload mostly have the same conditions, and so share them."""
    condition = {"type": kind, "observedGeneration": generation, "status": verdict[0], "lastProbeTime": None}
    condition["lastTransitionTime"] = since
    put(condition, "reason", verdict[1])
    put(condition, "message", verdict[2])
    return condition


def _all_but(reason: str, adjective: str, lagging: list[Container]) -> Verdict:
    if not lagging:
        return _TRUE
    return "False", reason, f"containers with {adjective} status: [{' '.join(c.spec['name'] for c in lagging)}]"


def _gates(pod: Obj) -> Verdict:
    closed = []
    for gate in pod["spec"].get("readinessGates", ()):
        kind = gate["conditionType"]
        if (condition := conditions.of(pod, kind)) is None:
            closed.append(f'corresponding condition of pod readiness gate "{kind}" does not exist.')
        elif condition["status"] != "True":
            closed.append(f'the status of pod readiness gate "{kind}" is not "True", but {condition["status"]}')
    return ("False", "ReadinessGatesNotReady", ", ".join(closed)) if closed else _TRUE
