"""What ImageStreamTag and ImageTag share: each shows one tag of a stream, and a write to it edits the stream."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from fakeapi.meta import checks, errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, key_of, labels_of, name_of, put
from fakeapi.registry import apply, reads
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.rest.options import DeleteOptions, Edit, Page, Query
from fakeapi.store import indexes
from fakeapi.store.indexer import StoredObject

from . import tags
from .image import API_VERSION
from .imagestream import IMAGE_STREAMS, edit_stream

VERBS = ("create", "delete", "get", "list", "patch", "update")
_ONLY_ANNOTATIONS = "may not update fields other than metadata.annotations"


class InTheSingular(NamedTuple):
    """Some errors name a view's resource so."""

    group: str
    plural: str

    @classmethod
    def of(cls, resource: Resource) -> Self:
        return cls(resource.group, resource.singular)


def head_of(kind: str, stream: Obj, tag: str, created: str | None) -> Obj:
    """The type and metadata of a view of a tag."""
    inherited = ("namespace", "uid", "resourceVersion", "labels")
    meta = {"name": f"{name_of(stream)}:{tag}"} | {k: v for k, v in stream["metadata"].items() if k in inherited}
    put(meta, "creationTimestamp", created)
    return {"kind": kind, "apiVersion": API_VERSION, "metadata": meta}


class TagView(Storage):
    def shows(self, stream: Obj, tag: str) -> bool:
        """Whether the tag can be read."""
        raise NotImplementedError

    def is_taken(self, stream: Obj, tag: str) -> bool:
        """Whether it is too late to create the tag."""
        raise NotImplementedError

    def view(self, call: Call, stream: Obj, tag: str) -> Obj:
        """Also of a tag that cannot be read. The whole image is there only outside a list."""
        raise NotImplementedError

    def validate(self, draft: Obj, tag: str, *, creating: bool) -> Errors:
        raise NotImplementedError

    def declared(self, draft: Obj, stream: Obj, tag: str, *, creating: bool) -> Obj | None:
        """The spec tag that a written view asks for."""
        raise NotImplementedError

    async def get(self, call: Call) -> Obj:
        name, tag = _split(call, call.name)
        stream = call.registry.find(IMAGE_STREAMS, (call.namespace, name))
        if stream is None or not self.shows(stream, tag):
            raise errors.not_found(call.resource, call.name)
        return self.view(call, stream, tag)

    async def list(self, call: Call, query: Query) -> Page:
        selects = reads.scope_of(call, query).test
        index = indexes.by_namespace if call.namespace else indexes.everything
        streams = call.registry.table(IMAGE_STREAMS).lookup(index, call.namespace)
        views = (
            self.view(call, stream, tag)
            for stream in sorted(streams, key=key_of)
            for tag in sorted({*tags.spec_tags(stream), *tags.status_tags(stream)})
            if self.shows(stream, tag)
        )
        version = str(call.registry.store.version)
        return Page([StoredObject(view) for view in views if selects(view)], {"resourceVersion": version})

    async def create(self, call: Call, draft: Obj) -> Obj:
        name, tag = _split(call, name_of(draft))

        def change(stream: Obj) -> None:
            if self.is_taken(stream, tag):
                raise errors.already_exists(InTheSingular.of(call.resource), name_of(draft))
            self._write(call, draft, stream, tag, creating=True)

        return self.view(call, await edit_stream(call, name, change, may_create=True), tag)

    async def update(self, call: Call, edit: Edit) -> Obj:
        """A PUT creates the tag, and the stream too."""
        name, tag = _split(call, call.name)

        def change(stream: Obj) -> None:
            version = stream["metadata"].get("resourceVersion")
            is_known = tag in tags.spec_tags(stream) or tag in tags.status_tags(stream)
            draft = edit(self.view(call, stream, tag) if is_known else None)
            if (sent := draft["metadata"].get("resourceVersion", version)) != version:
                if version is None:
                    raise errors.not_found(call.resource, call.name)
                why = f"another caller has updated the resource version to {version}"
                raise errors.conflict(call.resource, call.name, why)
            if sent and labels_of(draft) and labels_of(draft) != labels_of(stream):
                _refuse(call, draft, [field.invalid("metadata", "", _ONLY_ANNOTATIONS)])
            call.reply_with(200 if tag in tags.spec_tags(stream) else 201)
            self._write(call, draft, stream, tag, creating=False)

        return self.view(call, await edit_stream(call, name, change, may_create=True), tag)

    async def apply(self, call: Call, config: Obj, edit: Edit, *, force: bool) -> Obj:
        """A view has nowhere to keep field ownership, so no apply conflicts."""
        return await self.update(call, lambda old: apply.draft_of(call, config, old, force=True))

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        name, tag = _split(call, call.name)

        def change(stream: Obj) -> None:
            if tag not in tags.spec_tags(stream) and tag not in tags.status_tags(stream):
                raise errors.not_found(call.resource, call.name)
            tags.set_spec_tag(stream, tag, None)
            tags.set_status_tag(stream, tag, None)

        await edit_stream(call, name, change)
        return errors.success()

    def _write(self, call: Call, draft: Obj, stream: Obj, tag: str, *, creating: bool) -> None:
        in_metadata = checks.annotations("metadata.annotations", annotations_of(draft))
        _refuse(call, draft, [*in_metadata, *self.validate(draft, tag, creating=creating)])
        declared = self.declared(draft, stream, tag, creating=creating)
        tags.set_spec_tag(stream, tag, None if declared is None else declared | {"name": tag})


def _refuse(call: Call, draft: Obj, problems: Iterable[field.FieldError]) -> None:
    errors.refuse_invalid(call.resource.group, call.resource.kind, name_of(draft), problems)


def _split(call: Call, text: str) -> tuple[str, str]:
    name, _, tag = text.partition(":")
    if not name or not tag or ":" in tag or "@" in text:
        raise errors.bad_request(f"{call.resource.kind}s must be retrieved with <name>:<tag>")
    return name, tag
