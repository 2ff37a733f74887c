"""What a change means for a rollout, beyond the numbers of its pods: deadlines, the deployer's phases, hooks."""

import re
from typing import NamedTuple

from fakeapi.meta import conditions
from fakeapi.meta.objects import NOTHING, Obj, annotations_of, dig, labels_of, name_of, namespace_of, uid_of
from fakeapi.resources.core.pod.containerlog import stream_name
from fakeapi.resources.openshift.apps import rollouts
from fakeapi.store.logs import Logs

TIMED_OUT = "ProgressDeadlineExceeded"
_PHASES = {"Pending": "deployer pending", "Running": "deployer running", "Complete": "deployer succeeded"}


class Caption(NamedTuple):
    text: str
    trouble: bool = False


def progress_reason(deployment: Obj) -> str:
    return str((conditions.of(deployment, "Progressing") or NOTHING).get("reason", ""))


def of_deployment(old: Obj, new: Obj) -> Caption | None:
    if (replicas := new["spec"]["replicas"]) != old["spec"]["replicas"]:
        return Caption(f"replicas set to {replicas}")
    if (paused := new["spec"].get("paused", False)) != old["spec"].get("paused", False):
        return Caption("paused" if paused else "resumed")
    if progress_reason(new) == TIMED_OUT != progress_reason(old):
        return Caption(TIMED_OUT, True)
    return None


def of_set(old: Obj, new: Obj) -> Caption | None:
    """Describes a change to the new ReplicaSet or ReplicationController."""
    if conditions.is_true(new, "ReplicaFailure") and not conditions.is_true(old, "ReplicaFailure"):
        return Caption("new pods refused", True)
    if rollouts.is_cancelled(new) and not rollouts.is_cancelled(old):
        return Caption("cancelled", True)
    if (phase := rollouts.phase_of(new)) != rollouts.phase_of(old):
        return Caption(_PHASES[phase]) if phase in _PHASES else Caption(f"deployer {phase.lower()}", True)
    return None


def task_of(pod: Obj) -> str:
    """Returns what a pod does for a rollout, such as `deployer` or `pre hook`."""
    kind = labels_of(pod).get("openshift.io/deployer-pod.type", "")
    return f"{kind.removeprefix('hook-')} hook" if kind.startswith("hook-") else "deployer"


def of_hook_pod(old: Obj | None, new: Obj) -> Caption | None:
    if (hook := task_of(new)) == "deployer":
        return None
    if old is None:
        return Caption(f"{hook} started")
    if (phase := new["status"].get("phase")) != old["status"].get("phase") and phase in ("Succeeded", "Failed"):
        code = dig(_container(new), "state", "terminated", "exitCode")
        return Caption(f"{hook} {phase.lower()}" + (f", exit code {code}" if code else ""), phase == "Failed")
    if _container(new).get("restartCount") and not _container(old).get("restartCount"):
        return Caption(f"{hook} failed, retrying", True)
    return None


def of_event(event: Obj, rollout: Obj) -> Caption | None:
    """A hook that tags images has no pod, so only an event tells of it."""
    named = re.escape(f"{namespace_of(rollout)}/{name_of(rollout)}")
    found = re.fullmatch(rf"Running (\w+)-hook \(TagImages\) .* for rc {named}", event.get("message", ""))
    return Caption(f"{found[1]} hook tags images") if found else None


def refuses_deployer(event: Obj, config: Obj) -> bool:
    return bool(
        event.get("reason") == "FailedCreate"
        and dig(event, "involvedObject", "uid") == uid_of(config)
        and event.get("message")
    )


def why_failed(logs: Logs, created: Obj, failed: Obj, deployer: Obj | None) -> str:
    """What the controller noted since the rollout was created, or else the deployer's last words."""
    before, noted = (annotations_of(each).get(rollouts.REASON, "") for each in (created, failed))
    if noted and noted != before:
        return noted
    if deployer is None or rollouts.is_cancelled(failed):
        return "the deployer did not finish"
    said = logs.read(uid_of(deployer), stream_name(deployer, deployer["spec"]["containers"][0]["name"]))
    last = said[-1].text.removeprefix("error: ") if said else "the deployer failed"
    return str(dig(deployer, "status", "message") or last)


def _container(pod: Obj) -> Obj:
    status: Obj = (dig(pod, "status", "containerStatuses") or [{}])[0]
    return status
