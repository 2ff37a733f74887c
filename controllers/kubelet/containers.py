"""One container's life: waiting, running, terminated, and waiting again. Upstream: pkg/kubelet/kuberuntime."""

import hashlib
import re
from functools import lru_cache

from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig, name_of, namespace_of, put, uid_of

from . import dependencies
from .decision import Decision, PodEvent

BACKOFFS = (10, 20, 40, 80, 160, 300)
HEALTHY_RUN = 600
"""A run of this many seconds resets the back-off."""
SIGKILL, SIGTERM = 137, 143
_UNKNOWN = {
    "exitCode": SIGKILL,
    "reason": "ContainerStatusUnknown",
    "message": "The container could not be located when the pod was terminated",
    "startedAt": None,
    "finishedAt": None,
}


class Container:
    """Takes a container's `status` at most one step further, so that a watcher sees every state."""

    __slots__ = ("decision", "facts", "group", "policy", "script", "spec", "status")

    def __init__(self, decision: Decision, group: str, spec: Obj, status: Obj | None, policy: str) -> None:
        self.decision, self.facts = decision, decision.facts
        self.group, self.spec, self.policy = group, spec, policy
        self.script = self.facts.scripts[spec["name"]]
        self.status = status if status and status["state"] else self._first_status()

    @property
    def is_running(self) -> bool:
        return "running" in self.status["state"]

    @property
    def has_run(self) -> bool:
        return "waiting" not in self.status["state"] or "terminated" in self.status["lastState"]

    @property
    def final_code(self) -> int | None:
        """The container's exit code, once it has ended and will not be restarted."""
        code: int | None = self.status["state"].get("terminated", {}).get("exitCode")
        return None if code is None or self._restarts_after(code) else code

    def advance(self, since: float) -> None:
        """`since` is when its turn came: when the pod started, or the init container before it was done."""
        state = self.status["state"]
        if "running" in state:
            self._run(self._time(state["running"].get("startedAt")))
        elif "waiting" in state:
            self._wait(state["waiting"], since)
        elif self._restarts_after(state["terminated"]["exitCode"]) and self.decision.paused():
            self._back_off(state["terminated"])

    def stop(self, asked_at: float, grace: float) -> None:
        """Signals it, and kills it when the grace period ends."""
        if not self.is_running:
            return
        self.decision.standing.append(self._note("Normal", "Killing", f"Stopping container {self.spec['name']}"))
        needed = self.script.stop_seconds
        if not grace or (self.decision.reached(asked_at + min(needed, grace)) and self.decision.paused()):
            self._end(SIGKILL if needed > grace else 0 if self.policy == "Always" else SIGTERM)

    def abandon(self) -> None:
        """The pod has ended while this container waited."""
        if "waiting" in self.status["state"]:
            last = self.status["lastState"] or {"terminated": _UNKNOWN}
            self.status = self.status | {"state": last, "lastState": {}}

    def _first_status(self) -> Obj:
        reason = "PodInitializing" if "initContainers" in self.facts.pod["spec"] else "ContainerCreating"
        status = {
            "name": self.spec["name"],
            "state": {"waiting": {"reason": reason}},
            "lastState": {},
            "ready": False,
            "restartCount": 0,
            "image": self.spec["image"],
            "imageID": "",
            "started": False,
        }
        put(status, "volumeMounts", [_mount_status(mount) for mount in self.spec.get("volumeMounts", ())])
        return status

    def _wait(self, waiting: Obj, since: float) -> None:
        decision, script = self.decision, self.script
        if waiting.get("reason") == "CrashLoopBackOff":
            if not (self._is_mended() or decision.reached(self._restart_time(waiting))):
                return
        elif not self.has_run and not decision.reached(since + script.start_seconds):
            return
        if not script.pullable:
            self._fail_to_pull(waiting.get("reason", ""), since + script.start_seconds)
        elif problem := dependencies.environment_problem(self.spec, namespace_of(self.facts.pod), self.facts.find):
            decision.standing.append(self._note("Warning", "Failed", f"Error: {problem}"))
            self._hold("CreateContainerConfigError", problem)
        elif decision.paused():
            self._start()

    def _is_mended(self) -> bool:
        """A new image ends a back-off, and so does a change of behaviour after which it would keep running."""
        keeps_running = self.script.exit_code is None and not self.script.runs_program
        return keeps_running or self.status["image"] != self.spec["image"]

    def _restart_time(self, waiting: Obj) -> float:
        delay = re.match(r"back-off ((?:\d+m)?\d+s) ", waiting.get("message", ""))
        ended = self._time(dig(self.status, "lastState", "terminated", "finishedAt"))
        return ended + times.parse_duration(delay[1]) if delay else 0

    def _fail_to_pull(self, reason: str, first_attempt: float) -> None:
        decision, image = self.decision, self.spec["image"]
        if self.spec.get("imagePullPolicy") == "Never":
            absent = f'Container image "{image}" is not present with pull policy of Never'
            decision.standing.append(self._note("Warning", "ErrImageNeverPull", absent))
            self._hold("ErrImageNeverPull", absent)
            return
        full = _full_name(image)
        cause = f'failed to pull and unpack image "{full}": failed to resolve reference "{full}": {full}: not found'
        if reason == "ImagePullBackOff" and self.status["image"] == image:
            if decision.reached(_next_pull(first_attempt, self.facts.last_look)):
                self._attempt_pull(cause)
        elif decision.paused():
            if reason != "ErrImagePull":
                self._attempt_pull(cause)
                return
            self._say("Normal", "BackOff", f'Back-off pulling image "{image}"')
            self._say("Warning", "Failed", "Error: ImagePullBackOff")
            self._hold("ImagePullBackOff", f'Back-off pulling image "{image}": ErrImagePull: {cause}')

    def _attempt_pull(self, cause: str) -> None:
        image = self.spec["image"]
        self._say("Normal", "Pulling", f'Pulling image "{image}"')
        self._say("Warning", "Failed", f'Failed to pull image "{image}": {cause}')
        self._say("Warning", "Failed", "Error: ErrImagePull")
        self._hold("ErrImagePull", cause)

    def _hold(self, reason: str, message: str) -> None:
        waiting = {"reason": reason, "message": message}
        self.status = self.status | {"state": {"waiting": waiting}, "image": self.spec["image"]}

    def _start(self) -> None:
        name, image, now = self.spec["name"], self.spec["image"], self.facts.now
        if self.spec.get("imagePullPolicy") == "Always":
            self._say("Normal", "Pulling", f'Pulling image "{image}"')
            self._say("Normal", "Pulled", f'Successfully pulled image "{image}" in 0s (0s including waiting)')
        else:
            self._say("Normal", "Pulled", f'Container image "{image}" already present on machine')
        self._say("Normal", "Created", f"Created container: {name}")
        self._say("Normal", "Started", f"Started container {name}")
        restarts = self.status["restartCount"] + self.has_run
        unprobed = "startupProbe" not in self.spec and "readinessProbe" not in self.spec
        self.status = self.status | {
            "state": {"running": {"startedAt": times.stamp(now)}},
            "ready": unprobed and self._can_be_ready() and not self.script.ready_seconds,
            "restartCount": restarts,
            "image": image,
            "imageID": _image_id(image),
            "containerID": f"containerd://{_digest(f'{uid_of(self.facts.pod)}/{name}/{restarts}')}",
            "started": "startupProbe" not in self.spec,
        }
        self._allocate()

    def _allocate(self) -> None:
        self.status = self.status | {"resources": self.spec["resources"]}
        put(self.status, "allocatedResources", self.spec["resources"].get("requests"))

    def _run(self, started_at: float) -> None:
        decision, script, status = self.decision, self.script, self.status
        if status["image"] != self.spec["image"]:
            self._say("Normal", "Killing", f"Container {self.spec['name']} definition changed, will be restarted")
            self._end(0)
            self._requeue({"reason": "ContainerCreating"})
        elif (code := self.facts.exits.get(status.get("containerID", ""))) is not None:
            self._end(code)
        elif script.exit_code is not None and decision.reached(started_at + script.run_seconds) and decision.paused():
            self._end(script.exit_code, "OOMKilled" if script.out_of_memory else "")
        else:
            self._probe(started_at)
            if status.get("resources") != self.spec["resources"]:
                self._allocate()

    def _probe(self, started_at: float) -> None:
        decision, status = self.decision, self.status
        if not self.script.gets_ready:
            decision.standing.append(self._note("Warning", "Unhealthy", "Readiness probe failed: connection refused"))
        ready = self._can_be_ready() and (status["ready"] or decision.reached(started_at + self.script.ready_seconds))
        if (ready != status["ready"] or not status.get("started")) and decision.paused():
            self.status = status | {"ready": ready, "started": True}

    def _can_be_ready(self) -> bool:
        """One that crashes at once is never seen ready, so that it cannot carry a rollout forward."""
        script = self.script
        if self.group != "containers" and self.policy != "Always":
            return False
        at_once = script.exit_code is not None and not script.run_seconds and self._restarts_after(script.exit_code)
        return script.gets_ready and not at_once

    def _end(self, code: int, reason: str = "") -> None:
        ended = {
            "exitCode": code,
            "reason": reason or ("Error" if code else "Completed"),
            "startedAt": self.status["state"]["running"].get("startedAt"),
            "finishedAt": times.stamp(self.facts.now),
        }
        put(ended, "containerID", self.status.get("containerID"))
        done_initializing = self.group == "initContainers" and self.policy != "Always" and not code
        self.status = self.status | {"state": {"terminated": ended}, "ready": done_initializing, "started": False}

    def _back_off(self, ended: Obj) -> None:
        """The first restart is immediate. After that, each wait is one step longer than the last one was."""
        started_at, before = self._time(ended["startedAt"]), self.status["lastState"].get("terminated")
        if before is None or self._time(ended["finishedAt"]) - started_at >= HEALTHY_RUN:
            self._requeue({"reason": "ContainerCreating"})
            self._wait(self.status["state"]["waiting"], started_at)
            return
        waited = started_at - self._time(before["finishedAt"])
        delay = times.duration(next((step for step in BACKOFFS if step > waited), BACKOFFS[-1]))
        name, pod = self.spec["name"], self.facts.pod
        place = f"{name_of(pod)}_{namespace_of(pod)}({uid_of(pod)})"
        self._say("Warning", "BackOff", f"Back-off restarting failed container {name} in pod {place}")
        message = f"back-off {delay} restarting failed container={name} pod={place}"
        self._requeue({"reason": "CrashLoopBackOff", "message": message})

    def _requeue(self, waiting: Obj) -> None:
        self.status = self.status | {"state": {"waiting": waiting}, "lastState": self.status["state"], "ready": False}

    def _restarts_after(self, code: int) -> bool:
        return self.policy == "Always" or (self.policy == "OnFailure" and code != 0)

    def _time(self, stamp: str | None) -> float:
        """A status that someone else wrote may lack its times."""
        return times.parse(stamp or self.facts.pod["metadata"]["creationTimestamp"])

    def _note(self, kind: str, reason: str, message: str) -> PodEvent:
        return PodEvent(kind, reason, message, f"spec.{self.group}{{{self.spec['name']}}}")

    def _say(self, kind: str, reason: str, message: str) -> None:
        self.decision.events.append(self._note(kind, reason, message))


def _next_pull(first_attempt: float, after: float) -> float:
    when = first_attempt
    for step in BACKOFFS:
        if (when := when + step) > after:
            return when
    return when + BACKOFFS[-1] * (1 + (after - when) // BACKOFFS[-1])


def _mount_status(mount: Obj) -> Obj:
    status = {"name": mount["name"], "mountPath": mount["mountPath"]}
    if mount.get("readOnly"):
        recursive = "Disabled" if mount.get("recursiveReadOnly", "Disabled") == "Disabled" else "Enabled"
        status |= {"readOnly": True, "recursiveReadOnly": recursive}
    return status


def _full_name(image: str) -> str:
    """`nginx` is `docker.io/library/nginx:latest`."""
    host, slash, _ = image.partition("/")
    if not slash:
        image = f"docker.io/library/{image}"
    elif "." not in host and ":" not in host and host != "localhost":
        image = f"docker.io/{image}"
    return image if ":" in image.rpartition("/")[2] else f"{image}:latest"


@lru_cache(maxsize=256)
def _image_id(image: str) -> str:
    name, _, digest = _full_name(image).partition("@")
    return f"{re.sub(r':[^:/]*$', '', name)}@{digest or 'sha256:' + _digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
