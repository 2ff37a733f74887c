"""One container's life: waiting, running, terminated, and waiting again. Upstream: pkg/kubelet/kuberuntime."""

import re

from fakeapi.helpers.image import full_name
from fakeapi.meta import times
from fakeapi.meta.objects import Obj, dig, name_of, namespace_of, put, uid_of
from fakeapi.shell import from_shell

from . import dependencies, environment, images, volumes
from .decision import Decision, PodEvent
from .probes import prober_of
from .run import Run, last_record

BACKOFFS = (10, 20, 40, 80, 160, 300)
HEALTHY_RUN = 600
"""A run of this many seconds resets the back-off."""
SIGKILL, SIGTERM = 137, 143
LEAST_GRACE = 2
"""The seconds that a signalled process gets, however short its grace period was or is after a hook."""
_PROBES = frozenset(("startupProbe", "readinessProbe", "livenessProbe"))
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

    @property
    def is_steady(self) -> bool:
        """It is ready, and only something from outside the pod's status can change that."""
        run = self.facts.runs.get(self.spec["name"])
        if run is None or not self.status["ready"] or self.facts.exits or not _PROBES.isdisjoint(self.spec):
            return False
        return not self.decision.is_resizing and "kill" not in run.record and self._exit(run)[0] is None

    def advance(self, since: float) -> None:
        """`since` is when its turn came: when the pod started, or the init container before it was done."""
        state = self.status["state"]
        if "running" in state:
            self._run(self._time(state["running"].get("startedAt")))
        elif "waiting" in state:
            self._wait(state["waiting"], since)
        elif self._restarts_after(state["terminated"]["exitCode"]) and self.decision.paused():
            self._back_off(state["terminated"])

    def stop(
        self, asked_at: float, grace: float, why: str = "", *, is_patient: bool = False, is_held: bool = False
    ) -> None:
        """Runs its preStop hook, signals it, and kills it when the grace period ends.

        A script with no trap ignores the signal. Waiting changes nothing then, so it is a pause unless `is_patient`.
        A sidecar `is_held` while the containers that it serves still run: it is not signalled before the deadline.
        """
        if not self.is_running:
            return
        decision, run = self.decision, self._follow()
        decision.standing.append(self._note("Normal", "Killing", why or f"Stopping container {self.spec['name']}"))
        deadline = asked_at + grace
        if "signalled" not in run.record:
            if grace and run.exit_code is None and dig(self.spec, "lifecycle", "preStop"):
                if (passed := run.hook("preStop", self.facts.now)) is None and not decision.reached(deadline):
                    return
                if passed is False:
                    decision.standing.append(self._note("Warning", "FailedPreStopHook", "PreStopHook failed"))
            if is_held and not decision.reached(deadline):
                return
            is_delayed = "preStop" in run.record or self.group == "initContainers"
            run.note(signalled=self.facts.now if is_delayed else asked_at, caught=run.signal(SIGTERM - 128))
        signalled, needed = run.record["signalled"], self.script.stop_seconds
        if not run.is_followed or "stopSeconds" in self.script.overrules:
            if not grace or (decision.reached(min(signalled + needed, deadline)) and decision.paused()):
                is_late = needed and signalled + needed > deadline
                self._end(SIGKILL if is_late else 0 if self.policy == "Always" else SIGTERM)
        elif run.exit_code is not None:
            self._end(run.exit_code)
        else:
            must_wait = grace and (is_patient or run.record["caught"] or not self.facts.skips_waits)
            if decision.reached(max(deadline, signalled + LEAST_GRACE)) if must_wait else decision.paused():
                self._end(SIGKILL)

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
        image = self.spec["image"]
        if problem := images.name_problem(image):
            decision.standing.append(self._note("Warning", "InspectFailed", problem))
            decision.standing.append(self._note("Warning", "Failed", "Error: InvalidImageName"))
            self._hold("InvalidImageName", problem)
        elif not script.pullable:
            self._fail_to_pull(waiting.get("reason", ""), since + script.start_seconds)
        elif self.spec["name"] in self.facts.runs:
            self._start()
        elif problem := self._config_problem():
            decision.standing += [*self._pulled(), self._note("Warning", "Failed", f"Error: {problem}")]
            self._hold("CreateContainerConfigError", problem)
        elif decision.paused():
            self._start()

    def _config_problem(self) -> str:
        pod, spec, sandbox = self.facts.pod, self.spec, self.facts.sandbox
        if problem := dependencies.environment_problem(spec, namespace_of(pod), sandbox.find):
            return problem
        for mount in spec.get("volumeMounts", ()):
            if "subPathExpr" in mount:
                self.decision.take_address()
                version = int(pod["metadata"]["resourceVersion"])
                variables = environment.service_links(sandbox, version) | environment.declared(sandbox, spec, version)
                try:
                    environment.sub_path(mount, variables)
                except ValueError as error:
                    return str(error)
        if environment.security(pod, spec, "runAsNonRoot") and environment.security(pod, spec, "runAsUser") == 0:
            return f'container\'s runAsUser breaks non-root policy (pod: "{_place(pod)}", container: {spec["name"]})'
        return ""

    def _is_mended(self) -> bool:
        """A new image ends a back-off, and so does a change of behaviour after which it would keep running."""
        script = self.script
        keeps_running = script.exit_code is None and not script.runs_program
        course: str = last_record(self.facts.sandbox, self.spec["name"]).get("course", "")
        return (keeps_running and course != self._course()) or self.status["image"] != self.spec["image"]

    def _course(self) -> str:
        """Sums up what PodBehaviors say about the container, to notice later on that this has changed."""
        return images.digest(repr(self.script.behaviors))[:16]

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
        full = full_name(image)
        cause = self.script.pull_error or (
            f'failed to pull and unpack image "{full}": failed to resolve reference "{full}": {full}: not found'
        )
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

    def _pulled(self) -> list[PodEvent]:
        image = self.spec["image"]
        if self.spec.get("imagePullPolicy") != "Always":
            return [self._note("Normal", "Pulled", f'Container image "{image}" already present on machine')]
        return [
            self._note("Normal", "Pulling", f'Pulling image "{image}"'),
            self._note("Normal", "Pulled", f'Successfully pulled image "{image}" in 0s (0s including waiting)'),
        ]

    def _run_of(self, restarts: int, started_at: float) -> Run:
        name, runs = self.spec["name"], self.facts.runs
        if (run := runs.get(name)) is None or run.restarts != restarts:
            if run is not None:
                run.close()
            self.decision.take_address()
            run = runs[name] = Run(self.facts.sandbox, self.spec, self.script, restarts)
        run.follow(self.script, started_at)
        return run

    def _follow(self) -> Run:
        return self._run_of(self.status["restartCount"], self._time(self.status["state"]["running"].get("startedAt")))

    def _start(self) -> None:
        """The container counts as running only when its postStart hook is done."""
        name, image, now = self.spec["name"], self.spec["image"], self.facts.now
        restarts = self.status["restartCount"] + self.has_run
        run = self._run_of(restarts, now)
        if run.is_new:
            run.is_new = False
            self.decision.events += self._pulled()
            self._say("Normal", "Created", f"Created container: {name}")
            if problem := run.record.get("startError"):
                self._say("Warning", "Failed", f"Error: {problem}")
            else:
                self._say("Normal", "Started", f"Started container {name}")
        if run.exit_code is None and dig(self.spec, "lifecycle", "postStart"):
            if (passed := run.hook("postStart", now)) is None:
                return
            if not passed and "outcome" not in self.script.overrules:
                self._say("Warning", "FailedPostStartHook", "PostStartHook failed")
                self._kill(run, "FailedPostStartHook")
        unprobed = "startupProbe" not in self.spec and "readinessProbe" not in self.spec
        self.status = self.status | {
            "state": {"running": {"startedAt": times.stamp(now)}},
            "ready": unprobed and self._can_be_ready(run) and not self.script.ready_seconds,
            "restartCount": restarts,
            "image": image,
            "imageID": images.image_id(image),
            "containerID": f"containerd://{images.digest(f'{uid_of(self.facts.pod)}/{name}/{restarts}')}",
            "started": "startupProbe" not in self.spec and "kill" not in run.record,
        }
        self._allocate()

    def _allocate(self) -> None:
        self.status = self.status | {"resources": self.spec["resources"]}
        put(self.status, "allocatedResources", self.spec["resources"].get("requests"))

    def _kill(self, run: Run, why: str, grace: int | None = None, *, to_replace: bool = False) -> None:
        """Begins to stop a container of a pod that goes on. One that is to be replaced starts again at once."""
        grace = self.facts.pod["spec"].get("terminationGracePeriodSeconds", 30) if grace is None else grace
        if "kill" not in run.record:
            run.note(kill=(self.facts.now, grace, why, to_replace))

    def _run(self, started_at: float) -> None:
        decision, status, run = self.decision, self.status, self._follow()
        if status["image"] != self.spec["image"]:
            self._kill(run, f"Container {self.spec['name']} definition changed, will be restarted", to_replace=True)
        if "kill" not in run.record:
            code, after = self._exit(run)
            if (own := self.facts.exits.get(status.get("containerID", ""))) is not None:
                self._end(own)
            elif code is not None and decision.reached(started_at + after) and decision.paused():
                self._end(code, "OOMKilled" if self.script.out_of_memory else "")
            else:
                self._probe(run, started_at)
                if status.get("resources") != self.spec["resources"]:
                    self._resize(run)
        if "kill" in run.record:
            asked_at, grace, why, to_replace = run.record["kill"]
            self.stop(asked_at, grace, why, is_patient=not to_replace)
            if to_replace and not self.is_running:
                self._requeue({"reason": "ContainerCreating"})

    def _exit(self, run: Run) -> tuple[int | None, float]:
        """Returns the code with which it exits by itself, as far as that is known, and how long after its start."""
        script = self.script
        if script.is_told_to_exit:
            keeps_own = script.command and "exitCode" not in script.overrules
            return run.exit_code or 0 if keeps_own else script.exit_code, script.run_seconds
        return run.exit_code if run.is_followed else script.exit_code, 0

    def _resize(self, run: Run) -> None:
        decision, old, new = self.decision, self.status.get("resources", {}), self.spec["resources"]
        decision.resize_refusal = decision.resize_refusal or self.facts.resize_refusal()
        decision.is_resizing = decision.resize_refusal is None
        if not decision.is_resizing or not decision.paused():
            return
        restarting = [
            rule["resourceName"] for rule in self.spec.get("resizePolicy", ()) if rule["restartPolicy"] != "NotRequired"
        ]
        if any(dig(old, part, name) != dig(new, part, name) for name in restarting for part in ("requests", "limits")):
            self._kill(run, f"Container {self.spec['name']} resize requires restart", to_replace=True)
        else:
            self._allocate()
            decision.is_resizing = False

    def _probe(self, run: Run, started_at: float) -> None:
        decision, status = self.decision, self.status
        if not self.script.gets_ready:
            decision.standing.append(self._note("Warning", "Unhealthy", "Readiness probe failed: connection refused"))
        started = bool(status.get("started")) or self._passes(run, "startup", started_at, so_far=False)
        if started:
            self._passes(run, "liveness", started_at, so_far=True)
        ready = (
            started
            and self._can_be_ready(run, stays=status["ready"])
            and self._passes(run, "readiness", started_at, so_far=status["ready"])
            and (status["ready"] or decision.reached(started_at + self.script.ready_seconds))
        )
        if (ready, started) != (status["ready"], status.get("started")) and decision.paused():
            self.status = status | {"ready": ready, "started": started}

    def _passes(self, run: Run, kind: str, started_at: float, *, so_far: bool) -> bool:
        """Polls one kind of probe, and has the container killed if that is the verdict."""
        if (probe := self.spec.get(f"{kind}Probe")) is None:
            return True
        if (prober := prober_of(run, kind, started_at, passes=so_far)) is None:
            run.probes.pop(kind, None)
            return (
                so_far
                or self.facts.skips_waits
                or self.decision.reached(started_at + probe.get("initialDelaySeconds", 0))
            )
        if (complaint := prober.poll(self.decision)) is not None:
            self._say("Warning", "Unhealthy", complaint)
        if prober.verdict is False and kind != "readiness":
            afterwards = ", will be restarted" * (self.policy != "Never")
            why = f"Container {self.spec['name']} failed {kind} probe{afterwards}"
            others = (each["name"] for each in self.facts.pod["spec"]["containers"] if each is not self.spec)
            if self.policy == "Never" and self.facts.runs.keys().isdisjoint(others):
                self._kill(run, "")  # nothing is left to keep, so the kubelet stops the whole pod
            else:
                self._kill(run, why, probe.get("terminationGracePeriodSeconds"))
        return bool(prober.verdict)

    def _can_be_ready(self, run: Run, *, stays: bool = False) -> bool:
        """One that crashes at once is never seen ready, so that it cannot carry a rollout forward."""
        if self.group != "containers" and self.policy != "Always":
            return False
        code, after = self._exit(run)
        at_once = code is not None and not after and self._restarts_after(code) and not stays
        return self.script.gets_ready and not at_once and "kill" not in run.record

    def _message(self, run: Run, code: int) -> str:
        """Returns the termination message: the end of its file, or as the policy says, of the log."""
        sandbox = self.facts.sandbox
        message = run.record.get("startError") or from_shell(volumes.termination_message(sandbox, self.spec)[-4096:])
        if message or not code or self.spec.get("terminationMessagePolicy") != "FallbackToLogsOnError":
            return str(message)
        lines = sandbox.api.logs.read(sandbox.uid, f"{self.spec['name']}/{run.restarts}")
        return "".join(line.text + line.end for line in lines[-80:])[-2048:]

    def _end(self, code: int, reason: str = "") -> None:
        run = self.facts.runs.pop(self.spec["name"])
        run.close()
        if isinstance(run.record.get("preStop"), dict) and "exec" in self.spec["lifecycle"]["preStop"]:
            self._say("Warning", "FailedPreStopHook", "PreStopHook failed")  # it dies with the container
        script = self.script
        is_assumed = not (run.is_followed or script.is_told_to_exit or script.runs_program or script.serves_program)
        if is_assumed and "signalled" not in run.record and not run.record["assumed"]:
            run.note(assumed="it runs the image's own command")
        run.note(course=self._course(), shell=None)
        ended = {
            "exitCode": code,
            "reason": reason or ("StartError" if "startError" in run.record else "Error" if code else "Completed"),
            "startedAt": self.status["state"]["running"].get("startedAt"),
            "finishedAt": times.stamp(self.facts.now),
        }
        put(ended, "message", self._message(run, code))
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
        name, place = self.spec["name"], _place(self.facts.pod)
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


def _place(pod: Obj) -> str:
    return f"{name_of(pod)}_{namespace_of(pod)}({uid_of(pod)})"
