"""Gives each rollout its deployer pod, and moves the rollout's phase along with that pod's."""

from collections.abc import Iterable

from fakeapi.helpers import pod_state
from fakeapi.meta import times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    labels_of,
    name_of,
    namespace_of,
    owner_reference,
)
from fakeapi.resources.core.pod.pod import PODS
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.resources.openshift.apps import rollouts
from fakeapi.resources.openshift.apps.defaults import TIMEOUT_SECONDS
from fakeapi.resources.openshift.apps.rollouts import PHASE, REASON
from fakeapi.runtime.context import Context
from fakeapi.store import indexes

from ..base import OpenShiftController, infra_user
from .manifests import deployer_pod

Annotations = dict[str, str | None]
"""Changes to those of a rollout. None removes one."""

RETRIES, FIRST_BACKOFF, RESYNC_SECONDS = 15, 0.005, 600
_ORDER = {"New": 0, "Pending": 1, "Running": 2, "Complete": 3, "Failed": 3}
_NO_DEPLOYER = "deploy.openshift.io/deployer-pod.ignore"


def _go_time(stamp: str) -> str:
    return f"{stamp.replace('T', ' ').removesuffix('Z')} +0000 UTC"


def _introduced(pod: Obj) -> Annotations:
    return {
        PHASE: "Pending",
        "openshift.io/deployer-pod.name": name_of(pod),
        "openshift.io/deployer-pod.created-at": _go_time(pod["metadata"]["creationTimestamp"]),
    }


def following(rollout: Obj, pod: Obj) -> Annotations:
    """What the phase of its deployer pod means for a rollout."""
    phase = pod["status"].get("phase")
    changes: Annotations = {}
    for container in pod["status"].get("containerStatuses", ())[:1]:
        if finished := dig(container, "state", "terminated", "finishedAt"):
            changes["openshift.io/deployer-pod.completed-at"] = _go_time(finished)
    if phase in ("Running", "Failed"):
        changes[PHASE] = phase
    elif phase == "Succeeded":
        desired = annotations_of(rollout).get(rollouts.DESIRED_REPLICAS, "")
        changes |= {PHASE: "Complete", rollouts.REPLICAS: desired, rollouts.DESIRED_REPLICAS: None}
        if rollouts.is_cancelled(rollout):  # too late
            changes |= {rollouts.CANCELLED: None, REASON: None}
    return changes


def _timeout_of(config: Obj) -> int:
    strategy = config["spec"]["strategy"]
    timeout: int = dig(strategy, f"{strategy['type'].lower()}Params", "timeoutSeconds", default=TIMEOUT_SECONDS)
    return timeout


def _label(rollout: Obj) -> str:
    return f'"{namespace_of(rollout)}/{name_of(rollout)}"'


