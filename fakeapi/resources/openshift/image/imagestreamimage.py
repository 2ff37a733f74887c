"""ImageStreamImage: an Image, read through a stream that has it in its history."""

from fakeapi.meta import errors
from fakeapi.meta.field import quote
from fakeapi.meta.objects import Obj, put
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource, Storage

from . import columns, tags
from .image import API_VERSION, IMAGES, embedded
from .imagestream import IMAGE_STREAMS
from .views import InTheSingular


class StreamImages(Storage):
    async def get(self, call: Call) -> Obj:
        name, _, wanted = call.name.partition("@")
        if not name or not wanted or "@" in wanted:
            raise errors.bad_request("ImageStreamImages must be retrieved with <name>@<id>")
        if (stream := call.registry.find(IMAGE_STREAMS, (call.namespace, name))) is None:
            raise errors.not_found(IMAGE_STREAMS, name)
        if not (found := tags.find_image(stream, wanted)):
            raise errors.not_found(InTheSingular.of(call.resource), call.name)
        if len(found) > 1:
            why = f"multiple images match the prefix {quote(wanted)}: {', '.join(sorted(found))}"
            raise errors.conflict(InTheSingular.of(call.resource), wanted, why)
        ((digest, (tag, event)),) = found.items()
        if (image := call.registry.find(IMAGES, ("", digest))) is None:
            raise errors.not_found(IMAGES, digest)
        meta = {"name": call.name, "namespace": call.namespace}
        for inherited in ("creationTimestamp", "annotations"):
            put(meta, inherited, image["metadata"].get(inherited))
        shown = embedded(image, tags.pull_spec(stream, tag, event))
        return {"kind": "ImageStreamImage", "apiVersion": API_VERSION, "metadata": meta, "image": shown}


IMAGE_STREAM_IMAGES = Resource(
    api_version=API_VERSION,
    kind="ImageStreamImage",
    plural="imagestreamimages",
    short_names=("isimage",),
    namespaced=True,
    verbs=("get",),
    storage=StreamImages(),
    columns=(
        NAME,
        Column("Updated", columns.created),
        columns.IMAGE_REFERENCE._replace(priority=1),
        columns.IMAGE_NAME,
    ),
)
