"""Starts the rollouts of a DeploymentConfig, and keeps its ReplicationControllers at their sizes between them."""

from collections.abc import Collection, Hashable

from fakeapi.meta import selectors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, is_terminating, name_of, namespace_of, without
from fakeapi.meta.selectors import Selector
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.resources.openshift.apps import rollouts, triggers
from fakeapi.resources.openshift.apps.deploymentconfig import DEPLOYMENT_CONFIGS
from fakeapi.runtime.controller_ref import ControllerRefManager

from ..base import OpenShiftController
from .history import fired, lacks_images, latest_of, prunable, resting_sizes
from .manifests import rollout_for
from .status import progressing, status_of


def _selector(config: Obj) -> Selector:
    return selectors.of_labels({rollouts.CONFIG_NAME: name_of(config)})


def _by_rollout_label(config: Obj) -> Collection[Hashable]:
    return ((namespace_of(config), (rollouts.CONFIG_NAME, name_of(config))),)


def _awaits_first_request(config: Obj) -> bool:
    return config["status"]["latestVersion"] == 0 and not (
        triggers.has_trigger(config, "ConfigChange") or triggers.has_trigger(config, "ImageChange")
    )


class DeploymentConfigController(OpenShiftController):
    name = "deploymentconfig"
    resource = DEPLOYMENT_CONFIGS
    owns = (REPLICATION_CONTROLLERS,)

    def start(self) -> None:
        super().start()
        self._claims = ControllerRefManager(self, REPLICATION_CONTROLLERS, selector=_selector, index=_by_rollout_label)

    async def reconcile(self, key: Key) -> None:
        if (config := self.api.find(DEPLOYMENT_CONFIGS, key)) is None:
            return
        if _awaits_first_request(config):
            await self._report(config, [])
            return
        history = await self._claims.claim(config)
        latest, version = latest_of(config, history), config["status"]["latestVersion"]
        if is_terminating(config):
            await self._report(config, history)
        elif config["spec"].get("paused"):
            await self._prune(config, history)
            await self._report(config, history)
        elif any(rollouts.version_of(rollout) > version for rollout in history):  # made anew over its orphans
            await self._raise_version(config, triggers.details("ConfigChange") if version == 0 else None)
        elif latest is None and not all(map(rollouts.is_finished, history)):
            await self._cancel_running(config, history)
        elif lacks_images(config):
            await self._report(config, history)
        elif details := fired(config, latest):
            await self._raise_version(config, details)
        elif latest is None:
            await self._roll_out(config, history)
        elif rollouts.is_finished(latest):
            history = await self._resize(config, history)
            await self._prune(config, history)
            await self._report(config, history)
        else:
            await self._report(config, history, observed=False)

    async def _raise_version(self, config: Obj, details: Obj | None) -> None:
        status = config["status"] | {"latestVersion": config["status"]["latestVersion"] + 1}
        await self.api.set_status(DEPLOYMENT_CONFIGS, config, status | {"details": details} if details else status)

    async def _cancel_running(self, config: Obj, history: list[Obj]) -> None:
        version = config["status"]["latestVersion"]
        annotations = {rollouts.CANCELLED: "true", rollouts.REASON: "newer deployment was found running"}
        for rollout in history:
            if not rollouts.is_finished(rollout) and not rollouts.is_cancelled(rollout):
                await self.api.patch(REPLICATION_CONTROLLERS, rollout, {"metadata": {"annotations": annotations}})
                message = f'Cancelled deployment "{name_of(rollout)}" superceded by version {version}'
                self.events.normal(config, "DeploymentCancelled", message)
        message = f"Deployment of version {version} awaiting cancellation of older running deployments"
        self.events.normal(config, "DeploymentAwaitingCancellation", message)

    async def _roll_out(self, config: Obj, history: list[Obj]) -> None:
        version = config["status"]["latestVersion"]
        try:
            rollout = await self.api.create(REPLICATION_CONTROLLERS, rollout_for(config))
        except ApiError as error:
            self.events.warning(config, "DeploymentCreationFailed", f"Couldn't deploy version {version}: {error}")
            news = progressing("False", "ReplicationControllerCreateError", error.message)
            await self._report(config, history, news=news)
            raise
        message = f'Created new replication controller "{name_of(rollout)}" for version {version}'
        self.events.normal(config, "DeploymentCreated", message)
        history = [*history, rollout]
        await self._prune(config, history)
        await self._report(config, history, news=progressing("True", "NewReplicationControllerCreated", message))

    async def _resize(self, config: Obj, history: list[Obj]) -> list[Obj]:
        resized = []
        for rollout, size in zip(history, resting_sizes(config, history), strict=True):
            if (before := rollout["spec"]["replicas"]) != size:
                rollout = await self.api.patch(REPLICATION_CONTROLLERS, rollout, {"spec": {"replicas": size}})
                message = f'Scaled replication controller "{name_of(rollout)}" from {before} to {size}'
                self.events.normal(config, "ReplicationControllerScaled", message)
            resized.append(rollout)
        return resized

    async def _prune(self, config: Obj, history: list[Obj]) -> None:
        for rollout in prunable(config, history):
            await self.api.delete(REPLICATION_CONTROLLERS, rollout)

    async def _report(self, config: Obj, history: list[Obj], *, observed: bool = True, news: Obj | None = None) -> None:
        status = status_of(config, history, self.clock.stamp(), observed=observed, news=news)
        if news is None:
            await self.api.set_status(DEPLOYMENT_CONFIGS, config, status)
        else:  # no later pass could write this again, so an edit in the meantime must not make it a conflict
            ours = without(status, "latestVersion", "details")
            await self.api.patch(DEPLOYMENT_CONFIGS, config, {"status": {"readyReplicas": None} | ours}, "status")
