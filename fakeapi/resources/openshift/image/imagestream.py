"""ImageStream."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, copy, dig, key_of, without
from fakeapi.registry import decoding, reads, writes
from fakeapi.resources.core.secret import SECRETS
from fakeapi.rest.authorizer import Attributes
from fakeapi.rest.columns import NAME, Column
from fakeapi.rest.interfaces import STATUS, Call, Resource, Storage, Subresource
from fakeapi.rest.strategy import Strategy, WriteContext
from fakeapi.store import indexes

from . import columns, pullspec, tagging, tags, validation
from .image import API_VERSION, IMAGES

_PULL_SECRET_TYPES = ("kubernetes.io/dockercfg", "kubernetes.io/dockerconfigjson")


class ImageStreamStrategy(Strategy):
    counts_generations = True

    def check_name(self, name: str) -> Sequence[str]:
        return validation.stream_name(name)

    def default(self, draft: Obj) -> None:
        tags.tidy(draft["spec"], "name")
        for tag in draft["spec"].get("tags", ()):
            tagging.default_policies(tag)
            tag["annotations"] = tag["annotations"] or None

    def default_status(self, draft: Obj) -> None:
        tags.tidy(draft["status"], "tag")

    def prepare_create(self, draft: Obj, call: WriteContext) -> None:
        self._prepare(draft, None, call)

    def prepare_update(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        self._prepare(draft, old, call)

    def _prepare(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        if "name" not in draft["metadata"]:
            return
        draft["status"] = draft["status"] | {"dockerImageRepository": pullspec.repository_of(*key_of(draft))}
        changed = tagging.stamp_generations(draft, old)
        problems = list(_check_access(draft, changed, call))
        if problems := problems or tagging.fill_status(
            draft, changed, call.registry.table(call.resource).find, call.registry.clock.stamp()
        ):
            raise errors.invalid(call.resource.group, call.resource.kind, call.name, [*problems, *self.validate(draft)])

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        draft["status"] = draft["status"] | {"dockerImageRepository": old["status"]["dockerImageRepository"]}

    def validate(self, obj: Obj) -> Errors:
        return validation.validate_stream(obj)

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        return validation.validate_history(new)


def _check_access(stream: Obj, changed: list[Obj], call: WriteContext) -> Errors:
    """To tag from another namespace takes the right to pull from there."""
    for tag in changed:
        try:
            (namespace, name), _ = tags.source_of(stream, tag["from"])
        except ValueError:
            continue  # refused for its form
        if namespace != call.namespace:
            pulling = Attributes("get", call.resource.group, call.resource.plural, "layers", namespace, name)
            if not call.registry.authorizer.decide(call.user, pulling).allowed:
                yield field.forbidden(f"spec.tags[{tag['name']}].from", f"{namespace}/{name}")


class WholeStreamStrategy(ImageStreamStrategy):
    def reset_status(self, draft: Obj, old: Obj | None, call: WriteContext) -> None:
        """The server's own writes change spec and status at once."""


class Layers(Storage):
    async def get(self, call: Call) -> Obj:
        stream = await reads.get(call)
        blobs: Obj = {}
        images: Obj = {}
        for digest in sorted({event["image"] for _, event in tags.events(stream)} - {""}):
            image = call.registry.find(IMAGES, ("", digest))
            layers = dig(image, "dockerImageLayers", default=())
            names = [layer["name"] for layer in layers]
            images[digest] = {"imageMissing": image is None, "layers": names or None, "config": None}
            blobs |= {layer["name"]: {"size": layer["size"], "mediaType": layer["mediaType"]} for layer in layers}
            if image is not None:
                blobs[digest] = {"size": None, "mediaType": image.get("dockerImageManifestMediaType", "")}
        head = {"kind": "ImageStreamLayers", "apiVersion": API_VERSION, "metadata": stream["metadata"]}
        return head | {"blobs": blobs, "images": images}


class PullSecrets(Storage):
    """The secrets that an import into the namespace may use, whether or not the stream exists."""

    async def get(self, call: Call) -> Obj:
        secrets = call.registry.table(SECRETS).lookup(indexes.by_namespace, call.namespace)
        items = [
            without(secret, "kind", "apiVersion")
            for secret in sorted(secrets, key=key_of)
            if secret["type"] in _PULL_SECRET_TYPES
            and dig(secret, "metadata", "annotations", "openshift.io/image.excludeSecret") != "true"
        ]
        return {"kind": "SecretList", "apiVersion": API_VERSION, "metadata": {}, "items": items}


IMAGE_STREAMS = Resource(
    api_version=API_VERSION,
    kind="ImageStream",
    plural="imagestreams",
    short_names=("is",),
    categories=("all",),
    namespaced=True,
    strategy=ImageStreamStrategy(),
    subresources=(
        Subresource("layers", ("get",), "ImageStreamLayers", storage=Layers()),
        Subresource("secrets", ("get",), "SecretList", storage=PullSecrets()),
        STATUS,
    ),
    columns=(
        NAME,
        Column("Image Repository", columns.stream_repository),
        Column("Tags", columns.stream_tags),
        Column("Updated", columns.stream_updated),
    ),
)


def blank_stream(namespace: str, name: str) -> Obj:
    return {"metadata": {"namespace": namespace, "name": name}, "spec": {}, "status": {}}


async def edit_stream(call: Call, name: str, change: Callable[[Obj], None], *, may_create: bool = False) -> Obj:
    """On behalf of a call to another kind, lets `change` edit a copy of a stream, status included, and stores that."""
    whole = replace(IMAGE_STREAMS, strategy=WholeStreamStrategy())
    inner = call.inner(verb="update", resource=whole, name=name, subresource="", keeps_managed_fields=True)

    def edit(old: Obj | None) -> Obj:
        draft = blank_stream(call.namespace, name) if old is None else copy(old)
        change(draft)
        return decoding.from_body(inner, draft)

    return await writes.update(inner, edit, may_create=may_create)
