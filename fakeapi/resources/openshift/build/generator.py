"""Makes a Build out of a BuildRequest: the `instantiate` and `clone` subresources."""

from collections.abc import Callable, Sequence

from fakeapi.meta import errors, field
from fakeapi.meta.objects import (
    Obj,
    annotations_of,
    copy,
    labels_of,
    name_of,
    namespace_of,
    owner_reference,
    put,
    without,
)
from fakeapi.resources.openshift.image import references
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.rest.interfaces import Call, Registry, Storage

from . import model
from .model import CLONE_OF, CONFIG_NAME, NUMBER, PAUSED, POD_NAME, RUN_POLICY

MANAGER = "openshift-apiserver"
_MANUAL = {"triggeredBy": [{"message": "Manually triggered"}]}


class Instantiate(Storage):
    async def create(self, call: Call, draft: Obj) -> Obj:
        return await instantiate(call, _subject(call, draft), _MANUAL | draft)


class Clone(Storage):
    async def create(self, call: Call, draft: Obj) -> Obj:
        original = _subject(call, draft)
        spec, key = copy(original["spec"]), (call.namespace, original["status"].get("config", {}).get("name", ""))
        _customize(spec, _MANUAL | draft)
        annotations = without(annotations_of(original), POD_NAME)
        metadata: Obj = {
            "generateName": f"{name_of(original)}-",
            "labels": dict(labels_of(original)),
            "annotations": annotations | {CLONE_OF: name_of(original)},
            "ownerReferences": original["metadata"].get("ownerReferences"),
        }
        if (config := call.registry.find(model.sibling(call.registry, "buildconfigs"), key)) is not None:
            _refuse_paused(config)
            number = (await _count_build(call, config, lambda current: {}))["status"]["lastVersion"]
            metadata |= {"name": f"{key[1]}-{number}", "generateName": None}
            metadata["annotations"][NUMBER] = str(number)
        status = {"config": original["status"].get("config")}
        return await _create(call, {"metadata": metadata, "spec": spec, "status": status})


def _subject(call: Call, request: Obj) -> Obj:
    """The request names it, whatever the URL says."""
    if not (name := name_of(request)):
        raise errors.invalid(model.GROUP, "BuildRequest", "", [field.required("metadata.name")])
    if (found := call.table.find((call.namespace, name))) is None:
        raise errors.forbidden(call.resource, name, errors.not_found(call.resource, name).message)
    return found


async def instantiate(call: Call, config: Obj, request: Obj) -> Obj:
    """The number is used up even if the Build turns out to be invalid."""
    _refuse_paused(config)
    namespace, name, last = namespace_of(config), name_of(config), config["status"]["lastVersion"]
    if request.get("lastVersion", last) != last:
        mismatch = f"the LastVersion({last}) on build config {namespace}/{name} does not match the build request"
        raise errors.internal(f"{mismatch} LastVersion({request['lastVersion']})")
    spec = _spec_for(call.registry, config, request)
    counted = await _count_build(call, config, lambda current: _trigger_statuses(call.registry, current))
    number, asked = counted["status"]["lastVersion"], request.get("metadata", {})
    label = name[:63].rstrip("-.")
    labels = {"buildconfig": label, CONFIG_NAME: label, RUN_POLICY: config["spec"]["runPolicy"]}
    metadata = {
        "name": f"{name}-{number}",
        "labels": {**labels_of(config), **asked.get("labels", {}), **labels},
        "annotations": asked.get("annotations", {}) | {CONFIG_NAME: name, NUMBER: str(number)},
        "ownerReferences": [owner_reference(config, controller=False) | {"controller": True}],
    }
    status = {"config": {"kind": "BuildConfig", "namespace": namespace, "name": name}}
    return await _create(call, {"metadata": metadata, "spec": spec, "status": status})


def _refuse_paused(config: Obj) -> None:
    if annotations_of(config).get(PAUSED, "").lower() == "true":
        subject = f"BuildConfig {namespace_of(config)}/{name_of(config)}"
        raise errors.bad_request(f"can't instantiate from {subject}: BuildConfig is paused")


