"""The objects that a requested project starts with, which the Project configuration may take from a Template."""

from fakeapi.meta import errors
from fakeapi.meta.objects import Obj, copy
from fakeapi.resources.openshift.authorization.bindings import binding, user_subject
from fakeapi.resources.openshift.config.singletons import CONFIG_NAMESPACE, PROJECT_SETTINGS, spec_of, text
from fakeapi.resources.openshift.template.template import PROCESSED_TEMPLATES, TEMPLATES
from fakeapi.rest.interfaces import Call

from .project import DESCRIPTION, DISPLAY_NAME, REQUESTER


async def contents(call: Call, name: str, request: Obj) -> tuple[Obj, list[Obj]]:
    """Returns the project's metadata, and the objects to create in it."""
    description, display_name, user = request.get("description", ""), request.get("displayName", ""), call.user.name
    if not (chosen := text(spec_of(call.registry, PROJECT_SETTINGS), "projectRequestTemplate", "name")):
        annotations = {DESCRIPTION: description, DISPLAY_NAME: display_name, REQUESTER: user}
        return {"name": name, "annotations": annotations}, [
            binding("admin", "admin", user_subject(user), namespace=name)
        ]
    if (stored := call.registry.find(TEMPLATES, (CONFIG_NAMESPACE, chosen))) is None:
        raise errors.not_found(TEMPLATES, chosen)
    values = {
        "PROJECT_NAME": name,
        "PROJECT_DISPLAYNAME": display_name,
        "PROJECT_DESCRIPTION": description,
        "PROJECT_ADMIN_USER": user,
        "PROJECT_REQUESTING_USER": user,
    }
    template = copy(stored)
    for parameter in template.get("parameters", ()):
        parameter["value"] = values.get(parameter["name"], parameter.get("value"))
    processing = Call(call.registry, "create", PROCESSED_TEMPLATES, CONFIG_NAMESPACE)
    objects = (await call.registry.create(processing, template))["objects"] or []
    projects = [obj for obj in objects if obj["kind"] == "Project" and isinstance(obj.get("metadata"), dict)]
    if len(projects) != 1:
        need = "must contain only one project resource" if projects else "must contain a project resource"
        raise errors.internal(f"the project template ({CONFIG_NAMESPACE}/{chosen}) is not correctly configured: {need}")
    return projects[0]["metadata"], [obj for obj in objects if obj is not projects[0]]