class DeployerController(OpenShiftController):
    name = "deployer"
    user = infra_user(name)
    resource = REPLICATION_CONTROLLERS

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._refusals: dict[Key, int] = {}
        self._departed: dict[Key, Obj] = {}
        """Deployer pods that finished and went between two passes. Their outcome still counts."""

    def start(self) -> None:
        super().start()
        self.watch(PODS, self._served_rollout)

    def own_key(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is None:
            return [key_of(old)] if old is not None and key_of(old) in self._refusals else ()
        annotations = annotations_of(new)
        is_news = rollouts.CONFIG_NAME in annotations and (old is None or annotations != annotations_of(old))
        return [key_of(new)] if is_news else ()

    def _served_rollout(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if (pod := new or old) is None or (name := labels_of(pod).get(rollouts.DEPLOYER_FOR)) is None:
            return ()
        key = namespace_of(pod), name
        if new is None and name_of(pod) == f"{name}-deploy" and pod_state.is_finished(pod):
            self._departed[key] = pod
        return [key]

    async def reconcile(self, key: Key) -> None:
        departed, refusals = self._departed.pop(key, None), self._refusals.pop(key, 0)
        rollout = self.api.find(REPLICATION_CONTROLLERS, key)
        if rollout is None or is_terminating(rollout) or (phase := rollouts.phase_of(rollout)) not in _ORDER:
            return
        pod = self.api.find(PODS, rollouts.deployer_key(rollout))
        if phase == "New":
            rollout = await self._move(rollout, await self._begin(rollout, pod, refusals))
        elif not rollouts.is_finished(rollout):
            pod = pod or departed
            rollout = await self._move(rollout, following(rollout, pod) if pod else self._lose_deployer(rollout))
        await self._tend_pods(rollout)

    async def _begin(self, rollout: Obj, pod: Obj | None, refusals: int) -> Annotations:
        if rollouts.is_cancelled(rollout):
            return {PHASE: "Pending"}
        config = rollouts.config_of(rollout)
        age = self.clock.now() - times.parse(rollout["metadata"]["creationTimestamp"])
        if int(age) > (timeout := _timeout_of(config)):
            message = f"Rollout for {_label(rollout)} failed to create deployer pod (timeoutSeconds: {timeout}s)"
            self.events.warning(config, "RolloutTimeout", message)
            return {PHASE: "Failed", REASON: "unable to create deployer pod"}
        if pod is None:
            pod = await self._create_deployer(rollout, config, refusals)
        elif annotations_of(pod).get(rollouts.ROLLOUT_NAME) != name_of(rollout):
            message = f'Error creating deployer pod since another pod with the same name ("{name_of(pod)}") exists'
            self.events.warning(config, "FailedCreate", message)
            return {PHASE: "Failed", REASON: "unrelated pod with the same name as this deployment is already running"}
        elif self._is_left_over(pod):
            return {}
        return {} if pod is None else _introduced(pod) | following(rollout, pod)

    def _is_left_over(self, pod: Obj) -> bool:
        """From a deleted rollout of the same name, or an earlier try. Its going brings another pass."""
        owners = pod["metadata"].get("ownerReferences", ())
        return is_terminating(pod) or (bool(owners) and not any(self.api.find_uid(owner["uid"]) for owner in owners))

    async def _create_deployer(self, rollout: Obj, config: Obj, refusals: int) -> Obj | None:
        if _NO_DEPLOYER in annotations_of(rollout):
            return None
        try:
            return await self.api.create(PODS, deployer_pod(rollout, config))
        except ApiError as error:
            self.events.warning(config, "FailedCreate", f"Error creating deployer pod: {error}")
            if refusals < RETRIES:
                self._refusals[key_of(rollout)] = refusals + 1
                delay = FIRST_BACKOFF * 2**refusals
            else:
                message = f"Stop retrying: couldn't create deployer pod for {_label(rollout)}: {error}"
                self.events.warning(config, "FailedRetry", message)
                delay = RESYNC_SECONDS
            self.enqueue_at(key_of(rollout), self.clock.now() + delay)
            return None

    def _lose_deployer(self, rollout: Obj) -> Annotations:
        if rollouts.is_cancelled(rollout):
            return {PHASE: "Failed"}
        message = f'Deployer pod "{name_of(rollout)}-deploy" has gone missing'
        self.events.warning(rollouts.config_of(rollout), "Failed", message)
        return {PHASE: "Failed", REASON: "deployer pod no longer exists"}

    async def _move(self, rollout: Obj, changes: Annotations) -> Obj:
        """A phase only ever moves forward."""
        phase = changes.get(PHASE) or "New"
        if _ORDER[phase] <= _ORDER[rollouts.phase_of(rollout)]:
            return rollout
        config = rollouts.config_of(rollout)
        patch: Obj = {"metadata": {"annotations": changes}}
        if config["spec"]["test"] and phase in ("Complete", "Failed"):
            patch["spec"] = {"replicas": 0}
        rollout = await self.api.patch(REPLICATION_CONTROLLERS, rollout, patch)
        if phase == "Failed" and rollouts.is_cancelled(rollout):
            self.events.normal(config, "RolloutCancelled", f"Rollout for {_label(rollout)} cancelled")
        return rollout

    async def _tend_pods(self, rollout: Obj) -> None:
        """A cancelled rollout loses its deployer and hook pods. Any other owns them, so that they go when it does."""
        label = rollouts.DEPLOYER_FOR, name_of(rollout)
        for pod in self.api.lookup(PODS, indexes.by_namespaced_label, (namespace_of(rollout), label)):
            if is_terminating(pod):
                continue
            if rollouts.is_cancelled(rollout) and rollouts.phase_of(rollout) != "Complete":
                await self.api.delete(PODS, pod)
            elif "ownerReferences" not in pod["metadata"]:
                owners = [owner_reference(rollout, controller=False)]
                await self.api.patch(PODS, pod, {"metadata": {"ownerReferences": owners}})
