"""The kubelet of every node. It writes what `pod_status` decides, and keeps what is under way in each pod.

Upstream: pkg/kubelet/kubelet.go.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

from fakeapi.helpers.node import failure_of
from fakeapi.helpers.pod_state import by_node, is_finished
from fakeapi.meta import times
from fakeapi.meta.clock import Timer
from fakeapi.meta.objects import Key, Obj, controller_of, is_terminating, key_of, name_of, uid_of
from fakeapi.resources.core.node import NODES
from fakeapi.resources.core.pod.containerlog import stream_name
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.simulation.matching import answer, newest_first
from fakeapi.resources.simulation.podbehavior import POD_BEHAVIORS
from fakeapi.rest.draft import Canonical
from fakeapi.rest.exec_handlers import Stdio
from fakeapi.runtime.client import Client
from fakeapi.runtime.context import Context
from fakeapi.runtime.controller import Controller
from fakeapi.runtime.program import Process, Program
from fakeapi.store.indexes import by_owner
from fakeapi.store.logs import MAX_LINES

from . import admission
from .behaviors import Script, scripts_for
from .creates import create_all
from .decision import Decision, Facts, PodEvent
from .images import image_id
from .ipam import PodAddresses, host_address
from .pod_status import STATUSES, decide
from .run import Run
from .sandbox import SOURCES, Readers, Sandbox

MOMENT = 0.3
"""The nominal seconds that a container takes to start, to pass a probe or to stop."""
_REJECTED = "Pod was rejected: "
_LONGEST_ROUND = 3600
ImageRegistry = Callable[[Client, Obj, str], str]
"""Returns why a pod cannot pull an image, or nothing."""


@dataclass(slots=True)
class _Worker:
    """What is under way for one pod. Losing it costs a repeated pause, Event or run of a program, and no more."""

    uid: str
    last_look: float
    sandbox: Sandbox
    pause: Timer | None = None
    rested: bool = False
    standing: Sequence[PodEvent] = ()
    scripts: dict[str, Script] | None = None
    """They hold until the pod's spec, its labels, its annotations or a PodBehavior change."""
    runs: dict[str, Run] = field(default_factory=dict)
    process: Process | None = None
    exits: dict[str, int] = field(default_factory=dict)


