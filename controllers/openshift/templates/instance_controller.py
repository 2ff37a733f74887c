"""Creates a TemplateInstance's objects with its requester's rights, waits for them, and deletes them with it."""

import base64
from collections.abc import Iterable

from fakeapi.meta import conditions, errors, field, times
from fakeapi.meta.errors import ApiError
from fakeapi.meta.identity import User
from fakeapi.meta.objects import (
    Key,
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    labels_of,
    merged,
    namespace_of,
    picked,
    uid_of,
)
from fakeapi.resources.core.secret import SECRETS
from fakeapi.resources.openshift.build.build import BUILDS
from fakeapi.resources.openshift.template.instances import TEMPLATE_INSTANCES
from fakeapi.resources.openshift.template.template import PROCESSED_TEMPLATES
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Resource
from fakeapi.runtime.context import Context

from ..base import OpenShiftController
from .readiness import readiness

OWNER, FINALIZER = "template.openshift.io/template-instance-owner", "template.openshift.io/finalizer"
_WAIT_FOR_READY = "template.alpha.openshift.io/wait-for-ready"
PATIENCE = 3600
_WAITING = {
    "type": "Ready",
    "status": "False",
    "reason": "Waiting",
    "message": "Waiting for instantiated objects to report ready",
}
_NOT_READY = _WAITING | {"reason": "Failed", "message": "See InstantiateFailure condition for error message"}
_READY = {"type": "Ready", "status": "True", "reason": "Created", "message": ""}


def _failure(why: object) -> Obj:
    return {"type": "InstantiateFailure", "status": "True", "reason": "Failed", "message": str(why)}