def _spec_for(registry: Registry, config: Obj, request: Obj) -> Obj:
    own = ("triggers", "runPolicy", "successfulBuildsHistoryLimit", "failedBuildsHistoryLimit", "revision")
    spec = copy(without(config["spec"], *own))
    spec.setdefault("serviceAccount", "builder")
    put(spec, "revision", request.get("revision"))
    source = spec["source"]
    del source["type"]
    source.pop("binary", None)
    if "binary" in request:
        source.pop("git", None)
        source["binary"] = request["binary"]
        if request["binary"].get("asFile") == "Dockerfile":
            source.pop("dockerfile", None)
    for part in model.inputs_of(spec):
        part["from"] = {"kind": "DockerImage", "name": _resolve(registry, part["from"], namespace_of(config))}
    _customize(spec, request)
    return spec


def _customize(spec: Obj, request: Obj) -> None:
    strategy, settings = spec["strategy"], model.strategy_of(spec)
    put(spec, "triggeredBy", request.get("triggeredBy"))
    put(settings, "env", _overlaid(settings.get("env", ()), request.get("env", ())))
    docker, source = request.get("dockerStrategyOptions", {}), request.get("sourceStrategyOptions", {})
    for kind, options in (("Docker", docker), ("Source", source)):
        if options and strategy["type"] != kind:
            subject = f"{kind} build specific options on {name_of(request)}"
            raise errors.bad_request(f"Cannot specify {subject}, not a {kind} build.")
    if "buildArgs" in docker:
        docker = docker | {"buildArgs": _overlaid(settings.get("buildArgs", ()), docker["buildArgs"])}
    settings |= docker | source


def _overlaid(variables: Sequence[Obj], overrides: Sequence[Obj]) -> list[Obj]:
    replaced = {variable["name"] for variable in overrides}
    return [*(variable for variable in variables if variable["name"] not in replaced), *overrides]


def _resolve(registry: Registry, reference: Obj, namespace: str) -> str:
    if image := references.resolve(registry, reference, namespace):
        return image
    kind, name, key = reference["kind"], reference["name"], references.stream_key(reference, namespace)
    why = "unable to find latest tagged image" if kind == "ImageStreamTag" else "no image with that ID"
    if registry.find(IMAGE_STREAMS, key) is None:
        why = errors.not_found(IMAGE_STREAMS, key[1]).message
    message = f"Error resolving {kind} {name} in namespace {key[0]}: {why}"
    raise errors.ApiError(
        422, "Invalid", message, {"name": name, "kind": kind, "causes": [{"message": message, "field": "from"}]}
    )


def _trigger_statuses(registry: Registry, config: Obj) -> Obj:
    """Every build takes the newest images, so every trigger has then seen them."""
    statuses = []
    for _, source in model.image_triggers(config):
        status = model.trigger_status(config, source) | {"from": model.tag_reference(source)}
        image = references.resolve(registry, source, namespace_of(config))
        if image and image != status.get("lastTriggeredImageID"):
            status |= {"lastTriggeredImageID": image, "lastTriggerTime": registry.clock.stamp()}
        statuses.append(status)
    return {"imageChangeTriggers": statuses}


def _call_to(call: Call, verb: str, plural: str, name: str = "") -> Call:
    resource = model.sibling(call.registry, plural)
    return call.inner(verb=verb, resource=resource, name=name, subresource="", manager=MANAGER)


async def _count_build(call: Call, config: Obj, more_status: Callable[[Obj], Obj]) -> Obj:
    def counted(current: Obj) -> Obj:
        status = current["status"]
        return current | {"status": status | more_status(current) | {"lastVersion": status["lastVersion"] + 1}}

    return await call.registry.modify(_call_to(call, "update", "buildconfigs", name_of(config)), counted)


async def _create(call: Call, build: Obj) -> Obj:
    return await call.registry.create(_call_to(call, "create", "builds"), build)
