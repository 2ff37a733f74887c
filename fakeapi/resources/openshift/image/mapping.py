"""ImageStreamMapping: how a push reaches a stream."""

from fakeapi.meta import checks, errors, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of
from fakeapi.rest.interfaces import Call, Resource, Storage

from . import tags
from .image import API_VERSION, ensure_image
from .imagestream import IMAGE_STREAMS, edit_stream
from .validation import validate_pull_spec


def _validate(mapping: Obj) -> Errors:
    if not name_of(mapping):
        yield field.required("name")
    if not mapping["tag"]:
        yield field.required("tag")
    if not (digest := name_of(mapping["image"])):
        yield field.required("image.metadata.name", "name or generateName is required")
    yield from checks.follows(names.path_segment, "image.metadata.name", digest)
    yield from validate_pull_spec("image.dockerImageReference", mapping["image"].get("dockerImageReference", ""))


class Push(Storage):
    async def create(self, call: Call, draft: Obj) -> Obj:
        name, image, now = name_of(draft), draft["image"], call.registry.clock.stamp()
        errors.refuse_invalid(call.resource.group, call.resource.kind, name, _validate(draft))
        if call.registry.find(IMAGE_STREAMS, (call.namespace, name)) is None:
            raise errors.not_found(call.resource, name)
        await call.registry.admission.validate(call, draft, None)
        await ensure_image(call, image)

        def push(stream: Obj) -> None:
            event = tags.event_of(image["dockerImageReference"], name_of(image), stream["metadata"]["generation"], now)
            tags.record_with_aliases(stream, draft["tag"], event)

        await edit_stream(call, name, push)
        return errors.success() | {"code": 201}


IMAGE_STREAM_MAPPINGS = Resource(
    api_version=API_VERSION,
    kind="ImageStreamMapping",
    plural="imagestreammappings",
    namespaced=True,
    verbs=("create",),
    storage=Push(),
)
