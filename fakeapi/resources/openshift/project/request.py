"""ProjectRequest: how a user who may not create namespaces gets one, and becomes its admin."""

from typing import NamedTuple

from fakeapi.meta import errors
from fakeapi.meta.errors import ApiError
from fakeapi.meta.field import quote
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, name_of
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.resources.openshift.authorization.bindings import binding, user_subject
from fakeapi.resources.rbac.binding import ROLE_BINDINGS
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.rest.options import Query

from .project import DESCRIPTION, DISPLAY_NAME, GROUP, MANAGER, PROJECTS, create_project

_RESERVED = ("openshift", "kubernetes", "kube")
_SERVER = User("system:serviceaccount:openshift-apiserver:openshift-apiserver-sa", ("system:masters",))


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
            raise ApiError(403, "Forbidden", "You may not request a new project via this API.", about)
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
        annotations = {
            DESCRIPTION: draft.get("description", ""),
            DISPLAY_NAME: draft.get("displayName", ""),
            "openshift.io/requester": call.user.name,
        }
        wanted = {"name": name, "annotations": annotations}
        errors.refuse_invalid(GROUP, "Project", name, PROJECTS.strategy.validate({"metadata": wanted}))
        project = await create_project(call.inner(user=_SERVER), wanted)
        if not call.dry_run:
            granting = Call(registry, "create", ROLE_BINDINGS, name, user=_SERVER, manager=MANAGER)
            await registry.create(granting, binding("admin", "admin", user_subject(call.user.name), namespace=name))
        return project


PROJECT_REQUESTS = Resource(
    api_version=PROJECTS.api_version,
    kind="ProjectRequest",
    plural="projectrequests",
    namespaced=False,
    verbs=("create", "list"),
    storage=ProjectRequests(),
)
