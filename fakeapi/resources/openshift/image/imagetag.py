"""ImageTag: the spec and the status of one tag, whether or not it has an image."""

from fakeapi.meta import field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, dig, put
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import Call, Resource

from . import columns, tagging, tags, validation
from .image import API_VERSION, IMAGES, embedded
from .views import VERBS, TagView, head_of


class ImageTags(TagView):
    def shows(self, stream: Obj, tag: str) -> bool:
        return tag in tags.spec_tags(stream) or tag in tags.status_tags(stream)

    def is_taken(self, stream: Obj, tag: str) -> bool:
        return self.shows(stream, tag)

    def view(self, call: Call, stream: Obj, tag: str) -> Obj:
        event = tags.head(stream, tag)
        view = head_of("ImageTag", stream, tag, dig(event, "created") or stream["metadata"]["creationTimestamp"])
        put(view["metadata"], "annotations", stream["metadata"].get("annotations"))
        view |= {"spec": tags.spec_tags(stream).get(tag), "status": tags.status_tags(stream).get(tag), "image": None}
        if event and call.verb != "list" and (image := call.registry.find(IMAGES, ("", event["image"]))):
            view["image"] = embedded(image, tags.pull_spec(stream, tag, event))
        return view

    def validate(self, draft: Obj, tag: str, *, creating: bool) -> Errors:
        if (spec := draft["spec"]) is None:
            if creating:
                yield field.required("spec", "spec is a required field during creation")
            return
        tagging.default_policies(spec)
        yield from validation.validate_tag("spec", spec)
        if spec["name"] != tag:
            yield field.invalid("spec.name", spec["name"], "must match image tag name")

    def declared(self, draft: Obj, stream: Obj, tag: str, *, creating: bool) -> Obj | None:
        spec: Obj | None = draft["spec"]
        return spec


IMAGE_TAGS = Resource(
    api_version=API_VERSION,
    kind="ImageTag",
    plural="imagetags",
    short_names=("itag",),
    namespaced=True,
    verbs=VERBS,
    storage=ImageTags(),
    columns=(
        NAME,
        Column("Spec", columns.tag_spec),
        Column("Status", columns.tag_status),
        Column("History", lambda tag, now: len(dig(tag, "status", "items", default=())), "number"),
        Column("Updated", columns.tag_updated),
    ),
)
