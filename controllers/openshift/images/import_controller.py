"""Asks for an import of each tag that names an image outside the cluster."""

from fakeapi.meta.objects import Key, Obj, annotations_of, is_terminating
from fakeapi.resources.openshift.image import tags
from fakeapi.resources.openshift.image.imagestream import IMAGE_STREAMS
from fakeapi.resources.openshift.image.imagestreamimport import CHECKED, IMAGE_STREAM_IMPORTS, awaits_import

from ..base import OpenShiftController


def wanted_imports(stream: Obj) -> Obj:
    """The `images` and `repository` of an ImageStreamImport. A repository is imported just once."""
    wanted: Obj = {}
    for name, tag in tags.spec_tags(stream).items():
        if awaits_import(stream, tag):
            request = {part: tag[part] for part in ("from", "importPolicy", "referencePolicy")}
            wanted.setdefault("images", []).append(request | {"to": {"name": name}})
    if (repository := stream["spec"].get("dockerImageRepository")) and not annotations_of(stream).get(CHECKED):
        wanted["repository"] = {"from": {"kind": "DockerImage", "name": repository}}
    return wanted


class ImageImportController(OpenShiftController):
    name = "image-import"
    resource = IMAGE_STREAMS

    async def reconcile(self, key: Key) -> None:
        stream = self.api.find(IMAGE_STREAMS, key)
        if stream is not None and not is_terminating(stream) and (wanted := wanted_imports(stream)):
            metadata = {name: stream["metadata"][name] for name in ("namespace", "name", "resourceVersion")}
            await self.api.create(IMAGE_STREAM_IMPORTS, {"metadata": metadata, "spec": wanted | {"import": True}})
