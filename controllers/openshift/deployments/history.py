"""What a DeploymentConfig's rollouts so far call for: a new one, other sizes, or pruning."""

from collections.abc import Sequence

from fakeapi.meta.objects import Obj
from fakeapi.resources.openshift.apps import triggers
from fakeapi.resources.openshift.apps.rollouts import config_of, phase_of, version_of


def latest_of(config: Obj, history: Sequence[Obj]) -> Obj | None:
    version = config["status"]["latestVersion"]
    return next((rollout for rollout in history if version_of(rollout) == version), None)


def active_of(history: Sequence[Obj]) -> Obj | None:
    """The newest rollout that completed."""
    return max((rollout for rollout in history if phase_of(rollout) == "Complete"), key=version_of, default=None)


def lacks_images(config: Obj) -> bool:
    if config["status"]["latestVersion"] == 0 and not triggers.are_resolved(config):
        return True
    return not all(image.strip() for image in _images(config))


def _images(workload: Obj) -> list[str]:
    return [container.get("image", "") for container in workload["spec"]["template"]["spec"]["containers"]]


def fired(config: Obj, latest: Obj | None) -> Obj | None:
    """The `status.details` of the rollout that a trigger calls for, if one does."""
    on_image, on_config = triggers.has_trigger(config, "ImageChange"), triggers.has_trigger(config, "ConfigChange")
    if config["status"]["latestVersion"] == 0:
        return triggers.details("ConfigChange") if on_image or on_config else None
    if latest is None:
        return None
    if on_image:
        running = _images(latest)
        if changed := [image for image in _images(config) if image.strip() not in running]:
            return triggers.image_details({"kind": "DockerImage", "name": image} for image in changed)
    if on_config and config["spec"]["template"] != config_of(latest)["spec"]["template"]:
        return triggers.details("ConfigChange")
    return None


def resting_sizes(config: Obj, history: Sequence[Obj]) -> list[int]:
    """The size of each rollout while none is under way. After a failure, this is all the rolling back there is."""
    active = None if config["spec"]["test"] else active_of(history)
    return [config["spec"]["replicas"] if rollout is active else 0 for rollout in history]


def prunable(config: Obj, history: Sequence[Obj]) -> list[Obj]:
    if (limit := config["spec"].get("revisionHistoryLimit")) is None or len(history) <= limit:
        return []
    if (active := active_of(history)) is None:
        old = [rollout for rollout in history if version_of(rollout) != config["status"]["latestVersion"]]
    else:
        old = [rollout for rollout in history if version_of(rollout) < version_of(active)]
    excess = sorted(old, key=version_of)[: max(0, len(old) - limit)]
    return [rollout for rollout in excess if not rollout["spec"]["replicas"]]
