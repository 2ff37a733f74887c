"""Fires the ConfigChange and ImageChange triggers of a BuildConfig, and prunes its old builds."""

from collections.abc import Collection, Hashable, Iterable

from fakeapi.meta.errors import ApiError
from fakeapi.meta.objects import Key, Obj, is_terminating, key_of, name_of, namespace_of
from fakeapi.resources.openshift.build import model
from fakeapi.resources.openshift.build.build import BUILDS
from fakeapi.resources.openshift.build.buildconfig import BUILD_CONFIGS
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.resources.openshift.image.references import resolve, stream_key

from ..base import OpenShiftController
from . import policy


def by_input_stream(config: Obj) -> Collection[Hashable]:
    references = [source for _, source in model.image_triggers(config)]
    references += [part["from"] for part in model.inputs_of(config["spec"])]
    return {stream_key(each, namespace_of(config)) for each in references if each["kind"] != "DockerImage"}


def _config_of_ended(old: Obj | None, new: Obj | None) -> Iterable[Key]:
    if new is None or model.phase_of(new) not in model.FINAL or not (name := model.config_name_of(new)):
        return ()
    return ((namespace_of(new), name),)


class BuildConfigController(OpenShiftController):
    name = "buildconfig"
    resource = BUILD_CONFIGS

    def start(self) -> None:
        super().start()
        self.watch(BUILDS, _config_of_ended)
        self.watch(IMAGE_STREAMS, self._consumers)

    def _consumers(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        return () if new is None else map(key_of, self.api.lookup(BUILD_CONFIGS, by_input_stream, key_of(new)))

    async def reconcile(self, key: Key) -> None:
        if (config := self.api.find(BUILD_CONFIGS, key)) is None or is_terminating(config):
            return
        await self._prune(config)
        if not (causes := self._causes(config)):
            return
        request = {"metadata": {"name": name_of(config)}, "lastVersion": config["status"]["lastVersion"]}
        try:
            await self.api.post(BUILD_CONFIGS, key, "instantiate", request | {"triggeredBy": causes})
        except ApiError as error:
            message = f"error instantiating Build from BuildConfig {'/'.join(key)}: {error}"
            self.events.warning(config, "BuildConfigInstantiateFailed", message)
            if error.code not in (400, 422):  # these last until the config or a stream changes
                raise

    def _causes(self, config: Obj) -> list[Obj]:
        kinds = [trigger["type"] for trigger in config["spec"].get("triggers", ())]
        if "ConfigChange" in kinds and config["status"]["lastVersion"] == 0:
            return [{"message": "Build configuration change"}]
        causes = []
        for settings, source in model.image_triggers(config):
            image = None if settings.get("paused") else resolve(self.api, source, namespace_of(config))
            if image and image != model.trigger_status(config, source).get("lastTriggeredImageID"):
                causes.append({"message": "Image change", "imageChangeBuild": {"imageID": image, "fromRef": source}})
        return causes

    async def _prune(self, config: Obj) -> None:
        for stage in ("successful", "failed"):
            builds = sorted(self.api.lookup(BUILDS, policy.by_stage, (*key_of(config), stage)), key=self.api.birth)
            for build in policy.beyond(config["spec"].get(f"{stage}BuildsHistoryLimit"), builds):
                await self.api.delete(BUILDS, build)
