"""Replays the changes of a rollout into its steps and its outcome."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fakeapi.helpers import pod_state
from fakeapi.meta import conditions
from fakeapi.meta.objects import Obj, dig, is_terminating, labels_of, name_of, namespace_of, uid_of
from fakeapi.resources.core.event import EVENTS
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.openshift.apps import rollouts
from fakeapi.rest.interfaces import Registry
from fakeapi.store.indexer import Change
from fakeapi.store.logs import Logs

from . import milestones
from .history import changes_in, object_of, objects_at, subject
from .milestones import Caption
from .rollout import Limits, Rollout, forgotten, limits_of, owner_uid
from .states import pod_trouble, state_of
from .text import counted


class Pods(NamedTuple):
    ready: int
    starting: int
    """Not ready, for whatever reason."""
    terminating: int

    @property
    def active(self) -> int:
        return self.ready + self.starting


class Step(NamedTuple):
    """The state after something happened."""

    seconds: float
    old: Pods
    new: Pods
    limits: Limits
    note: Caption
    verb: str
    """What pods did. Empty for a milestone, such as a hook."""


class Story(NamedTuple):
    steps: list[Step]
    former: Obj | None
    """The set that had the most pods at the start."""
    is_whole: bool
    """False if the history has lost its first steps."""
    verdict: Caption
    detail: str


def replay(registry: Registry, rollout: Rollout) -> Story:
    namespace, began = namespace_of(rollout.owner), rollout.start.version
    pods, owners = registry.table(PODS), registry.store.places[uid_of(rollout.owner)].table
    since = max(began, pods.oldest, rollout.sets.oldest, owners.oldest)
    tables = [pods, rollout.sets, owners, *([registry.table(EVENTS)] if rollout.has_deployer else [])]
    changes = sorted(change for table in tables for change in changes_in(table, namespace, since))
    stage = _Stage(rollout, [obj for table in tables[:3] for obj in objects_at(table, namespace, since)])
    if since > began and (stage.has_ended or since >= (rollout.end or since + 1)):
        raise forgotten(rollout.owner, rollout.revision)
    stage.record(Caption("start" if since == began else "(earlier steps forgotten)"))
    for change in changes:
        if stage.is_over or change.version >= (rollout.end or change.version + 1):
            break
        stage.play(change)
    return Story(stage.steps, stage.former, since == began, *stage.outcome(registry.store.logs))


def _state(pod: Obj | None) -> str:
    if pod is None or (pod_state.is_finished(pod) and not is_terminating(pod)):
        return ""
    return "terminating" if is_terminating(pod) else "ready" if pod_state.is_ready(pod) else "starting"


class _Stage:
    """The rollout's objects at one moment, and the steps up to it."""

    def __init__(self, rollout: Rollout, objects: list[Obj]) -> None:
        self._rollout = rollout
        self._owner = next((obj for obj in objects if uid_of(obj) == uid_of(rollout.owner)), rollout.owner)
        self._new_uid = uid_of(rollout.new) if rollout.new else ""
        self._sets = {uid_of(obj): obj for obj in objects if uid_of(obj) in rollout.family}
        self._pods = {uid_of(obj): obj for obj in objects if obj["kind"] == "Pod" and self._side(obj)}
        self._counts = Counter((self._side(pod), _state(pod)) for pod in self._pods.values())
        self._workers: dict[str, Obj] = {}
        """The deployer and the hook pods, by their tasks."""
        self._deployer_refusal = ""
        self._began = self._now = rollout.start.time // 1
        self._limits = limits_of(rollout.owner if rollout.has_deployer else self._owner)
        self._reasons: dict[str, None] = {}
        self._run: tuple[tuple[str, str], int] | None = None
        """What the last step did to the pods of which side, and to how many."""
        self._was_complete = self._has_moved_on = False
        self.former = self._largest_old()
        self.steps: list[Step] = []

    def _side(self, pod: Obj) -> str:
        owner = owner_uid(pod)
        return "" if owner not in self._rollout.family else "new" if owner == self._new_uid else "old"

    def _count(self, side: str) -> Pods:
        return Pods(*(self._counts[side, state] for state in Pods._fields))

    def _largest_old(self) -> Obj | None:
        old = [each for uid, each in self._sets.items() if uid != self._new_uid and each["spec"]["replicas"]]
        return max(old, key=lambda each: each["spec"]["replicas"], default=None)

    @property
    def _new(self) -> Obj:
        return self._sets.get(self._new_uid) or {"metadata": {}}

    @property
    def _phase(self) -> str:
        """A Deployment has no phases, but is complete once its pods have been all new and available."""
        if self._rollout.has_deployer:
            return rollouts.phase_of(self._new)
        old, new = self._count("old"), self._count("new")
        counts = {new.ready, new.active, dig(self._new, "status", "availableReplicas", default=0)}
        is_done = self._new_uid in self._sets and not old.active and counts == {self._limits.replicas}
        return "Complete" if is_done or self._was_complete else ""

    @property
    def has_ended(self) -> bool:
        """Also by the Deployment's own word, for a replay that begins too late to have seen it."""
        reported = milestones.progress_reason(self._owner) == "NewReplicaSetAvailable"
        return reported or self._phase in ("Complete", "Failed")

    @property
    def is_over(self) -> bool:
        """It has ended and its pods have come to rest. What happens to them later is no part of it."""
        if self._phase not in ("Complete", "Failed"):
            return False
        old, new = self._count("old"), self._count("new")
        kept, dropped = (new, old) if self._phase == "Complete" else (old, new)
        wanted = self._limits.replicas if self._phase == "Complete" or self.former else 0
        return self._has_moved_on or (kept == (wanted, 0, 0) and not any(dropped))

    def record(self, note: Caption, verb: str = "") -> None:
        self._run = None
        old, new = self._count("old"), self._count("new")
        self.steps.append(Step(self._now - self._began, old, new, self._limits, note, verb))

    def play(self, change: Change) -> None:
        obj, old, new = subject(change), object_of(change.old), object_of(change.new)
        self._now = max(self._now, change.time // 1)
        note = None
        if obj["kind"] == "Pod":
            note = self._play_pod(obj, old, new)
        elif uid_of(obj) in self._rollout.family:
            self._sets[uid_of(obj)] = obj
            if old and uid_of(obj) == self._new_uid:
                note = milestones.of_set(old, obj)
        elif uid_of(obj) == uid_of(self._owner) and old:
            self._owner = obj
            if self._phase in ("Complete", "Failed"):
                self._has_moved_on = old["spec"] != obj["spec"]
            elif not self._rollout.has_deployer:
                self._limits, note = limits_of(obj), milestones.of_deployment(old, obj)
        elif obj["kind"] == "Event" and old is None:
            note = milestones.of_event(obj, self._new)
            if self._phase == "New" and milestones.refuses_deployer(obj, self._owner):
                note = None if self._deployer_refusal else Caption("deployer refused", True)
                self._deployer_refusal = obj["message"]
        self._was_complete = self._phase == "Complete"
        if note:
            self.record(note)

    def _play_pod(self, pod: Obj, old: Obj | None, new: Obj | None) -> Caption | None:
        if labels_of(pod).get(rollouts.DEPLOYER_FOR) == name_of(self._new):
            self._workers[task := milestones.task_of(pod)] = pod
            return milestones.of_hook_pod(old, pod) or self._first_trouble(task, pod)
        before, after = (
            (self._side(each), _state(each)) if each and self._side(each) else ("", "") for each in (old, new)
        )
        self._pods.pop(uid_of(pod), None)
        if after[0]:
            self._pods[uid_of(pod)] = pod
        if before != after and (before[1] or after[1]):
            self._counts[before] -= 1
            self._counts[after] += 1
            verb = after[1] if after[1] != "starting" or not before[1] else "no longer ready"
            self._move(after[0] or before[0], verb or "gone")
        return self._first_trouble("new pod", pod) if after == ("new", "starting") else None

    def _first_trouble(self, who: str, pod: Obj) -> Caption | None:
        """Each reason is told once: a back-off would repeat it without end."""
        reason = pod_trouble(pod) if pod_state.is_active(pod) else ""
        if not reason or (text := f"{who}: {reason}") in self._reasons or (who != "new pod" and reason == "Error"):
            return None
        self._reasons[text] = None
        return Caption(text, True)

    def _move(self, side: str, verb: str) -> None:
        """Pods that do the same, one after another and in the same second, make one step."""
        count = 1
        if self._run and self._run[0] == (side, verb) and self.steps[-1].seconds == self._now - self._began:
            count += self._run[1]
            self.steps.pop()
        self.record(Caption(f"{counted(count, f'{side} pod')} {verb}"), verb)
        self._run = (side, verb), count

    def outcome(self, logs: Logs) -> tuple[Caption, str]:
        old, new = self._count("old"), self._count("new")
        hindrances = list(self._hindrances())
        ready = f"{new.ready} of {counted(self._limits.replicas, 'new pod')} ready"
        states = Counter(
            state_of(pod, built_in=True).text.replace("Running, not ready", "not ready") for pod in self._unready()
        )
        counts = ", ".join([ready, *(f"{count} {text}" for text, count in states.items())])
        progress = " ".join(f"{sentence.rstrip('.')}." for sentence in (counts, *hindrances))
        if self._phase == "Complete":
            return Caption("Complete"), progress
        if self._phase == "Failed":
            why = milestones.why_failed(
                logs, subject(self._rollout.start), self._new, self._workers.get("deployer")
            ).rstrip(".")
            seen = f" Last trouble with the {list(self._reasons)[-1]}." if self._reasons else ""
            back = self._largest_old() if not new.active else None
            then = f"Returned to {name_of(back)}, with {counted(old.ready, 'pod')} ready." if back else ""
            then = then or ("" if self.former else "There is no earlier rollout to return to.")
            return Caption("Cancelled" if rollouts.is_cancelled(self._new) else "Failed", True), f"{why}.{seen} {then}"
        progress += f" {counted(old.ready, 'old pod')} still ready." if old.ready else ""
        if self._rollout.end is not None:
            return Caption("Superseded by the next rollout"), progress
        if self._owner["spec"].get("paused"):
            return Caption("Paused"), progress
        if not self._rollout.has_deployer and milestones.progress_reason(self._owner) == milestones.TIMED_OUT:
            return Caption("Stalled past its deadline", True), progress
        is_stuck = hindrances or any(map(pod_trouble, self._unready()))
        return Caption("Stalled", True) if is_stuck else Caption("In progress"), progress

    def _unready(self) -> list[Obj]:
        return [pod for pod in self._pods.values() if self._side(pod) == "new" and _state(pod) == "starting"]

    def _hindrances(self) -> Iterator[str]:
        """What holds it up, besides the new pods themselves."""
        if refusal := dig(conditions.of(self._new, "ReplicaFailure"), "message"):
            yield f"New pods are refused: {refusal}"
        if self._deployer_refusal and self._phase == "New":
            yield self._deployer_refusal
        for task, pod in self._workers.items():
            if pod_state.is_active(pod) and pod_trouble(pod):
                yield f"The {task} is in {state_of(pod, built_in=True).text}"
