"""ImageSignature: adds to, or removes from, the signatures of an Image. None is verified."""

from collections.abc import Callable

from fakeapi.meta import errors, field
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj, name_of
from fakeapi.rest.interfaces import Call, Resource, Storage
from fakeapi.rest.options import DeleteOptions

from .image import API_VERSION, IMAGES


def _validate(signature: Obj) -> Errors:
    if len(parts := name_of(signature).split("@")) != 2 or not all(parts):
        yield field.invalid("metadata.name", name_of(signature), "name must be of format <imageName>@<signatureName>")
    for name in ("type", "content"):
        if not signature[name]:
            yield field.required(name)


async def _edit(call: Call, name: str, change: Callable[[dict[str, Obj]], None]) -> None:
    def edited(image: Obj) -> Obj:
        change(signatures := {name_of(signature): signature for signature in image.get("signatures", ())})
        return image | {"signatures": list(signatures.values())}

    await call.registry.modify(call.inner(verb="patch", resource=IMAGES, name=name.partition("@")[0]), edited)


class Signatures(Storage):
    async def create(self, call: Call, draft: Obj) -> Obj:
        name, registry = name_of(draft), call.registry
        errors.refuse_invalid(call.resource.group, call.resource.kind, name, _validate(draft))
        draft["metadata"] |= {"uid": registry.entropy.uid(), "creationTimestamp": registry.clock.stamp()}

        def add(signatures: dict[str, Obj]) -> None:
            if name in signatures:
                raise errors.already_exists(call.resource, name)
            signatures[name] = {part: draft[part] for part in ("metadata", "type", "content")}

        await _edit(call, name, add)
        return draft

    async def delete(self, call: Call, options: DeleteOptions) -> Obj:
        def remove(signatures: dict[str, Obj]) -> None:
            if signatures.pop(call.name, None) is None:
                raise errors.not_found(call.resource, call.name)

        await _edit(call, call.name, remove)
        return errors.success()


IMAGE_SIGNATURES = Resource(
    api_version=API_VERSION,
    kind="ImageSignature",
    plural="imagesignatures",
    namespaced=False,
    verbs=("create", "delete"),
    storage=Signatures(),
)
