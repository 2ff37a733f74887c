"""ProjectRequest: how a user who may not create namespaces gets one, and becomes its admin."""

from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, name_of
from fakeapi.registry import decoding
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.config.singletons import PROJECT_SETTINGS, spec_of, text
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.rest.options import DeleteOptions, Query

from . import template
from .project import GROUP, MANAGER, OPENSHIFT_API_SERVER, PROJECTS, create_project

_RESERVED = ("openshift", "kubernetes", "kube")


class _Subject(NamedTuple):
    """Refusals name the resource in the singular."""

    group: str = GROUP
    plural: str = "project"


def _refuse_reserved(name: str) -> None:
    for word in _RESERVED:
        if name == word:
            raise errors.forbidden(_Subject(), name, f"cannot request a project with the name {quote(word)}")
        if name.startswith(f"{word}-"):
            raise errors.forbidden(_Subject(), name, f"cannot request a project starting with {quote(word + '-')}")


class ProjectRequests(Storage):
    async def list(self, call: Call, query: Query) -> Obj:
        """Not a list: it tells whether the caller may request a project."""
        attributes = Attributes(verb="create", group=GROUP, resource="projectrequests")
        if not call.registry.authorizer.decide(call.user, attributes).allowed:
            about = errors.details("", GROUP, "projectrequest")
            message = text(spec_of(call.registry, PROJECT_SETTINGS), "projectRequestMessage")
            raise ApiError(403, "Forbidden", message or "You may not request a new project via this API.", about)
        return errors.success()

    async def create(self, call: Call, draft: Obj) -> Obj:
        """The request's own labels and annotations do not reach the project."""
        registry, meta = call.registry, draft["metadata"]
        if "name" not in meta and "generateName" in meta:
            meta["name"] = registry.entropy.name(meta["generateName"])
        name = name_of(draft)
        errors.refuse_invalid(GROUP, "ProjectRequest", name, PROJECTS.strategy.validate_create(draft))
        _refuse_reserved(name)
        if registry.find(NAMESPACES, ("", name)) is not None:
            raise errors.already_exists(_Subject(), name)
        wanted, objects = await template.contents(call, name, draft)
        server = call.inner(user=OPENSHIFT_API_SERVER, manager=MANAGER)
        checked = decoding.from_body(server._replace(resource=PROJECTS), {"metadata": wanted})
        errors.refuse_invalid(GROUP, "Project", name, PROJECTS.strategy.validate(checked))
        project = await create_project(server, wanted)
        try:
            for obj in () if call.dry_run else objects:
                await _create_in(server, name_of(project), obj)
        except ApiError as error:
            await registry.delete(
                server._replace(verb="delete", resource=NAMESPACES, name=name_of(project)), DeleteOptions()
            )
            raise errors.internal(str(error)) from None
        return project


async def _create_in(call: Call, namespace: str, obj: Obj) -> None:
    resource = call.registry.resources.of_kind(str(obj.get("apiVersion")), obj["kind"])
    if resource is None or not resource.namespaced:
        fault = "is not served" if resource is None else "is not namespace scoped"
        raise errors.failure(f"{obj.get('apiVersion')}, Kind={obj['kind']} specified in project template {fault}")
    try:
        await call.registry.create(call._replace(resource=resource, namespace=namespace, name=""), obj)
    except ApiError as error:
        if error.reason != "AlreadyExists":
            raise


PROJECT_REQUESTS = Resource(
    api_version=PROJECTS.api_version,
    kind="ProjectRequest",
    plural="projectrequests",
    namespaced=False,
    verbs=("create", "list"),
    storage=ProjectRequests(),
)
