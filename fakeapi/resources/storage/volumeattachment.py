"""VolumeAttachment. Upstream: pkg/registry/storage/volumeattachment."""

from fakeapi.meta import checks, field, names
from fakeapi.meta.checks import Errors
from fakeapi.meta.objects import Obj
from fakeapi.rest.columns import AGE, NAME, Column
from fakeapi.rest.interfaces import STATUS, Resource
from fakeapi.rest.strategy import Strategy, WriteContext

from ..core.podspec.defaults import default_sources
from ..core.podspec.rules import as_struct, required
from ..core.podspec.volume_plugins import validate_driver_name
from ..core.volume.persistentvolume_spec import validate_inline_spec

_MAX_METADATA_BYTES, _MAX_MESSAGE_BYTES = 256 * 1024, 1024


class AttachmentStrategy(Strategy):
    needs_resource_version = True
    returns_deleted = True
    status_keeps = ("labels", "annotations", "finalizers", "ownerReferences")
    status_unowned = ("metadata",)

    def default(self, draft: Obj) -> None:
        default_sources(draft["spec"]["source"].get("inlineVolumeSpec", {}))

    def prepare_status(self, draft: Obj, old: Obj, call: WriteContext) -> None:
        for name in ("attachError", "detachError"):
            draft["status"].get(name, {}).pop("errorCode", None)  # its feature is off

    def validate(self, obj: Obj) -> Errors:
        spec, source = obj["spec"], obj["spec"]["source"]
        yield from required("spec", spec, "attacher")
        if len(source) != 1:
            refuse = field.forbidden if source else field.required
            yield refuse("spec.source", "must specify exactly one of inlineVolumeSpec and persistentVolumeName")
        elif "inlineVolumeSpec" in source:
            yield from validate_inline_spec("spec.source.inlineVolumeSpec", source["inlineVolumeSpec"])
        elif not source["persistentVolumeName"]:
            yield field.required("spec.source.persistentVolumeName", "must specify non empty persistentVolumeName")
        yield from checks.follows(names.dns_subdomain, "spec.nodeName", spec["nodeName"])

    def validate_create(self, obj: Obj) -> Errors:
        yield from self.validate(obj)
        yield from validate_driver_name("spec.attacher", obj["spec"]["attacher"])
        if (volume := obj["spec"]["source"].get("persistentVolumeName")) is not None:
            yield from checks.follows(names.dns_subdomain, "spec.source.persistentVolumeName", volume)

    def validate_update(self, new: Obj, old: Obj) -> Errors:
        yield from self.validate(new)
        if (spec := new["spec"]) != old["spec"]:
            source = as_struct(spec["source"], persistentVolumeName=None, inlineVolumeSpec=None)
            yield field.immutable("spec", as_struct(spec | {"source": source}, attacher="", source=None, nodeName=""))

    def validate_status(self, new: Obj, old: Obj) -> Errors:
        status = new["status"]
        size = sum(
            len(key.encode()) + len(value.encode()) for key, value in status.get("attachmentMetadata", {}).items()
        )
        if size > _MAX_METADATA_BYTES:
            yield field.too_long("status.attachmentMetadata", _MAX_METADATA_BYTES)
        for name in ("attachError", "detachError"):
            if len(status.get(name, {}).get("message", "").encode()) > _MAX_MESSAGE_BYTES:
                yield field.too_long(f"status.{name}.message", _MAX_METADATA_BYTES)  # as the real message has it


VOLUME_ATTACHMENTS = Resource(
    api_version="storage.k8s.io/v1",
    kind="VolumeAttachment",
    plural="volumeattachments",
    namespaced=False,
    strategy=AttachmentStrategy(),
    subresources=(STATUS,),
    columns=(
        NAME,
        Column("Attacher", lambda obj, now: obj["spec"]["attacher"], format="name"),
        Column("PV", lambda obj, now: obj["spec"]["source"].get("persistentVolumeName", "")),
        Column("Node", lambda obj, now: obj["spec"]["nodeName"]),
        Column("Attached", lambda obj, now: obj["status"]["attached"], "boolean"),
        AGE,
    ),
)
