"""Keeps the images of workloads at those of the stream tags that they name. It starts no rollout itself."""

from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial

from fakeapi.meta.objects import Key, Obj, copy, is_terminating, key_of, namespace_of
from fakeapi.resources.apps.daemonset import DAEMON_SETS
from fakeapi.resources.apps.deployment import DEPLOYMENTS
from fakeapi.resources.apps.statefulset import STATEFUL_SETS
from fakeapi.resources.batch.cronjob import CRON_JOBS
from fakeapi.resources.openshift.apps import triggers
from fakeapi.resources.openshift.apps.deploymentconfig import DEPLOYMENT_CONFIGS
from fakeapi.resources.openshift.image import references
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.rest.interfaces import Resource

from ..base import OpenShiftController
from . import annotation

_WORKLOADS = (DEPLOYMENT_CONFIGS, DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, CRON_JOBS)


def _automatic(config: Obj) -> list[Obj]:
    return [trigger for trigger in triggers.image_triggers(config) if trigger.get("automatic")]


def _by_stream(workload: Obj) -> Collection[Hashable]:
    if workload["kind"] == DEPLOYMENT_CONFIGS.kind:
        sources = [trigger["from"] for trigger in _automatic(workload)]
    else:
        sources = [trigger.source for trigger in annotation.triggers_of(workload)]
    return [references.stream_key(source, namespace_of(workload)) for source in sources]


def config_with_images(config: Obj, resolve: Callable[[Obj], str | None]) -> Obj:
    """Unchanged for as long as any automatic trigger has never had an image."""
    changed = config | {"spec": copy(config["spec"])}
    for trigger in _automatic(changed):
        if image := resolve(trigger["from"]):
            triggers.set_image(changed, trigger, image)
        elif "lastTriggeredImage" not in trigger:
            return config
    return changed


class ImageTriggerController(OpenShiftController):
    name = "image-trigger"
    resource = IMAGE_STREAMS

    def start(self) -> None:
        self.watch(IMAGE_STREAMS, self._stream_changed)
        for kind in _WORKLOADS:
            self.watch(kind, partial(self._workload_changed, kind))

    def _stream_changed(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None:
            for kind in _WORKLOADS:
                for workload in self.api.lookup(kind, _by_stream, key_of(new)):
                    self.enqueue((kind, key_of(workload)))
        return ()

    def _workload_changed(self, kind: Resource, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        if new is not None and _by_stream(new) and (old is None or _asks_anew(old, new)):
            self.enqueue((kind, key_of(new)))
        return ()

    async def work(self, key: tuple[Resource, Key]) -> None:
        kind, place = key
        if (workload := self.api.find(kind, place)) is None or is_terminating(workload):
            return
        with_images = config_with_images if kind is DEPLOYMENT_CONFIGS else annotation.with_images
        changed = with_images(workload, partial(references.resolve, self.api, namespace=place[0]))
        if changed["spec"] != workload["spec"]:
            await self.api.update(kind, changed)


def _asks_anew(old: Obj, new: Obj) -> bool:
    return old["spec"] is not new["spec"] or annotation.triggers_of(old) != annotation.triggers_of(new)
