"""Image: what is known about one digest, for the whole cluster."""

from collections.abc import Sequence

from fakeapi.meta import names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of, put, without
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from .validation import validate_pull_spec

API_VERSION = "image.openshift.io/v1"
_CONTENT = (
    "dockerImageMetadata",
    "dockerImageMetadataVersion",
    "dockerImageLayers",
    "dockerImageManifestMediaType",
    "dockerImageSignatures",
)


def _docker_metadata(given: object) -> Obj:
    kind: Obj = {"kind": "DockerImage", "apiVersion": "image.openshift.io/1.0"}
    blank: Obj = {"Id": "", "Created": None, "ContainerConfig": {}}
    return kind | blank | (given if isinstance(given, dict) else {}) | kind


class ImageStrategy(Strategy):
    def check_name(self, name: str) -> Sequence[str]:
        return names.path_segment(name)

    def default(self, draft: Obj) -> None:
        draft["dockerImageMetadata"] = _docker_metadata(draft["dockerImageMetadata"])
        draft.setdefault("dockerImageMetadataVersion", "1.0")

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        """A digest's content cannot change, and a try is passed over."""
        for name in _CONTENT:
            put(draft, name, old.get(name))

    def validate(self, obj: Obj) -> Errors:
        return validate_pull_spec("dockerImageReference", obj.get("dockerImageReference", ""))


IMAGES = Resource(
    api_version=API_VERSION,
    kind="Image",
    plural="images",
    namespaced=False,
    strategy=ImageStrategy(),
    columns=(NAME, Column("Image Reference", lambda image, now: image["dockerImageReference"])),
)


async def ensure_image(call: Call, image: Obj) -> Obj:
    """The stored Image of this name, which is created on behalf of `call` if there is none."""
    if (stored := call.registry.find(IMAGES, ("", name_of(image)))) is not None:
        return stored
    inner = call.inner(verb="create", resource=IMAGES, namespace="", name="", keeps_managed_fields=True)
    return await call.registry.create(inner, image | {"kind": "Image", "apiVersion": API_VERSION})


def embedded(image: Obj, reference: str = "") -> Obj:
    """An Image as a part of another object: without its type and its bulk."""
    left_out = ("kind", "apiVersion", "dockerImageManifest", "dockerImageConfig")
    kept = without(image, *left_out)
    return kept | {"dockerImageReference": reference} if reference else kept


def outline(digest: str, reference: str) -> Obj:
    """What stands for an Image where it is not looked up."""
    image: Obj = {"metadata": {"name": digest} if digest else {}}
    put(image, "dockerImageReference", reference)
    return image | {"dockerImageMetadata": _docker_metadata(None), "dockerImageMetadataVersion": "1.0"}
