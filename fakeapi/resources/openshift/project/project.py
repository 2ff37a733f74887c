"""Project: a Namespace under another kind, which its users may list, describe and delete."""

from collections.abc import Sequence

from fakeapi.meta import errors, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.identity import User
from fakeapi.meta.objects import Obj, annotations_of, name_of
from fakeapi.registry import decoding, metadata, reads, writes
from fakeapi.resources.core.namespace import NAMESPACES
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Conversion, Resource, Storage
from fakeapi.rest.options import DeleteOptions, Edit, Page, Query
from fakeapi.rest.strategy import Strategy
from fakeapi.store.watch import Watch

from .visibility import ProjectWatch, is_visible

GROUP = "project.openshift.io"
DISPLAY_NAME = "openshift.io/display-name"
DESCRIPTION = "openshift.io/description"
REQUESTER = "openshift.io/requester"
MANAGER = "openshift-apiserver"
OPENSHIFT_API_SERVER = User("system:serviceaccount:openshift-apiserver:openshift-apiserver-sa", ("system:masters",))
_PROJECT = {"kind": "Project", "apiVersion": f"{GROUP}/v1"}
_NAMESPACE = {"kind": "Namespace", "apiVersion": "v1"}


class ProjectStrategy(Strategy):
    """The namespace's own rules apply after these."""

    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name) or (
            ["must be at least 2 characters long"] if len(name) < 2 else names.dns_label(name)
        )

    def validate(self, obj: Obj) -> Errors:
        if "\n" in (shown := annotations_of(obj).get(DISPLAY_NAME, "")) or "\t" in shown:
            yield field.invalid(f"metadata.annotations[{DISPLAY_NAME}]", shown, "may not contain a new line or tab")

    def validate_create(self, obj: Obj) -> Errors:
        meta = obj["metadata"]
        if "name" not in meta and "generateName" in meta:
            meta = meta | {"name": "generated"}
        yield from metadata.validate_create(meta, self, namespaced=False)
        yield from self.validate(obj)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        for part, free in (("annotations", (DISPLAY_NAME, DESCRIPTION)), ("labels", ())):
            before, after = old["metadata"].get(part, {}), new["metadata"].get(part, {})
            for key, value in (before | after).items():
                if key not in free and before.get(key) != after.get(key):
                    detail = "field is immutable, try updating the namespace"
                    yield field.invalid(f"metadata.{part}[{key}]", value, detail)


class FromNamespace(Conversion):
    async def outward(self, call: Call, stored: Sequence[Obj]) -> Sequence[Obj]:
        return [namespace | _PROJECT for namespace in stored]


def _on_namespace(call: Call) -> Call:
    return call.inner(resource=NAMESPACES, manager=MANAGER, keeps_managed_fields=False)


async def create_project(call: Call, meta: Obj) -> Obj:
    """Creates a project's namespace, without the checks that only a Project gets."""
    inner = _on_namespace(call)._replace(verb="create")
    return await call.registry.create(inner, {"metadata": meta}) | _PROJECT


class Projects(Storage):
    """Every write is one to the namespace, so it meets the admission of namespaces, and errors name the namespace."""

    async def get(self, call: Call) -> Obj:
        return await reads.get(_on_namespace(call)) | _PROJECT

    async def list(self, call: Call, query: Query) -> Page:
        page = await reads.page(call, query._replace(limit=0, token=""))
        return page._replace(items=[row for row in page.items if is_visible(call, name_of(row.obj))])

    def watch(self, call: Call, query: Query) -> Watch:
        return reads.watch(call, query) if call.user.is_admin else ProjectWatch(call, query)

    async def create(self, call: Call, draft: Obj) -> Obj:
        errors.refuse_invalid(GROUP, "Project", name_of(draft), call.strategy.validate_create(draft))
        return await create_project(call, draft["metadata"])

    async def update(self, call: Call, edit: Edit) -> Obj:
        inner = _on_namespace(call)._replace(keeps_managed_fields=call.keeps_managed_fields)

        def edit_namespace(old: Obj | None) -> Obj:
            assert old is not None  # an update never creates a namespace
            project = edit(old | _PROJECT)
            errors.refuse_invalid(GROUP, "Project", call.name, call.strategy.validate_update(project, old))
            return decoding.from_body(inner, project | _NAMESPACE)

        return await writes.update(inner, edit_namespace) | _PROJECT

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        await call.registry.delete(_on_namespace(call), options)
        return errors.success()


PROJECTS = Resource(
    api_version=f"{GROUP}/v1",
    kind="Project",
    plural="projects",
    namespaced=False,
    verbs=NAMESPACES.verbs,
    strategy=ProjectStrategy(),
    storage=Projects(),
    conversion=FromNamespace(NAMESPACES.table),
    fields=NAMESPACES.fields,
    columns=(
        NAME,
        Column("Display Name", lambda obj, now: annotations_of(obj).get(DISPLAY_NAME, "")),
        Column("Status", lambda obj, now: obj["status"]["phase"]),
    ),
)