class TemplateInstanceController(OpenShiftController):
    name = "template-instance"
    resource = TEMPLATE_INSTANCES

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._followed: set[str] = set()

    def _follow(self, resource: Resource) -> None:
        """A kind is watched only once an instance waits for an object of it."""
        if resource.table not in self._followed:
            self._followed.add(resource.table)
            self.watch(resource, self._owner)

    def _owner(self, old: Obj | None, new: Obj | None) -> Iterable[Key]:
        instance = self.api.find_uid(labels_of(new or old or {}).get(OWNER, ""))
        return () if instance is None else [key_of(instance)]

    async def reconcile(self, key: Key) -> None:
        if (instance := self.api.find(TEMPLATE_INSTANCES, key)) is None:
            return
        if is_terminating(instance):
            await self._finalize(instance)
            return
        if conditions.is_true(instance, "Ready") or conditions.is_true(instance, "InstantiateFailure"):
            return
        if FINALIZER not in (finalizers := instance["metadata"].get("finalizers", ())):
            await self.api.patch(TEMPLATE_INSTANCES, instance, {"metadata": {"finalizers": [*finalizers, FINALIZER]}})
            return
        objects, news = list(instance["status"].get("objects") or ()), []
        try:
            if not objects:
                await self._instantiate(instance, objects)
        except ApiError as error:
            news = [_failure(error)]
        found = instance["status"].get("conditions")
        for condition in news or self._progress(instance, objects):
            found = conditions.replaced(found, condition, self.clock.stamp())
        await self.api.patch(
            TEMPLATE_INSTANCES, instance, {"status": {"conditions": found, "objects": objects}}, "status"
        )

    async def _instantiate(self, instance: Obj, created: list[Obj]) -> None:
        """Nothing is created unless the requester may create it all. `created` grows even if a later object fails."""
        requester, namespace = instance["spec"]["requester"], namespace_of(instance)
        user = User(requester.get("username", ""), tuple(requester.get("groups", ())))
        api, wanted = self.context.client(user, self.manager), []
        self.api.authorizer.require(
            user, Attributes("create", TEMPLATE_INSTANCES.group, "processedtemplates", "", namespace)
        )
        for obj in (await api.create(PROCESSED_TEMPLATES, self._template(instance, user)))["objects"] or ():
            if (resource := self.api.resources.of_kind(str(obj.get("apiVersion")), obj["kind"])) is None:
                raise errors.failure(
                    f"unable to identify the resource mapping for {obj.get('apiVersion')}, Kind={obj['kind']}"
                )
            place = str(dig(obj, "metadata", "namespace") or namespace) if resource.namespaced else ""
            self.api.authorizer.require(user, Attributes("create", resource.group, resource.plural, "", place))
            wanted.append(
                (resource, merged(obj, {"metadata": {"namespace": place, "labels": {OWNER: uid_of(instance)}}}))
            )
        problems = []
        for resource, obj in wanted:
            name = str(obj["metadata"].get("name", ""))
            made = self.api.find(resource, (namespace_of(obj), name))
            try:
                if made is None or labels_of(made).get(OWNER) != uid_of(instance):
                    made = await api.create(resource, obj)
            except ApiError as error:
                problems.append(
                    f"unable to create {resource.api_version}, Resource={resource.plural}, Name={name}: {error}"
                )
            else:
                created.append(
                    {"ref": picked(made, "kind", "apiVersion") | picked(made["metadata"], "namespace", "name", "uid")}
                )
        if problems:
            raise errors.failure(field.summary(problems))

    def _template(self, instance: Obj, user: User) -> Obj:
        """Returns the template, with the values that the instance's Secret has for its parameters."""
        template, namespace, values = instance["spec"]["template"], namespace_of(instance), {}
        if name := dig(instance, "spec", "secret", "name"):
            self.api.authorizer.require(user, Attributes("get", "", "secrets", "", namespace, name))
            if (secret := self.api.find(SECRETS, (namespace, name))) is None:
                raise errors.failure(f"unable to retrieve TemplateInstance Secret: {errors.not_found(SECRETS, name)}")
            for key, value in secret.get("data", {}).items():
                values[key] = {"value": base64.b64decode(value).decode(errors="replace"), "generate": None}
        parameters = [each | values.get(each["name"], {}) for each in template.get("parameters", ())]
        return picked(template, "objects", "labels") | {"metadata": {"namespace": namespace}, "parameters": parameters}

    def _progress(self, instance: Obj, objects: list[Obj]) -> list[Obj]:
        """Returns the conditions that follow from the state of the objects."""
        deadline = times.parse(instance["metadata"]["creationTimestamp"]) + PATIENCE
        for reference in (each["ref"] for each in objects):
            obj, title = (
                self.api.find_uid(reference.get("uid", "")),
                f"{reference.get('namespace', '')}/{reference.get('name')}",
            )
            if obj is None or annotations_of(obj).get(_WAIT_FOR_READY, "").lower() != "true":
                continue
            resource = self.api.resources.of_kind(obj["apiVersion"], obj["kind"])
            if resource is None or not resource.strategy.built_in or (ready := readiness(self.api, obj)):
                continue
            if ready is False:
                return [_failure(f"readiness failed on {obj['kind']} {title}"), _NOT_READY]
            if self.clock.now() >= deadline:
                return [_failure("timeout while waiting for template instance to be ready"), _NOT_READY]
            self._follow(BUILDS if obj["kind"] == "BuildConfig" else resource)
            self.enqueue_at(key_of(instance), deadline)
            return [_WAITING]
        return [_READY]

    async def _finalize(self, instance: Obj) -> None:
        if FINALIZER not in (finalizers := instance["metadata"].get("finalizers", ())):
            return
        for entry in instance["status"].get("objects") or ():
            obj = self.api.find_uid(entry["ref"].get("uid", ""))
            if obj is not None and (resource := self.api.resources.of_kind(obj["apiVersion"], obj["kind"])) is not None:
                await self.api.delete(resource, obj, propagation="Foreground")
        rest = [each for each in finalizers if each != FINALIZER]
        await self.api.patch(TEMPLATE_INSTANCES, instance, {"metadata": {"finalizers": rest}})
