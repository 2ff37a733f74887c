"""ImageStreamTag: a tag together with the Image that it stands for."""

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, annotations_of, dig, merged, name_of, namespace_of, put
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource

from . import columns, tagging, tags, validation
from .image import API_VERSION, IMAGES, embedded, outline
from .views import VERBS, TagView, head_of


class StreamTags(TagView):
    def shows(self, stream: Obj, tag: str) -> bool:
        return bool(dig(tags.head(stream, tag), "image"))

    def is_taken(self, stream: Obj, tag: str) -> bool:
        return tag in tags.spec_tags(stream)

    def view(self, call: Call, stream: Obj, tag: str) -> Obj:
        event, declared = tags.head(stream, tag), tags.spec_tags(stream).get(tag)
        view = head_of("ImageStreamTag", stream, tag, (event or {}).get("created"))
        put(view["metadata"], "annotations", annotations := dig(declared, "annotations"))
        view |= {"tag": declared, "generation": dig(event, "generation", default=0)}
        view["lookupPolicy"] = stream["spec"]["lookupPolicy"]
        put(view, "conditions", dig(tags.status_tags(stream), tag, "conditions"))
        digest, reference = (event["image"], tags.pull_spec(stream, tag, event)) if event else ("", "")
        if call.verb == "list" or (image := call.registry.find(IMAGES, ("", digest))) is None:
            if call.verb == "get":
                raise errors.not_found(IMAGES, digest)
            return view | {"image": outline(digest, reference)}
        image = merged(image, {"metadata": {"annotations": annotations}}) if annotations else image
        return view | {"image": embedded(image, reference)}

    def validate(self, draft: Obj, tag: str, *, creating: bool) -> Errors:
        if (declared := draft["tag"]) is None:
            return
        tagging.default_policies(declared)
        yield from validation.validate_tag("tag", declared)
        if creating and declared["annotations"] not in (None, annotations_of(draft)):
            detail = "tag annotations must not be provided or must be equal to the image stream tag annotations"
            yield field.invalid("tag.annotations", "<map>", detail)

    def declared(self, draft: Obj, stream: Obj, tag: str, *, creating: bool) -> Obj | None:
        declared: Obj | None = draft["tag"]
        if creating:
            return declared
        if declared is None and tag not in tags.spec_tags(stream) and tag not in tags.status_tags(stream):
            place = f"{namespace_of(stream)}/{name_of(stream)}"
            raise errors.bad_request(
                f"imagestreamtag {tag} is not a spec or status tag in imagestream {place}, cannot be updated"
            )
        return (declared or tags.spec_tags(stream).get(tag, {})) | {"annotations": draft["metadata"].get("annotations")}


IMAGE_STREAM_TAGS = Resource(
    api_version=API_VERSION,
    kind="ImageStreamTag",
    plural="imagestreamtags",
    short_names=("istag",),
    namespaced=True,
    verbs=VERBS,
    storage=StreamTags(),
    columns=(NAME, columns.IMAGE_REFERENCE, Column("Updated", columns.created), columns.IMAGE_NAME),
)