class Kubelet(Controller):
    name = component = manager = "kubelet"
    resource = PODS
    programs: ClassVar[Sequence[Program]] = ()
    registries: ClassVar[Sequence[ImageRegistry]] = ()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._workers: dict[Key, _Worker] = {}
        self._readers: Readers = {}
        self._deferred: dict[Key, None] = {}
        """The pods whose resize waits for room."""
        self._unechoed: Key | None = None
        """The pod whose status is being written, if that needs no further look."""
        self._behaviors: list[Obj] | None = None
        self._addresses = PodAddresses(self.api.table(PODS))
        self._logs = self.api.logs

    def start(self) -> None:
        super().start()
        self.api.exec_handlers.kubelet = self
        self.watch(POD_BEHAVIORS, self._behavior_changed)
        self.watch(NODES, self._node_changed)
        for kind, resource in SOURCES.items():
            self.watch(resource, partial(self._source_changed, kind))

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        pod = new or old
        return (key,) if pod and "nodeName" in pod["spec"] and (key := key_of(pod)) != self._unechoed else ()

    def _behavior_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        self._behaviors = None
        for worker in self._workers.values():
            worker.scripts = None
            worker.sandbox.changed()
        return list(self._workers)

    def _node_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        node = new or old
        if node is None or (old and new and failure_of(old) == failure_of(new)):
            return ()
        return [key_of(pod) for pod in self.api.lookup(PODS, by_node, name_of(node))]

    def _source_changed(self, kind: str, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        readers = self._readers.get((kind, key_of(new or old or {})), ())
        for sandbox in readers:
            sandbox.changed()
        return [sandbox.key for sandbox in readers]

    def _run_of(self, pod: Obj, container: str) -> Run | None:
        worker = self._workers.get(key_of(pod))
        return worker.runs.get(container) if worker is not None and worker.uid == uid_of(pod) else None

    def environment(self, pod: Obj, container: str) -> dict[str, str]:
        run = self._run_of(pod, container)
        return {} if run is None else run.variables()

    def read_file(self, pod: Obj, container: str, path: str) -> bytes | None:
        run = self._run_of(pod, container)
        return None if run is None else run.read_file(path)

    async def connect(self, pod: Obj, container: str, command: Sequence[str] | None, stdio: Stdio) -> int | None:
        from . import streaming

        if (run := self._run_of(pod, container)) is None:
            return None
        return await (streaming.attach(run, stdio) if command is None else streaming.execute(run, command, stdio))

    async def reconcile(self, key: Key) -> None:
        pod = self.api.find(PODS, key)
        node = pod and self.api.find(NODES, ("", pod["spec"].get("nodeName", "")))
        if not pod or not node or failure_of(node):
            self._forget(key)
        elif not is_finished(pod):
            if not await self._rejects(pod, node):
                await self._sync(key, pod, node)
        else:
            self._forget(key)
            if pod["metadata"].get("deletionGracePeriodSeconds"):
                await self.api.delete(PODS, pod, grace_period=0, propagation=None)

    def _neighbours(self, node: Obj) -> list[Obj]:
        return self.api.lookup(PODS, by_node, name_of(node))

    async def _rejects(self, pod: Obj, node: Obj) -> bool:
        if "startTime" in pod["status"] or is_terminating(pod):
            return False
        if (refusal := admission.refusal(pod, node, partial(self._neighbours, node))) is None:
            return False
        if (due := self._rejection_time(pod)) > self.clock.now():
            self.enqueue_at(key_of(pod), due)
            return True
        status = {"phase": "Failed", "reason": refusal.reason, "message": _REJECTED + refusal.message}
        status |= {"startTime": self.clock.stamp(), "observedGeneration": pod["metadata"].get("generation")}
        await self.api.set_status(PODS, pod, pod["status"] | status)
        self.events._replace(host=name_of(node)).warning(pod, *refusal)
        return True

    def _rejection_time(self, pod: Obj) -> float:
        """A controller replaces a rejected pod at once, for ever. Rounds grow longer, so the cluster settles."""
        if (owner := controller_of(pod)) is None:
            return 0
        rejected = [
            times.parse(each["status"]["startTime"])
            for each in self.api.lookup(PODS, by_owner, owner["uid"])
            if each["status"].get("message", "").startswith(_REJECTED) and "startTime" in each["status"]
        ]
        born = times.parse(pod["metadata"]["creationTimestamp"])
        return born + min(max(born - min(rejected, default=born), 1), _LONGEST_ROUND)

    async def _sync(self, key: Key, pod: Obj, node: Obj) -> None:
        now = self.clock.now()
        if (worker := self._workers.get(key)) is None or worker.uid != uid_of(pod):
            self._forget(key)
            worker = self._workers[key] = _Worker(uid_of(pod), now, Sandbox(self, self._readers, pod, node))
        sandbox = worker.sandbox
        if sandbox.pod["spec"] is not pod["spec"] or self.context.settings.guarded_registry:
            worker.scripts = None  # a registry's answer depends on far more than the pod
        before, meta, sandbox.pod, sandbox.node = sandbox.pod["metadata"], pod["metadata"], pod, node
        if before.get("labels") != meta.get("labels") or before.get("annotations") != meta.get("annotations"):
            worker.scripts = None
            sandbox.changed()
        program = next((program for program in self.programs if program.matches(pod)), None)
        if worker.scripts is None or program is not None:
            worker.scripts = self._scripts(pod, program)
        facts = Facts(
            pod,
            worker.scripts,
            now,
            worker.last_look,
            worker.rested,
            worker.exits,
            sandbox,
            worker.runs,
            self.context.settings.pace == "instant",
            lambda: admission.resize_refusal(pod, node, self._neighbours(node)),
            host_address(node),
            partial(self._addresses.take, node),
        )
        decision = decide(facts)
        written = pod if decision.status == pod["status"] else await self._write_status(key, pod, decision)
        if worker.uid not in self.api.places:
            return
        self._report(written, worker, decision)
        self._write_logs(written, facts)
        if program is not None or worker.process is not None:
            self._tend_program(written, worker, program, decision)
        self._plan_next_look(key, worker, decision)
        if self._behaviors:
            await self._create_objects(written, worker)

    async def _write_status(self, key: Key, pod: Obj, decision: Decision) -> Obj:
        """A write by another just before it is not lost with its echo: that makes ours a conflict."""
        body = Canonical(pod, status=decision.status)
        self._unechoed = None if decision.wants_echo else key
        try:
            written = await self.api.update(PODS, body, "status")
        finally:
            self._unechoed = None
        if not decision.wants_echo and written["status"] != decision.status:  # a webhook has changed it
            self.enqueue(key)
        return written

    def _scripts(self, pod: Obj, program: Program | None) -> dict[str, Script]:
        scripts = scripts_for(pod, self._newest_behaviors(), program)
        if installed := [each for each in self.programs if each.installed_in(pod)]:
            scripts = {name: script._replace(installed=installed) for name, script in scripts.items()}
        for registry in self.registries if self.context.settings.guarded_registry else ():
            for container in _to_pull(pod):
                if problem := registry(self.api, pod, container["image"]):
                    scripts[container["name"]] = scripts[container["name"]]._replace(pullable=False, pull_error=problem)
        return scripts

    async def _create_objects(self, pod: Obj, worker: _Worker) -> None:
        """A container whose objects are refused logs why, and exits with 1."""
        for name, run in list(worker.runs.items()):
            manifests = answer(run.script.behaviors, "creates")
            if manifests and "created" not in run.record and (run_id := _running_id(pod, name)) is not None:
                if problem := await create_all(self.context, pod, manifests):
                    run.log(f"error: {problem}")
                    worker.exits = worker.exits | {run_id: 1}
                    self.enqueue(key_of(pod))
                run.note(created=True)

    def _newest_behaviors(self) -> list[Obj]:
        if self._behaviors is None:
            self._behaviors = newest_first(self.api)
        return self._behaviors

    def _report(self, pod: Obj, worker: _Worker, decision: Decision) -> None:
        notes = decision.events + [note for note in decision.standing if note not in worker.standing]
        worker.standing = decision.standing
        if notes:
            recorder = self.events._replace(host=pod["spec"]["nodeName"])
            for note in notes:
                record = recorder.normal if note.type == "Normal" else recorder.warning
                record(pod, note.reason, note.message, field_path=note.field_path)

    def _write_logs(self, pod: Obj, facts: Facts) -> None:
        """A running container prints its script's text once, and again when the text changes."""
        has_logs = uid_of(pod) in self._logs.streams
        for name, script in facts.scripts.items():
            if has_logs:  # only the latest run and the previous one can be asked for
                self._logs.forget(uid_of(pod), stream_name(pod, name, runs_ago=2))
            if script.logs and _running_id(pod, name) is not None:
                stream, lines = stream_name(pod, name), script.logs.removesuffix("\n").split("\n")
                printed = [line.text for line in self._logs.read(uid_of(pod), stream)]
                if not printed or (not script.runs_program and printed[-len(lines) :] != lines[-MAX_LINES:]):
                    self._logs.write(uid_of(pod), stream, facts.now, script.logs)

    def _tend_program(self, pod: Obj, worker: _Worker, program: Program | None, decision: Decision) -> None:
        name = pod["spec"]["containers"][0]["name"]
        run, script = _running_id(pod, name), decision.facts.scripts[name]
        if program is None or run is None or not script.runs_program or is_terminating(pod):
            if worker.process is not None:
                worker.process.kill()
                worker.process = None
        elif worker.process is None and (
            not script.delayable or decision.reached(_start_of(pod, name) + script.run_seconds)
        ):
            stream = stream_name(pod, name)

            def log(text: str) -> None:
                if worker.uid in self.api.places and not (script.delayable and script.logs):
                    self.api.logs.write(worker.uid, stream, self.clock.now(), text)

            def exited(code: int) -> None:
                worker.exits = worker.exits | {run: code}
                self.enqueue(key_of(pod))

            worker.process = Process(self.context, program, pod, log, exited)

    def _plan_next_look(self, key: Key, worker: _Worker, decision: Decision) -> None:
        worker.last_look = decision.facts.now
        if decision.facts.rested:
            worker.rested = False
        if decision.resize_refusal is not None and decision.resize_refusal.reason == "Deferred":
            self._deferred[key] = None
        elif decision.is_resizing:
            self._retry_deferred()
        if decision.wake_at is not None:
            self.enqueue_at(key, decision.wake_at)
        if decision.wants_pause and worker.pause is None:
            worker.pause = self.pause(MOMENT, partial(self._end_pause, key, worker))

    def _end_pause(self, key: Key, worker: _Worker) -> None:
        worker.pause, worker.rested = None, True
        self.enqueue(key)

    def _retry_deferred(self) -> None:
        deferred, self._deferred = self._deferred, {}
        for key in deferred:
            self.pause(2 * MOMENT, partial(self.enqueue, key))

    def _forget(self, key: Key) -> None:
        if (worker := self._workers.pop(key, None)) is not None:
            for run in worker.runs.values():
                run.close()
            worker.sandbox.close()
            self._retry_deferred()
            if worker.pause is not None:
                worker.pause.cancel()
            if worker.process is not None:
                worker.process.kill()


def _to_pull(pod: Obj) -> Iterator[Obj]:
    """Yields the containers whose next start would pull their image."""
    for group, statuses in STATUSES.items():
        pulled = {status["name"]: status.get("imageID") for status in pod["status"].get(statuses, ())}
        for container in pod["spec"].get(group, ()):
            if container.get("imagePullPolicy") == "Always" or pulled.get(container["name"]) != image_id(
                container["image"]
            ):
                yield container


def _start_of(pod: Obj, container: str) -> float:
    status = next(each for each in pod["status"]["containerStatuses"] if each["name"] == container)
    return times.parse(status["state"]["running"].get("startedAt") or pod["metadata"]["creationTimestamp"])


def _running_id(pod: Obj, container: str) -> str | None:
    for group in STATUSES.values():
        for status in pod["status"].get(group, ()):
            if status["name"] == container and "running" in status["state"]:
                return str(status.get("containerID", ""))
    return None
