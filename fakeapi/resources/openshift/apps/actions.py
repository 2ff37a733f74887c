"""The `instantiate` and `rollback` subresources of a DeploymentConfig."""

from dataclasses import replace

from fakeapi.meta import errors, field
from fakeapi.meta.field import FieldError, quote
from fakeapi.meta.objects import Obj, copy, dig, name_of, namespace_of, put
from fakeapi.registry import reads, writes
from fakeapi.resources.core.replicationcontroller import REPLICATION_CONTROLLERS
from fakeapi.resources.openshift.image.references import resolve
from fakeapi.rest.interfaces import Call, Registry, Storage
from fakeapi.rest.strategy import Strategy

from . import rollouts, triggers

_ROLLED_BACK = {
    "includeTemplate": ("template",),
    "includeTriggers": ("triggers",),
    "includeStrategy": ("strategy",),
    "includeReplicationMeta": ("replicas", "selector"),
}


def _refusal(call: Call, name: str, problem: FieldError) -> errors.ApiError:
    return errors.invalid(call.resource.group, call.body_type[1], name, [problem])


def _about_config(call: Call, request: Obj) -> Call:
    """The body names the DeploymentConfig, whatever the URL says."""
    if not (name := request["name"]):
        raise _refusal(call, name, field.required("name", "name of the deployment config is missing"))
    return call.inner(verb="update", name=name, subresource="")


class Instantiate(Storage):
    """Starts a rollout. `strategy` is that of a DeploymentConfig whose status this write may set."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy

    async def create(self, call: Call, draft: Obj) -> Obj:
        update = _about_config(call, draft)
        if _instantiated(call, await reads.get(update), draft) is None:
            call.reply_with(204)
            return errors.success() | {"message": f"deployment config {quote(update.name)} cannot be instantiated"}

        def edit(config: Obj | None) -> Obj:
            assert config is not None
            return _instantiated(call, config, draft) or copy(config)

        update = update._replace(resource=replace(call.resource, strategy=self._strategy))
        return await writes.update(update, edit)


def _instantiated(call: Call, config: Obj, request: Obj) -> Obj | None:
    """A draft at the next version, or None if nothing calls for one."""
    name = name_of(config)
    if config["spec"].get("paused"):
        detail = f"deployment config {quote(name)} is paused - unpause to request a new deployment"
        raise _refusal(call, name, field.invalid("name", name, detail))
    draft = copy(config)
    if request["latest"] and "ImageChange" not in request.get("excludeTriggers", ()):
        for trigger in triggers.image_triggers(draft):
            is_wanted = request["force"] or trigger.get("automatic")
            image = resolve(call.registry, trigger["from"], call.namespace) if is_wanted else None
            if image and image != trigger.get("lastTriggeredImage"):
                triggers.set_image(draft, trigger, image)
    if not triggers.are_resolved(draft):
        raise errors.bad_request(f"cannot trigger a deployment for {quote(name)} because it contains unresolved images")
    if (details := triggers.details("Manual") if request["force"] else _fired(call.registry, draft)) is None:
        return None
    draft["status"] |= {"latestVersion": draft["status"]["latestVersion"] + 1, "details": details}
    return draft


def _fired(registry: Registry, config: Obj) -> Obj | None:
    """The details of the triggers that see a difference from the latest rollout."""
    version = config["status"]["latestVersion"]
    before = _config_at(registry, config, version) if version else None
    known = (
        [(each["from"], each.get("lastTriggeredImage")) for each in triggers.image_triggers(before)] if before else []
    )
    sources = [
        {name: trigger["from"][name] for name in ("kind", "namespace", "name")}
        for trigger in triggers.image_triggers(config)
        if trigger.get("automatic") and (trigger["from"], trigger["lastTriggeredImage"]) not in known
    ]
    if sources:
        return triggers.image_details(sources)
    if triggers.has_trigger(config, "ConfigChange") and dig(before, "spec", "template") != config["spec"]["template"]:
        return triggers.details("ConfigChange")
    return None


def _config_at(registry: Registry, config: Obj, version: int) -> Obj:
    key = rollouts.rollout_key(config, version)
    if (rollout := registry.find(REPLICATION_CONTROLLERS, key)) is None:
        raise errors.not_found(REPLICATION_CONTROLLERS, key[1])
    return rollouts.config_of(rollout)


class Rollback(Storage):
    """Stores nothing: it answers with a DeploymentConfig for the client to PUT."""

    async def create(self, call: Call, draft: Obj) -> Obj:
        lookup, revision = _about_config(call, draft), draft["spec"].get("revision", 0)
        if revision < 0:
            raise _refusal(call, lookup.name, field.invalid("spec.revision", revision, "must be non-negative"))
        try:
            config = await reads.get(lookup)
            target = _target(call.registry, config, revision)
        except errors.ApiError as error:
            raise _refusal(call, lookup.name, field.invalid("name", lookup.name, error.message)) from None
        return _rolled_back(config, target, draft)


def _target(registry: Registry, config: Obj, revision: int) -> Obj:
    latest, name = config["status"]["latestVersion"], f"{namespace_of(config)}/{name_of(config)}"
    if latest == 0:
        raise errors.bad_request("cannot rollback an undeployed config")
    if latest == 1:
        raise errors.bad_request(f"no previous deployment exists for {quote(name)}")
    if latest == revision:
        raise errors.bad_request(f"version {revision} is already the latest")
    return _config_at(registry, config, revision or latest - 1)


def _rolled_back(config: Obj, target: Obj, request: Obj) -> Obj:
    parts = [part for option, parts in _ROLLED_BACK.items() if request["spec"][option] for part in parts]
    result = copy(config | {"spec": config["spec"] | {part: target["spec"].get(part) for part in parts}})
    for trigger in triggers.image_triggers(result):
        trigger.pop("automatic", None)
    metadata = result["metadata"]
    put(metadata, "annotations", metadata.get("annotations", {}) | request.get("updatedAnnotations", {}))
    result["status"]["latestVersion"] += 1
    return result
